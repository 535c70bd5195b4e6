"""A thousand foragers share one brain, and learn to walk to their food: one call a frame."""

import numpy as np

import qbrain

FORAGERS, SIZE = 1000, 12
MOVES = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])
SPAN = 2 * SIZE - 1


def main() -> None:
    random = np.random.default_rng(0)
    epsilon = qbrain.linear(1.0, 0.02, steps=200 * FORAGERS)
    brain = qbrain.Brain("q_learning", states=SPAN * SPAN, actions=len(MOVES), epsilon=epsilon)
    crowd = brain.agents(FORAGERS)
    places, food = random.integers(SIZE, size=(2, FORAGERS, 2))

    for frame in range(1, 501):
        # Each sees only where its food lies from where it stands.
        down, across = (food - places + SIZE - 1).T
        fed = (places == food).all(axis=1)
        actions = crowd.step(down * SPAN + across, np.where(fed, 1.0, -0.1), terminated=fed)

        places[~fed] = (places[~fed] + MOVES[actions[~fed]]).clip(0, SIZE - 1)
        food[fed] = random.integers(SIZE, size=(fed.sum(), 2))
        if frame % 100 == 0:
            print(f"frame {frame}: a meal takes {brain.stats.mean_length:.1f} steps")


if __name__ == "__main__":
    main()
