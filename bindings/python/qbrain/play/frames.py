"""Which of Gymnasium's spaces are images, and how a network should see them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

# A smaller board is better read as plain floats.
_LEAST_BOARD_SIDE = 5
_LEAST_CAMERA_SIDE = 20
_MOST_SIDE = 84


def _channels_first(shape: tuple[int, ...]) -> bool:
    return len(shape) == 3 and shape[0] < min(shape[1:]) and shape[2] >= _LEAST_CAMERA_SIDE


def is_image(space: spaces.Space[Any]) -> bool:
    if (
        not isinstance(space, spaces.Box)
        or len(space.shape) not in (2, 3)
        or not space.is_bounded()
    ):
        return False
    sides = space.shape[1:] if _channels_first(space.shape) else space.shape[:2]
    return min(sides) >= (_LEAST_BOARD_SIDE if len(space.shape) == 3 else _LEAST_CAMERA_SIDE)


def frame_codec(space: Any) -> tuple[dict[str, Any], Callable[[Any], Any]]:
    """The brain's settings, and the conversion of one observation.

    A camera's grey or colour becomes a stack of grey frames. Other planes are taken as they come:
    they are a board, or a stack already.
    """
    order = (1, 2, 0) if _channels_first(space.shape) else range(len(space.shape))
    height, width, channels = (*(space.shape[axis] for axis in order), 1)[:3]
    is_camera = channels in (1, 3) and min(height, width) >= _LEAST_CAMERA_SIDE
    settings = {
        "image": (min(height, _MOST_SIDE), min(width, _MOST_SIDE), 1 if is_camera else channels),
        "frame_stack": 4 if is_camera else 1,
    }
    low, high = float(space.low.min()), float(space.high.max())
    as_it_is = space.dtype == bool or (space.dtype == np.uint8 and high == 255)

    def convert(observation: Any) -> Any:
        pixels = np.asarray(observation).transpose(order)
        if as_it_is:
            return pixels
        return np.rint((np.clip(pixels, low, high) - low) * (255 / (high - low or 1))).astype(
            np.uint8
        )

    return settings, convert
