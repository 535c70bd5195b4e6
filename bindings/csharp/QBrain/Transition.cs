#nullable enable
namespace QBrain
{
    public partial struct Transition
    {
        /// <summary>One outcome of taking an action in a state.</summary>
        public Transition(
            int state, int action, int nextState, double probability = 1, double reward = 0, bool terminated = false)
            : this()
        {
            (State, Action, NextState) = (state, action, nextState);
            (Probability, Reward, Terminated) = (probability, reward, terminated);
        }
    }
}
