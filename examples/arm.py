"""SAC teaches a two-joint arm to reach a target, and draws it. Usage: arm.py [picture.png]

The brain names an angle from 0 to 360 degrees for each joint, and the motors turn towards them.
"""

import sys

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import qbrain

Floats = NDArray[np.float64]

BONES = np.array([0.55, 0.45])
PULL = 0.3  # the share of the way that a motor turns in a tick
TICKS = 12
REST = np.array([180.0, 180.0])


def joints(angles: Floats) -> NDArray[np.complex128]:
    """The shoulder, the elbow and the hand. An elbow at 180 degrees is straight."""
    headings = np.radians(np.cumsum(angles - (0, 180)))
    return np.cumsum([0, *(BONES * np.exp(1j * headings))])


def reach(agent: qbrain.Agent, target: complex) -> list[Floats]:
    """Plays one episode, and gives the angles at each tick."""
    poses, reward = [REST], 0.0
    while True:
        seen = [target.real, target.imag, *poses[-1]]
        if len(poses) > TICKS:
            agent.end(reward, seen, truncated=True)
            return poses
        wanted = agent.step(seen, reward)
        poses.append(poses[-1] + PULL * (wanted - poses[-1]))
        reward = -abs(joints(poses[-1])[-1] - target)


def scatter(random: np.random.Generator, count: int) -> list[complex]:
    return list(random.uniform(0.3, 0.95, count) * np.exp(2j * np.pi * random.random(count)))


def draw(agent: qbrain.Agent, targets: list[complex], path: str) -> None:
    figure = Figure(figsize=(9, 6.4), layout="constrained")
    figure.suptitle("The arm on its way from rest (pale) to each target")
    for axes, target in zip(figure.subplots(2, 3).flat, targets, strict=True):
        for tick, pose in enumerate(reach(agent, target)):
            arm, last = joints(pose), tick == TICKS
            axes.plot(arm.real, arm.imag, "o-", color="#0072b2", lw=3, alpha=1 if last else 0.12)
        axes.plot(target.real, target.imag, "x", color="#d55e00", ms=13, mew=3)
        axes.set(xlim=(-1.1, 1.1), ylim=(-1.1, 1.1), aspect=1, xticks=[], yticks=[])
        axes.set_xlabel(f"shoulder {pose[0]:.0f}°, elbow {pose[1]:.0f}°")
    figure.savefig(path, dpi=80)


def main(path: str = "arm.png", *, episodes: int = 3000) -> None:
    angle = qbrain.Continuous(0, 360)
    rate = qbrain.linear(2e-3, 1e-5, episodes=episodes)
    brain = qbrain.Brain("sac", vector=4, actions=[angle, angle], gamma=0.8, learning_rate=rate)
    agent, random = brain.agent(), np.random.default_rng(0)
    for episode, target in enumerate(scatter(random, episodes), 1):
        reach(agent, target)
        if episode % 500 == 0:
            print(f"episode {episode}: mean return {brain.stats.mean_return:.2f}", flush=True)

    brain.configure(greedy=True, frozen=True)
    misses = [abs(joints(reach(agent, one)[-1])[-1] - one) for one in scatter(random, 200)]
    draw(agent, [0.8j, -0.5 + 0.3j, 0.5 + 0.5j, -0.3 - 0.8j, 0.4 - 0.2j, 0.6 - 0.6j], path)
    print(f"Drew {path}. The hand ends {np.median(misses):.3f} arm lengths from a typical target.")


if __name__ == "__main__":
    main(*sys.argv[1:2])
