from typing import Any

import numpy as np

from course.ecs import Entity, World, component, event, tag

Life, Score = component("Life", np.int32), component("Score", np.int32)
Hit = event("Hit", np.dtype([("target", Entity), ("damage", np.int32)]))
Boss = tag("Boss")


def steps_due(owed: int, dt: int, step: int, most: int) -> tuple[int, int]:
    steps, left = divmod(owed + dt, step)
    return min(steps, most), left


def blend_heading(before: float, after: float, alpha: float) -> float:
    turn = (after - before + 180) % 360 - 180.0
    return (before + alpha * turn) % 360


class EventRing:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.events: list[Any] = []
        self.cursors: dict[str, int] = {}

    def send(self, event: Any) -> None:
        self.events.append(event)

    def read(self, reader: str) -> tuple[list[Any], int]:
        unread = self.events[self.cursors.get(reader, 0) :]
        self.cursors[reader] = len(self.events)
        return unread[-self.capacity :], max(len(unread) - self.capacity, 0)


def apply_hits(world: World) -> None:
    for target, damage in world.events(Hit).tolist():
        if world.alive(target) and world.has(target, Life):
            life = world.get(target, Life) - damage
            world.set(target, Life(life))
            if life <= 0:
                world.destroy(target)
                world.set_resource(Score(world.resource(Score) + 1))
