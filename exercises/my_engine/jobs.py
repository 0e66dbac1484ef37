"""Jobs: work on other threads, in an order that rules out races."""

import math
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

import numpy as np

Job = Future[object]


class Jobs:
    """Only the main thread calls these methods."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.pool = ThreadPoolExecutor(threads)
        self.pending: list[Job] = []  # Every job since the last `finish`.
        self.uses: list[tuple[set[Any], set[Any], list[Job]]] = []  # Types, writes and jobs.

    def submit(self, work: Callable[[], object], after: Iterable[Job] = ()) -> Job:
        """Have a thread call `work()` once the jobs in `after` are done. This never waits.

        A job that is not ready holds no thread. If one in `after` fails, so does this, unrun.
        """
        raise NotImplementedError  # Replace this line with your code.

    def finish(self) -> None:
        """Wait for every job and forget them all. Then raise the earliest one's error, if any."""
        return  # Right until there are jobs.

    def schedule(
        self, query: Any, kernel: Callable[..., object], args: tuple[Any, ...], batch: int
    ) -> None:
        """Submit `kernel(*columns, *args)` in pieces, after the earlier work that conflicts.

        A table is shared among the threads, in pieces that have `batch` rows or more but for the
        last. If there are at most `batch` rows in all and no conflict, it may run here and now.
        """
        raise NotImplementedError  # Replace this line with your code.
