"""The shooter's bullets: how they fly, hit and end. Workshop 15b has the rules."""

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


@system(reads=[Direction, Speed], writes=[Position, Previous, Lifespan], after=["ring_barrage"])
def bullet_move(world: World, dt: float) -> None:
    """Move both kinds of bullet, and age them."""
    ### BEGIN SOLUTION
    bullets = world.query(Write(Position), Write(Previous), Write(Lifespan), Direction, Speed)
    for position, previous, lifespan, direction, speed in bullets:
        previous[:] = position
        position += direction * (speed * lifespan.clip(0, dt))[:, None]
        lifespan -= dt
    ### END SOLUTION


def first_touch(start: np.ndarray, end: np.ndarray, radius: float) -> np.ndarray:
    """When each path first touches a circle about the origin, from 0 to 1; else infinity.

    The last axis of `start` and `end` holds x and y. Only this file calls it: change it at will.
    """
    ### BEGIN SOLUTION
    start = start.astype(np.float64)
    path = end - start
    # |start + t * path| = radius is the quadratic a t² + 2 b t + c = 0.
    a, b, c = np.vecdot(path, path), np.vecdot(start, path), np.vecdot(start, start) - radius**2
    with np.errstate(all="ignore"):  # A miss comes out as nan, which fails every comparison.
        t = (-b - np.sqrt(b * b - a * c)) / a
    return np.where(c <= 0, 0, np.where((t > 0) & (t <= 1), t, np.inf))
    ### END SOLUTION


@system(reads=[Position, Previous, Radius, Rules], writes=[Life, Tally], after=[bullet_move])
def enemy_hits(world: World, dt: float) -> None:
    """The player's bullets kill enemies, and each kill heals the player."""
    ### BEGIN SOLUTION
    touches = []
    for bullets, start, end, radius in world.query(
        Entity, Previous, Position, Radius, PlayerBullet
    ):
        for enemies, center, size in world.query(Entity, Position, Radius, Enemy):
            times = first_touch(start[:, None] - center, end[:, None] - center, radius + size)
            for i, j in np.argwhere(np.isfinite(times)):
                touches.append((times[i, j], bullets[i], enemies[j]))
    gone: list[int] = []
    for _, bullet, enemy in sorted(touches):
        if bullet not in gone and enemy not in gone:
            gone += [bullet, enemy]
    kills = len(gone) // 2
    for (tally,) in world.query(Write(Tally)):
        tally["kills"] += kills
    for life, rules in world.query(Write(Life), Rules):
        life[:] = np.minimum(life + kills * rules.kill_heal, rules.life)
    world.destroy(gone)
    ### END SOLUTION


@system(reads=[Position, Previous, Radius, Rules], writes=[Life, Tint, Tally], after=[enemy_hits])
def player_hits(world: World, dt: float) -> None:
    """The enemies' bullets hurt the player, who moves too."""
    ### BEGIN SOLUTION
    commands = world.commands()
    players = world.query(Entity, Previous, Position, Radius, Write(Life), Write(Tint), Rules)
    bullets = world.query(Entity, Previous, Position, Radius, EnemyBullet)
    for player, before, now, size, life, tint, rules in players:
        for ids, start, end, radius in bullets:
            # As the player sees it, the player stands still and only the bullet moves.
            hits = ids[np.isfinite(first_touch(start - before, end - now, radius + size))]
            if len(hits):
                commands.destroy(hits)
                tint[:] = 1
                life -= 0 if rules.invulnerable else rules.hit_damage * len(hits)
                for (tally,) in world.query(Write(Tally)):
                    tally["hits"] += len(hits)
        commands.destroy(player[life <= 0])
    commands.playback()
    ### END SOLUTION


@system(reads=[Lifespan], after=[player_hits])
def expiry(world: World, dt: float) -> None:
    """End the bullets that have no time left."""
    ### BEGIN SOLUTION
    commands = world.commands()
    for ids, lifespan in world.query(Entity, Lifespan):
        commands.destroy(ids[lifespan < 1e-5])
    commands.playback()
    ### END SOLUTION


SYSTEMS = bullet_move, enemy_hits, player_hits, expiry
