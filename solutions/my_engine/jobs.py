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
        ### BEGIN SOLUTION
        job, earlier, lock = Job(), list(after), threading.Lock()
        missing = len(earlier) + 1  # One more for us, so that `after=[]` needs no special case.

        def run() -> None:
            try:
                for other in earlier:
                    other.result()
                job.set_result(work())
            except BaseException as error:
                job.set_exception(error)

        def arrive(_: object) -> None:
            nonlocal missing
            with lock:
                missing -= 1
                if missing == 0:
                    self.pool.submit(run)

        for other in earlier:
            other.add_done_callback(arrive)
        arrive(None)
        self.pending.append(job)
        return job
        ### END SOLUTION

    def finish(self) -> None:
        """Wait for every job and forget them all. Then raise the earliest one's error, if any."""
        ### BEGIN SOLUTION
        if self.pending:
            jobs, self.pending, self.uses = self.pending, [], []
            wait(jobs)
            for job in jobs:
                job.result()
        ### END SOLUTION
        ### BEGIN STARTER
        # return  # Right until there are jobs.
        ### END STARTER

    def schedule(
        self, query: Any, kernel: Callable[..., object], args: tuple[Any, ...], batch: int
    ) -> None:
        """Submit `kernel(*columns, *args)` in pieces, after the earlier work that conflicts.

        A table is shared among the threads, in pieces that have `batch` rows or more but for the
        last. If there are at most `batch` rows in all and no conflict, it may run here and now.
        """
        ### BEGIN SOLUTION
        types = {type_ for type_ in query.required if type_.kind == "data"}
        after = [
            job
            for used, written, jobs in self.uses
            if written & types or used & query.writes
            for job in jobs
        ]
        pieces = []
        for table in query.tables():
            columns, size = query.columns(table), max(math.ceil(table.count / self.threads), batch)
            for start in range(0, table.count, size):
                piece = [c[start : start + size] if type(c) is np.ndarray else c for c in columns]
                pieces.append(partial(kernel, *piece, *args))
        if not after and query.count() <= batch:  # Waking a thread would take longer.
            for work in pieces:
                work()
        else:
            self.uses.append((types, query.writes, [self.submit(work, after) for work in pieces]))
        ### END SOLUTION
