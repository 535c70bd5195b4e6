#nullable enable
using System;

namespace QBrain
{
    /// <summary>
    /// The arrays of one call for many entries, laid out entry after entry with the lengths in
    /// <see cref="Brain.Layout"/>. Leave empty those that you do not use.
    /// </summary>
    public unsafe ref struct Batch
    {
        /// <summary>What an index or key brain observes. Ignored for a terminated entry.</summary>
        public ReadOnlySpan<long> States;

        /// <summary>What a vector brain observes.</summary>
        public ReadOnlySpan<float> Vectors;

        /// <summary>True where an action is allowed.</summary>
        public ReadOnlySpan<bool> Masks;

        /// <summary>What each entry's last action earned.</summary>
        public ReadOnlySpan<float> Rewards;

        /// <summary>An entry that ends brings its episode's last observation, and gets no action.</summary>
        public ReadOnlySpan<Ending> Endings;

        /// <summary>Actions to take, so that a player can teach. -1 lets the brain choose.</summary>
        public ReadOnlySpan<int> Imposed;

        /// <summary>The same as controls, each going to the nearest action. NaN lets the brain choose.</summary>
        public ReadOnlySpan<float> ImposedControls;

        /// <summary>Receives one action a branch; -1 where the episode has ended.</summary>
        public Span<int> Actions;

        /// <summary>Receives the number that each action stands for.</summary>
        public Span<float> Controls;

        /// <summary>A native call on a pinned batch. Its other arguments pass through, so that it captures nothing.</summary>
        internal delegate Status Call(Brain brain, qb_batch* batch, void* argument, in Batch next);

        /// <summary>How many entries there are, for the calls that have no agents to count.</summary>
        internal readonly int Count(in Layout layout) =>
            layout.VectorSize > 0 && !Vectors.IsEmpty ? Math.Max(1, Vectors.Length / layout.VectorSize)
            : !States.IsEmpty ? States.Length
            : Math.Min(1, Vectors.Length);

        /// <summary>Checks every length against <paramref name="count"/> entries, pins, and calls.</summary>
        internal readonly void Run(Brain brain, int count, Call call, void* argument, in Batch next = default)
        {
            CheckLengths(brain.Layout, count);
            fixed (long* states = &States.Start())
            fixed (float* vectors = &Vectors.Start(), rewards = &Rewards.Start())
            fixed (float* imposedControls = &ImposedControls.Start(), controls = Controls)
            fixed (bool* masks = &Masks.Start())
            fixed (Ending* endings = &Endings.Start())
            fixed (int* imposed = &Imposed.Start(), actions = Actions)
            {
                var raw = new qb_batch
                {
                    size = (uint)sizeof(qb_batch),
                    count = (uint)count,
                    states = (ulong*)states,
                    vectors = vectors,
                    masks = (byte*)masks,
                    rewards = rewards,
                    endings = endings,
                    imposed = imposed,
                    imposed_controls = imposedControls,
                    actions = actions,
                    controls = controls,
                };
                Guard.Check(call(brain, &raw, argument, next), brain);
            }
        }

        private readonly void CheckLengths(in Layout layout, long count)
        {
            long choices = count * layout.Branches;
            Guard.OptionalLength(States.Length, count, nameof(States));
            Guard.OptionalLength(Vectors.Length, count * layout.VectorSize, nameof(Vectors));
            Guard.OptionalLength(Masks.Length, count * layout.MaskSize, nameof(Masks));
            Guard.OptionalLength(Rewards.Length, count, nameof(Rewards));
            Guard.OptionalLength(Endings.Length, count, nameof(Endings));
            Guard.OptionalLength(Imposed.Length, choices, nameof(Imposed));
            Guard.OptionalLength(ImposedControls.Length, choices, nameof(ImposedControls));
            Guard.OptionalLength(Actions.Length, choices, nameof(Actions));
            Guard.OptionalLength(Controls.Length, choices, nameof(Controls));
        }
    }
}
