using System;

namespace QBrain.Tests
{
    /// <summary>Small brains whose values can be worked out by hand.</summary>
    internal static class Brains
    {
        public static Brain Table(Action<BrainConfig>? change = null, Algorithm algorithm = Algorithm.QLearning)
        {
            var config = new BrainConfig(algorithm) { States = 4, Actions = new[] { 3 }, Alpha = 1, Gamma = 0.9, Epsilon = 0 };
            change?.Invoke(config);
            return new Brain(config);
        }

        public static Brain Keys() => Table(config => (config.Observation, config.States) = (ObservationKind.Key, 0));

        /// <summary>Two inputs, and branches of 3 and 2 actions.</summary>
        public static Brain Tiles() => Table(config =>
        {
            (config.Observation, config.States, config.VectorSize) = (ObservationKind.Vector, 0, 2);
            (config.VectorLow, config.VectorHigh) = (new[] { -1f, -1f }, new[] { 1f, 1f });
            config.Actions = new[] { 3, 2 };
        });

        /// <summary>A mask that leaves a table's agent one action.</summary>
        public static bool[] Only(int action) => new[] { action == 0, action == 1, action == 2 };
    }
}
