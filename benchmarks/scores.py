"""How well default settings learn, over ten seeds."""

import gymnasium

import qbrain

SEEDS = range(10)
# Test episodes, and the best possible or customary score.
GAMES = {
    "Taxi-v4": (5000, "7.93 is best"),
    "FrozenLake-v1": (10_000, "0.744 is best"),
    "FrozenLake8x8-v1": (5000, "0.85 passes"),
    "CliffWalking-v1": (1, "-13 is best"),
    "Blackjack-v1": (50_000, "about -0.045 is best"),
    "MountainCar-v0": (200, "-110 passes"),
}


def main() -> None:
    for name, (episodes, note) in GAMES.items():
        env = gymnasium.make(name)
        scores = sorted(
            qbrain.evaluate(qbrain.train(env, seed=seed), env, episodes, seed=10**6).returns.mean()
            for seed in SEEDS
        )
        print(f"{name:18} {' '.join(f'{score:.4g}' for score in scores)}   ({note})", flush=True)
