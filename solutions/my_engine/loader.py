"""The endless world's loader: tasks go out by priority, and come back when the frame has time."""

import heapq
import itertools
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from course.voxels import Task


class Loader:
    """Only the main thread calls these methods. Workshop 17b has the rules."""

    def __init__(self, workers: int) -> None:
        ### BEGIN SOLUTION
        self.pool = ThreadPoolExecutor(workers)
        self.lock = threading.Condition()  # It guards `queue`, and tells of news in `done`.
        self.queue: list[tuple[int, int, Task]] = []
        self.numbers = itertools.count()
        self.done: deque[Task] = deque()
        ### END SOLUTION

    def submit(self, tasks: list[Task]) -> None:
        """Queue tasks for the workers, and return at once."""
        ### BEGIN SOLUTION
        with self.lock:
            for task in tasks:
                heapq.heappush(self.queue, (task.priority, next(self.numbers), task))
        for _ in tasks:
            self.pool.submit(self.run_next)

    def run_next(self) -> None:
        """A worker chooses its task only now, so a late but urgent one can still go first."""
        with self.lock:
            if not self.queue:
                return  # It was dropped.
            _, _, task = heapq.heappop(self.queue)
        task.run()
        with self.lock:
            self.done.append(task)
            self.lock.notify()
        ### END SOLUTION

    def finished(self) -> Iterator[Task]:
        """The tasks that are done, each once. A caller who stops early gets the rest next time."""
        ### BEGIN SOLUTION
        while self.done:
            yield self.done.popleft()
        ### END SOLUTION

    def waiting(self) -> list[Task]:
        """The tasks that have not started."""
        ### BEGIN SOLUTION
        with self.lock:
            return [task for _, _, task in self.queue]
        ### END SOLUTION

    def drop_waiting(self) -> list[Task]:
        """Cancel the tasks that have not started, and return them."""
        ### BEGIN SOLUTION
        with self.lock:
            dropped, self.queue = self.queue, []
        return [task for _, _, task in dropped]
        ### END SOLUTION

    def pause(self, seconds: float) -> None:
        """Rest until `finished` has something to give, or for `seconds` at most."""
        ### BEGIN SOLUTION
        with self.lock:
            self.lock.wait_for(lambda: self.done, seconds)
        ### END SOLUTION
