"""Q-learning as a Python user would otherwise write it.

The Numba peers do a crowd's job: for each agent, update its last action's value and give it a new
action. They get every frame in one call, so they pay nothing for leaving Python.
"""

import random

import numba
import numpy as np
from numpy.typing import NDArray

ALPHA, GAMMA, EPSILON = 0.1, 0.99, 0.1

States = NDArray[np.int64]
Floats = NDArray[np.float32]


@numba.njit
def idiomatic_numba(table: NDArray[np.float64], states: States, rewards: Floats) -> States:
    actions = np.zeros(states.shape[1], np.int64)
    for frame in range(1, len(states)):
        for agent in range(states.shape[1]):
            last, state, action = states[frame - 1, agent], states[frame, agent], actions[agent]
            target = rewards[frame, agent] + GAMMA * np.max(table[state])
            table[last, action] += ALPHA * (target - table[last, action])
            if np.random.random() < EPSILON:  # noqa: NPY002 - the generator that Numba compiles
                actions[agent] = np.random.randint(table.shape[1])  # noqa: NPY002
            else:
                actions[agent] = np.argmax(table[state])
    return actions


@numba.njit(fastmath=True, boundscheck=False)
def tuned_numba(table: Floats, states: States, rewards: Floats) -> NDArray[np.uint32]:
    """Single precision, xorshift, one scan of each row, no checks, and the first maximum wins."""
    actions = np.zeros(states.shape[1], np.uint32)
    choices = np.uint64(table.shape[1])
    bits = np.uint64(0x9E3779B97F4A7C15)
    explore_below = np.uint64(EPSILON * 2**32)
    for frame in range(1, len(states)):
        lasts, nows, earned = states[frame - 1], states[frame], rewards[frame]
        for agent in range(len(nows)):
            last, state = np.uint64(lasts[agent]), np.uint64(nows[agent])
            best, best_value = np.uint64(0), table[state, 0]
            for action in range(np.uint64(1), choices):
                if table[state, action] > best_value:
                    best, best_value = np.uint64(action), table[state, action]
            old = table[last, actions[agent]]
            error = earned[agent] + np.float32(GAMMA) * best_value - old
            table[last, actions[agent]] = old + np.float32(ALPHA) * error
            bits ^= bits << np.uint64(13)
            bits ^= bits >> np.uint64(7)
            bits ^= bits << np.uint64(17)
            if bits >> np.uint64(32) < explore_below:
                best = (bits & np.uint64(0xFFFFFFFF)) * choices >> np.uint64(32)
            actions[agent] = best
    return actions


def plain_python(table: list[list[float]], states: list[int], rewards: list[float]) -> None:
    row = table[0]
    actions = len(row)
    for state, reward in zip(states, rewards, strict=True):
        action = random.randrange(actions) if random.random() < EPSILON else row.index(max(row))
        following = table[state]
        row[action] += ALPHA * (reward + GAMMA * max(following) - row[action])
        row = following
