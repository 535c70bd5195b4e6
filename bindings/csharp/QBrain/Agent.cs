#nullable enable
using System;
using System.Runtime.CompilerServices;
using static QBrain.Guard;

namespace QBrain
{
    /// <summary>
    /// One character's episode in progress. After an end, its next step begins a new episode.
    /// Made by <see cref="Brain.CreateAgent"/>.
    /// </summary>
    public sealed unsafe class Agent : AgentGroup
    {
        [ThreadStatic]
        private static ulong[]? _gathered;

        private readonly ulong _handle;
        private readonly bool _oneBranch;

        internal Agent(Brain brain, ReadOnlySpan<long> id, bool resume) : base(brain, 1, id, resume)
        {
            _handle = Handles[0];
            _oneBranch = brain.Layout.Branches == 1;
        }

        /// <summary>What names this agent's episode in a saved brain.</summary>
        public long Id
        {
            get
            {
                Span<long> id = stackalloc long[1];
                ReadIds(id);
                return id[0];
            }
        }

        /// <summary>Ends a turn-based game for all players, so that the loser's last move is blamed too.</summary>
        public static void EndMatch(ReadOnlySpan<Agent> players, ReadOnlySpan<float> rewards)
        {
            Length(rewards.Length, players.Length, nameof(rewards));
            fixed (ulong* handles = &HandlesOf(players).Start())
            fixed (float* data = &rewards.Start())
            {
                Check(Native.qb_match_end((uint)players.Length, handles, data));
            }
            KeepAlive(players);
        }

        /// <summary>Learns from the last action and returns the next.</summary>
        /// <param name="state">The index or key that the agent observes now.</param>
        /// <param name="reward">Earned since its last action; ignored on an episode's first step.</param>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public int Step(long state, float reward = 0)
        {
            if (!_oneBranch)
            {
                Brain.RequireOneBranch();
            }
            int action;
            Check(Native.qb_agent_step(_handle, (ulong)state, reward, null, &action), this);
            return action;
        }

        /// <summary>Learns from the last action and returns the next, among those that the mask allows.</summary>
        public int Step(Observation observation, float reward = 0, ReadOnlySpan<bool> mask = default)
        {
            Brain.RequireOneBranch();
            int action;
            Step(observation, reward, mask, new Span<int>(&action, 1));
            return action;
        }

        /// <summary>A step that chooses one action for each branch. An empty mask allows all.</summary>
        public void Step(Observation observation, float reward, ReadOnlySpan<bool> mask, Span<int> actions)
        {
            CheckLengths(observation, mask);
            Length(actions.Length, Brain.Layout.Branches, nameof(actions));
            fixed (float* vector = &observation.Vector.Start())
            fixed (bool* allowed = &mask.Start())
            fixed (byte* pixels = &observation.Image.Bytes.Start())
            fixed (int* chosen = actions)
            {
                qb_image slot;
                qb_image* image = observation.Frame(Brain, pixels, &slot);
                Check(observation.IsState ? Native.qb_agent_step(_handle, (ulong)observation.State, reward, (byte*)allowed, chosen)
                    : image == null ? Native.qb_agent_step_vector(_handle, vector, reward, (byte*)allowed, chosen)
                    : Native.qb_agent_step_image(_handle, image, vector, reward, (byte*)allowed, chosen), this);
            }
        }

        /// <summary>A step that gives one float for each branch, as <see cref="Algorithm.Sac"/> needs.</summary>
        public void StepControls(Observation observation, float reward, Span<float> controls)
        {
            Length(controls.Length, Brain.Layout.Branches, nameof(controls));
            long state;
            Batch batch = observation.ToBatch(Brain.Layout, &state);
            if (observation.IsState)
            {
                batch.Rewards = new ReadOnlySpan<float>(&reward, 1);
                batch.Controls = controls;
                Step(batch);
                return;
            }
            fixed (float* vector = &observation.Vector.Start(), chosen = controls)
            fixed (byte* pixels = &observation.Image.Bytes.Start())
            {
                qb_image slot;
                Check(Native.qb_agent_step_controls(_handle, observation.Frame(Brain, pixels, &slot), vector, reward, chosen), this);
            }
        }

        /// <summary>
        /// Reads what the network saw at the last step: its frames, oldest first, each with the
        /// height, width and channels of the settings, top row first.
        /// </summary>
        public void GetView(Span<byte> pixels)
        {
            fixed (byte* data = pixels)
            {
                Check(Native.qb_agent_view(_handle, data, (ulong)pixels.Length), this);
            }
        }

        /// <summary>Reads a network's values for what the agent saw last, earlier frames included.</summary>
        public void GetValues(Span<float> values)
        {
            Length(values.Length, Brain.Layout.ValueCount, nameof(values));
            fixed (float* data = values)
            {
                Check(Native.qb_agent_values(_handle, data), this);
            }
        }

        /// <summary>Adds to the reward that the next step or end reports. Ignored between episodes.</summary>
        public void AddReward(float reward) => Check(Native.qb_agent_reward(_handle, reward), this);

        /// <summary>Ends the episode for good (a death, a win): nothing follows the reward.</summary>
        public void End(float reward = 0) => Check(Native.qb_agent_end(_handle, reward), this);

        /// <summary>
        /// Ends an episode that could have gone on (a time-out). Pass its last observation and
        /// mask, not the first of the next: their value stands in for what would have followed.
        /// </summary>
        public void Truncate(Observation observation, float reward = 0, ReadOnlySpan<bool> mask = default)
        {
            CheckLengths(observation, mask);
            fixed (float* vector = &observation.Vector.Start())
            fixed (bool* allowed = &mask.Start())
            fixed (byte* pixels = &observation.Image.Bytes.Start())
            {
                qb_image slot;
                qb_image* image = observation.Frame(Brain, pixels, &slot);
                Check(observation.IsState ? Native.qb_agent_truncate(_handle, (ulong)observation.State, reward, (byte*)allowed)
                    : image == null ? Native.qb_agent_truncate_vector(_handle, vector, reward, (byte*)allowed)
                    : Native.qb_agent_truncate_image(_handle, image, vector, reward, (byte*)allowed), this);
            }
        }

        /// <summary>Drops the episode in progress unlearnt, as when a pooled character is put away.</summary>
        public void Reset() => Check(Native.qb_agent_reset(_handle), this);

        /// <summary>Valid until this thread next asks. Follow their use with <see cref="KeepAlive"/>.</summary>
        internal static ReadOnlySpan<ulong> HandlesOf(ReadOnlySpan<Agent> agents)
        {
            if (_gathered == null || _gathered.Length < agents.Length)
            {
                _gathered = new ulong[2L * agents.Length];
            }
            Span<ulong> handles = _gathered.AsSpan(0, agents.Length);
            for (int i = 0; i < agents.Length; i++)
            {
                handles[i] = NotNull(agents.Items()[i], nameof(agents))._handle;
            }
            return handles;
        }

        internal static void KeepAlive(ReadOnlySpan<Agent> agents)
        {
            foreach (Agent agent in agents.Items())
            {
                GC.KeepAlive(agent);
            }
        }

        private void CheckLengths(in Observation observation, ReadOnlySpan<bool> mask)
        {
            observation.Check(Brain.Layout);
            OptionalLength(mask.Length, Brain.Layout.MaskSize, nameof(mask));
        }
    }
}
