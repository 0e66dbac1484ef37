"""A command buffer: write structural changes down now, and make them after the loop."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np


class Commands:
    """Each command is recorded as a closure that carries it out."""

    def __init__(self, world: Any) -> None:
        self.world = world
        self.recorded: deque[Callable[[], object]] = deque()

    def spawn(self, *components: Any) -> None:
        self.record("spawn", None, *components)

    def spawn_batch(self, count: int, *components: Any) -> None:
        self.record("spawn_batch", None, count, *components)

    def instantiate(self, prefab: int, count: int, *components: Any) -> None:
        self.record("instantiate", prefab, count, *components)

    def destroy(self, entities: Any) -> None:
        self.record("destroy", entities)

    def add(self, entities: Any, *components: Any) -> None:
        self.record("add", entities, *components)

    def remove(self, entities: Any, type_: Any) -> None:
        self.record("remove", entities, type_)

    def record(self, verb: str, entities: Any, *arguments: Any) -> None:
        """Remember one command, and change nothing in the world."""
        if entities is None:
            self.recorded.append(lambda: getattr(self.world, verb)(*arguments))
        else:
            ids = np.array(entities, np.int64, ndmin=1)
            self.recorded.append(lambda: getattr(self, f"play_{verb}")(ids, *arguments))

    def playback(self) -> None:
        """Carry out the commands in order, and forget them.

        Pass over any entity that is dead by then, or lacks what is to be removed. A `destroy` may
        name an entity twice.
        """
        while self.recorded:
            self.recorded.popleft()()

    def play_instantiate(self, prefab: np.ndarray, count: int, *components: Any) -> None:
        if self.world.alive(prefab).all():
            self.world.instantiate(prefab[0], count, *components)

    def play_destroy(self, ids: np.ndarray) -> None:
        self.world.destroy(np.unique(ids[self.world.alive(ids)]))

    def play_add(self, ids: np.ndarray, *components: Any) -> None:
        alive = self.world.alive(ids)
        self.world.add(ids[alive], *(only(alive, component) for component in components))

    def play_remove(self, ids: np.ndarray, type_: Any) -> None:
        ids = np.unique(ids[self.world.alive(ids)])
        self.world.remove(ids[self.world.has(ids, type_)], type_)


def only(mask: np.ndarray, component: Any) -> Any:
    """The component for part of a batch. Of a value for each entity, keep those in `mask`."""
    type_ = component.type
    one_each = type_.kind == "data" and component.value.ndim > len(type_.shape)
    return type_(component.value[mask]) if one_each else component
