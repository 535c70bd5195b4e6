// A crowd of goblins learns to cross a cave to the gold, with one call a frame.
// Run it with: dotnet run --project examples/csharp
using System;
using System.Linq;
using QBrain;

const int Goblins = 200, Patience = 60;

var config = new BrainConfig(Algorithm.QLearning)
{
    States = Cave.Cells.Length,
    Actions = new[] { 4 },
    Gamma = 0.95,
    Epsilon = Schedule.Linear(1.0, 0.02, duration: 150_000),
};
using var brain = new Brain(config);
using var crowd = brain.CreateCrowd(Goblins);

var places = Enumerable.Repeat(Cave.Start, Goblins).ToArray();
var rewards = new float[Goblins];
var endings = new Ending[Goblins];
var actions = new int[Goblins];
var ages = new int[Goblins];

for (int frame = 1; frame <= 1000; frame++)
{
    crowd.Step(new Batch { States = places, Rewards = rewards, Endings = endings, Actions = actions });
    for (int i = 0; i < Goblins; i++)
    {
        if (actions[i] == Constants.NoAction)
        {
            // The brain has now seen how this episode ended, so the goblin can respawn.
            (places[i], endings[i], ages[i]) = (Cave.Start, Ending.Continues, 0);
            continue;
        }
        places[i] = Cave.Move(places[i], actions[i]);
        rewards[i] = Cave.Reward(places[i]);
        endings[i] = Cave.IsOver(places[i]) ? Ending.Terminated
            : ++ages[i] == Patience ? Ending.Truncated
            : Ending.Continues;
    }
    if (frame % 200 == 0)
    {
        Console.WriteLine($"frame {frame,4}: epsilon {brain.Stats.Epsilon:F2}, mean return {brain.Stats.MeanReturn:F2}");
    }
}

// A save game holds the brain as bytes. Loaded, greedy and frozen, it plays its best.
using var loaded = Brain.FromBytes(brain.ToBytes());
loaded.SetMode(greedy: true, frozen: true);
using var hero = loaded.CreateAgent();
long place = Cave.Start;
int moves = 0;
for (; !Cave.IsOver(place) && moves < Patience; moves++)
{
    place = Cave.Move(place, hero.Step(place));
}
Console.WriteLine(Cave.Reward(place) > 0 ? $"Found the gold in {moves} moves." : "Got lost.");

internal static class Cave
{
    public const string Cells =
        "#########" +
        "#S..#...#" +
        "#.~...~.#" +
        "#...#.~G#" +
        "#########";

    private const int Width = 9;
    private static readonly int[] Strides = { -Width, 1, Width, -1 };

    public static long Start => Cells.IndexOf('S');

    public static long Move(long place, int action) => At(place + Strides[action]) == '#' ? place : place + Strides[action];

    public static float Reward(long place) => At(place) switch { 'G' => 1, '~' => -1, _ => -0.01f };

    public static bool IsOver(long place) => At(place) is 'G' or '~';

    private static char At(long place) => Cells[(int)place];
}
