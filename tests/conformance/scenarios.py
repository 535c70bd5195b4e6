"""The scenarios: each is a list of calls, (command, {argument: value}). docs/platforms.md lists
the commands."""

import functools
import random
from pathlib import Path
from typing import NamedTuple

import qbrain
from variants import ACTIONS, arguments, kinds

SOLO, CROWD = 2, 5
MAPS = Path(__file__).parent / "maps"

# Taken in turn by the rules. Brains of state values have no use for a temperature.
RATES = [
    {"epsilon": 0.3},
    {"temperature": qbrain.exponential(2, 0.1, steps=300), "gamma": 0.9},
    {"epsilon": qbrain.linear(1, 0.1, steps=200), "initial_value": 1.5},
    {"temperature": 0.7, "alpha": qbrain.linear(0.3, 0.01, episodes=20)},
    {"epsilon": qbrain.harmonic(1, 0.05, episodes=5), "alpha": qbrain.harmonic(0.3, visits=9)},
    {"epsilon": qbrain.exponential(0.9, 0.02, episodes=30), "gamma": 1.0},
    {"epsilon": 0.2, "initial_value": 1e-41},  # lost where tiny numbers are flushed to zero
]


# Small, with odd sizes. The last has enough work for its updates to be shared among threads.
NETWORK = {"hidden": (21, 9), "batch": 5, "warmup": 10, "replay_capacity": 60, "seed": 42}
CAMERA = {"image": (7, 6, 1), "frame_stack": 3, "convolutions": ((5, 3, 2), (9, 2, 1))}
CONTROLS = (qbrain.Continuous(0, 360), qbrain.Continuous(-0.1, 0.3))
NETWORKS = {
    "dqn-index": {"states": 11, "actions": 3, "epsilon": 0.3, "double_q": False, "duelling": False},
    "dqn-vector": {"vector": 3, "actions": (2, 35), "temperature": 0.5, "imitation": 0.5},
    "dqn-camera": {**CAMERA, "vector": 2, "actions": qbrain.Bins(0, 360, 6, True), "epsilon": 0.2},
    "dqn-colour": {"image": (4, 4, 3), "actions": 4, "epsilon": 0.1, "target_period": 3},
    "sac-vector": {"vector": 4, "actions": CONTROLS, "n_step": 2, "updates_per_step": 0.25},
    "sac-camera": {**CAMERA, "actions": CONTROLS[0]},
    "dqn-wide": {
        "image": (20, 20, 1),
        "convolutions": ((32, 8, 4), (70, 2, 1)),
        "hidden": (130,),
        "batch": 8,
        "actions": 3,
        "epsilon": 0.9,
        "learning": "manual",
    },
}


class Scenario(NamedTuple):
    calls: list
    oracle: bool


class Dice:
    """Observations and the rest that fit a brain. Only `random()` is alike in every Python."""

    def __init__(self, name, settings):
        self.random = random.Random(name).random
        self.settings = settings
        actions = settings["actions"]
        self.branches = actions if isinstance(actions, tuple) else (actions,)
        self.discrete = not isinstance(self.branches[0], qbrain.Continuous)
        self.controls = not all(isinstance(branch, int) for branch in self.branches)

    def below(self, count):
        return int(self.random() * count)

    def frames(self, count):
        """Of the network's size or another, in any format, padded or not, and either way up."""
        height, width = (
            side + self.below(2) * self.below(9) for side in self.settings["image"][:2]
        )
        format = self.below(4)
        row_bytes = width * (4, 4, 3, 1)[format] + self.below(2) * 5
        pixels = [max(self.below(512) - 256, 0) for _ in range(count * height * row_bytes)]
        return {"pixels": pixels, "image": [width, height, row_bytes, format, self.below(2)]}

    def observations(self, count):
        if "image" in self.settings:
            return self.frames(count) | (self.plain(count) if "vector" in self.settings else {})
        return self.plain(count)

    def plain(self, count):
        if size := self.settings.get("vector"):
            return {
                "vectors": [[7 * self.random() - 1.5 for _ in range(size)] for _ in range(count)]
            }
        spread = (2**64 - 1) // 39 if self.settings.get("keys") else 1
        states = self.settings.get("states", 40)
        return {"states": [self.below(states) * spread for _ in range(count)]}

    def rewards(self, count):
        return {"rewards": [(0, 1, -1, 4 * self.random() - 2)[self.below(4)] for _ in range(count)]}

    def mask(self):
        sizes = [branch if isinstance(branch, int) else branch.count for branch in self.branches]
        kept = [(size, self.below(size)) for size in sizes]
        return [
            action == one or self.random() < 0.5 for size, one in kept for action in range(size)
        ]

    def masks(self, count):
        return (
            {"masks": [self.mask() for _ in range(count)]}
            if self.below(2) and self.discrete
            else {}
        )

    def action(self, branch):
        if isinstance(branch, int):
            return self.below(branch)
        return branch.low + (branch.high - branch.low) * (1.4 * self.random() - 0.2)

    def imposed(self, count):
        name = "imposed_controls" if self.controls else "imposed"
        return {name: [list(map(self.action, self.branches)) for _ in range(count)]}

    def entries(self, count):
        return self.observations(count) | self.rewards(count)

    def choices(self, count):
        """Either what is allowed or what is imposed, and the form that the answer takes."""
        given = self.masks(count) if self.below(5) else self.imposed(count)
        return given | {"controls": self.controls}

    def move(self):
        agent, roll = {"agent": self.below(SOLO)}, self.below(40)
        if roll < 8:
            endings = [(1, 2, 3, *[0] * 20)[self.below(23)] for _ in range(CROWD)]
            return "crowd", self.entries(CROWD) | self.choices(CROWD) | {"endings": endings}
        if roll < 10:
            return "end", agent | self.rewards(1)
        if roll < 12:
            return "truncate", agent | self.entries(1) | self.masks(1)
        if roll < 14:
            return "reward", agent | self.rewards(1)
        if roll == 14:
            return "crowd_reward", self.rewards(CROWD)
        if roll == 15:
            return ("reset", agent) if self.below(2) else ("match", self.rewards(SOLO))
        if roll < 18:
            mode = {"greedy": self.below(2), "controls": self.controls}
            return "act", self.observations(1) | self.masks(1) | mode
        return "step", agent | self.entries(1) | self.choices(1)

    def moves(self, count):
        return [self.move() for _ in range(count)]

    def transition(self):
        after = self.entries(1) | (self.masks(1) or self.imposed(1)) | {"endings": [self.below(2)]}
        before = self.observations(1) | self.imposed(1)
        return "update", before | {f"next_{name}": value for name, value in after.items()}


def spawn(resume):
    return "spawn", {"solo": SOLO, "crowd": CROWD, "resume": resume}


def save_and_load(name):
    file = {"file": f"{name}.middle.qbrain"}
    return [("save", file), ("load", file)]


def play(name, algorithm, settings, moves=100):
    """Random play, with a save in mid-episode, each mode, and a change of settings."""
    dice = Dice(name, settings)
    calls = [("create", {"algorithm": algorithm, **settings}), spawn(False), *dice.moves(moves)]
    calls += [*save_and_load(name), spawn(True), *dice.moves(moves // 2)]
    for greedy, frozen in (1, 0), (0, 1), (1, 1), (0, 0):
        calls += [("mode", {"greedy": greedy, "frozen": frozen}), *dice.moves(moves // 10)]
    is_network = algorithm in qbrain.settings.NETWORKS
    calls += [
        ("configure", {"learning_rate" if is_network else "alpha": 0.125}),
        *dice.moves(moves // 5),
    ]
    calls += [dice.transition() for _ in range(0 if algorithm == "monte_carlo" else 10)]
    calls += [("learn", {"updates": 3})] if is_network else []
    calls += [("values", dice.observations(12))] if dice.discrete else []
    if settings.get("count_visits"):
        calls += [("visits", dice.observations(12))]
    return [*calls, ("stats", {}), ("save", {"file": f"{name}.end.qbrain"})]


def plan(name, text, gamma):
    """Solves a map by each method, then simulates it: from nothing, and from the answer."""
    calls = [("map", {"text": text}), ("evaluate", {"gamma": 0.9})]
    calls += [("solve", {"method": method, "gamma": gamma}) for method in range(3)]
    with qbrain.Model.from_map(text) as model:
        states = model.states
    simulate = "simulate", {"episodes": 30}
    return [
        *calls,
        ("create", {"algorithm": "dyna_q", "states": states, "actions": 4, "seed": 42}),
        simulate,
        *save_and_load(name),
        ("seed", {"gamma": gamma}),
        simulate,
        ("values", {"states": list(range(states))}),
        ("save", {"file": f"{name}.end.qbrain"}),
    ]


@functools.cache
def scenarios():
    found = {}
    for turn, (rule, observation) in enumerate(kinds()):
        for actions in (list(ACTIONS)[(turn + step) % len(ACTIONS)] for step in (0, 2)):
            name = f"{rule}-{observation}-{actions}"
            rates = dict(RATES[len(found) % len(RATES)], seed=42, count_visits=turn % 2 == 0)
            algorithm, settings = arguments(rule, observation, actions, **rates)
            if algorithm == "td" or settings.get("state_values"):
                settings.pop("temperature", None)
            found[name] = Scenario(play(name, algorithm, settings), oracle=True)
    for name, settings in NETWORKS.items():
        moves = 20 if name == "dqn-wide" else 60
        found[name] = Scenario(play(name, name[:3], NETWORK | settings, moves), oracle=False)
    # All values are equal, so the generator alone decides each action.
    settings = {"algorithm": "q_learning", "states": 1, "actions": 7, "seed": 42}
    draws = ("act", {"states": [0], "greedy": 0, "controls": False})
    found["thousand_actions"] = Scenario([("create", settings), *[draws] * 1000], oracle=True)
    for path in sorted(MAPS.glob("*.map")):
        for gamma in 0.95, 1.0:
            name = f"{path.stem}-{gamma}"
            found[name] = Scenario(plan(name, path.read_text("utf-8"), gamma), oracle=False)
    return found
