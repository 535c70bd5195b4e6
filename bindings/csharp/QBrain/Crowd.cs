#nullable enable
using System;
using static QBrain.Guard;

namespace QBrain
{
    /// <summary>A fixed number of agents that step in one call. Made by <see cref="Brain.CreateCrowd"/>.</summary>
    public sealed unsafe class Crowd : AgentGroup
    {
        internal Crowd(Brain brain, int count, ReadOnlySpan<long> ids, bool resume)
            : base(brain, count, ids, resume) { }

        /// <summary>How many agents there are.</summary>
        public int Count => Handles.Length;

        /// <summary>What names each agent's episode in a saved brain.</summary>
        public long[] GetIds()
        {
            var ids = new long[Count];
            ReadIds(ids);
            return ids;
        }

        /// <summary>Adds to the reward that each agent's next step or end reports.</summary>
        public void AddRewards(ReadOnlySpan<float> rewards)
        {
            Length(rewards.Length, Count, nameof(rewards));
            fixed (ulong* handles = Handles)
            fixed (float* data = &rewards.Start())
            {
                Check(Native.qb_crowd_reward(Brain.Handle, (uint)Count, handles, data), this);
            }
        }

        /// <summary>Drops one agent's episode unlearnt, as when a pooled character is put away.</summary>
        public void Reset(int index)
        {
            if (index < 0 || index >= Count)
            {
                throw Argument($"index is {index}, in a crowd of {Count}");
            }
            Check(Native.qb_agent_reset(Handles[index]), this);
        }
    }
}
