"""The release library for Linux against the local build, loaded by the same program."""

import importlib.util
import os
import platform
import subprocess
from pathlib import Path

from benchmarks.harness import compare, native_programs
from tools import release

ROUNDS = 3
JOBS = {
    "crowd, 500 x 6": ("crowd", 500, 6),
    "crowd, 100,000 x 8": ("crowd", 100_000, 8),
    "crowd, 4,000,000 x 8": ("crowd", 4_000_000, 8),
    "crowd, 100,000 keys x 8": ("keys", 100_000, 8),
    "one agent, 500 x 6": ("one", 500, 6),
    "one agent, 100,000 x 8": ("one", 100_000, 8),
}


def nanoseconds(library: Path, job: tuple[object, ...]) -> float:
    command = [str(native_programs() / "native_tables"), *map(str, job)]
    return float(subprocess.check_output(command, env=os.environ | {"LD_PRELOAD": str(library)}))


def main() -> None:
    if platform.system() != "Linux" or not importlib.util.find_spec("ziglang"):
        print("Not run: this needs Linux, and `python run.py pip install --group release`.")
        return
    runtime = "linux-x64" if platform.machine() == "x86_64" else "linux-arm64"
    libraries = release.build(runtime), native_programs().parent / "native/libqbrain.so"
    for name, job in JOBS.items():
        # Taking turns spreads the machine's changes of pace over both.
        rounds = [[nanoseconds(library, job) for library in libraries] for _ in range(ROUNDS)]
        released, local = map(min, zip(*rounds, strict=True))
        compare(f"release: {name}", released, "local build", local, 1)
