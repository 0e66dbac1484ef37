import cmath
import math
from dataclasses import replace

import numpy as np

from course.ecs import Entity, Write, component, shared, system
from course.shooter import Cooldown, Position, fire, tick
from tests.lessons.harness import Proof, prove

SpiralBarrage = shared("SpiralBarrage")
Angle = component("Angle", np.float32)


def ring_by_loops(origins, count):
    starts, directions = np.zeros((2, len(origins) * count, 2))
    for row in range(len(starts)):
        turn = cmath.exp(2j * math.pi * (row % count) / count)
        starts[row], directions[row] = origins[row // count], (turn.real, turn.imag)
    return starts, directions


def ring_with(angles, spread=lambda origins, count: np.repeat(origins, count, axis=0)):
    def ring(origins, count):
        around = np.column_stack([np.cos(angles(count)), np.sin(angles(count))])
        return spread(origins, count), np.tile(around, (len(origins), 1))

    return ring


def shots_by_loop(cooldown, dt, interval):
    shots = [0] * len(cooldown)
    for gun in range(len(cooldown)):
        cooldown[gun] -= dt
        while cooldown[gun] < 0:
            cooldown[gun] += interval
            shots[gun] += 1
    return shots


def shots_with_reset(cooldown, dt, interval):
    cooldown -= dt
    due = cooldown < 0
    cooldown[due] = interval
    return due.astype(int)


def shots_with_if(cooldown, dt, interval):
    cooldown -= dt
    shots = (cooldown < 0).astype(int)
    cooldown += shots * interval
    return shots


def shots_by_tick(cooldown, dt, interval):
    return np.bincount(tick(cooldown, dt, interval), minlength=len(cooldown))


def volley(world, commands, place, degrees, spiral):
    for arm in reversed(range(spiral.arms)):
        angle = math.radians(degrees + 360 * arm / spiral.arms)
        direction = math.cos(angle), math.sin(angle)
        fire(world, commands, [place], [direction], spiral.speed, spiral.lifespan)


@system(reads=[Position, SpiralBarrage], writes=[Cooldown, Angle])
def spiral_by_commands(world, dt):
    commands = world.commands()
    for ids, _ in world.query(Entity, SpiralBarrage, without=[Angle]):
        commands.add(ids, Angle(0))
    commands.playback()
    commands = world.commands()
    enemies = world.query(Position, Write(Cooldown), Write(Angle), SpiralBarrage)
    for position, cooldown, angle, spiral in enemies:
        for row in tick(cooldown, dt, spiral.interval)[::-1]:
            volley(world, commands, position[row], angle[row] - 720, spiral)
            angle[row] += spiral.turn
    commands.playback()


def spiral_with(adds=True, turns_first=False, one_angle=False, once_a_step=False, **fixed):
    @system(reads=[Position, SpiralBarrage], writes=[Cooldown, Angle])
    def spiral_barrage(world, dt):
        if adds:
            world.add(world.query(SpiralBarrage, without=[Angle]).entities(), Angle(0))
        commands = world.commands()
        enemies = world.query(Position, Write(Cooldown), Write(Angle), SpiralBarrage)
        for position, cooldown, angle, spiral in enemies:
            rows = tick(cooldown, dt, spiral.interval)
            for row in rows:
                degrees = angle[0 if one_angle else row] + turns_first * spiral.turn
                volley(world, commands, position[row], degrees, replace(spiral, **fixed))
                angle[row] += 0 if once_a_step else spiral.turn
            angle[rows] += once_a_step * spiral.turn
        commands.playback()

    return spiral_barrage


def gives_every_gun_an_angle(world, dt):
    world.add(world.query(Cooldown, without=[Angle]).entities(), Angle(0))
    spiral_with()(world, dt)


test_proofs = prove(
    Proof(
        "ring_volley",
        right=[ring_by_loops],
        wrong=[
            (ring_with(lambda n: np.linspace(0, 2 * np.pi, n)), "on top of the first"),
            (ring_with(lambda n: np.arange(n) * 360 / n), "take radians"),
            (ring_with(lambda n: np.arange(0, 2 * np.pi, 2 * np.pi / n)), "one value too many"),
            (
                ring_with(lambda n: np.arange(n) * math.tau / n, lambda o, n: np.tile(o, (n, 1))),
                "belong together",
            ),
        ],
    ),
    Proof(
        "shots_due",
        right=[shots_by_loop],
        wrong=[
            (shots_with_reset, "throws away how late"),
            (shots_with_if, "several shots"),
            (lambda c, dt, interval: shots_by_loop(c.copy(), dt, interval), "in place"),
            (shots_by_tick, "tick"),
        ],
    ),
    Proof(
        "spiral_barrage",
        right=[spiral_by_commands, spiral_with()],
        wrong=[
            (spiral_with(adds=False), "A new enemy has no"),
            (spiral_with(turns_first=True), "Fire first"),
            (spiral_with(lifespan=6), "lifespan` is 6.0"),
            (spiral_with(speed=2.6), "speed` is 2.6"),
            (spiral_with(one_angle=True), "an angle of its own"),
            (spiral_with(once_a_step=True), "Turn after every one"),
            (gives_every_gun_an_angle, "Only an enemy with a `SpiralBarrage`"),
        ],
    ),
)
