"""Between `Brain`'s keyword arguments and the C API's qb_config."""

import difflib
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from qbrain._library import blaming, check, ffi, lib, new_struct
from qbrain.errors import ArgumentError
from qbrain.schedules import Schedule

ALGORITHMS = ("monte_carlo", "td", "sarsa", "q_learning", "expected_sarsa", "double_q", "dyna_q")

_SHAPES = ("constant", "linear", "exponential", "harmonic")
_CLOCKS = ("steps", "episodes", "visits")


@dataclass(frozen=True)
class Bins:
    """A branch of `count` evenly spaced numbers. With `wraps`, `high` is `low`, as for angles."""

    low: float
    high: float
    count: int
    wraps: bool = False


class Settings(TypedDict, total=False):
    """`Brain`'s keyword arguments. docs/algorithms.md explains each."""

    states: int
    keys: bool
    vector: int
    low: ArrayLike
    high: ArrayLike
    tiles: ArrayLike
    tilings: int
    actions: int | Bins | Sequence[int | Bins]
    gamma: float
    alpha: float | Schedule
    epsilon: float | Schedule
    temperature: float | Schedule
    initial_value: float
    trace_decay: float
    accumulating_traces: bool
    every_visit: bool
    state_values: bool
    count_visits: bool
    planning_steps: int
    replay_capacity: int
    replay_updates: int
    greedy: bool
    frozen: bool
    memory_limit: int
    seed: int


_KINDS = Settings.__annotations__
_PER_INPUT = {"low": "vector_low", "high": "vector_high", "tiles": "tiles"}
_SCHEDULES = ("alpha", "epsilon", "temperature")
_OBSERVATIONS = ("states", "keys", "vector")
# These have a field of the same name and type.
_PLAIN = tuple(
    name
    for name, kind in _KINDS.items()
    if kind in (int, float, bool) and name not in (*_OBSERVATIONS, "tilings")
)


def new_config(algorithm: str, settings: Mapping[str, Any]) -> Any:
    if algorithm not in ALGORITHMS:
        raise ArgumentError(
            f"algorithm is {algorithm!r}; it must be one of {', '.join(ALGORITHMS)}"
        )
    config = new_struct("qb_config")
    check(lib.qb_config_default(config, config.size, getattr(lib, f"QB_{algorithm.upper()}")))
    apply(config, settings)
    given = [settings.get(name) for name in _OBSERVATIONS]
    if sum(value is not None and value is not False for value in given) != 1:
        raise ArgumentError("give exactly one of states=n, keys=True and vector=n")
    return config


def check_names(settings: Mapping[str, Any]) -> None:
    for name in settings.keys() - _KINDS.keys():
        hints = difflib.get_close_matches(name, _KINDS, 1) or _KINDS
        raise ArgumentError(f"{name} is not a setting; try {', '.join(hints)}")


def apply(config: Any, settings: Mapping[str, Any]) -> None:
    """Writes `settings` into `config`. The library checks their values."""
    check_names(settings)
    given = {name: settings[name] for name in _KINDS if settings.get(name) is not None}
    if "epsilon" in given and "temperature" in given:
        raise ArgumentError(
            "give epsilon (for epsilon-greedy) or temperature (for softmax), not both"
        )
    for name, value in given.items():
        with blaming(name, value):
            _write(config, name, value)


def _write(config: Any, name: str, value: Any) -> None:
    if name in _SCHEDULES:
        setattr(config, name, _schedule_fields(value))
        if name != "alpha":
            config.exploration = lib.QB_SOFTMAX if name == "temperature" else lib.QB_EPSILON_GREEDY
    elif name in _PER_INPUT:
        _write_per_input(config, name, value)
    elif name == "actions":
        _write_actions(config, value)
    elif name == "keys":
        config.observation = lib.QB_OBSERVE_KEY if value else config.observation
    elif name == "vector":
        config.observation, config.vector_size = lib.QB_OBSERVE_VECTOR, operator.index(value)
    else:
        setattr(config, name, operator.index(value) if _KINDS[name] is int else value)


def _schedule_fields(value: float | Schedule) -> tuple[int, int, float, float, int]:
    if isinstance(value, Schedule):
        shape, clock = _SHAPES.index(value.shape), _CLOCKS.index(value.clock)
        return shape, clock, value.start, value.end, operator.index(value.duration)
    return lib.QB_CONSTANT, lib.QB_BY_STEP, value, value, 0


def _write_per_input(config: Any, name: str, value: ArrayLike) -> None:
    count = config.vector_size
    if config.observation != lib.QB_OBSERVE_VECTOR:
        raise ArgumentError(f"{name} applies only to a brain with vector=n")
    if np.size(value) not in (1, count):
        raise ArgumentError(f"{name} has {np.size(value)} numbers; give 1 or {count}")
    kept = min(count, lib.QB_MAX_TILED_INPUTS)
    getattr(config, _PER_INPUT[name])[0:kept] = np.resize(value, kept).tolist()


def _write_actions(config: Any, value: Any) -> None:
    branches = [value] if np.ndim(value) == 0 else list(value)
    if len(branches) > lib.QB_MAX_BRANCHES:
        raise ArgumentError(
            f"actions has {len(branches)} branches; the most is {lib.QB_MAX_BRANCHES}"
        )
    for index, branch in enumerate(branches):
        if isinstance(branch, Bins):
            if not branch.low < branch.high:
                raise ArgumentError(f"{branch} needs low below high")
            config.control_low[index], config.control_high[index] = branch.low, branch.high
            config.control_wraps[index] = branch.wraps
        count = operator.index(branch.count if isinstance(branch, Bins) else branch)
        if count < 1:
            raise ArgumentError(f"actions has a branch of {count}; each needs at least 1")
        config.actions[index] = count


def algorithm_of(config: Any) -> str:
    return ALGORITHMS[int(config.algorithm) - 1]


def branches_of(config: Any) -> tuple[int | Bins, ...]:
    fields = (config.control_low, config.control_high, config.actions, config.control_wraps)
    return tuple(
        Bins(low, high, count, bool(wraps)) if low < high else count
        for low, high, count, wraps in zip(*fields, strict=True)
        if count
    )


def settings_of(config: Any) -> dict[str, Any]:
    """The keyword arguments that would create a brain like this one, less those that are off."""
    settings: dict[str, Any] = {}
    if config.observation == lib.QB_OBSERVE_INDEX:
        settings["states"] = config.states
    elif config.observation == lib.QB_OBSERVE_KEY:
        settings["keys"] = True
    else:
        settings |= {"vector": config.vector_size, "tilings": config.tilings}
        for name, field in _PER_INPUT.items():
            settings[name] = tuple(ffi.unpack(getattr(config, field), config.vector_size))
    branches = branches_of(config)
    settings["actions"] = branches[0] if len(branches) == 1 else branches
    for name in ("alpha", "temperature" if config.exploration == lib.QB_SOFTMAX else "epsilon"):
        settings[name] = _schedule_of(getattr(config, name))
    for name in _PLAIN:
        if (
            getattr(config, name)
            or name in ("gamma", "seed")
            or (name == "planning_steps" and config.algorithm == lib.QB_DYNA_Q)
        ):
            settings[name] = _KINDS[name](getattr(config, name))
    return settings


def _schedule_of(fields: Any) -> float | Schedule:
    if fields.shape == lib.QB_CONSTANT:
        return float(fields.start)
    shape: Any = _SHAPES[fields.shape]
    clock: Any = _CLOCKS[fields.clock]
    return Schedule(shape, fields.start, fields.end, clock, fields.duration)
