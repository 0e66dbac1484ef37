"""The fountain that `record_expired` drives."""

from collections.abc import Callable

import numpy as np

from course.ecs import Commands, World, system
from course.lessons.l06_command_buffers import reference
from course.views.fountain import FountainView, Life, Position, Velocity, fly, jet
from course.views.stand_in import whose

__all__ = ["spark_fountain"]

_SPARKS_A_FRAME = 25


def spark_fountain(
    record_expired: Callable[[World, Commands, float], object] | None,
) -> FountainView:
    """New sparks every frame, which pile up on the floor unless something destroys them."""
    record = record_expired or reference.record_expired

    def make() -> World:
        world, rng = World(), np.random.default_rng(6)

        @system
        def emit(world: World, dt: float) -> None:
            count = min(_SPARKS_A_FRAME, 50_000 - len(world))
            lives = Life(rng.uniform(1, 3, count))
            world.spawn_batch(count, Position, Velocity(jet(rng, count, spread=0.8)), lives)

        @system(writes=[Life])
        def expire(world: World, dt: float) -> None:
            commands = world.commands()
            record(world, commands, dt)
            commands.playback()

        world.systems.add(emit, fly, expire)
        return world

    return FountainView(make, note=whose("record_expired", record_expired))
