"""How well DQN's default settings learn, and how soon. About a quarter of an hour."""

import time

import qbrain
from benchmarks.harness import compare, verdict
from benchmarks.network_games import GAMES, Env


def score_and_seconds(env: Env, algorithm: str, steps: int, seed: int) -> tuple[float, float]:
    start = time.perf_counter()
    brain = qbrain.train(env, algorithm, steps, seed=seed)
    seconds = time.perf_counter() - start
    return float(qbrain.evaluate(brain, env, 100, seed=10**6).returns.mean()), seconds


def ten_seeds(name: str, env: Env, algorithm: str, steps: int, wanted: float) -> float:
    """Prints the scores, and gives the mean seconds of a run."""
    scores, seconds = zip(
        *(score_and_seconds(env, algorithm, steps, seed) for seed in range(10)), strict=True
    )
    passed = sum(score >= wanted for score in scores)
    listed = " ".join(f"{score:.0f}" for score in scores)
    print(f"{name}: {listed}; {passed} reach {wanted}, target 9 {verdict(passed >= 9)}", flush=True)
    return float(sum(seconds) / len(seconds))


def zoo_cartpole_seconds() -> float:
    import torch
    from stable_baselines3 import DQN

    torch.set_num_threads(1)
    model = DQN(
        "MlpPolicy",
        GAMES["CartPole"](),
        learning_rate=2.3e-3,
        batch_size=64,
        buffer_size=100_000,
        learning_starts=1000,
        target_update_interval=10,
        train_freq=256,
        gradient_steps=128,
        exploration_fraction=0.16,
        exploration_final_eps=0.04,
        policy_kwargs={"net_arch": [256, 256]},
        seed=0,
        device="cpu",
    )
    start = time.perf_counter()
    model.learn(50_000)
    return time.perf_counter() - start


def cartpole() -> None:
    ours = ten_seeds("CartPole-v1", GAMES["CartPole"](), "dqn", 50_000, 475)
    compare("CartPole-v1, 50,000 steps", ours, "Stable-Baselines3", zoo_cartpole_seconds(), 20, "s")


def from_pixels(name: str, steps: int, wanted: float, most_seconds: float = float("inf")) -> None:
    env = GAMES[name]()
    score, seconds = score_and_seconds(env, "dqn", steps, 0)
    env.close()
    met = verdict(score >= wanted and seconds <= most_seconds)
    print(
        f"{name}: {score:.3g} after {steps:,} steps in {seconds:.0f} s, target {wanted} {met}",
        flush=True,
    )


def main() -> None:
    cartpole()
    from_pixels("Breakout", 500_000, 8)
    from_pixels("Doom", 30_000, 75, 600)
