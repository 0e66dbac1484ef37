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
    raise NotImplementedError  # Replace this line with your code.


def first_touch(start: np.ndarray, end: np.ndarray, radius: float) -> np.ndarray:
    """When each path first touches a circle about the origin, from 0 to 1; else infinity.

    The last axis of `start` and `end` holds x and y. Only this file calls it: change it at will.
    """
    raise NotImplementedError  # Replace this line with your code.


@system(reads=[Position, Previous, Radius, Rules], writes=[Life, Tally], after=[bullet_move])
def enemy_hits(world: World, dt: float) -> None:
    """The player's bullets kill enemies, and each kill heals the player."""
    raise NotImplementedError  # Replace this line with your code.


@system(reads=[Position, Previous, Radius, Rules], writes=[Life, Tint, Tally], after=[enemy_hits])
def player_hits(world: World, dt: float) -> None:
    """The enemies' bullets hurt the player, who moves too."""
    raise NotImplementedError  # Replace this line with your code.


@system(reads=[Lifespan], after=[player_hits])
def expiry(world: World, dt: float) -> None:
    """End the bullets that have no time left."""
    raise NotImplementedError  # Replace this line with your code.


SYSTEMS = bullet_move, enemy_hits, player_hits, expiry
