"""A bullet-hell shooter, made wholly of entities and systems."""

from course.shooter.bot import dodge
from course.shooter.collisions import circle_hits
from course.shooter.components import (
    AimedBarrage,
    Cooldown,
    Direction,
    Enemy,
    EnemyBullet,
    Life,
    Lifespan,
    Look,
    Player,
    PlayerBullet,
    Position,
    Previous,
    Radius,
    RingBarrage,
    Rules,
    Speed,
    Tally,
    Tint,
)
from course.shooter.game import Game
from course.shooter.guns import fire, tick
from course.shooter.scores import Scores
from course.shooter.settings import FIELD, Aimed, Controls, Ring, Settings

__all__ = [
    "FIELD",
    "Aimed",
    "AimedBarrage",
    "Controls",
    "Cooldown",
    "Direction",
    "Enemy",
    "EnemyBullet",
    "Game",
    "Life",
    "Lifespan",
    "Look",
    "Player",
    "PlayerBullet",
    "Position",
    "Previous",
    "Radius",
    "Ring",
    "RingBarrage",
    "Rules",
    "Scores",
    "Settings",
    "Speed",
    "Tally",
    "Tint",
    "circle_hits",
    "dodge",
    "fire",
    "tick",
]
