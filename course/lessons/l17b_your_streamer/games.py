"""The three games as short, fixed runs on any engine, each with a result to compare."""

import copy
import tempfile
from collections import Counter
from collections.abc import Callable
from time import perf_counter
from typing import Any

from course.boids import Flock
from course.ecs import System
from course.shooter import Controls, Game, Settings
from course.voxels import VoxelWorld


def flock(world: Any) -> dict[str, Any]:
    fish = Flock(2000, threads=1, world=world)
    for _ in range(30):
        fish.step(1 / 60)
    return {"flock.positions": fish.positions}


def shooter(world: Any) -> dict[str, Any]:
    game = Game(Settings(), 3, world=world)
    for frame in range(450):
        game.step(1 / 30, Controls((1 if (frame + 25) % 100 < 50 else -1, 0), fire=True))
    return {
        f"game.{name}": getattr(game, name) for name in ("kills", "hits", "life", "bullet_count")
    }


def streamer(world: Any, loader: Any = "draining", far_shells: int = 0) -> dict[str, Any]:
    with (
        tempfile.TemporaryDirectory() as folder,
        VoxelWorld(folder, 1, 2, far_shells, loader=loader, world=world) as voxels,
    ):
        for x in 0, 40, 90:
            voxels.move_to((x, 8, 0))
            voxels.wait()
        return {
            f"voxels.stats.{n}": getattr(voxels.stats, n) for n in ("loaded", "meshed", "faces")
        }


GAMES: dict[str, Callable[[Any], dict[str, Any]]] = {
    "flock": flock,
    "shooter": shooter,
    "streamer": streamer,
}


def timed(game: Callable[[Any], object], world: Any) -> tuple[float, Counter[str]]:
    """The seconds of one run, and of each system. A job counts for whoever waits on it."""
    spent: Counter[str] = Counter()
    add = world.systems.add

    def with_a_clock(system: System) -> System:
        def function(*args: Any) -> None:
            start = perf_counter()
            system.function(*args)
            spent[system.name] += perf_counter() - start  # type: ignore[assignment]

        clocked = copy.copy(system)
        clocked.function = function
        return clocked

    world.systems.add = lambda *systems: add(*map(with_a_clock, systems))
    start = perf_counter()
    game(world)
    return perf_counter() - start, spent
