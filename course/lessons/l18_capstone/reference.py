"""The capstone leaves the forces to the learner, so its reference is the rules alone."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from course.ecs import Entity, Prefab, World, component, shared, tag

Position = component("Position", np.float32, 3)
Velocity = component("Velocity", np.float32, 3)
Steering = component("Steering", np.float32, 3)
Energy = component("Energy", np.float32)
Target = component("Target", Entity)
Input = component("Input", np.float32, 3)
Template = component("Template", Entity)
Quota = component("Quota", np.int32)
Cooldown = component("Cooldown", np.float32)
Look, Speed, Sight = shared("Look"), shared("Speed", 0.0), shared("Sight", 0.0)
Food, Prey, Predator, Glowing = tag("Food"), tag("Prey"), tag("Predator"), tag("Glowing")

HALF = np.array([12.0, 7.0, 0.0])
FULL, BITE, MEAL, WAVE, SAFE = 15.0, 0.5, 1.0, 10, 3.0
State = dict[Entity, dict[Any, Any]]


def state(world: World) -> State:
    """All that each entity has, the prefabs too."""
    ids = sorted(Entity(id_) for table in world.tables() for id_ in table.entities)
    return {entity: world.components(entity) for entity in ids}


def having(sea: State, *types: Any) -> list[Entity]:
    return [e for e, parts in sea.items() if parts.keys() >= {*types} and Prefab not in parts]


def within(sea: State, me: Entity, kind: Any, reach: float) -> dict[Entity, float]:
    """Those of a kind that are nearer than `reach`, with their distances."""
    apart = {e: math.dist(sea[e][Position], sea[me][Position]) for e in having(sea, kind)}
    return {entity: distance for entity, distance in apart.items() if distance < reach}


def nearest(distances: dict[Entity, float]) -> list[Entity]:
    """Several if they tie."""
    return [e for e, distance in distances.items() if distance < min(distances.values()) + 1e-6]


def right_targets(sea: State, shark: Entity) -> list[Entity]:
    seen = within(sea, shark, Prey, sea[shark][Sight])
    return [sea[shark][Target]] if sea[shark][Target] in seen else nearest(seen) or [Entity(0)]


def right_meals(sea: State) -> Iterator[dict[Entity, Entity]]:
    """Each way in which the caught prey may be shared out, as {prey: the shark that it feeds}."""
    snaps = {shark: nearest(within(sea, shark, Prey, BITE)) for shark in having(sea, Predator)}
    for chosen in itertools.product(*([(s, prey) for prey in snaps[s]] for s in snaps if snaps[s])):
        caught = {prey: [shark for shark, its in chosen if its == prey] for _, prey in chosen}
        yield from (
            dict(zip(caught, fed, strict=True)) for fed in itertools.product(*caught.values())
        )


def wave_size(sea: State, spawner: Entity) -> int:
    look = sea[sea[spawner][Template]][Look]
    living = sum(sea[entity][Look] == look for entity in having(sea, Look))
    return int(np.clip(sea[spawner][Quota] - living, 0, WAVE))
