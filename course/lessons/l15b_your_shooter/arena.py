"""The shooter's entities, one line each, for the code in this workshop's feedback."""

from typing import Any

from course.ecs import Entity
from course.grading.engine.toys import rows
from course.shooter import Settings
from course.shooter import components as c

__all__ = ["bullet", "enemy", "everything", "player", "shot"]

Point = tuple[float, float]


def player(world: Any, start: Point, end: Point, life: float = 50, **settings: Any) -> int:
    """The player, who has moved from `start` to `end` in this step, and the score keeper."""
    rules = c.Rules(Settings(**settings))
    world.spawn(c.Spawner, c.Tally((0, 1, 2)), rules)
    parts = c.Previous(start), c.Position(end), c.Life(life), c.Tint(0.5), c.Radius(0.25), rules
    return int(world.spawn(c.Player, *parts))


def enemy(world: Any, place: Point, radius: float = 0.75) -> int:
    return int(world.spawn(c.Enemy, c.Position(place), c.Radius(radius)))


def bullet(
    world: Any, start: Point, end: Point, lifespan: float = 1, kind: Any = c.EnemyBullet
) -> int:
    """An enemy's bullet of radius 0.25, which has flown from `start` to `end` in this step."""
    path = c.Previous(start), c.Position(end), c.Direction((0.6, -0.8)), c.Speed(100)
    return int(world.spawn(kind, *path, c.Lifespan(lifespan), c.Radius(0.25)))


def shot(world: Any, start: Point, end: Point, lifespan: float = 1) -> int:
    """The same for one of the player's."""
    return bullet(world, start, end, lifespan, c.PlayerBullet)


def everything(world: Any) -> list[Any]:
    """Who is where; then the player's life and tint; then the counts of kills and of hits."""
    scores = [(t["kills"][0], t["hits"][0]) for (t,) in world.query(c.Tally)]
    flying = rows(world.query(Entity, c.Previous, c.Position, c.Lifespan))
    standing = {*world.query(c.Enemy).entities()}
    return [flying, standing, rows(world.query(Entity, c.Life, c.Tint)), scores]
