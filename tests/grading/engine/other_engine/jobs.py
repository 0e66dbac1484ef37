"""Jobs: work on other threads, in an order that rules out races."""

import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

from course.ecs import Entity

Job = Future[object]


class Jobs:
    """Only the main thread calls these methods.

    A job watches one unfinished earlier job at a time, so it needs neither a count nor a lock.
    """

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.pool = ThreadPoolExecutor(threads)
        self.pending: list[Job] = []  # Every job since the last `finish`.
        self.uses: list[tuple[set[Any], set[Any], list[Job]]] = []  # Types, writes and jobs.

    def submit(self, work: Callable[[], object], after: Iterable[Job] = ()) -> Job:
        """Have a thread call `work()` once the jobs in `after` are done. This never waits.

        A job that is not ready holds no thread. If one in `after` fails, so does this, unrun.
        """
        job: Job = Future()
        self.pending.append(job)
        earlier = list(after)
        unseen = iter(earlier)

        def advance(_: object = None) -> None:
            for other in unseen:
                if not other.done():
                    other.add_done_callback(advance)
                    return
            self.pool.submit(carry_out, job, work, earlier)

        advance()
        return job

    def finish(self) -> None:
        """Wait for every job and forget them all. Then raise the earliest one's error, if any."""
        jobs, self.pending, self.uses = self.pending, [], []
        if jobs:
            wait(jobs)
        for job in jobs:
            job.result()

    def schedule(
        self, query: Any, kernel: Callable[..., object], args: tuple[Any, ...], batch: int
    ) -> None:
        """Submit `kernel(*columns, *args)` in pieces, after the earlier work that conflicts.

        A table is shared among the threads, in pieces that have `batch` rows or more but for the
        last. Even the smallest query goes to the threads.
        """
        reads, writes = set(query.required), set(query.writes)
        after = [
            job
            for used, written, jobs in self.uses
            if written & reads or writes & used
            for job in jobs
        ]
        jobs = []
        for table in query.tables():
            columns = query.columns(table)
            given = [type_ for type_ in query.types if type_ is Entity or type_.kind != "tag"]
            for rows in pieces(table.count, self.threads, batch):
                piece = [
                    column[rows] if type_ in table.columns else column
                    for type_, column in zip(given, columns, strict=True)
                ]
                jobs.append(self.submit(partial(kernel, *piece, *args), after))
        self.uses.append((reads, writes, jobs))


def carry_out(job: Job, work: Callable[[], object], earlier: list[Job]) -> None:
    """Give the job its outcome. The earlier jobs are all done, and pass their errors on."""
    try:
        for other in earlier:
            other.result()
        result = work()
    except BaseException as error:
        job.set_exception(error)
    else:
        job.set_result(result)


def pieces(count: int, threads: int, batch: int) -> Iterator[slice]:
    """Each thread in turn takes its share of the rows that are left: 10 by 4 is 3, 3, 2, 2."""
    start = 0
    while start < count:
        stop = min(count, start + max(batch, math.ceil((count - start) / threads)))
        yield slice(start, stop)
        start, threads = stop, threads - 1
