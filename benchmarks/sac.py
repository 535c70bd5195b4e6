"""SAC on the pendulum: its speed in C++, and its score with default settings."""

import subprocess
import time

import gymnasium
import numpy as np

from benchmarks.harness import best_seconds, compare, native_programs
from benchmarks.network_scores import ten_seeds

# RLtools is on no package index. It took this long where NumPy's SGEMM ran at this many GFLOP/s.
RLTOOLS_SECONDS, RLTOOLS_MACHINE_RATE = 3.34, 94.7


def sgemm_rate() -> float:
    square = np.ones((1024, 1024), np.float32)
    return 2 * 1024**3 / best_seconds(lambda: square @ square, 9) / 1e9


def baselines_seconds() -> float:
    import torch
    from stable_baselines3 import SAC

    torch.set_num_threads(1)
    env = gymnasium.make("Pendulum-v1")
    model = SAC(
        "MlpPolicy", env, 1e-3, batch_size=100, policy_kwargs={"net_arch": [64, 64]}, device="cpu"
    )
    start = time.perf_counter()
    model.learn(10_000)
    return time.perf_counter() - start


def speed() -> None:
    runs = (subprocess.check_output(native_programs() / "native_pendulum") for _ in range(5))
    seconds, score = min(tuple(map(float, run.split())) for run in runs)
    rate = sgemm_rate()
    print(f"SGEMM: {rate:.1f} GFLOP/s. The native pendulum scores {score:.0f} after 10,000 steps.")
    job = "Pendulum, 10,000 steps"
    compare(job, seconds, "RLtools, scaled", RLTOOLS_SECONDS * RLTOOLS_MACHINE_RATE / rate, 2, "s")
    compare(job, seconds, "Stable-Baselines3", baselines_seconds(), None, "s")


def main() -> None:
    speed()
    seconds = ten_seeds("Pendulum-v1", gymnasium.make("Pendulum-v1"), "sac", 20_000, -170)
    print(f"Each took {seconds:.1f} s")
