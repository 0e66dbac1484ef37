"""A world's systems, and the order in which they run."""

from typing import Any

import numpy as np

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
        by_name = self.by_name | {system.name: system for system in systems}
        added = list(by_name.values())
        waits = np.array([[waits_for(one, other) for other in added] for one in added], bool)
        left, order = np.ones(len(added), bool), []
        while left.any():
            ready = np.flatnonzero(left & ~waits[:, left].any(axis=1))
            if not len(ready):
                raise ValueError("Some systems wait for each other in a circle.")
            left[ready[0]] = False
            order.append(added[ready[0]].name)
        self.by_name, self.order = by_name, order

    def run(self, world: Any, dt: float) -> None:
        """Call each system in order as `system(world, dt)`, but for those named in `off`."""
        for name in self.order:
            if name not in self.off:
                self.by_name[name](world, dt)


def waits_for(system: System, other: System) -> bool:
    """Whether `other` has to run before `system`. Either of them may be the one to say so."""
    return other.name in system.after or system.name in other.before
