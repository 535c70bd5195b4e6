#nullable enable
using System;

namespace QBrain
{
    /// <summary>What one agent sees. An index, a key or a vector of floats converts to it.</summary>
    public readonly ref struct Observation
    {
        internal readonly long State;
        internal readonly ReadOnlySpan<float> Vector;
        internal readonly bool IsVector;

        private Observation(long state, ReadOnlySpan<float> vector, bool isVector)
        {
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
            return IsVector ? new Batch { Vectors = Vector } : new Batch { States = new(slot, 1) };
        }
    }
}
