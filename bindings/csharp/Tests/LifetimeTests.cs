using System;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using static QBrain.Tests.Brains;
using static QBrain.Tests.Expect;

namespace QBrain.Tests
{
    internal static class LifetimeTests
    {
        public static void DisposalInAnyOrderAndTwice()
        {
            foreach (string order in new[] { "012", "021", "102", "120", "201", "210" })
            {
                Brain brain = Table();
                NativeObject[] objects = { brain, brain.CreateAgent(), brain.CreateCrowd(3) };
                foreach (char index in order + order)
                {
                    objects[index - '0'].Dispose();
                }
                True(objects.All(one => one.IsDisposed));
                Equal(0, Library.AllocatedBytes);
            }
        }

        public static void UseAfterDisposalThrows()
        {
            Brain brain = Table();
            Agent gone = brain.CreateAgent(), orphan = brain.CreateAgent();
            Crowd crowd = brain.CreateCrowd(1);
            Model model = Model.FromMap("S..G");
            gone.Dispose();
            model.Dispose();
            // It takes the place that the disposed agent had.
            using Agent successor = brain.CreateAgent();
            gone.Dispose();
            Throws<ObjectDisposedException>(() => gone.Step(0));
            Throws<ObjectDisposedException>(() => model.Solve(0.9), "destroyed");
            Throws<ObjectDisposedException>(() => brain.Simulate(model, steps: 1), "destroyed");
            successor.Step(0);
            brain.Dispose();
            Throws<ObjectDisposedException>(() => orphan.Step(0));
            Throws<ObjectDisposedException>(() => crowd.Step(new Batch { States = new long[1] }), "destroyed");
            Throws<ObjectDisposedException>(() => brain.ToBytes(), "destroyed");
            Throws<ObjectDisposedException>(() => brain.CreateAgent(), "destroyed");
        }

        public static void FinalisersReleaseEverything()
        {
            OnAnotherThread(() =>
            {
                for (int i = 0; i < 100; i++)
                {
                    Brain brain = Table();
                    brain.CreateAgent().Step(0);
                    brain.CreateCrowd(5);
                    Model.FromMap("SG");
                    Refused(() => brain.CreateCrowd(-1));
                    Refused(() => Table(config => config.Gamma = 2));
                }
                True(Library.AllocatedBytes > 0);
            });
            Collect();
            Equal(0, Library.AllocatedBytes);
        }

        public static void AnAgentKeepsItsBrain()
        {
            Agent? agent = null;
            OnAnotherThread(() => agent = Table().CreateAgent());
            Collect();
            agent!.Step(0);
            Equal(1, agent.Brain.Stats.Steps);
        }

        public static void FinalisersDoNotRaceWithTheGame()
        {
            using Brain brain = Table();
            using Crowd crowd = brain.CreateCrowd(64);
            var states = new long[64];
            WhileCollecting(() =>
            {
                for (int frame = 0; frame < 20_000; frame++)
                {
                    brain.CreateAgent().Step(1);
                    crowd.Step(new Batch { States = states });
                }
            });
            Collect();
            Equal((64, 20_000 * 65L), (brain.Stats.Agents, brain.Stats.Steps));
        }

        // Each call is its object's last use, and gathers so many handles that a collection falls within it.
        public static void NothingIsCollectedDuringItsOwnCall()
        {
            using Brain brain = Table();
            var states = new long[20_000];
            WhileCollecting(() =>
            {
                for (int round = 0; round < 60; round++)
                {
                    brain.CreateCrowd(states.Length).Step(new Batch { States = states });
                    Agent[] players = states.Take(5000).Select(_ => brain.CreateAgent()).ToArray();
                    Agent.EndMatch(players, new float[5000]);
                }
            });
            Equal(60L * states.Length, brain.Stats.Steps);
        }

        public static void DisposalWhileOtherThreadsStep()
        {
            for (int round = 0; round < 20; round++)
            {
                Brain brain = Keys();
                Task[] players = new[] { brain.CreateAgent(), brain.CreateAgent() }.Select(agent => Task.Run(
                    () => Throws<ObjectDisposedException>(() =>
                    {
                        for (long key = 0; ; key++)
                        {
                            agent.Step(key % 100_000, 1);
                        }
                    }))).ToArray();
                // The bytes grow between the call that measures them and the one that writes them.
                while (brain.Stats.Steps < 1000)
                {
                    Brain.FromBytes(brain.ToBytes()).Dispose();
                }
                Parallel.Invoke(brain.Dispose, brain.Dispose);
                Task.WaitAll(players);
                Equal(0, Library.AllocatedBytes);
            }
        }

        // Mono scans stacks conservatively, so only a finished thread surely holds no reference.
        private static void OnAnotherThread(Action work)
        {
            var thread = new Thread(() => work());
            thread.Start();
            thread.Join();
        }

        private static void WhileCollecting(Action work)
        {
            var thread = new Thread(() => work());
            thread.Start();
            while (!thread.Join(1))
            {
                GC.Collect();
            }
        }

        private static void Collect()
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }
}
