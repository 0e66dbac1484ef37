"""A frame arena: scratch arrays that cost an addition to make, and all end with the frame."""

import math
from typing import Any

import numpy as np

LINE = 64  # Each array starts on a cache line of its own.


def aligned_bytes(size: int) -> np.ndarray:
    """`size` bytes from numpy, the first of them at an address that is a multiple of `LINE`."""
    raw = np.empty(size + LINE, np.uint8)
    return raw[-raw.ctypes.data % LINE :][:size]


class FrameArena:
    """`top` counts the bytes that this frame has asked for, whether or not they fitted."""

    def __init__(self, size: int = 4096) -> None:
        self.bytes = aligned_bytes(size)
        self.top = 0

    def array(self, shape: tuple[int, ...], dtype: Any) -> np.ndarray:
        """An array that holds leftovers and lasts until `reset`. Call it from the main thread."""
        raise NotImplementedError  # Replace this line with your code.

    def reset(self) -> None:
        """End the frame. If it did not fit, grow so that another like it will."""
        return  # Right until something is allocated.
