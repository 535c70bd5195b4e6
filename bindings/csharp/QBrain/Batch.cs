#nullable enable
using System;
using System.Runtime.InteropServices;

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

        /// <summary>What a vector brain observes, or the floats that come with images.</summary>
        public ReadOnlySpan<float> Vectors;

        /// <summary>What an image brain observes: one frame after another, all of one layout.</summary>
        public Image Images;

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
        internal readonly int Count(Brain brain) =>
            Images.IsGiven ? Images.Count(brain.Planes)
            : brain.Layout.VectorSize > 0 && !Vectors.IsEmpty ? Math.Max(1, Vectors.Length / brain.Layout.VectorSize)
            : !States.IsEmpty ? States.Length
            : Math.Min(1, Vectors.Length);

        /// <summary>Checks every length against <paramref name="count"/> entries, pins, and calls.</summary>
        internal readonly void Run(Brain brain, int count, Call call, void* argument, in Batch next = default)
        {
            CheckLengths(brain.Layout, count);
            if (Images.IsGiven)
            {
                RunWithImages(brain, count, call, argument, next);
            }
            else
            {
                RunPinned(brain, count, null, call, argument, next);
            }
        }

        private readonly void RunWithImages(Brain brain, int count, Call call, void* argument, in Batch next)
        {
            const int OnStack = 32;
            qb_image* few = stackalloc qb_image[OnStack];
            qb_image* frames = count <= OnStack ? few : (qb_image*)Marshal.AllocHGlobal((IntPtr)((long)count * sizeof(qb_image)));
            try
            {
                fixed (byte* pixels = &Images.Bytes.Start())
                {
                    Images.Describe(brain.Planes, pixels, frames, count);
                    RunPinned(brain, count, frames, call, argument, next);
                }
            }
            finally
            {
                if (frames != few)
                {
                    Marshal.FreeHGlobal((IntPtr)frames);
                }
            }
        }

        private readonly void RunPinned(Brain brain, int count, qb_image* frames, Call call, void* argument, in Batch next)
        {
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
                    images = frames,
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
