#nullable enable
namespace QBrain
{
    /// <summary>The best way to play a model, from <see cref="Model.Solve"/>.</summary>
    public sealed class Solution
    {
        internal Solution(double[] values, int[] policy, in qb_solver solver) =>
            (Values, Policy, Sweeps, ErrorBound) = (values, policy, (long)solver.sweeps, solver.error_bound);

        /// <summary>Each state's value.</summary>
        public double[] Values { get; }

        /// <summary>Each state's best action; -1 where the episode is over.</summary>
        public int[] Policy { get; }

        /// <summary>The passes made over the model.</summary>
        public long Sweeps { get; }

        /// <summary>No value is further than this from the truth.</summary>
        public double ErrorBound { get; }
    }
}
