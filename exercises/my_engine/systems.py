"""A world's systems, and the order in which they run."""

from typing import Any

from course.ecs import System


class Systems:
    """A `System` has a `name`, and the names that it must run `after` and `before`."""

    def __init__(self) -> None:
        self.by_name: dict[str, System] = {}
        self.order: list[str] = []
        self.off: set[str] = set()

    def add(self, *systems: System) -> None:
        """Add systems, and work out `order`. One with an earlier one's name takes its place.

        Of those that are free to run next, the one that was added first does. A name that is not
        here binds nobody. If there is a cycle, raise `ValueError` and change nothing.
        """
        raise NotImplementedError  # Replace this line with your code.

    def run(self, world: Any, dt: float) -> None:
        """Call each system in order as `system(world, dt)`, but for those named in `off`."""
        raise NotImplementedError  # Replace this line with your code.


def waits_for(system: System, other: System) -> bool:
    """Whether `other` has to run before `system`. Either of them may be the one to say so."""
    raise NotImplementedError  # Replace this line with your code.
