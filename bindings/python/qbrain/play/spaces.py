"""Between Gymnasium's spaces and a brain's observations and actions."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from qbrain._library import hash_key, lib
from qbrain.errors import ArgumentError
from qbrain.settings import Bins

Space = spaces.Space[Any]

# Larger tables are mostly never visited, so they grow by key instead.
_MOST_DENSE_STATES = 1_000_000
# A Box of integers with more values than this is a measurement, not a board.
_MOST_BOARD_VALUES = 32
# Environments write "no bound" as infinity, or as the largest float.
_UNBOUNDED = 1e9


@dataclass(frozen=True)
class Codec:
    """The brain settings that a space calls for, and the conversion at each step."""

    settings: dict[str, Any]
    convert: Callable[[Any], Any]


def _parts(space: Space) -> Iterator[Space]:
    if isinstance(space, spaces.Tuple | spaces.Dict):
        for part in space.values() if isinstance(space, spaces.Dict) else space:
            yield from _parts(part)
    else:
        yield space


def _numbers(space: Space, observation: Any) -> list[int]:
    if isinstance(space, spaces.Discrete):
        return [int(observation)]
    if isinstance(space, spaces.Tuple):
        return [
            n for part, item in zip(space, observation, strict=True) for n in _numbers(part, item)
        ]
    if isinstance(space, spaces.Dict):
        return [n for name, part in space.items() for n in _numbers(part, observation[name])]
    return list(np.asarray(observation, np.int64).ravel().tolist())


def _ranges(space: Space) -> list[range] | None:
    """The values of each number in the space, if all are discrete."""
    if isinstance(space, spaces.Discrete):
        return [range(int(space.start), int(space.start + space.n))]
    if isinstance(space, spaces.MultiDiscrete):
        return [
            range(int(first), int(first) + int(count))
            for first, count in zip(space.start.flat, space.nvec.flat, strict=True)
        ]
    if isinstance(space, spaces.MultiBinary):
        return [range(2)] * math.prod(space.shape)
    if isinstance(space, spaces.Box) and space.dtype is not None and space.dtype.kind in "iub":
        ranges = [
            range(int(low), int(high) + 1)
            for low, high in zip(space.low.flat, space.high.flat, strict=True)
        ]
        return ranges if all(one.stop - one.start <= _MOST_BOARD_VALUES for one in ranges) else None
    return None


def observation_codec(space: Space, players: int = 1) -> Codec:
    """Discrete numbers become one state, the last changing fastest; floats go to tile coding.

    With several `players`, `convert` takes (player, observation), and the player comes first.
    """
    if players > 1:
        space = spaces.Tuple([spaces.Discrete(players), space])
    if isinstance(space, spaces.Discrete) and space.start == 0 and space.n <= _MOST_DENSE_STATES:
        return Codec({"states": int(space.n)}, int)
    found = [_ranges(part) for part in _parts(space)]
    if None in found:
        return _vector_codec(space)
    ranges = [one for part in found for one in part or ()]
    count = math.prod(len(one) for one in ranges)

    def number(observation: Any) -> int:
        state = 0
        for value, allowed in zip(_numbers(space, observation), ranges, strict=True):
            if value not in allowed:
                raise ArgumentError(f"the observation {observation!r:.80} is outside its space")
            state = state * len(allowed) + value - allowed.start
        return state

    def hashed(observation: Any) -> int:
        return hash_key(np.array(_numbers(space, observation), "<i8").tobytes())

    if count <= _MOST_DENSE_STATES:
        return Codec({"states": count}, number)
    return Codec({"keys": True}, number if count <= 2**64 else hashed)


def _vector_codec(space: Space) -> Codec:
    flat = spaces.flatten_space(space) if space.is_np_flattenable else None
    if not isinstance(flat, spaces.Box):
        raise ArgumentError(f"qbrain cannot observe {space}")
    settings = {
        "vector": flat.low.size,
        "low": flat.low.astype(float),
        "high": flat.high.astype(float),
    }
    if isinstance(space, spaces.Box):
        return Codec(settings, np.ravel)
    return Codec(settings, lambda observation: spaces.flatten(space, observation))


def lacks_bounds(settings: dict[str, Any]) -> NDArray[np.bool_]:
    low, high = np.asarray(settings["low"]), np.asarray(settings["high"])
    return np.asarray((low < -_UNBOUNDED) | (high > _UNBOUNDED) | (low >= high))


def action_codec(space: Space) -> Codec:
    """Each discrete number becomes a branch, and each float a branch of evenly spaced values."""
    if isinstance(space, spaces.Discrete):
        first = int(space.start)
        return Codec({"actions": int(space.n)}, lambda action: action + first)
    ranges = _ranges(space)
    if ranges is not None:
        firsts = np.array([one.start for one in ranges])
        branches: list[Any] = [len(one) for one in ranges]
    elif isinstance(space, spaces.Box) and space.is_bounded():
        firsts = np.zeros(space.low.size)
        # Odd, so that there is a middle; fewer for each as the combinations multiply.
        count = 5 if space.low.size <= 2 else 3
        branches = [
            Bins(float(low), float(high), count)
            for low, high in zip(space.low.flat, space.high.flat, strict=True)
        ]
    else:
        raise ArgumentError(
            f"qbrain cannot act in {space}: it needs discrete actions or finite bounds"
        )
    if len(branches) > lib.QB_MAX_BRANCHES:
        raise ArgumentError(
            f"{space} has {len(branches)} branches; the most is {lib.QB_MAX_BRANCHES}"
        )
    shape = space.shape or ()
    return Codec(
        {"actions": branches}, lambda action: (firsts + action).astype(space.dtype).reshape(shape)
    )
