"""Grading several notebooks at once."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Self, TypeVar

from course import validate
from course.grading.judge.exercise import Exercise
from course.grading.notebooks.saved import SavedNotebook
from course.grading.report import Result
from course.grading.runner.notebook import NotebookRun
from course.grading.runner.process import Launcher

T = TypeVar("T")

MAX_JOBS = 256


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class GradingPool:
    """Threads that each run one notebook at a time. Leaving the `with` block ends them all."""

    def __init__(self, catalog: str, timeout: float, jobs: int) -> None:
        if validate.number("timeout", timeout) <= 0:
            raise ValueError(f"timeout must be more than 0 seconds, but it is {timeout:g}.")
        self.catalog = catalog
        self.timeout = timeout
        self._threads = ThreadPoolExecutor(validate.whole("jobs", jobs, 1, MAX_JOBS))
        self._stop = threading.Event()
        self._launchers: dict[int, Launcher] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self._threads.shutdown(cancel_futures=True)
        for launcher in self._launchers.values():
            launcher.close()

    def submit(self, work: Callable[..., T], *args: object) -> Future[T]:
        return self._threads.submit(work, *args)

    def grade(self, notebook: SavedNotebook, exercises: Sequence[Exercise]) -> list[Result]:
        """Call this from submitted work."""
        thread = threading.get_ident()
        if thread not in self._launchers:
            self._launchers[thread] = Launcher(self.catalog, self.timeout, self._stop)
        return NotebookRun(notebook, exercises).grade(self._launchers[thread])


def finishing(futures: Iterable[Future[T]]) -> Iterator[T]:
    """Each result as it comes. On Windows, a wait with no end would not hear Ctrl+C."""
    waiting = set(futures)
    while waiting:
        done, waiting = wait(waiting, 0.2, FIRST_COMPLETED)
        for future in done:
            yield future.result()
