import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from course.ecs import Prefab, System, World, shared
from course.grading import Exercise, Slip, Wrong, call, expect, scenario
from course.grading.judge.cases import Call
from course.lessons.l14_bullets import pictures
from course.shooter import (
    Cooldown,
    Direction,
    Enemy,
    EnemyBullet,
    Lifespan,
    Position,
    Previous,
    Speed,
)
from course.validate import Array

LESSON = "14_bullets"


def places(*rows: Any) -> Array:
    return np.array(rows, np.float32).reshape(-1, 2)


def toward(angles: Array) -> Array:
    # Rounded, so that feedback asks for 0 and not for 6e-17.
    return np.asarray(np.column_stack([np.cos(angles), np.sin(angles)]).round(12) + 0.0)


def rings(origins: Array, angles: Array) -> tuple[Array, Array]:
    return np.repeat(origins, len(angles), axis=0), np.tile(toward(angles), (len(origins), 1))


def ring_volley(origins: Array, count: int) -> tuple[Array, Array]:
    return rings(origins, np.arange(count) * math.tau / count)


RING_VOLLEY = Exercise(
    id="ring_volley",
    lesson=LESSON,
    points=1,
    reference=ring_volley,
    off_limits=["course.shooter.systems"],
    hints=[
        "Start with one enemy. A full turn is `2 * np.pi`: how far apart are `count` bullets?",
        "The angles are `np.arange(count) * 2 * np.pi / count`. Put their cosines and sines side "
        "by side, and you have the directions of one ring.",
        "Each origin is needed `count` times in a row, which is `np.repeat` with `axis=0`. The "
        "whole ring is needed once for each origin, which is `np.tile`.",
    ],
    cases=[
        call(places([0, 3]), 4, about="the worked example"),
        call(places([1, -1]), 1, about="a ring of one"),
        call(places([-2, 0], [2, 1]), 2, about="two enemies"),
        call(places(), 8, about="no enemy is due to fire"),
        call(places([0, 0]), 61, about="a count at which rounding can add an angle"),
        call(places([-3, 0], [0, 1], [3, 0]), 9, about="three enemies"),
    ],
    slips=[
        Slip(
            "The last bullet is on top of the first, since a full turn is the same as none. "
            "Leave the end out: `endpoint=False`.",
            like=lambda o, n: rings(o, np.linspace(0, math.tau, n)),
        ),
        Slip(
            "`np.cos` and `np.sin` take radians. A full turn is `2 * np.pi`, not 360.",
            like=lambda o, n: rings(o, np.arange(n) * 360 / n),
        ),
        Slip(
            "That is half a ring. A full turn is `2 * np.pi`.",
            like=lambda o, n: rings(o, np.arange(n) * math.pi / n),
        ),
        Slip(
            "x and y have changed places. A direction is (cos, sin).",
            like=lambda o, n: (ring_volley(o, n)[0], ring_volley(o, n)[1][:, ::-1]),
        ),
        Slip(
            "The origins take turns, but one enemy's bullets belong together. "
            "Use `np.repeat` for the origins, and `np.tile` for the directions.",
            like=lambda o, n: (np.tile(o, (n, 1)), ring_volley(o, n)[1]),
        ),
        Slip(
            "Each direction is repeated, but each enemy needs the whole ring. Use `np.tile`.",
            like=lambda o, n: (
                np.repeat(o, n, axis=0),
                np.repeat(toward(np.arange(n) * math.tau / n), len(o), axis=0),
            ),
        ),
        Slip(
            "`np.arange` with a fractional step can give one value too many. "
            "Count in whole numbers, then multiply.",
            when=lambda a: len(a.got[1]) == len(a.args[0]) * (a.args[1] + 1) > 9,
        ),
        Slip(
            "With no origins, both arrays still have shape (0, 2).",
            when=lambda a: len(a.args[0]) == 0,
        ),
    ],
    draw=lambda a: pictures.volleys(a.expected, a.got),
)


def shots_due(cooldown: Array, dt: float, interval: float) -> Array:
    cooldown -= dt
    shots = np.maximum(np.ceil(-cooldown / interval), 0).astype(np.int64)
    cooldown += shots * interval
    return np.asarray(shots)


def one_shot_at_most(cooldown: Array, dt: float, interval: float) -> Array:
    cooldown -= dt
    due = cooldown < 0
    cooldown[due] += interval
    return due.astype(np.int64)


def without_carry(cooldown: Array, dt: float, interval: float) -> Array:
    shots = shots_due(cooldown, dt, interval)
    cooldown[shots > 0] = interval
    return shots


def firing_at_zero(cooldown: Array, dt: float, interval: float) -> Array:
    return shots_due(cooldown, dt + 1e-9, interval)


def guns(cooldown: list[float], dt: float, interval: float, about: str) -> Call:
    return call(np.array(cooldown, float), dt, interval, changes=["cooldown"], about=about)


def same_rate_at_any_frame_rate(answer: Callable[..., Any]) -> str:
    for frames in 4, 25, 60, 144:
        cooldown = np.array([0.013])
        shots = sum(int(answer(cooldown, 1 / frames, 0.07)[0]) for _ in range(2 * frames))
        expect(shots, 29, f"the shots in 2 s at {frames} frames a second")
    return "Your gun fired 29 shots in 2 s at each of 4, 25, 60 and 144 frames a second."


SHOTS_DUE = Exercise(
    id="shots_due",
    lesson=LESSON,
    points=2,
    reference=shots_due,
    off_limits=["course.shooter.guns"],
    hints=[
        "A cooldown of -0.25 says that the shot was due a quarter of a second ago. The wait for "
        "the next one began then, not now.",
        "Take `dt` off in place. Then add `interval` to whatever is below zero, and count a shot. "
        "After a long step, once may not be enough.",
        "Use `while` in place of `if`. Or work out the count at once: it is "
        "`np.ceil(-cooldown / interval)`, but never less than 0.",
    ],
    cases=[
        guns([0.75], 0.25, 1.0, "a gun that is not ready"),
        guns([0.125], 0.25, 1.0, "a gun that comes due in the middle of the step"),
        guns([0.25], 0.25, 1.0, "a cooldown of exactly zero is not below zero"),
        guns([0.125], 1.0, 0.25, "a step that is longer than the interval"),
        guns([3.0], 0.25, 0.5, "a gun with a long wait"),
        guns([0.0], 1.0, 0.5, "a step of exactly two intervals"),
        guns([], 0.25, 1.0, "no guns"),
        guns([2.0, 0.75, 0.25], 1.0, 0.5, "the worked example"),
        scenario("one gun at four frame rates", same_rate_at_any_frame_rate),
    ],
    slips=[
        Slip(
            "The caller's array did not change. `cooldown = cooldown - dt` makes a new one; "
            "`cooldown -= dt` changes it in place.",
            like=lambda c, dt, interval: shots_due(c.copy(), dt, interval),
        ),
        Slip(
            "Setting the cooldown to `interval` throws away how late the shot was. Add it instead.",
            like=without_carry,
        ),
        Slip("One long step can hold several shots. Count them all.", like=one_shot_at_most),
        Slip(
            "A shot is due when the cooldown is below zero, not when it is zero.",
            like=firing_at_zero,
        ),
        Slip(
            "A gun with a long wait fires 0 shots, never fewer.",
            when=lambda a: np.min(a.got[0]) < 0,
        ),
    ],
)


@dataclass(frozen=True)
class Spiral:
    arms: int = 1
    turn: float = 30.0
    interval: float = 1.0
    speed: float = 2.0
    lifespan: float = 5.0


SpiralBarrage = shared("SpiralBarrage")
NOTHING_FIRED = (
    "Nothing was fired. A new enemy has no `Angle`, so a query for one passes it by until you add "
    "it. And bullets appear only at `commands.playback()`."
)


class Range:
    """A world with nothing but enemies, in which each step's new bullets are looked at."""

    def __init__(self, answer: Any) -> None:
        self.answer = answer
        self.world = World(1)
        self.world.spawn(Prefab, EnemyBullet, Position, Previous, Direction, Speed, Lifespan)

    def enemy(self, x: float, spiral: Spiral, wait: float = 0.5) -> None:
        self.world.spawn(Enemy, Position([x, 1]), Cooldown(wait), SpiralBarrage(spiral))

    def step(self, dt: float, when: str, wanted: dict[float, list[float]], slip: str) -> Array:
        """`wanted` has, for each enemy's x, the degrees at which it should fire."""
        self.answer(self.world, dt)
        if not isinstance(self.answer, System):
            raise Wrong("This is a plain function. Keep the `@system(...)` line above it.")
        bullets = self.world.query(EnemyBullet).entities()
        starts = places(*([x, 1] for x, degrees in wanted.items() for _ in degrees))
        directions = toward(np.radians([angle for each in wanted.values() for angle in each]))
        got = [self.world.get(bullets, type_).reshape(-1, 2) for type_ in (Position, Direction)]
        if _listed(*got) != _listed(starts, directions):
            if len(starts) and not len(bullets):
                slip = NOTHING_FIRED
            picture = pictures.volleys((starts, directions), got)
            rows = {"expected": _listed(starts, directions), "got": _listed(*got)}
            shown = {name: "; ".join(row[:12]) or "no bullets" for name, row in rows.items()}
            raise Wrong(f"{when}, the bullets are wrong. {slip}", picture, **shown)
        data = np.column_stack([self.world.get(bullets, type_) for type_ in (Speed, Lifespan)])
        self.world.destroy(bullets)
        return data


def _listed(starts: Array, directions: Array) -> list[str]:
    degrees = np.degrees(np.arctan2(directions[:, 1], directions[:, 0]), dtype=float).round(1) % 360
    bullets = sorted(zip(starts.round(3).tolist(), degrees.tolist(), strict=True))
    return [f"{angle:g}° from ({x:g}, {y:g})" for (x, y), angle in bullets]


def it_turns(answer: Any) -> None:
    field = Range(answer)
    field.enemy(0, Spiral(speed=3, lifespan=7))
    field.step(0.25, "Before the cooldown is over", {}, "Fire only what `tick` says is due.")
    first = "A new enemy starts at 0°. Fire first, and turn afterwards."
    data = field.step(0.5, "In the first volley", {0: [0]}, first)
    for name, wanted, got in zip(("speed", "lifespan"), (3, 7), data[0], strict=True):
        if not np.isclose(got, wanted):
            message = f"The bullet's {name} is wrong. Take it from the enemy's `Spiral`."
            raise Wrong(message, expected=wanted, got=got)
    second = (
        "The enemy must keep its angle, and add `turn` to it: give a new `Angle` only to one that "
        "has none. `np.cos` takes radians."
    )
    field.step(1, "In the second volley", {0: [30]}, second)
    field.step(0.25, "Between volleys", {}, "Fire only what `tick` says is due.")
    field.step(0.75, "In the third volley", {0: [60]}, "Turn once a volley, not once a step.")


def it_has_arms(answer: Any) -> None:
    field = Range(answer)
    field.enemy(0, Spiral(arms=3, turn=-10))
    slip = "The arms are `360 / arms` degrees apart, and all turn together."
    field.step(1, "In the first volley", {0: [0, 120, 240]}, slip)
    field.step(1, "In the second volley", {0: [350, 110, 230]}, slip)


def each_has_its_own_angle(answer: Any) -> None:
    field, spiral = Range(answer), Spiral(arms=2)
    field.enemy(-2, spiral)
    slip = "Each enemy has an angle of its own, which starts at 0. Keep it in a component."
    field.step(1, "In the first volley", {-2: [0, 180]}, slip)
    field.enemy(0, spiral)
    field.enemy(2, spiral, wait=1.5)
    field.step(1, "When two more have come", {-2: [30, 210], 0: [0, 180]}, slip)
    field.step(1, "When all three fire", {-2: [60, 240], 0: [30, 210], 2: [0, 180]}, slip)


def settings_come_from_the_table(answer: Any) -> None:
    field = Range(answer)
    field.enemy(-2, Spiral())
    field.enemy(2, replace(Spiral(), turn=90))
    other = field.world.spawn(Enemy, Position([0, 1]), Cooldown(0.5))
    slip = "Only enemies with `SpiralBarrage` fire, each by the settings of its own table."
    field.step(1, "In the first volley", {-2: [0], 2: [0]}, slip)
    field.step(1, "In the second volley", {-2: [30], 2: [90]}, slip)
    expect(field.world.get(other, Cooldown), 0.5, "the cooldown of an enemy with no spiral")


def a_long_step(answer: Any) -> None:
    field = Range(answer)
    field.enemy(0, Spiral())
    slip = "`tick` names a row once for each volley that is due. Turn after every one of them."
    field.step(3, "In a step that holds three volleys", {0: [0, 30, 60]}, slip)
    field.step(1, "In the step after three volleys", {0: [90]}, slip)


SPIRAL_BARRAGE = Exercise(
    id="spiral_barrage",
    lesson=LESSON,
    points=3,
    hints=[
        "There are two jobs. First give an `Angle` to each spiral enemy that lacks one. Then fire, "
        "much as `fan_barrage` did in the lesson.",
        "`world.query(SpiralBarrage, without=[Angle]).entities()` finds the newcomers, and "
        "`world.add` takes them all at once. Then loop over "
        "`world.query(Position, Write(Cooldown), Write(Angle), SpiralBarrage)`.",
        "For each `row` in `tick(cooldown, dt, spiral.interval)`, the degrees are "
        "`angle[row] + np.arange(spiral.arms) * 360 / spiral.arms`. Fire along them, then do "
        "`angle[row] += spiral.turn`. Play the commands back after the loops.",
    ],
    cases=[
        scenario("one enemy with one arm, and a turn of 30°", it_turns),
        scenario("three arms, and a turn of -10°", it_has_arms),
        scenario("enemies that come at different times", each_has_its_own_angle),
        scenario("two kinds of spiral, and an enemy with none", settings_come_from_the_table),
        scenario("a step of three intervals", a_long_step),
    ],
    slips=[
        Slip(
            "That is a structural change inside a query's loop. Add `Angle` before the loop, and "
            "play the commands back after it.",
            when=lambda a: "changed shape" in str(a.error),
        ),
        Slip(
            "A column can be changed only if the query asks for it with `Write(...)`.",
            when=lambda a: "read-only" in str(a.error),
        ),
    ],
)
