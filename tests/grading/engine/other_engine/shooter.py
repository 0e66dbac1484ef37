"""The shooter's bullets: how they fly, hit and end. Workshop 15b has the rules."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from course.ecs import Entity, Write, system
from course.shooter import (
    Direction,
    Enemy,
    EnemyBullet,
    Life,
    Lifespan,
    PlayerBullet,
    Position,
    Previous,
    Radius,
    Rules,
    Speed,
    Tally,
    Tint,
)

from .world import World

Point = Sequence[float]


@system(reads=[Direction, Speed], writes=[Position, Previous, Lifespan], after=["ring_barrage"])
def bullet_move(world: World, dt: float) -> None:
    """Move both kinds of bullet, and age them."""
    for kind in PlayerBullet, EnemyBullet:
        bullets = world.query(
            kind, Write(Position), Write(Previous), Write(Lifespan), Direction, Speed
        )
        for position, previous, lifespan, direction, speed in bullets:
            previous[:] = position
            position += direction * (speed * lifespan.clip(0, dt))[:, None]
            lifespan -= dt


def each(world: World, kind: Any, *types: Any) -> Iterator[tuple[Any, ...]]:
    """The id, the radius and the values of each entity of a kind, as plain Python."""
    for radius, *columns in world.query(kind, Radius, Entity, *types):
        for entity, *values in zip(*(column.tolist() for column in columns), strict=True):
            yield entity, radius, *values


def minus(point: Point, origin: Point) -> Point:
    """Where `point` is, as seen from `origin`."""
    return point[0] - origin[0], point[1] - origin[1]


def first_touch(start: Point, end: Point, radius: float) -> float | None:
    """When one path first touches a circle about the origin, from 0 to 1; else None.

    It finds the point of the line that is nearest the origin, and steps back half a chord.
    """
    (x, y), (end_x, end_y) = start, end
    if math.hypot(x, y) <= radius:
        return 0.0
    length = math.hypot(end_x - x, end_y - y)
    if length == 0:
        return None
    way_x, way_y = (end_x - x) / length, (end_y - y) / length
    ahead, aside = -(x * way_x + y * way_y), x * way_y - y * way_x
    if ahead < 0 or abs(aside) > radius:
        return None
    entry = ahead - math.sqrt(radius**2 - aside**2)
    return entry / length if entry <= length else None


@system(reads=[Position, Previous, Radius, Rules], writes=[Life, Tally], after=[bullet_move])
def enemy_hits(world: World, dt: float) -> None:
    """The player's bullets kill enemies, and each kill heals the player."""
    enemies = list(each(world, Enemy, Position))
    touches = []
    for bullet, size, start, end in each(world, PlayerBullet, Previous, Position):
        for enemy, enemy_size, place in enemies:
            time = first_touch(minus(start, place), minus(end, place), size + enemy_size)
            if time is not None:
                touches.append((time, bullet, enemy))

    spent: set[int] = set()
    for _, bullet, enemy in sorted(touches):
        if spent.isdisjoint((bullet, enemy)):
            spent.update((bullet, enemy))
    if not spent:
        return
    world.destroy(sorted(spent))
    kills = len(spent) // 2
    for (tally,) in world.query(Write(Tally)):
        tally["kills"] += kills
    for life, rules in world.query(Write(Life), Rules):
        life[:] = np.minimum(life + kills * rules.kill_heal, rules.life)


@system(reads=[Position, Previous, Radius, Rules], writes=[Life, Tint, Tally], after=[enemy_hits])
def player_hits(world: World, dt: float) -> None:
    """The enemies' bullets hurt the player, who moves too."""
    commands = world.commands()
    players = world.query(Entity, Previous, Position, Write(Life), Write(Tint), Radius, Rules)
    for player, previous, position, life, tint, radius, rules in players:
        was, now = previous[0].tolist(), position[0].tolist()
        hits = [
            bullet
            for bullet, size, start, end in each(world, EnemyBullet, Previous, Position)
            if first_touch(minus(start, was), minus(end, now), size + radius) is not None
        ]
        if hits:
            commands.destroy(hits)
            tint[:] = 1
            for (tally,) in world.query(Write(Tally)):
                tally["hits"] += len(hits)
            if not rules.invulnerable:
                life -= len(hits) * rules.hit_damage
        commands.destroy(player[life <= 0])
    commands.playback()


@system(reads=[Lifespan], after=[player_hits])
def expiry(world: World, dt: float) -> None:
    """End the bullets that have no time left."""
    for kind in PlayerBullet, EnemyBullet:
        bullets = world.query(kind, Lifespan).entities()
        world.destroy(bullets[world.get(bullets, Lifespan) < 1e-5])


SYSTEMS = bullet_move, enemy_hits, player_hits, expiry
