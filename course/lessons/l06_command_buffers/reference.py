import itertools
from typing import Any

import numpy as np

from course.ecs import Commands, Entity, World, Write, component

Life = component("Life", np.float32)
Follows = component("Follows", Entity)


def record_expired(world: World, commands: Commands, dt: float) -> None:
    for entities, life in world.query(Entity, Write(Life)):
        life -= dt
        commands.destroy(entities[life <= 0])


def merge_buffers(buffers: list[list[tuple[int, str, int]]]) -> list[tuple[str, list[int]]]:
    commands = sorted(itertools.chain(*buffers), key=lambda command: command[0])
    groups = itertools.groupby(commands, lambda command: command[1])
    return [(verb, [entity for *_, entity in group]) for verb, group in groups]


def play_placeholders(world: World, commands: list[tuple[Any, ...]]) -> dict[int, Entity]:
    spawned: dict[int, Entity] = {}
    for verb, *given in commands:
        entity, *leaders = (spawned.get(each, each) for each in given)
        if verb == "spawn":
            spawned[given[0]] = world.spawn()
        elif not world.alive(entity):
            continue
        elif verb == "follow":
            world.add(entity, Follows(leaders[0]))
        else:
            world.destroy(entity)
    return spawned
