"""A switch for each of a world's systems."""

from collections.abc import Callable, Iterator

from course.ecs import AnyWorld
from course.views.controls import Control, switch

__all__ = ["SystemSwitches"]


class SystemSwitches:
    """Give these to a view as its controls, and call `apply` when the world is new.

    `world` is a function that returns the world, since Reset may make a new one.
    """

    def __init__(self, world: Callable[[], AnyWorld]) -> None:
        if not callable(world):
            raise TypeError("SystemSwitches needs a function, as in SystemSwitches(lambda: world).")
        self._world, systems = world, world().systems
        self._switches = [
            switch(name, name not in systems.off, lambda _: self.apply()) for name in systems.order
        ]

    def apply(self) -> None:
        """Turn the world's systems on and off to match the switches."""
        systems = self._world().systems
        for control in self._switches:
            if control.label in systems.order:
                (systems.off.discard if control.value else systems.off.add)(control.label)

    def __iter__(self) -> Iterator[Control]:
        return iter(self._switches)
