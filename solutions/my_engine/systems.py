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
        ### BEGIN SOLUTION
        by_name = self.by_name | {system.name: system for system in systems}
        waiting, order = list(by_name.values()), []
        while waiting:
            ready = [s for s in waiting if not any(waits_for(s, other) for other in waiting)]
            if not ready:
                raise ValueError(f"Among {[s.name for s in waiting]}, some wait for each other.")
            order.append(ready[0].name)
            waiting.remove(ready[0])
        self.by_name, self.order = by_name, order  # Only now, when nothing can go wrong.
        ### END SOLUTION

    def run(self, world: Any, dt: float) -> None:
        """Call each system in order as `system(world, dt)`, but for those named in `off`."""
        ### BEGIN SOLUTION
        for name in self.order:
            if name not in self.off:
                self.by_name[name](world, dt)
        ### END SOLUTION


def waits_for(system: System, other: System) -> bool:
    """Whether `other` has to run before `system`. Either of them may be the one to say so."""
    ### BEGIN SOLUTION
    return other.name in system.after or system.name in other.before
    ### END SOLUTION
