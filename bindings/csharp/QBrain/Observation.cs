#nullable enable
using System;

namespace QBrain
{
    /// <summary>What one agent sees. An index, a key, a vector of floats or an image converts to it.</summary>
    public readonly ref struct Observation
    {
        internal readonly long State;
        internal readonly ReadOnlySpan<float> Vector;
        internal readonly Image Image;
        internal readonly bool IsVector;

        /// <summary>An image, and the floats that come with it.</summary>
        public Observation(Image image, ReadOnlySpan<float> vector) : this(0, vector, !vector.IsEmpty) => Image = image;

        private Observation(long state, ReadOnlySpan<float> vector, bool isVector)
        {
            Image = default;
            State = state;
            Vector = vector;
            IsVector = isVector;
        }

        /// <summary>An index or a key.</summary>
        public static implicit operator Observation(long state) => new(state, default, false);

        /// <summary>A vector of <see cref="Layout.VectorSize"/> floats.</summary>
        public static implicit operator Observation(ReadOnlySpan<float> vector) => new(0, vector, true);

        /// <summary>A vector of <see cref="Layout.VectorSize"/> floats.</summary>
        public static implicit operator Observation(Span<float> vector) => new(0, vector, true);

        /// <summary>A vector of <see cref="Layout.VectorSize"/> floats.</summary>
        public static implicit operator Observation(float[] vector) => new(0, vector, true);

        /// <summary>A camera frame.</summary>
        public static implicit operator Observation(Image image) => new(image, default);

        internal bool IsState => !IsVector && !Image.IsGiven;

        /// <summary>The frame of the pinned pixels, in the caller's stack slot; null without one.</summary>
        internal unsafe qb_image* Frame(Brain brain, byte* pixels, qb_image* slot)
        {
            if (!Image.IsGiven)
            {
                return null;
            }
            Image.Describe(brain.Planes, pixels, slot, 1);
            return slot;
        }

        /// <summary>The library itself refuses an index where it wants a vector.</summary>
        internal void Check(in Layout layout)
        {
            if (IsVector && layout.VectorSize == 0)
            {
                throw Guard.Argument($"this brain does not observe a vector");
            }
            if (IsVector)
            {
                Guard.Length(Vector.Length, layout.VectorSize, "observation");
            }
        }

        /// <summary>A batch of one, which keeps an index or key in the caller's stack slot.</summary>
        internal unsafe Batch ToBatch(in Layout layout, long* slot)
        {
            Check(layout);
            *slot = State;
            return IsState ? new Batch { States = new(slot, 1) } : new Batch { Vectors = Vector, Images = Image };
        }
    }
}
