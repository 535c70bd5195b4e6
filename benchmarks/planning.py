"""Solving beside QuantEcon, and simulating beside plain Python."""

import random
import time
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from quantecon.markov import DiscreteDP
from scipy import sparse

import qbrain
from benchmarks.harness import best_seconds, compare
from benchmarks.table_peers import ALPHA, EPSILON, GAMMA
from benchmarks.tables import RATES

ACTIONS, SUCCESSORS, TOLERANCE = 4, 3, 1e-6
# Next states and chances [state, action, successor], and rewards [state, action].
Rules = tuple[NDArray[np.int64], NDArray[np.float64], NDArray[np.float64]]


def random_rules(states: int) -> Rules:
    generator = np.random.default_rng(0)
    shape = states, ACTIONS, SUCCESSORS
    return (
        generator.integers(states, size=shape),
        generator.dirichlet(np.ones(SUCCESSORS), shape[:2]),
        generator.normal(size=shape[:2]),
    )


def slippery_grid(states: int) -> Rules:
    """One cell in a thousand is a goal."""
    side = round(states**0.5)
    rows, columns = np.divmod(np.arange(states), side)
    moves = [(-1, 0), (0, 1), (1, 0), (0, -1)]
    landings = np.stack(
        [
            (rows + down).clip(0, side - 1) * side + (columns + right).clip(0, side - 1)
            for down, right in moves
        ],
        axis=1,
    )
    following = landings[:, np.add.outer(np.arange(ACTIONS), [0, 1, 3]) % ACTIONS]
    goals = np.flatnonzero(np.random.default_rng(0).random(states) < 0.001)
    following[goals] = goals[:, None, None]
    rewards = np.full((states, ACTIONS), -1.0)
    rewards[goals] = 0
    return following, np.broadcast_to([0.8, 0.1, 0.1], following.shape), rewards


def as_model(
    following: NDArray[np.int64], chances: NDArray[np.float64], rewards: NDArray[np.float64]
) -> qbrain.Model:
    states, actions, _ = np.indices(following.shape)
    columns = states, actions, following, chances, rewards.repeat(SUCCESSORS)
    return qbrain.Model.from_transitions(np.stack([column.ravel() for column in columns], axis=1))


def as_quantecon(rules: Rules, gamma: float) -> Any:
    following, chances, rewards = rules
    pairs = np.arange(rewards.size)
    matrix = sparse.csr_matrix((chances.ravel(), (pairs.repeat(SUCCESSORS), following.ravel())))
    return DiscreteDP(rewards.ravel(), matrix, gamma, *np.divmod(pairs, ACTIONS))


def time_solving(name: str, rules: Rules, gamma: float) -> None:
    model, peer = as_model(*rules), as_quantecon(rules, gamma)
    truth = qbrain.solve(model, gamma, tolerance=1e-10).values
    ours = best_seconds(partial(qbrain.solve, model, gamma, tolerance=TOLERANCE), 2)
    # Modified policy iteration is its fastest method: value iteration needs ten times the sweeps,
    # and policy iteration factorises the whole matrix. Its values are within epsilon / 2.
    times = {}
    for evaluations in 10, 20, 50:
        start = time.perf_counter()
        result = peer.solve("mpi", epsilon=2 * TOLERANCE, k=evaluations, max_iter=10_000)
        times[evaluations] = time.perf_counter() - start
        for values in result.v, qbrain.solve(model, gamma, tolerance=TOLERANCE).values:
            if np.abs(values - truth).max() > 1.01 * TOLERANCE:
                raise RuntimeError("the two solvers disagree")
    best = min(times, key=times.__getitem__)
    compare(f"{name}, gamma {gamma}", ours, f"QuantEcon MPI k={best}", times[best], 2, "s")


def simulate_in_python(taxi: Any, steps: int) -> None:
    table = [[0.0] * 6 for _ in taxi.P]
    outcomes = [[taxi.P[state][action][0][1:] for action in range(6)] for state in taxi.P]
    starts = np.flatnonzero(taxi.initial_state_distrib).tolist()
    state, length = random.choice(starts), 0
    for _ in range(steps):
        row = table[state]
        action = random.randrange(6) if random.random() < EPSILON else row.index(max(row))
        state, reward, over = outcomes[state][action]
        row[action] += ALPHA * (reward + (0 if over else GAMMA * max(table[state])) - row[action])
        length += 1
        if over or length == 200:
            state, length = random.choice(starts), 0


def time_simulating() -> None:
    env, steps = gymnasium.make("Taxi-v4"), 1_000_000
    model = qbrain.Model.from_gymnasium(env)

    def simulate() -> None:
        qbrain.Brain("q_learning", states=500, actions=6, **RATES).simulate(
            model, steps=steps, episode_limit=200
        )

    ours, theirs = (
        best_seconds(simulate),
        best_seconds(partial(simulate_in_python, env.unwrapped, steps), 3),
    )
    compare(
        "simulated training on Taxi", ours * 1e9 / steps, "plain Python", theirs * 1e9 / steps, 25
    )


def main() -> None:
    time_simulating()
    as_quantecon(random_rules(100), 0.9).solve("mpi")  # compiles its Numba parts
    time_solving("a million random states", random_rules(1_000_000), 0.95)
    time_solving("a million random states", random_rules(1_000_000), 0.99)
    time_solving("a 1000 x 1000 slippery grid", slippery_grid(1_000_000), 0.99)
