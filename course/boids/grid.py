"""The grid method: one system that sorts the fish and steps them in a parallel job."""

import math
from typing import Any

import numpy as np

from course.boids.components import Position, Velocity
from course.boids.grid_kernels import VECTOR, Shape, sort_fish, steer_and_move
from course.boids.params import Tuning
from course.ecs import AnyWorld, Write, system
from course.jobs import Scheduler
from course.jobs.scheduler import PIECES_A_WORKER
from course.memory import NativeArray, Persistent
from course.validate import Array

SLICES = 4
FISH_FOR_THREADS = 1500  # A smaller flock steps before another thread has woken.
SMALLEST_CELL = 1e-9


def grid_shape(count: int, tuning: Tuning) -> Shape:
    """Cells that cover the box, or, if that would be too many for `count` fish, part of it."""
    size = max(float(tuning.neighbor_distance) * (1 + 1e-6), SMALLEST_CELL)
    side = min(math.ceil(2 * float(tuning.half_box) / size), math.ceil(math.cbrt(2 * count)))
    return Shape(max(side, 1), SLICES, 1 / size)


class GridMethod:
    """Its scratch memory lasts from frame to frame, and is replaced only when it is outgrown."""

    def __init__(self, world: AnyWorld, tuning: Tuning, scheduler: Scheduler) -> None:
        self.tuning, self._scheduler = tuning, scheduler
        self.heaps: dict[str, Persistent] = {}
        self._scratch: dict[str, list[NativeArray]] = {}
        self._fish = world.query(Write(Position), Write(Velocity))
        world.systems.add(system(writes=[Position, Velocity])(self.steer_and_move))

    def steer_and_move(self, world: AnyWorld, dt: float) -> None:
        tables = list(self._fish)
        if len(tables) == 1:
            position, velocity = tables[0]
            self._step(position, velocity, dt)
        elif tables:  # Someone has given a few fish another component.
            position, velocity = map(np.concatenate, zip(*tables, strict=True))
            self._step(position, velocity, dt)
            fish = self._fish.entities()
            world.set(fish, Position(position), Velocity(velocity))

    def close(self) -> None:
        for name in list(self.heaps):
            self._free(name)

    def _step(self, position: Array, velocity: Array, dt: float) -> None:
        count, workers = len(position), self._scheduler.workers
        shape = grid_shape(count, self.tuning)
        keys, starts, records = self._arrays(
            "sorting",
            ((count,), np.uint32),
            ((shape.cells + 2,), np.uint32),
            ((count, 8), np.float32),
        )
        most = sort_fish(position, velocity, shape, keys.view, starts.view, records.view)

        pieces = workers * PIECES_A_WORKER if workers > 1 and count >= FISH_FOR_THREADS else 1
        # Not a power of two: columns that far apart would compete for the same cache lines.
        room = (1 << int(most).bit_length()) + 3 * VECTOR
        if "merging" in self._scratch:
            room = max(room, self._scratch["merging"][1].shape[2])
        ends, near = self._arrays(
            "merging",
            ((pieces, shape.width + 2 * VECTOR), np.uint32),
            ((pieces, 6, room), np.float32),
        )
        arguments = position, velocity, shape, starts, records, Write(ends), Write(near)
        self._scheduler.parallel(
            steer_and_move, pieces, *arguments, self.tuning, np.float32(dt), batch=1
        ).complete()

    def _arrays(self, name: str, *layout: tuple[tuple[int, ...], Any]) -> list[NativeArray]:
        """Arrays of these shapes and 4-byte types: last frame's, if they are the same."""
        if [array.shape for array in self._scratch.get(name, [])] != [shape for shape, _ in layout]:
            self._free(name)
            heap = self.heaps[name] = Persistent(sum(4 * math.prod(s) + 128 for s, _ in layout))
            self._scratch[name] = [NativeArray(shape, dtype, heap) for shape, dtype in layout]
        return self._scratch[name]

    def _free(self, name: str) -> None:
        for array in self._scratch.pop(name, []):
            array.dispose()
        if name in self.heaps:
            self.heaps.pop(name).close()
