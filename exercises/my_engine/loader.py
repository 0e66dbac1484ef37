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
        raise NotImplementedError  # Replace this line with your code.

    def submit(self, tasks: list[Task]) -> None:
        """Queue tasks for the workers, and return at once."""
        raise NotImplementedError  # Replace this line with your code.

    def finished(self) -> Iterator[Task]:
        """The tasks that are done, each once. A caller who stops early gets the rest next time."""
        raise NotImplementedError  # Replace this line with your code.

    def waiting(self) -> list[Task]:
        """The tasks that have not started."""
        raise NotImplementedError  # Replace this line with your code.

    def drop_waiting(self) -> list[Task]:
        """Cancel the tasks that have not started, and return them."""
        raise NotImplementedError  # Replace this line with your code.

    def pause(self, seconds: float) -> None:
        """Rest until `finished` has something to give, or for `seconds` at most."""
        raise NotImplementedError  # Replace this line with your code.
