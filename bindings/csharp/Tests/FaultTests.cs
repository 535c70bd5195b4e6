using System;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using static QBrain.Tests.Brains;
using static QBrain.Tests.Expect;

namespace QBrain.Tests
{
    /// <summary>Faults that users of other learning libraries have reported.</summary>
    internal static class FaultTests
    {
        public static void ATimeOutIsNotAnEnding()
        {
            foreach (var (ending, expected) in new[]
                { (Ending.Truncated, 10), (Ending.Terminated, 1), (Ending.Terminated | Ending.Truncated, 1) })
            {
                using Brain brain = Table();
                brain.SetValues(1, new float[] { 10, 0, 0 });
                using Crowd crowd = brain.CreateCrowd(1);
                var actions = new int[1];
                crowd.Step(new Batch { States = new long[] { 0 }, Imposed = new[] { 0 } });
                crowd.Step(new Batch { States = new long[] { 1 }, Rewards = new[] { 1f }, Endings = new[] { ending }, Actions = actions });
                Equal(Constants.NoAction, actions[0]);
                Near(expected, brain.GetValues(0)[0]);
            }
        }

        public static void TheNextEpisodesStartIsNotTheLastObservation()
        {
            using Brain brain = Table();
            brain.SetValues(1, new float[] { 10, 0, 0 });
            brain.SetValues(2, new float[] { 100, 0, 0 });
            using Agent agent = brain.CreateAgent();
            int action = agent.Step(0);
            agent.Truncate(1, 1);
            agent.Step(2, 1);
            Near(10, brain.GetValues(0)[action]);
        }

        public static void TheTargetUsesTheNextMask()
        {
            using Brain brain = Table();
            brain.SetValues(1, new float[] { 100, 2, 1 });
            bool[] next = { false, true, true };
            using Agent agent = brain.CreateAgent();
            agent.Step(0, 0, Only(0));
            agent.Truncate(1, 0, next);
            agent.Step(0, 0, Only(1));
            agent.Step(1, 0, next);
            brain.Update(0, 2, 0, 1, nextMask: next);
            Array.ForEach(brain.GetValues(0), value => Near(1.8, value));
        }

        public static void MaskedActionsAreNeverChosen()
        {
            using Brain brain = Table(config => (config.Alpha, config.Epsilon) = (0, 0.1));
            brain.SetValues(0, new float[] { 2, 1, 1 });
            using Agent agent = brain.CreateAgent();
            bool[] mask = { false, true, true };
            var counts = new int[3];
            for (int i = 0; i < 20_000; i++)
            {
                counts[agent.Step(0, 0, mask)]++;
                counts[brain.Act(0, mask)]++;
            }
            Equal(0, counts[0]);
            Near(20_000, counts[1], 400);
            Refused(() => agent.Step(0, 0, new bool[3]), "the mask allows no action");
        }

        public static void TiesAreBrokenEvenly()
        {
            using Brain brain = Table(config => config.Actions = new[] { 4 });
            using Agent agent = brain.CreateAgent();
            var counts = new int[4];
            for (int i = 0; i < 40_000; i++)
            {
                counts[agent.Step(0)]++;
            }
            Array.ForEach(counts, count => Near(10_000, count, 400));
        }

        public static void BadNumbersChangeNothing()
        {
            using Brain table = Table(), tiles = Tiles();
            using Agent agent = table.CreateAgent(), tiled = tiles.CreateAgent();
            using Crowd crowd = table.CreateCrowd(2);
            agent.Step(0);
            byte[] before = table.ToBytes().Concat(tiles.ToBytes()).ToArray();
            foreach (float poison in new[] { float.NaN, float.PositiveInfinity, float.NegativeInfinity })
            {
                Refused(() => agent.Step(1, poison), "finite");
                Refused(() => agent.AddReward(poison), "finite");
                Refused(() => agent.End(poison), "finite");
                Refused(() => agent.Truncate(1, poison), "finite");
                Refused(() => crowd.Step(new Batch { States = new long[2], Rewards = new[] { 1, poison } }), "entry 1");
                Refused(() => tiled.Step(new[] { 0, poison }, 0, default, new int[2]), "input 1");
            }
            Same(before, table.ToBytes().Concat(tiles.ToBytes()));
        }

        public static void TheLastGoodSaveSurvivesDivergence()
        {
            using Brain brain = Table(
                config => (config.Gamma, config.TraceDecay, config.AccumulatingTraces) = (1, 1, true), Algorithm.Td);
            using Agent agent = brain.CreateAgent();
            brain.Save("good.qbrain");
            byte[] good = File.ReadAllBytes("good.qbrain");
            // Traces that never fade multiply each error by the number of visits.
            Throws<BrainDivergedException>(() => Enumerable.Range(0, 100_000).Sum(i => agent.Step(i % 50 == 0 ? 1 : 0, 1)));
            Throws<BrainDivergedException>(() => brain.Save("good.qbrain"));
            Same(good, File.ReadAllBytes("good.qbrain"));
        }

        public static void TwoHalvesEqualTheWhole()
        {
            static void Play(Agent agent, int first)
            {
                for (int step = first; step < first + 500; step++)
                {
                    agent.Step(step % 4, step % 3);
                }
            }

            using Brain whole = Table(config => config.Epsilon = Schedule.Linear(1, 0.1, 1000));
            using Agent agent = whole.CreateAgent(id: 7);
            Play(agent, 0);
            using Brain half = Brain.FromBytes(whole.ToBytes());
            Near(0.55, half.Stats.Epsilon);
            Same(new long[] { 7 }, half.GetSuspendedIds());
            using Agent resumed = half.ResumeAgent(7);
            Play(agent, 500);
            Play(resumed, 500);
            Same(whole.ToBytes(), half.ToBytes());
        }

        public static void TheStepCounterDoesNotOverflow()
        {
            using Brain brain = Table(config => config.Epsilon = Schedule.Linear(1, 0.1, 1000));
            brain.SetClock(int.MaxValue, 0);
            using Agent agent = brain.CreateAgent();
            agent.Step(0);
            agent.Step(0);
            Equal((2147483649, 0.1), (brain.Stats.Steps, brain.Stats.Epsilon));
        }

        public static void TheLosersLastMoveIsBlamed()
        {
            using Brain first = Table(), second = Table();
            using Agent x = first.CreateAgent(), o = second.CreateAgent();
            int lost = x.Step(0), won = o.Step(1);
            Agent.EndMatch(new[] { x, o }, new[] { -1f, 1f });
            Equal((-1f, 1f), (first.GetValues(0)[lost], second.GetValues(1)[won]));
        }

        public static void ASoleAgentsDeathIsLearntAtOnce()
        {
            using Brain brain = Table();
            using Agent agent = brain.CreateAgent();
            int action = agent.Step(0);
            agent.End(-1);
            Equal(-1f, brain.GetValues(0)[action]);
        }

        public static void NumbersIgnoreAGermanLocale()
        {
            const int LcNumeric = 1;
            CultureInfo.CurrentCulture = new CultureInfo("de-DE");
            True(setlocale(LcNumeric, "de_DE.UTF-8") != IntPtr.Zero, "the C library has no de_DE");
            Equal(("0,95", 0.0), (0.95.ToString(), atof("0.95")));

            using Model model = Model.FromMap("step: 0\ngoal: 0.95\n\nSG");
            Near(0.95, model.Solve(0.5).Values[0]);
            Refused(() => Table(config => config.Gamma = 1.5), "1.5");
            Equal(("0,95", 0.95), (0.95.ToString(), atof("0,95")));
        }

        public static void PathsNeedNotBeAscii()
        {
            using Brain brain = Table();
            brain.SetValues(0, new float[] { 1, 2, 3 });
            Directory.CreateDirectory("Žofie");
            brain.Save("Žofie/모델.qbrain");
            Same(new[] { "모델.qbrain" }, Directory.GetFiles("Žofie").Select(Path.GetFileName));
            using Brain loaded = Brain.Load("Žofie/모델.qbrain");
            Same(brain.ToBytes(), loaded.ToBytes());
            Throws<BrainFileException>(() => Brain.Load("Žofie/없음.qbrain"), "없음");
        }

        [DllImport("libc.so.6")]
        private static extern IntPtr setlocale(int category, string name);

        [DllImport("libc.so.6")]
        private static extern double atof(string text);
    }
}
