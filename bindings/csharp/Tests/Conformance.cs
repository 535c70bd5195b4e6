using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

namespace QBrain.Tests
{
    /// <summary>Plays a conformance script through the wrapper, as tests/conformance/runner.c does through C.</summary>
    internal sealed class Conformance
    {
        private readonly string _saves, _loads;
        private string _command = "";
        private Dictionary<string, byte[]> _arguments = new();
        private Brain _brain = null!;
        private Agent[] _solo = null!;
        private Crowd _crowd = null!;
        private Model _model = null!;
        private Solution _solution = null!;

        public Conformance(string saves, string loads) => (_saves, _loads) = (saves, loads);

        private Agent Agent => _solo[One<int>("agent")];

        private float Reward => One<float>("rewards");

        private double Gamma => One<double>("gamma");

        private Observation Seen => Has("states") ? One<long>("states") : new Observation(ImageOf(""), Many<float>("vectors"));

        public void Play(string script)
        {
            foreach (string line in File.ReadLines(script))
            {
                if (line[0] == '#')
                {
                    Console.WriteLine(line);
                    continue;
                }
                string[] words = line.Split(' ');
                _command = words[0];
                _arguments = words.Skip(1).Select(word => word.Split('=')).ToDictionary(pair => pair[0], pair => FromHex(pair[1]));
                Run();
            }
        }

        private static byte[] FromHex(string hex) =>
            Enumerable.Range(0, hex.Length / 2).Select(i => Convert.ToByte(hex.Substring(2 * i, 2), 16)).ToArray();

        private static string Hex<T>(params T[] items) where T : struct =>
            BitConverter.ToString(MemoryMarshal.AsBytes(items.AsSpan()).ToArray()).Replace("-", "").ToLowerInvariant();

        private void Answer(params string[] arrays) => Console.WriteLine($"{_command} {string.Join(" ", arrays)}");

        private bool Has(string name) => _arguments.ContainsKey(name);

        private Span<T> Many<T>(string name) where T : struct =>
            MemoryMarshal.Cast<byte, T>(_arguments.GetValueOrDefault(name).AsSpan());

        private T One<T>(string name) where T : struct => Has(name) ? Many<T>(name)[0] : default;

        private string Text(string name) => Encoding.UTF8.GetString(_arguments[name]);

        private Image ImageOf(string prefix)
        {
            Span<int> shape = Many<int>(prefix + "image");
            return shape.IsEmpty ? default : new Image(Many<byte>(prefix + "pixels"), shape[0], shape[1], (Pixels)shape[3], shape[4] != 0, shape[2]);
        }

        private Batch BatchOf(string prefix = "") => new()
        {
            States = Many<long>(prefix + "states"),
            Vectors = Many<float>(prefix + "vectors"),
            Images = ImageOf(prefix),
            Masks = Many<bool>(prefix + "masks"),
            Rewards = Many<float>(prefix + "rewards"),
            Endings = Many<Ending>(prefix + "endings"),
            Imposed = Many<int>(prefix + "imposed"),
            ImposedControls = Many<float>(prefix + "imposed_controls"),
        };

        private T[] ForEachEntry<T>(int length) => new T[BatchOf().Count(_brain) * length];

        // Through the public properties, so that the scenarios test the generated conversions too.
        private BrainConfig Edited(BrainConfig config)
        {
            var given = new BrainConfig(config.Raw);
            Span<byte> raw = MemoryMarshal.AsBytes(MemoryMarshal.CreateSpan(ref given.Raw, 1));
            foreach (var (name, bytes) in _arguments)
            {
                bytes.CopyTo(raw.Slice((int)Marshal.OffsetOf<qb_config>(name)));
            }
            foreach (var property in typeof(BrainConfig).GetProperties())
            {
                property.SetValue(config, property.GetValue(given));
            }
            return config;
        }

        private void Adopt(Brain next)
        {
            _brain?.Dispose();
            _brain = next;
        }

        private void Run()
        {
            switch (_command)
            {
                case "create":
                    Adopt(new Brain(Edited(new BrainConfig(One<Algorithm>("algorithm")))));
                    break;
                case "configure":
                    _brain.Configure(Edited(_brain.GetConfig()));
                    break;
                case "mode":
                    _brain.SetMode(One<bool>("greedy"), One<bool>("frozen"));
                    break;
                case "save":
                    _brain.Save(Path.Combine(_saves, Text("file")));
                    break;
                case "load":
                    Adopt(Brain.Load(Path.Combine(_loads, Text("file"))));
                    break;
                case "spawn":
                    bool resume = One<bool>("resume");
                    _solo = Enumerable.Range(0, One<int>("solo")).Select(_ => resume ? _brain.ResumeAgent() : _brain.CreateAgent()).ToArray();
                    _crowd = resume ? _brain.ResumeCrowd(One<int>("crowd")) : _brain.CreateCrowd(One<int>("crowd"));
                    break;
                case "learn":
                    for (int left = One<int>("updates"); left > 0;)
                    {
                        left -= _brain.Learn(TimeSpan.FromTicks(500), left);
                    }
                    break;
                case "stats":
                    Answer(Hex(_brain.Stats.Steps, _brain.Stats.Episodes, _brain.Stats.Updates));
                    break;
                case "step" or "crowd" or "act":
                    Choose();
                    break;
                case "truncate":
                    Agent.Truncate(Seen, Reward, Many<bool>("masks"));
                    break;
                case "end":
                    Agent.End(Reward);
                    break;
                case "reward":
                    Agent.AddReward(Reward);
                    break;
                case "reset":
                    Agent.Reset();
                    break;
                case "match":
                    Agent.EndMatch(_solo, Many<float>("rewards"));
                    break;
                case "crowd_reward":
                    _crowd.AddRewards(Many<float>("rewards"));
                    break;
                case "update":
                    _brain.Update(BatchOf(), BatchOf("next_"));
                    break;
                case "values":
                    float[] values = ForEachEntry<float>(_brain.Layout.ValueCount);
                    _brain.GetValues(BatchOf(), values);
                    Answer(Hex(values));
                    break;
                case "visits":
                    int[] visits = ForEachEntry<int>(_brain.Layout.ValueCount);
                    _brain.GetVisits(BatchOf(), visits);
                    Answer(Hex(visits));
                    break;
                default:
                    RunOnModel();
                    break;
            }
        }

        private void Choose()
        {
            int[] actions = ForEachEntry<int>(_brain.Layout.Branches);
            var controls = new float[actions.Length];
            Batch batch = BatchOf();
            batch.Actions = _brain.Layout.MaskSize > 0 ? actions : null;
            batch.Controls = controls;
            if (_command == "act")
            {
                _brain.Act(batch, One<bool>("greedy"));
            }
            else if (_command == "step" && One<bool>("controls") && !Has("masks") && !Has("imposed_controls"))
            {
                Agent.StepControls(Seen, Reward, controls);
            }
            else if (_command == "crowd" || Has("imposed") || One<bool>("controls"))
            {
                (_command == "crowd" ? _crowd : (AgentGroup)Agent).Step(batch);
            }
            else if (actions.Length == 1 && Has("states") && !Has("masks"))
            {
                actions[0] = Agent.Step(One<long>("states"), Reward);
            }
            else
            {
                Agent.Step(Seen, Reward, batch.Masks, actions);
            }
            Answer(One<bool>("controls") ? Hex(controls) : Hex(actions));
        }

        private void RunOnModel()
        {
            switch (_command)
            {
                case "map":
                    _model?.Dispose();
                    _model = Model.FromMap(Text("text"));
                    break;
                case "solve":
                    _solution = _model.Solve(Gamma, One<Method>("method"));
                    Answer(Hex(_solution.Values), Hex(_solution.Policy));
                    break;
                case "evaluate":
                    Answer(Hex(_model.Evaluate(Gamma)));
                    break;
                case "seed":
                    _brain.StartFrom(_model, _solution.Values, Gamma);
                    break;
                case "simulate":
                    var returns = new double[One<int>("episodes")];
                    var lengths = new int[returns.Length];
                    _brain.Simulate(_model, episodes: returns.Length, returns: returns, lengths: lengths);
                    Answer(Hex(returns), Hex(lengths));
                    break;
                default:
                    throw new ArgumentException($"there is no command {_command}");
            }
        }
    }
}
