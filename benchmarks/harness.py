"""Timing, the native programs, and the lines that results are printed as."""

import functools
import subprocess
import timeit
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).parents[1]


def best_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The first run, which warms caches and compiles, does not count."""
    work()
    return min(timeit.repeat(work, number=1, repeat=repeats))


@functools.cache
def native_programs() -> Path:
    folder = ROOT / "build/benchmarks"
    for arguments in (
        ("-S", ROOT, "-B", folder, "-GNinja", "-DQBRAIN_BENCHMARKS=ON"),
        ("--build", folder),
    ):
        subprocess.run(["cmake", *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)
    return folder / "benchmarks"


def native_nanoseconds(*arguments: object) -> float:
    """Runs native_tables.cpp."""
    return float(
        subprocess.check_output([native_programs() / "native_tables", *map(str, arguments)])
    )


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def compare(
    job: str, ours: float, peer: str, theirs: float, wanted: float | None, unit: str = "ns"
) -> None:
    """Prints both times, and how many times faster qbrain is."""
    ratio = theirs / ours
    target = f"target {wanted:.2f}x {verdict(ratio >= wanted)}" if wanted else ""
    print(
        f"{job:40} {ours:8.4g} {unit} | {peer:20} {theirs:8.4g} {unit} | {ratio:6.2f}x {target}",
        flush=True,
    )
