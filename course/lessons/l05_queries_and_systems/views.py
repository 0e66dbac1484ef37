"""The fountain that `apply_wind` drives."""

from collections.abc import Callable

import numpy as np

from course.ecs import World, Write, system
from course.lessons.l05_queries_and_systems import reference
from course.lessons.l05_queries_and_systems.reference import Mass, Sheltered
from course.views.fountain import FountainView, Life, Position, Velocity, fly, jet
from course.views.stand_in import whose

__all__ = ["windy_fountain"]


_LIFE = 2.2  # seconds


def windy_fountain(apply_wind: Callable[[World, float], object] | None) -> FountainView:
    """Light, heavy and sheltered drops in one jet, which only the wind tells apart."""
    blow = apply_wind or reference.apply_wind

    def make() -> World:
        world, rng = World(), np.random.default_rng(5)

        @system(reads=[Mass], writes=[Velocity])
        def apply_wind(world: World, dt: float) -> None:
            blow(world, dt)

        @system(writes=[Position, Velocity, Life])
        def recycle(world: World, dt: float) -> None:
            columns = world.query(Write(Position), Write(Velocity), Write(Life))
            for position, velocity, life in columns:
                life -= dt
                spent = life <= 0
                position[spent], life[spent] = 0, _LIFE
                velocity[spent] = jet(rng, int(spent.sum()), spread=0.2)

        for extra in ((), (Mass(2),), (Sheltered,)):
            lives = Life(rng.uniform(0, _LIFE, 900))
            world.spawn_batch(900, Position, Velocity(jet(rng, 900, spread=0.2)), lives, *extra)
        world.systems.add(apply_wind, fly, recycle)
        return world

    return FountainView(make, note=whose("apply_wind", apply_wind))
