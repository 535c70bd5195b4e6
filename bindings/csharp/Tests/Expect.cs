using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

namespace QBrain.Tests
{
    /// <summary>Assertions. A test framework would need a NuGet feed, and would not run on Mono.</summary>
    internal static class Expect
    {
        public static void True(bool condition, string problem = "not so", [CallerLineNumber] int line = 0)
        {
            if (!condition)
            {
                throw new Exception($"line {line}: {problem}");
            }
        }

        public static void Equal<T>(T expected, T actual, [CallerLineNumber] int line = 0) =>
            True(EqualityComparer<T>.Default.Equals(expected, actual), $"expected {expected}, got {actual}", line);

        public static void Same<T>(IEnumerable<T> expected, IEnumerable<T> actual, [CallerLineNumber] int line = 0) =>
            True(expected.SequenceEqual(actual), $"got {string.Join(", ", actual.Take(20))}", line);

        public static void Near(double expected, double actual, double within = 1e-6, [CallerLineNumber] int line = 0) =>
            True(Math.Abs(expected - actual) <= within, $"expected {expected}, got {actual}", line);

        public static T Throws<T>(Action action, string words = "", [CallerLineNumber] int line = 0) where T : Exception
        {
            try
            {
                action();
            }
            catch (T problem)
            {
                True(problem.Message.Contains(words), $"the message is: {problem.Message}", line);
                return problem;
            }
            throw new Exception($"line {line}: no {typeof(T).Name}");
        }

        public static void Refused(Action action, string words = "", [CallerLineNumber] int line = 0) =>
            Throws<BrainArgumentException>(action, words, line);
    }
}
