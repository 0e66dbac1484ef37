"""The milestone: the learner's own flock, live and in a race."""

from functools import partial
from typing import Any

from course.boids import Flock, Params
from course.grading.engine import Engine
from course.grading.engine.steps import ready
from course.lessons.l13b_your_flock.checks import FLOCK_CROWD
from course.views.flock import FlockView
from course.views.picture import Picture
from course.views.plots import timing_bars
from course.views.timing import measure

__all__ = ["my_flock", "race_my_flock"]

FISH, OBJECTS = 10_000, 500


def _theirs(engine: Engine, count: int) -> Any:
    start = Flock(count)
    return engine("flock").Flock(start.positions, start.velocities, Params())


def my_flock(count: int = FISH) -> FlockView | None:
    """The learner's flock in the tank of lesson 00."""
    if (engine := ready(FLOCK_CROWD)) is None:
        return None
    return FlockView(count, make=partial(_theirs, engine), note="your flock, your engine")


def race_my_flock() -> Picture | None:
    """One step, three ways. Objects are timed on fewer fish, and scaled by the pairs."""
    if (engine := ready(FLOCK_CROWD)) is None:
        return None
    flocks = {
        f"objects, scaled from {OBJECTS}": Flock(OBJECTS, method="objects"),
        "yours": _theirs(engine, FISH),
        "the package's": Flock(FISH),
    }
    times = {
        name: measure(partial(flock.step, 1 / 60)) * (FISH / len(flock.positions)) ** 2
        for name, flock in flocks.items()
    }
    return timing_bars(times, title=f"One step of {FISH:,} fish", budget=True, log=True)
