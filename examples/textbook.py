"""The examples of Sutton and Barto's Reinforcement Learning (2nd edition), run on qbrain.

Run as a script, it draws them: python examples/textbook.py [FOLDER]
"""

import sys
from pathlib import Path
from statistics import NormalDist
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import qbrain
from qbrain import Brain, Model
from qbrain.plots import draw_grid

MAPS = Path(__file__).parent / "maps"
MOVES = [(-1, 0), (0, 1), (1, 0), (0, -1)]
Curve = NDArray[np.float64]


def corner_grid() -> Model:
    """Example 4.1. A map needs a start, though solving takes no notice of it."""
    return Model.from_map("GS..\n....\n....\n...G")


def jumping_grid() -> Model:
    """Example 3.5."""
    jumps = {1: (21, 10), 3: (13, 5)}
    transitions = []
    for state, action in np.ndindex(25, 4):
        row, column = np.add(divmod(state, 5), MOVES[action])
        inside = 0 <= row < 5 and 0 <= column < 5
        following, reward = jumps.get(state, (row * 5 + column, 0) if inside else (state, -1))
        transitions.append((state, action, following, 1, reward))
    return Model.from_transitions(transitions)


def random_walk() -> Model:
    """Example 6.2: states 1 to 5, between two ends."""
    steps = [
        (state, 0, state + way, 0.5, state + way == 6) for state in range(1, 6) for way in (-1, 1)
    ]
    return Model.from_transitions(steps, starts=np.arange(7) == 3)


def mean_episodes(
    model: Model, algorithm: str, runs: int, episodes: int, **settings: Any
) -> tuple[Curve, Curve]:
    """Each episode's return and length, averaged over runs."""
    shape = {"states": model.states, "actions": model.actions, "epsilon": 0.1, **settings}
    played = [
        Brain(algorithm, seed=run, **shape).simulate(model, episodes=episodes, episode_limit=10**6)
        for run in range(runs)
    ]
    returns, lengths = np.mean(played, axis=0)
    return returns, lengths


def cliff_returns(algorithm: str) -> Curve:
    """Example 6.6."""
    return mean_episodes(
        Model.from_map_file(MAPS / "cliff.map"), algorithm, 500, 500, alpha=0.5, gamma=1
    )[0]


def share_going_left(algorithm: str) -> Curve:
    """Example 6.7. Each of the ten gambles pays one of 200 quantiles of N(-0.1, 1)."""
    pays = [NormalDist(-0.1, 1).inv_cdf((i + 0.5) / 200) for i in range(200)]
    gambles = [(1, action, 2, 1 / len(pays), pay) for action in range(10) for pay in pays]
    model = Model.from_transitions([(0, 0, 1, 1, 0), (0, 1, 2, 1, 0), *gambles], starts=[1, 0, 0])
    # Going left takes two steps, and going right one.
    return mean_episodes(model, algorithm, 1000, 300, alpha=0.1, gamma=1)[1] - 1


def maze_steps(planning_steps: int) -> Curve:
    """Example 8.1."""
    maze = Model.from_map_file(MAPS / "maze.map")
    return mean_episodes(
        maze, "dyna_q", 30, 50, alpha=0.1, gamma=0.95, planning_steps=planning_steps
    )[1]


def draw_grids() -> Figure:
    figure = Figure(figsize=(12, 3.5), layout="constrained")
    corners, jumps, open_floor = corner_grid(), jumping_grid(), ["." * 5] * 5
    best = qbrain.solve(jumps, 0.9)
    panels = {
        "4x4 grid, random play": (
            qbrain.evaluate_policy(corners, gamma=1),
            None,
            [row.replace("S", ".") for row in corners.cells],
        ),
        "5x5 grid, random play": (qbrain.evaluate_policy(jumps, gamma=0.9), None, open_floor),
        "5x5 grid, best play": (best.values, best.policy, open_floor),
    }
    for axes, (title, panel) in zip(figure.subplots(1, 3), panels.items(), strict=True):
        axes.set_title(title)
        draw_grid(axes, *panel)
    return figure


def draw_curves() -> Figure:
    figure = Figure(figsize=(12, 3.5), layout="constrained")
    panels = {
        ("Cliff walk", "return while exploring", (-100, 0)): {
            name: cliff_returns(name) for name in ("q_learning", "sarsa")
        },
        ("Maximisation bias", "share going left (ideal: 0.05)", (0, 1)): {
            name: share_going_left(name) for name in ("q_learning", "double_q")
        },
        ("Dyna maze", "steps to the goal (best: 14)", (0, 800)): {
            f"{steps} planning steps": maze_steps(steps) for steps in (0, 5, 50)
        },
    }
    for axes, ((title, measure, limits), curves) in zip(
        figure.subplots(1, 3), panels.items(), strict=True
    ):
        axes.set_prop_cycle(color=["#d55e00", "#0072b2", "#009e73"])
        for name, curve in curves.items():
            axes.plot(np.arange(len(curve)) + 1, curve, label=name, linewidth=1.2)
        axes.set(title=title, xlabel="episode", ylabel=measure, ylim=limits)
        axes.grid(alpha=0.3)
        axes.legend()
    return figure


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
    draw_grids().savefig(folder / "textbook-grids.png", dpi=90)
    draw_curves().savefig(folder / "textbook-curves.png", dpi=90)
