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
        size = math.prod(shape) * np.dtype(dtype).itemsize
        start = self.top + -self.top % LINE
        self.top = start + size
        fits = self.top <= len(self.bytes)
        block = self.bytes[start : self.top] if fits else aligned_bytes(size)
        return np.ndarray(shape, dtype, buffer=block)

    def reset(self) -> None:
        """End the frame. If it did not fit, grow so that another like it will."""
        if self.top > len(self.bytes):
            self.bytes = aligned_bytes(1 << int(self.top - 1).bit_length())  # A power of two.
        self.top = 0
