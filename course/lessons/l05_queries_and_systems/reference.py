import itertools

import numpy as np

from course.ecs import Maybe, World, Write, component, tag

Velocity = component("Velocity", np.float32, 3)
Mass = component("Mass", np.float32)
Sheltered = tag("Sheltered")
WIND = 2.0


def matching_tables(archetypes: list[set[str]], required: set[str], without: set[str]) -> list[int]:
    hidden = {"Disabled"} - required
    return [
        i
        for i, has in enumerate(archetypes)
        if required <= has and not without & has and not hidden & has
    ]


def apply_wind(world: World, dt: float) -> None:
    for velocity, mass in world.query(Write(Velocity), Maybe(Mass), without=[Sheltered]):
        velocity[:, 0] += WIND * dt / (1 if mass is None else mass)


def changed_runs(
    versions: list[int], since: int, capacity: int, count: int
) -> list[tuple[int, int]]:
    runs, start = [], 0
    for changed, chunks in itertools.groupby(version > since for version in versions):
        stop = min(start + capacity * len(list(chunks)), count)
        if changed:
            runs.append((start, stop))
        start = stop
    return runs


def order_systems(after: dict[str, list[str]]) -> list[str]:
    order: list[str] = []
    while waiting := [name for name in after if name not in order]:
        ready = [name for name in waiting if not set(after[name]) & set(waiting)]
        if not ready:
            raise ValueError(f"None of {waiting} can go first.")
        order += ready[:1]
    return order
