"""Three ways to get the same tasks done. Only the main thread calls their methods."""

import heapq
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from course.jobs import pool


@dataclass(eq=False, slots=True)
class Task:
    """`work()` runs anywhere and touches no world. The lowest `priority` goes first."""

    kind: str  # "load", "mesh", "merge" or "save"
    key: Any
    priority: int
    work: Callable[[], Any]
    context: Any = None
    result: Any = None
    error: Exception | None = None

    def run(self) -> None:
        try:
            self.result = self.work()
        except Exception as error:
            self.error = error


class Loader(Protocol):
    """What the streamer asks of a loader. `Blocking` says what each method means."""

    def submit(self, tasks: list[Task]) -> None: ...
    def finished(self) -> Iterator[Task]: ...
    def waiting(self) -> list[Task]: ...
    def drop_waiting(self) -> list[Task]: ...
    def pause(self, seconds: float) -> None: ...


class Blocking:
    """Does every task on the main thread, however long the frame gets."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._lock = threading.Lock()
        self._queue: list[tuple[int, int, Task]] = []
        self._submitted = 0

    def submit(self, tasks: list[Task]) -> None:
        with self._lock:
            self._push(self._queue, tasks)

    def finished(self) -> Iterator[Task]:
        """The tasks that are done. The caller may stop early, and gets the rest next time."""
        while self._queue:
            task = heapq.heappop(self._queue)[2]
            task.run()
            yield task

    def waiting(self) -> list[Task]:
        """The tasks that have not started."""
        with self._lock:
            return [task for _, _, task in self._queue]

    def drop_waiting(self) -> list[Task]:
        with self._lock:
            dropped, self._queue = self._queue, []
        return [task for _, _, task in dropped]

    def pause(self, seconds: float) -> None:
        """Rest until a task is done, or for `seconds` at most."""

    def _push(self, queue: list[tuple[int, int, Task]], tasks: list[Task]) -> None:
        for task in tasks:
            self._submitted += 1
            heapq.heappush(queue, (task.priority, self._submitted, task))


class Draining(Blocking):
    """Workers empty the queue by themselves. The main thread only picks up the results."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._done: deque[Task] = deque()
        self._inbox: list[tuple[int, int, Task]] = []  # Done, and not yet picked up.
        self._news = threading.Event()
        self._busy = 0

    def submit(self, tasks: list[Task]) -> None:
        with self._lock:
            self._push(self._queue, tasks)
            for _ in range(min(len(self._queue), self.workers - self._busy)):
                self._busy += 1
                pool.run(self._drain)

    def finished(self) -> Iterator[Task]:
        """Nearest first here too, or a mesh would wait behind a thousand loads that are done."""
        self._news.clear()
        self._push(self._inbox, [self._done.popleft() for _ in range(len(self._done))])
        while self._inbox:
            yield heapq.heappop(self._inbox)[2]

    def pause(self, seconds: float) -> None:
        if not self._done and not self._inbox:
            self._news.wait(seconds)

    def _drain(self, release: Callable[[], None]) -> None:
        while True:
            with self._lock:
                if not self._queue:
                    self._busy -= 1
                    release()
                    return
                task = heapq.heappop(self._queue)[2]
            task.run()
            self._done.append(task)
            self._news.set()


class Relay(Draining):
    """One load at a time: the main thread starts the next when it hears that the last is done."""

    def __init__(self, workers: int) -> None:
        super().__init__(workers)
        self._loads: list[tuple[int, int, Task]] = []
        self._runner: Task | None = None

    def submit(self, tasks: list[Task]) -> None:
        self._push(self._loads, [task for task in tasks if task.kind == "load"])
        super().submit([task for task in tasks if task.kind != "load"])
        self._pass_on()

    def finished(self) -> Iterator[Task]:
        for task in super().finished():
            if task is self._runner:
                self._runner = None
                self._pass_on()
            yield task

    def waiting(self) -> list[Task]:
        return super().waiting() + [task for _, _, task in self._loads]

    def drop_waiting(self) -> list[Task]:
        dropped = super().drop_waiting() + [task for _, _, task in self._loads]
        self._loads = []
        if self._runner in dropped:
            self._runner = None
        return dropped

    def _pass_on(self) -> None:
        if self._runner is None and self._loads:
            self._runner = heapq.heappop(self._loads)[2]
            super().submit([self._runner])


LOADERS = {"blocking": Blocking, "relay": Relay, "draining": Draining}
