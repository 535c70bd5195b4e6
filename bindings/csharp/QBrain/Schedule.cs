#nullable enable
namespace QBrain
{
    public partial struct Schedule
    {
        private Schedule(Shape shape, double start, double end, long duration, Clock clock) : this() =>
            (Shape, Start, End, Duration, Clock) = (shape, start, end, duration, clock);

        /// <summary>A number is a schedule that never changes.</summary>
        public static implicit operator Schedule(double value) => new(Shape.Constant, value, 0, 0, Clock.Step);

        /// <summary>Moves by equal differences, and reaches its end after the duration.</summary>
        public static Schedule Linear(double start, double end, long duration, Clock clock = Clock.Step) =>
            new(Shape.Linear, start, end, duration, clock);

        /// <summary>Moves by equal ratios, and reaches its end after the duration.</summary>
        public static Schedule Exponential(double start, double end, long duration, Clock clock = Clock.Step) =>
            new(Shape.Exponential, start, end, duration, clock);

        /// <summary>start * duration / (duration + t), but never below the end.</summary>
        public static Schedule Harmonic(double start, double end, long duration, Clock clock = Clock.Step) =>
            new(Shape.Harmonic, start, end, duration, clock);
    }
}
