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
from qbrain.play import frames
from qbrain.settings import NETWORKS, Bins, Continuous

Space = spaces.Space[Any]

# Larger tables are mostly never visited, so they grow by key instead.
_MOST_DENSE_STATES = 1_000_000
# A Box of integers with more values than this is a measurement, not a board.
_MOST_BOARD_VALUES = 32
# With more floats than this, a network does better than tile coding.
_MOST_TILED_FLOATS = 3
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
    leaves = _leaves(space, observation)
    if all(type(leaf) is int for leaf in leaves):
        return leaves
    return [number for leaf in leaves for number in np.asarray(leaf, np.int64).ravel().tolist()]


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


def default_algorithm(observations: Space, actions: Space) -> str:
    """Tables where they will do, since they learn in far fewer steps."""
    if _ranges(actions) is None:
        return "sac"
    parts = list(_parts(observations))
    if any(map(frames.is_image, parts)):
        return "dqn"
    if None not in map(_ranges, parts):
        return "q_learning"
    settings = _vector_codec(observations).settings
    few = settings["vector"] <= _MOST_TILED_FLOATS and not lacks_bounds(settings).any()
    return "sarsa" if few else "dqn"


def _leaves(space: Space, observation: Any) -> list[Any]:
    """The observation of each of `_parts`."""
    if isinstance(space, spaces.Tuple):
        return [x for pair in zip(space, observation, strict=True) for x in _leaves(*pair)]
    if isinstance(space, spaces.Dict):
        return [x for name, part in space.items() for x in _leaves(part, observation[name])]
    return [observation]


def _network_codec(space: Space) -> Codec:
    """The first image stays an image. All else becomes floats, discrete numbers one-hot."""
    if isinstance(space, spaces.Discrete) and space.start == 0:
        return Codec({"states": int(space.n)}, int)
    parts = list(_parts(space))
    place = next((index for index, part in enumerate(parts) if frames.is_image(part)), None)
    if place is None:
        vector = _vector_codec(space)
        return Codec({"vector": vector.settings["vector"]}, vector.convert)
    settings, to_frame = frames.frame_codec(parts.pop(place))
    if not parts:
        return Codec(settings, lambda observation: to_frame(*_leaves(space, observation)))
    rest = _vector_codec(spaces.Tuple(parts))

    def split(observation: Any) -> tuple[Any, Any]:
        leaves = _leaves(space, observation)
        return to_frame(leaves.pop(place)), rest.convert(leaves)

    return Codec(settings | {"vector": rest.settings["vector"]}, split)


def observation_codec(space: Space, algorithm: str, players: int = 1) -> Codec:
    """For a table, discrete numbers become one state, the last changing fastest, and floats go to
    tile coding.

    With several `players`, `convert` takes (player, observation), and the player comes first.
    """
    if players > 1:
        space = spaces.Tuple([spaces.Discrete(players), space])
    if algorithm in NETWORKS:
        return _network_codec(space)
    if isinstance(space, spaces.Discrete) and space.start == 0 and space.n <= _MOST_DENSE_STATES:
        return Codec({"states": int(space.n)}, int)
    found = [_ranges(part) for part in _parts(space)]
    if None in found:
        if any(map(frames.is_image, _parts(space))):
            raise ArgumentError(f"{algorithm} cannot observe an image: use dqn or sac")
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
        return Codec(settings, np.ravel if len(space.shape) != 1 else lambda floats: floats)
    return Codec(settings, lambda observation: spaces.flatten(space, observation))


def lacks_bounds(settings: dict[str, Any]) -> NDArray[np.bool_]:
    low, high = np.asarray(settings["low"]), np.asarray(settings["high"])
    return np.asarray((low < -_UNBOUNDED) | (high > _UNBOUNDED) | (low >= high))


def _control_codec(space: Space) -> Codec:
    if not isinstance(space, spaces.Box) or _ranges(space) is not None:
        raise ArgumentError(f"sac chooses floats, but the actions are {space}: use dqn")
    if not space.is_bounded():
        raise ArgumentError(f"qbrain cannot act in {space}: it needs finite bounds")
    bounds = zip(space.low.flat, space.high.flat, strict=True)
    shape, dtype, low, high = space.shape, space.dtype, space.low, space.high

    def to_env(action: Any) -> Any:
        numbers = np.asarray(action).reshape(shape)
        if dtype == np.float32:
            return numbers.astype(dtype)
        # A bound that is no float32 was rounded, perhaps outwards.
        return np.clip(
            numbers if np.dtype(dtype).kind == "f" else numbers.round(), low, high
        ).astype(dtype)

    return Codec({"actions": [Continuous(float(low), float(high)) for low, high in bounds]}, to_env)


def action_codec(space: Space, algorithm: str) -> Codec:
    """Each number becomes a branch. Except for sac, a float has evenly spaced values."""
    if algorithm == "sac":
        return _control_codec(space)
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
