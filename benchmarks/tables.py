"""One epsilon-greedy choice and one Q-learning update, with every check on."""

from functools import partial
from typing import Any

import numpy as np

import qbrain
from benchmarks import table_peers as peers
from benchmarks.harness import best_seconds, compare, native_nanoseconds, verdict

CROWD, FRAMES, SINGLE_STEPS = 4096, 1024, 300_000
# Each table's targets against idiomatic and tuned Numba.
TABLES = {(500, 6): (6, 1), (100_000, 8): (6, 1), (4_000_000, 8): (10, 3)}
RATES: dict[str, Any] = {
    "alpha": peers.ALPHA,
    "gamma": peers.GAMMA,
    "epsilon": peers.EPSILON,
}


def step_crowd(crowd: qbrain.Crowd, states: peers.States, rewards: peers.Floats) -> None:
    for seen, earned in zip(states, rewards, strict=True):
        crowd.step(seen, earned)


def step_agent(agent: qbrain.Agent, states: list[int], rewards: list[float]) -> None:
    for state, reward in zip(states, rewards, strict=True):
        agent.step(state, reward)


def time_table(size: int, actions: int) -> None:
    name, random = f"{size:,} x {actions}", np.random.default_rng(size)
    states = random.integers(size, size=(FRAMES, CROWD))
    rewards = random.standard_normal(states.shape, np.float32)
    each = 1e9 / states.size

    brain = qbrain.Brain("q_learning", states=size, actions=actions, **RATES)
    ours = {
        "C": native_nanoseconds("crowd", size, actions),
        "Python": each * best_seconds(partial(step_crowd, brain.agents(CROWD), states, rewards)),
    }
    theirs = {
        "idiomatic Numba": each
        * best_seconds(
            partial(peers.idiomatic_numba, np.zeros((size, actions)), states, rewards), 3
        ),
        "tuned Numba": each
        * best_seconds(
            partial(peers.tuned_numba, np.zeros((size, actions), np.float32), states, rewards)
        ),
    }
    for (peer, time), wanted in zip(theirs.items(), TABLES[size, actions], strict=True):
        for language, our_time in ours.items():
            compare(f"{name}, crowd from {language}", our_time, peer, time, wanted)

    one, bare = (native_nanoseconds(job, size, actions) for job in ("one", "bare"))
    compare(f"{name}, one agent from C", one, "bare C++ loop", bare, 1 / 1.8)

    steps = [array.ravel()[:SINGLE_STEPS].tolist() for array in (states, rewards)]
    table = [[0.0] * actions for _ in range(size)]
    each = 1e9 / SINGLE_STEPS
    compare(
        f"{name}, one agent from Python",
        each * best_seconds(partial(step_agent, brain.agent(), *steps)),
        "Python lists",
        each * best_seconds(partial(peers.plain_python, table, *steps)),
        2,
    )


def time_keys() -> None:
    count = 1_000_000
    ours, theirs = (native_nanoseconds(job, count, 8) for job in ("keys", "map"))
    compare("a million keys, crowd from C", ours, "std::unordered_map", theirs, 4)
    keys = np.random.default_rng(0).integers(2**63, size=(250, count // 250))
    for name, settings in {"constant alpha": RATES, "default settings": {}}.items():
        before = qbrain.allocated_bytes()
        with qbrain.Brain("q_learning", keys=True, actions=8, **settings) as brain:
            step_crowd(brain.agents(keys.shape[1]), keys, np.zeros(keys.shape, np.float32))
            size = (qbrain.allocated_bytes() - before) / count
        print(f"a million keys, {name}: {size:.1f} bytes a state, target 96 {verdict(size <= 96)}")


def main() -> None:
    for size, actions in TABLES:
        time_table(size, actions)
    time_keys()
