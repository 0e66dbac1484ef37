"""A flock of fish on this engine.

The grid is flat: it cuts the box into upright shafts, whose fish are sorted by z. A fish
searches nine shafts, and bisects each. One kernel both steers and moves, since it looks only at a
copy that was made when the step began.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from course.boids import Params
from course.ecs import Write, component, system

from .world import World

State = component("State", np.float32, 6)  # The position, and then the velocity.


class Rules(NamedTuple):
    """The parameters, in a form that a kernel can take."""

    half: float
    reach: float
    least_cosine: float
    separation: float
    alignment: float
    cohesion: float
    wall_distance: float
    wall_weight: float
    min_speed: float
    max_speed: float


class Shafts(NamedTuple):
    """Every fish's state, by shaft and then by z. Shaft `x * side + y` begins at its `starts`."""

    fish: np.ndarray
    starts: np.ndarray
    side: int


class Flock:
    """Fish that keep apart, swim alike and stay together."""

    def __init__(self, positions: np.ndarray, velocities: np.ndarray, params: Params) -> None:
        self.world, self.params = World(), params
        state = np.hstack([positions, velocities])
        self.ids = self.world.spawn_batch(len(state), State(state))

        @system(writes=[State])
        def swim(world: World, dt: float) -> None:
            rules = self.rules()
            shafts = sort_into_shafts(world.get(self.ids, State), rules)
            world.query(Write(State)).schedule(advance, shafts, rules, float(dt), batch=256)

        self.world.systems.add(swim)

    @property
    def box_size(self) -> float:
        return self.params.box_for(len(self.ids))

    @property
    def positions(self) -> np.ndarray:
        return self.world.get(self.ids, State)[:, :3]

    @property
    def velocities(self) -> np.ndarray:
        return self.world.get(self.ids, State)[:, 3:]

    def rules(self) -> Rules:
        """The parameters as they are now."""
        params = self.params
        numbers = (
            self.box_size / 2,
            params.neighbor_distance,
            math.cos(math.radians(params.neighbor_fov)) if params.neighbor_fov <= 180 else -2,
            params.separation_weight,
            params.alignment_weight,
            params.cohesion_weight,
            params.wall_distance,
            params.wall_weight,
            params.min_speed,
            params.max_speed,
        )
        return Rules(*map(float, numbers))

    def step(self, dt: float) -> None:
        self.world.update(dt)


def sort_into_shafts(state: np.ndarray, rules: Rules) -> Shafts:
    """Shafts are at least a reach wide, and there are no more of them than fish."""
    fit = int(2 * rules.half / rules.reach) if rules.reach > 0 else 1
    side = max(1, min(fit, math.isqrt(len(state))))
    keys = shaft_keys(state, rules.half, side)
    order = np.lexsort((state[:, 2], keys))
    starts = np.searchsorted(keys[order], np.arange(side * side + 1))
    return Shafts(state[order].astype(np.float64), starts, side)


@njit(nogil=True)
def strip(coordinate: float, half: float, side: int) -> int:
    """Which of `side` strips of the box holds the coordinate, or is nearest to it."""
    return min(max(int((coordinate + half) / (2 * half) * side), 0), side - 1)


@njit(nogil=True)
def shaft_keys(state: np.ndarray, half: float, side: int) -> np.ndarray:
    keys = np.empty(len(state), np.int64)
    for i in range(len(state)):
        keys[i] = strip(state[i, 0], half, side) * side + strip(state[i, 1], half, side)
    return keys


@njit(nogil=True)
def window(shafts: Shafts, key: int, z: float, reach: float) -> tuple[int, int]:
    """The places of the fish in one shaft that are within `reach` of the height `z`."""
    low, high = shafts.starts[key], shafts.starts[key + 1]
    while low < high:
        middle = (low + high) // 2
        if shafts.fish[middle, 2] < z - reach:
            low = middle + 1
        else:
            high = middle
    while high < shafts.starts[key + 1] and shafts.fish[high, 2] <= z + reach:
        high += 1
    return low, high


@njit(nogil=True)
def heading(me: np.ndarray) -> tuple[float, float, float, float]:
    """The way that a fish faces, and its speed."""
    speed = math.sqrt(me[3] ** 2 + me[4] ** 2 + me[5] ** 2)
    if speed == 0:
        return 0.0, 0.0, 1.0, 0.0
    return me[3] / speed, me[4] / speed, me[5] / speed, speed


@njit(nogil=True)
def steer(me: np.ndarray, shafts: Shafts, rules: Rules, force: np.ndarray) -> None:
    """Set `force` to the sum of the three rules."""
    fish, side = shafts.fish, shafts.side
    face_x, face_y, face_z, _ = heading(me)
    x, y = strip(me[0], rules.half, side), strip(me[1], rules.half, side)
    force[:] = 0
    seen = 0
    for near_x in range(max(x - 1, 0), min(x + 2, side)):
        for near_y in range(max(y - 1, 0), min(y + 2, side)):
            low, high = window(shafts, near_x * side + near_y, me[2], rules.reach)
            for j in range(low, high):
                dx, dy, dz = fish[j, 0] - me[0], fish[j, 1] - me[1], fish[j, 2] - me[2]
                length = math.sqrt(dx * dx + dy * dy + dz * dz)
                if not 0 < length < rules.reach:
                    continue
                if dx * face_x + dy * face_y + dz * face_z <= rules.least_cosine * length:
                    continue
                seen += 1
                pull = rules.cohesion - rules.separation / length
                for axis in range(3):
                    force[axis] += pull * (fish[j, axis] - me[axis])
                    force[axis] += rules.alignment * (fish[j, 3 + axis] - me[3 + axis])
    for axis in range(3):
        force[axis] /= max(seen, 1)


@njit(nogil=True)
def move(me: np.ndarray, force: np.ndarray, rules: Rules, dt: float) -> None:
    """Add the walls' push, keep the speed within its limits, swim and bounce."""
    for axis in range(3):
        for outward in (-1.0, 1.0):
            gap = rules.half - outward * me[axis]
            if gap < rules.wall_distance:
                force[axis] -= outward * rules.wall_weight * rules.wall_distance / max(gap, 0.01)
        me[3 + axis] += force[axis] * dt
    facing = heading(me)
    speed = min(max(facing[3], rules.min_speed), rules.max_speed)
    for axis in range(3):
        me[3 + axis] = facing[axis] * speed
        me[axis] += me[3 + axis] * dt
        if abs(me[axis]) > rules.half:
            me[axis] = math.copysign(rules.half, me[axis])
            me[3 + axis] = math.copysign(me[3 + axis], -me[axis])


@njit(nogil=True)
def advance(state: np.ndarray, shafts: Shafts, rules: Rules, dt: float) -> None:
    """One whole step for one piece of the flock, worked out in double precision."""
    me, force = np.empty(6), np.empty(3)
    for i in range(len(state)):
        for part in range(6):
            me[part] = state[i, part]
        steer(me, shafts, rules, force)
        move(me, force, rules, dt)
        for part in range(6):
            state[i, part] = me[part]
