"""Training and testing on a Gymnasium environment, a PettingZoo turn-based game or a `Model`."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from qbrain._library import whole
from qbrain.brain import Brain, Episodes
from qbrain.errors import ArgumentError, StateError
from qbrain.settings import Settings

if TYPE_CHECKING:
    from qbrain.play.arenas import Arena, Report

Watcher = Callable[["Report"], bool | None]
"""Called many times a second with what has happened since. Returning True stops the run."""


def _arena(env: Any) -> "Arena":
    from qbrain.play.arenas import arena_for

    return arena_for(env)


def _new_brain(
    arena: "Arena", shape: dict[str, Any], algorithm: str | None, steps: int, given: dict[str, Any]
) -> Brain:
    from qbrain.play.defaults import default_algorithm, default_settings

    algorithm = algorithm or default_algorithm(shape)
    if given.get("keys"):
        shape.pop("states", None)
    if "vector" in shape and not {"low", "high"} <= given.keys():
        arena.fill_missing_bounds(shape, given.get("seed", 0))
    return Brain(
        algorithm, **(shape | default_settings(arena, algorithm, shape, steps, given) | given)
    )


def _budget_of_steps(arena: "Arena", steps: int | None) -> int:
    from qbrain.play.defaults import default_steps

    return default_steps(arena) if steps is None else whole("steps", steps, 1, 62)


def _limit(episode_limit: int | None) -> int | None:
    return None if episode_limit is None else whole("episode_limit", episode_limit, 1)


def _watch(reports: Iterable["Report"], watcher: Watcher | None) -> None:
    for report in reports:
        if watcher is not None and watcher(report):
            break


def brain_for(
    env: Any,
    algorithm: str | None = None,
    *,
    steps: int | None = None,
    **settings: Unpack[Settings],
) -> Brain:
    """The untrained brain that `train` would make, with schedules fitted to a run of `steps`."""
    arena = _arena(env)
    return _new_brain(
        arena, arena.shape(), algorithm, _budget_of_steps(arena, steps), dict(settings)
    )


def train(
    env: Any,
    algorithm: str | None = None,
    steps: int | None = None,
    *,
    brain: Brain | None = None,
    episode_limit: int | None = None,
    watcher: Watcher | None = None,
    **settings: Unpack[Settings],
) -> Brain:
    """Plays `env` for `steps` steps, and returns the brain: a new one, or `brain` trained further.

    `seed` seeds the environment too. In a turn-based game, all players share the brain.
    """
    from qbrain.play.arenas import Budget

    arena = _arena(env)
    budget = Budget(steps=_budget_of_steps(arena, steps), episode_limit=_limit(episode_limit))
    if brain is None:
        brain = _new_brain(arena, arena.shape(), algorithm, budget.steps, dict(settings))
        seed = settings.get("seed") or 0
    else:
        if algorithm not in (None, brain.algorithm):
            raise ArgumentError(
                f"the brain learns by {brain.algorithm}, which cannot change to {algorithm}"
            )
        # A resumed run should not meet the first run's episodes again.
        seed = whole("seed", settings.pop("seed", brain.settings["seed"]), bits=64) + brain.steps
        arena.check_fits(brain)
        brain.configure(**settings)
    arena.check_fits(brain)
    if brain.frozen:
        raise StateError("the brain is frozen, so it cannot learn: set frozen to False")
    _watch(arena.play(brain, budget, seed), watcher)
    return brain


def train_players(
    env: Any,
    algorithm: str | None = None,
    steps: int | None = None,
    *,
    watcher: Watcher | None = None,
    **settings: Unpack[Settings],
) -> dict[str, Brain]:
    """`train` for a PettingZoo turn-based game, with a brain of its own for each player."""
    from qbrain.play.arenas import Budget, TurnArena

    arena = TurnArena(env, shared=False)
    budget = Budget(steps=_budget_of_steps(arena, steps))
    seed = whole("seed", settings.get("seed", 0), bits=63)
    share = max(budget.steps // len(arena.seats), 1)
    brains = {
        name: _new_brain(
            arena, dict(seat.settings), algorithm, share, {**settings, "seed": seed + number}
        )
        for number, (name, seat) in enumerate(arena.seats.items())
    }
    _watch(arena.play_each(brains, budget, seed), watcher)
    return brains


def evaluate(
    brain: Brain,
    env: Any,
    episodes: int = 100,
    *,
    seed: int = 0,
    episode_limit: int | None = None,
    watcher: Watcher | None = None,
) -> Episodes:
    """Plays a greedy, frozen copy of the brain, so that the brain itself is untouched."""
    from qbrain.play.arenas import Budget

    arena = _arena(env)
    arena.check_fits(brain)
    budget = Budget(episodes=whole("episodes", episodes, 1), episode_limit=_limit(episode_limit))
    returns: list[float] = []
    lengths: list[int] = []

    def collect(report: "Report") -> bool | None:
        returns.extend(report.returns)
        lengths.extend(report.lengths)
        return watcher(report) if watcher else None

    with Brain.from_bytes(brain.to_bytes()) as player:
        player.configure(greedy=True, frozen=True)
        _watch(arena.play(player, budget, whole("seed", seed, bits=64)), collect)
    return Episodes(np.array(returns), np.array(lengths, np.uint32))


def policy_for(
    brain: Brain, env: Any, player: str | None = None, *, shared: bool = True
) -> Callable[..., Any]:
    """A function from `env`'s (observation, info) to the brain's best action, as `env` takes it.

    For a turn-based game, name the `player`; a brain from `train_players` is not `shared`.
    """
    from qbrain.play.arenas import GymnasiumArena, TurnArena

    if hasattr(env, "agent_iter"):
        seats = TurnArena(env, shared).seats
        if player not in seats:
            raise ArgumentError(f"player is {player!r}; it must be one of {', '.join(seats)}")
        seat = seats[player]
    else:
        arena = GymnasiumArena(env)
        arena.check_fits(brain)
        seat = arena.seat

    def best_action(observation: Any, info: Mapping[str, Any] | None = None) -> Any:
        return seat.to_env(brain.act(*seat.observe(observation, info or {}), greedy=True))

    return best_action
