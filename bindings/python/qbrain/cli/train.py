"""Train a brain on an environment, and save it."""

import argparse
import itertools
import re
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import qbrain
from qbrain.cli import common
from qbrain.cli.tensorboard import TensorBoardLog
from qbrain.settings import check_names

if TYPE_CHECKING:
    from qbrain.play.arenas import Report

_SECONDS_BETWEEN_SAVES = 60


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_environment(parser)
    parser.add_argument(
        "--algorithm",
        choices=qbrain.ALGORITHMS,
        help="default: picked from the environment's spaces",
    )
    parser.add_argument("--steps", type=common.count, metavar="N", help="how many steps to play")
    parser.add_argument("--seed", type=int, metavar="S", help="default: 0")
    parser.add_argument(
        "--set",
        type=common.assignment,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a brain setting, such as gamma=0.9 or 'epsilon=linear(1, 0.1, steps=5000)'",
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FILE",
        help="default: the resumed file, or a new one named after ENV",
    )
    parser.add_argument("--resume", type=Path, metavar="FILE", help="train this brain further")
    parser.add_argument("--force", action="store_true", help="let --out replace an existing file")
    parser.add_argument("--plot", type=Path, metavar="PNG", help="draw the learning curve")
    parser.add_argument(
        "--tensorboard", type=Path, metavar="DIR", help="log progress for TensorBoard"
    )


class Destination:
    """Where the brain goes. A file that this run has no claim to is never replaced."""

    def __init__(self, options: argparse.Namespace) -> None:
        name = Path(options.env).stem if common.names_map(options.env) else options.env
        self.path: Path = (
            options.out or options.resume or Path(re.sub(r"[^\w.-]", "_", name) + ".qbrain")
        )
        resumed = options.resume is not None and self.path.resolve() == options.resume.resolve()
        self._claimed = resumed or (options.force and options.out is not None)
        common.check_new_brain(self.path, self._claimed or options.out is None)

    def save(self, brain: qbrain.Brain) -> None:
        if self._claimed:
            brain.save(self.path)
            return
        self._claim_free_name()
        try:
            brain.save(self.path)
        except qbrain.Error:
            self.path.unlink()
            raise
        self._claimed = True

    def _claim_free_name(self) -> None:
        stem = self.path.stem
        for number in itertools.count(2):
            try:
                self.path.touch(exist_ok=False)
            except FileExistsError:
                self.path = self.path.with_stem(f"{stem}-{number}")
            else:
                return


def run(options: argparse.Namespace) -> int:
    from tqdm import tqdm

    from qbrain.play.arenas import arena_for
    from qbrain.play.defaults import default_steps

    destination = Destination(options)
    common.check_plot(options.plot, destination.path, options.resume)
    settings: dict[str, Any] = dict(options.set)
    check_names(settings)
    if options.seed is not None:
        settings["seed"] = options.seed
    returns: list[float] = []
    lengths: list[int] = []

    with common.environment(options) as env, common.stop_requests() as stop:
        resumed = qbrain.Brain.load(options.resume) if options.resume else None
        arena = arena_for(env, resumed.algorithm if resumed else options.algorithm)
        steps = options.steps or default_steps(arena)
        brain = resumed or qbrain.brain_for(env, options.algorithm, steps=steps, **settings)
        log = TensorBoardLog(options.tensorboard, brain, steps) if options.tensorboard else None
        first_step = brain.steps
        print(f"Training {brain.algorithm} on {options.env} for {steps:,} steps", flush=True)
        next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES

        def watch(report: "Report") -> bool:
            nonlocal next_save
            if log:
                log.note()
            if options.plot:
                returns.extend(report.returns)
                lengths.extend(report.lengths)
            if bar.update(report.steps):
                stats = brain.stats
                bar.set_postfix_str(
                    f"return {stats.mean_return:.4g}, epsilon {stats.epsilon:.2f}", refresh=False
                )
            if time.monotonic() > next_save:
                began = time.monotonic()
                destination.save(brain)
                # A camera's replay can take seconds to write.
                next_save = began + max(_SECONDS_BETWEEN_SAVES, 50 * (time.monotonic() - began))
            return stop.is_set()

        try:
            with tqdm(
                total=steps,
                unit=" steps",
                unit_scale=True,
                mininterval=0.1 if sys.stderr.isatty() else 5,
            ) as bar:
                qbrain.train(env, options.algorithm, steps, brain=brain, watcher=watch, **settings)
        finally:
            if log:
                log.close()
            # Also when the environment fails: what was learnt until then is sound.
            if brain.steps > first_step:
                destination.save(brain)
                print(
                    f"Saved {destination.path} after {brain.steps:,} steps "
                    f"and {brain.episodes:,} episodes",
                    flush=True,
                )

        if options.plot:
            from qbrain.plots import learning_curve

            learning_curve(
                options.plot, f"{brain.algorithm} on {options.env}", first_step, returns, lengths
            )
        if stop.is_set():
            print(f"Stopped early. To go on, add --resume {destination.path}")
            return common.INTERRUPTED
        played = qbrain.evaluate(brain, env, watcher=lambda _: stop.is_set())
    if len(played.returns):
        print(
            f"Playing its best, it averages {played.returns.mean():.4g} "
            f"over {len(played.returns)} episodes"
        )
    return 0
