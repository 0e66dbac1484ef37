"""A command buffer: write structural changes down now, and make them after the loop."""

from typing import Any

import numpy as np


class Commands:
    """A verb is recorded as its name, its entities if it acts on any, and its other arguments."""

    def __init__(self, world: Any) -> None:
        self.world = world
        self.recorded: list[tuple[str, Any, tuple[Any, ...]]] = []

    def spawn(self, *components: Any) -> None:
        self.record("spawn", None, *components)

    def spawn_batch(self, count: int, *components: Any) -> None:
        self.record("spawn_batch", None, count, *components)

    def instantiate(self, prefab: int, count: int, *components: Any) -> None:
        self.record("instantiate", None, prefab, count, *components)

    def destroy(self, entities: Any) -> None:
        self.record("destroy", entities)

    def add(self, entities: Any, *components: Any) -> None:
        self.record("add", entities, *components)

    def remove(self, entities: Any, type_: Any) -> None:
        self.record("remove", entities, type_)

    def record(self, verb: str, entities: Any, *arguments: Any) -> None:
        """Remember one command, and change nothing in the world."""
        raise NotImplementedError  # Replace this line with your code.

    def playback(self) -> None:
        """Carry out the commands in order, and forget them.

        Pass over any entity that is dead by then, or lacks what is to be removed. A `destroy` may
        name an entity twice.
        """
        raise NotImplementedError  # Replace this line with your code.


def only(mask: np.ndarray, component: Any) -> Any:
    """The component for part of a batch. Of a value for each entity, keep those in `mask`."""
    type_ = component.type
    one_each = type_.kind == "data" and component.value.ndim > len(type_.shape)
    return type_(component.value[mask]) if one_each else component
