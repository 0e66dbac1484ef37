"""The endless world's loader: tasks go out by priority, and come back when the frame has time."""

import threading
from collections.abc import Iterator

from course.voxels import Task


class Loader:
    """Threads start when there is work, and end when there is none. Workshop 17b has the rules."""

    def __init__(self, workers: int) -> None:
        self.workers, self.at_work = workers, 0
        self.lock = threading.Lock()
        self.queue: list[Task] = []  # Sorted, with the next task first.
        self.done: list[Task] = []
        self.has_done = threading.Event()  # Set exactly while `done` has tasks.

    def submit(self, tasks: list[Task]) -> None:
        """Queue tasks for the workers, and return at once."""
        with self.lock:
            self.queue = sorted([*self.queue, *tasks], key=lambda task: task.priority)
            needed = min(self.workers - self.at_work, len(self.queue))
            self.at_work += needed
        for _ in range(needed):
            threading.Thread(target=self.work, daemon=True).start()

    def work(self) -> None:
        """A worker's whole life. Only the main thread calls the other methods."""
        while True:
            with self.lock:
                if not self.queue:
                    self.at_work -= 1
                    return
                task = self.queue.pop(0)
            task.run()
            with self.lock:
                self.done.append(task)
                self.has_done.set()

    def finished(self) -> Iterator[Task]:
        """The tasks that are done, each once. A caller who stops early gets the rest next time."""
        while self.has_done.is_set():
            with self.lock:
                task = self.done.pop()  # The newest first.
                if not self.done:
                    self.has_done.clear()
            yield task

    def waiting(self) -> list[Task]:
        """The tasks that have not started."""
        with self.lock:
            return list(self.queue)

    def drop_waiting(self) -> list[Task]:
        """Cancel the tasks that have not started, and return them."""
        with self.lock:
            dropped, self.queue = self.queue, []
        return dropped

    def pause(self, seconds: float) -> None:
        """Rest until `finished` has something to give, or for `seconds` at most."""
        self.has_done.wait(seconds)
