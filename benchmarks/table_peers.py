"""Q-learning as a Python user would otherwise write it. Each call makes one pass over the steps."""

import random

import numba
import numpy as np
from numpy.typing import NDArray

ALPHA, GAMMA, EPSILON = 0.1, 0.99, 0.1

States = NDArray[np.int64]
Floats = NDArray[np.float32]


@numba.njit
def idiomatic_numba(table: NDArray[np.float64], states: States, rewards: Floats) -> None:
    for step in range(len(states) - 1):
        state, following = states[step], states[step + 1]
        if np.random.random() < EPSILON:  # noqa: NPY002 - the generator that Numba compiles
            action = np.random.randint(table.shape[1])  # noqa: NPY002
        else:
            action = int(np.argmax(table[state]))
        target = rewards[step] + GAMMA * np.max(table[following])
        table[state, action] += ALPHA * (target - table[state, action])


@numba.njit(fastmath=True, boundscheck=False)
def tuned_numba(table: Floats, states: States, rewards: Floats) -> None:
    """Single precision, xorshift, one scan of each row, no checks, and the first maximum wins."""
    actions = np.uint64(table.shape[1])
    bits = np.uint64(0x9E3779B97F4A7C15)
    explore_below = np.uint64(EPSILON * 2**32)
    last_state = last_action = np.uint64(0)
    for step in range(len(states)):
        state = np.uint64(states[step])
        best, best_value = np.uint64(0), table[state, 0]
        for action in range(np.uint64(1), actions):
            if table[state, action] > best_value:
                best, best_value = np.uint64(action), table[state, action]
        old = table[last_state, last_action]
        error = rewards[step] + np.float32(GAMMA) * best_value - old
        table[last_state, last_action] = old + np.float32(ALPHA) * error
        bits ^= bits << np.uint64(13)
        bits ^= bits >> np.uint64(7)
        bits ^= bits << np.uint64(17)
        if bits >> np.uint64(32) < explore_below:
            best = (bits & np.uint64(0xFFFFFFFF)) * actions >> np.uint64(32)
        last_state, last_action = state, best


def plain_python(table: list[list[float]], states: list[int], rewards: list[float]) -> None:
    row = table[0]
    actions = len(row)
    for state, reward in zip(states, rewards, strict=True):
        action = random.randrange(actions) if random.random() < EPSILON else row.index(max(row))
        following = table[state]
        row[action] += ALPHA * (reward + GAMMA * max(following) - row[action])
        row = following
