"""How the package compiles its own kernels."""

import inspect
import zlib
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numba

from course.numba_private import UNCOUNTED, extend_cache_stamp

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first call, release the GIL, and keep the machine code on disk."""
    return _compile(function)


def fast_kernel(function: F) -> F:
    """Like `kernel`, but float sums may be reordered, which lets loops use vector instructions."""
    return _compile(function, fastmath=True)


def leaf(function: F) -> F:
    """A kernel that other kernels call in their inner loops, and that makes no array.

    numba counts references to every array that is passed to a function, and the counting can take
    ten times as long as a small function's work. A leaf is compiled without it.
    """
    return _compile(function, **UNCOUNTED)


def inline(function: F) -> F:
    """A helper that is pasted into the kernels that call it, so that the call costs nothing."""
    return cast(F, numba.njit(function, inline="always", nogil=True, error_model="numpy"))


def interpreted(compiled: F) -> F:
    """The plain Python function behind a kernel."""
    return cast(F, getattr(compiled, "py_func", compiled))


def _compile(function: F, **options: bool) -> F:
    compiled = numba.njit(function, nogil=True, error_model="numpy", **options)
    try:
        compiled.enable_caching()
    except RuntimeError:  # No folder can be written: compile in every process instead.
        return cast(F, compiled)
    # numba notices when a kernel's own file changes, but not when a helper's file does.
    extend_cache_stamp(compiled, _helper_checksums(cast(FunctionType, function)))
    return cast(F, compiled)


def _helper_checksums(function: FunctionType) -> tuple[int, ...]:
    """A checksum of each file whose functions `function` can reach through imported names."""
    seen = {function.__module__}
    waiting = [function.__globals__]
    checksums = []
    while waiting:
        for value in list(waiting.pop().values()):
            helper = value.py_func if numba.extending.is_jitted(value) else value
            if not inspect.isfunction(helper) or helper.__module__ in seen:
                continue
            seen.add(helper.__module__)
            if helper.__module__.partition(".")[0] == function.__module__.partition(".")[0]:
                checksums.append(zlib.crc32(Path(inspect.getfile(helper)).read_bytes()))
                waiting.append(helper.__globals__)
    return tuple(sorted(checksums))
