"""A flock of fish on this engine. Workshop 13b says what it must do; the design is yours."""

### BEGIN SOLUTION
import math
from typing import NamedTuple

import numpy as np
from numba import njit

from course.boids import Params
from course.ecs import Write, component, system

from .world import World

Position = component("Position", np.float32, 3)
Velocity = component("Velocity", np.float32, 3)
Acceleration = component("Acceleration", np.float32, 3)


class Grid(NamedTuple):
    """A copy of every fish, in cell order. Those of a cell lie from `starts[key]` to the next."""

    side: int
    box: float
    starts: np.ndarray
    fish: np.ndarray  # A row is a position and a velocity.


@njit(nogil=True)
def cell_of(point, grid):
    x, y, z = point
    scale, last = grid.side / grid.box, grid.side - 1
    return (
        min(max(int(x * scale + grid.side / 2), 0), last),
        min(max(int(y * scale + grid.side / 2), 0), last),
        min(max(int(z * scale + grid.side / 2), 0), last),
    )


@njit(nogil=True)
def counting_sort(position, velocity, keys, grid):
    starts = grid.starts
    starts[:] = 0
    for i in range(len(position)):
        x, y, z = cell_of(position[i], grid)
        keys[i] = (z * grid.side + y) * grid.side + x
        starts[keys[i]] += 1
    for key in range(1, len(starts)):
        starts[key] += starts[key - 1]
    for i in range(len(position)):
        starts[keys[i]] -= 1  # Each cell fills from its end, so this comes to rest at its start.
        for axis in range(3):
            grid.fish[starts[keys[i]], axis] = position[i, axis]
            grid.fish[starts[keys[i]], 3 + axis] = velocity[i, axis]


@njit(nogil=True)
def heading(velocity):
    x, y, z = velocity
    speed = math.sqrt(x * x + y * y + z * z)
    return (x / speed, y / speed, z / speed, speed) if speed else (0.0, 0.0, 1.0, 0.0)


@njit(nogil=True)
def follow_rules(position, velocity, acceleration, grid, reach, cos_fov, apart, along, together):
    side, fish = grid.side, grid.fish
    for i in range(len(position)):
        (px, py, pz), (vx, vy, vz) = position[i], velocity[i]
        hx, hy, hz, _ = heading(velocity[i])
        x, y, z = cell_of(position[i], grid)
        ax = ay = az = 0.0
        seen = 0
        for layer in range(max(z - 1, 0), min(z + 2, side)):
            for line in range(max(y - 1, 0), min(y + 2, side)):
                row = (layer * side + line) * side  # Three cells along x are one stretch of fish.
                first, end = grid.starts[row + max(x - 1, 0)], grid.starts[row + min(x + 2, side)]
                for j in range(first, end):
                    dx, dy, dz = fish[j, 0] - px, fish[j, 1] - py, fish[j, 2] - pz
                    distance = math.sqrt(dx * dx + dy * dy + dz * dz)
                    if 0 < distance < reach and dx * hx + dy * hy + dz * hz > cos_fov * distance:
                        pull = together - apart / distance
                        ax += pull * dx + along * (fish[j, 3] - vx)
                        ay += pull * dy + along * (fish[j, 4] - vy)
                        az += pull * dz + along * (fish[j, 5] - vz)
                        seen += 1
        seen = max(seen, 1)
        acceleration[i, 0], acceleration[i, 1], acceleration[i, 2] = ax / seen, ay / seen, az / seen


@njit(nogil=True)
def swim(position, velocity, acceleration, half, wall_distance, wall_weight, slowest, fastest, dt):
    for i in range(len(position)):
        for axis in range(3):
            push = acceleration[i, axis]
            for inward in (1, -1):
                gap = half + inward * position[i, axis]
                if gap < wall_distance:
                    push += inward * wall_weight * wall_distance / max(gap, 0.01)
            velocity[i, axis] += push * dt
        hx, hy, hz, speed = heading(velocity[i])
        speed = min(max(speed, slowest), fastest)
        for axis, part in enumerate((hx * speed, hy * speed, hz * speed)):
            place = position[i, axis] + part * dt
            velocity[i, axis] = math.copysign(part, -place) if abs(place) > half else part
            position[i, axis] = min(max(place, -half), half)


class Flock:
    """Three systems: sort the fish into a grid, steer them by it, and move them."""

    def __init__(self, positions: np.ndarray, velocities: np.ndarray, params: Params) -> None:
        self.params, self.box_size, self.world = params, params.box_for(len(positions)), World()
        state = Position(positions), Velocity(velocities), Acceleration
        self.fish = self.world.spawn_batch(len(positions), *state)
        self.world.systems.add(system(self.sort), system(self.steer), system(self.move))

    @property
    def positions(self) -> np.ndarray:
        return self.world.get(self.fish, Position)

    @property
    def velocities(self) -> np.ndarray:
        return self.world.get(self.fish, Velocity)

    def step(self, dt: float) -> None:
        self.world.update(dt)

    def sort(self, world: World, dt: float) -> None:
        # A cell is at least as wide as a fish can see, and there are no more cells than we need.
        count, arena = len(self.fish), world.arena
        width = max(self.params.neighbor_distance, self.box_size / math.cbrt(2 * count + 1))
        side = max(int(self.box_size / width), 1)
        starts, fish = arena.array((side**3 + 1,), np.int32), arena.array((count, 6), np.float32)
        self.grid = Grid(side, self.box_size, starts, fish)
        for position, velocity in world.query(Position, Velocity):  # All are in one table.
            counting_sort(position, velocity, arena.array((count,), np.int32), self.grid)

    def steer(self, world: World, dt: float) -> None:
        p = self.params
        # At 180 degrees a fish sees straight behind it too, whatever the rounding.
        cos_fov = -2 if p.neighbor_fov == 180 else math.cos(math.radians(p.neighbor_fov))
        weights = p.separation_weight, p.alignment_weight, p.cohesion_weight
        numbers = map(float, (p.neighbor_distance, cos_fov, *weights))
        fish = world.query(Position, Velocity, Write(Acceleration))
        fish.schedule(follow_rules, self.grid, *numbers, batch=1000)

    def move(self, world: World, dt: float) -> None:
        p = self.params
        numbers = self.box_size / 2, p.wall_distance, p.wall_weight, p.min_speed, p.max_speed, dt
        fish = world.query(Write(Position), Write(Velocity), Acceleration)
        fish.schedule(swim, *map(float, numbers), batch=1000)


### END SOLUTION
### BEGIN STARTER
### END STARTER
