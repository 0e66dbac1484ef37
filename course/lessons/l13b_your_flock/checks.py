from collections.abc import Sequence
from typing import Any

import numpy as np

from course.boids import Flock, Params
from course.grading import Case, Dice, Wrong, scenario
from course.grading.engine import Engine, against, step, transcript

IMPORT = "from my_engine.flock import Flock"
PARAMS = "from course.boids import Params"
CROWD = 300_000
CALM = "box_size=20, min_speed=0, max_speed=99"


def oracle(positions: Any, velocities: Any, params: Params) -> Flock:
    return Flock.from_arrays(positions, velocities, params, method="objects")


def swim(about: str, settings: str, *fish: Sequence[Sequence[float]], steps: int = 1) -> Case:
    """Each fish is a position and a velocity."""
    positions, velocities = ([list(one[part]) for one in fish] for part in (0, 1))
    made = f"flock = Flock(np.float32({positions}), np.float32({velocities}), Params({settings}))"
    lines = ["flock.step(0.11)", "flock.velocities", "flock.positions"] * steps
    return against(about, IMPORT, {"Flock": oracle}, [PARAMS, made, *lines])


def alone(dice: Dice) -> Case:
    settings = f"box_size=8, wall_distance={dice.of(2, 0, 1)}, wall_weight={dice.of(1, 3)}"
    return swim("", settings, (dice.vector(4, 0.25), dice.vector(6, 0.75)), steps=2)


def school(dice: Dice) -> Case:
    """The odd reach and angle keep every pair clear of the edge of sight."""
    reach, box = dice.of(1.03, 0.53, 2.03, 7.03), dice.of(3, 1.5, 6)
    settings = f"box_size={box}, neighbor_distance={reach}, neighbor_fov={dice.of(101, 37, 179.9)}"
    settings += dice.of("", ", separation_weight=1, alignment_weight=4, cohesion_weight=-2")
    fish = dice.some(lambda: (dice.vector(box / 2, 0.25), dice.vector(3)), 16, 2)
    return swim("", f"{settings}, wall_distance=0", *fish)


def crowd(engine: Engine) -> None:
    ours = Flock(CROWD, threads=1)
    theirs = engine("flock").Flock(ours.positions, ours.velocities, Params())
    ours.step(0.125)
    theirs.step(0.125)
    wrong = ~np.isclose(theirs.velocities, ours.velocities, atol=0.02).all(axis=1)
    if wrong.mean() > 0.001:  # Rounding decides for the few who are at the edge of sight.
        raise Wrong(
            f"{wrong.sum():,} fish steer wrongly. Does each look in all 27 cells round it, and is "
            "a cell at least `neighbor_distance` wide?",
            first_such_fish_is_at=ours.positions[wrong.argmax()],
        )


FLOCK_STATE = step(
    "flock_state",
    "flock",
    1,
    [
        "First the imports: `numpy`, `component` from `course.ecs`, and `World` from `.world`.",
        "Make a `Position` and a `Velocity` of three `float32`. In `__init__`, spawn one batch, "
        "and keep its ids.",
        "`positions` is a `@property` that returns `self.world.get(self.fish, Position)`.",
    ],
    [
        transcript(
            "two fish, in a world of your engine",
            IMPORT,
            f"from my_engine import World; {PARAMS}",
            "given = np.float32([[1, 2, 0], [0, 0, 1]])",
            "flock = Flock(given, -given, Params(box_size=8)); given[:] = 0",
            ("isinstance(flock.world, World), len(flock.world), flock.box_size", [True, 2, 8]),
            ("flock.positions", [[1, 2, 0], [0, 0, 1]]),
            ("flock.velocities", [[-1, -2, 0], [0, 0, -1]]),
            ("Flock(*np.zeros((2, 800, 3), np.float32), Params()).box_size", 10),
        )
    ],
)

FLOCK_ALONE = step(
    "flock_alone",
    "flock",
    2,
    [
        "Write one kernel and one system that schedules it. `step` only calls `self.world.update`.",
        "For each fish: add the walls' push times `dt` to the velocity, clamp the speed, move, and "
        "bounce. You wrote `avoid_walls`, `clamp_speeds` and `bounce` in lessons 11, 01 and 02.",
        "`system(self.move)` makes a system of a method. A kernel cannot take `Params`, so pass "
        "its numbers one by one, each through `float`, or numba compiles again for an int.",
    ],
    [
        swim("in open water", "box_size=20", ([1, 2, 3], [3, 0, -1])),
        swim("too fast", "box_size=20", ([0, 0, 0], [0, 6, 8])),
        swim("too slow", "box_size=20", ([0, 0, 0], [0.3, -0.4, 0])),
        swim("at rest", "box_size=20", ([0, 0, 0], [0, 0, 0])),
        swim("near two walls", "box_size=8", ([3, -2.5, 0], [0, 0, 3])),
        swim(
            "through a wall", "box_size=8, wall_weight=0", ([-3.75, 0, 3.75], [-3, 1, 3]), steps=2
        ),
        swim("in a box so small that both walls push", "box_size=2", ([0.5, 0, 0], [0, 3, 0])),
        transcript(
            "the world's systems do the work, with the flock's `params` of the moment",
            IMPORT,
            PARAMS,
            "flock = Flock(np.float32([[0, 0, 0]]), np.float32([[4, 0, 0]]), Params(box_size=20))",
            "flock.params = Params(box_size=20, max_speed=3); flock.world.update(0.5)",
            ("flock.positions", [[1.5, 0, 0]]),
        ),
    ],
    alone,
)

FLOCK_RULES = step(
    "flock_rules",
    "flock",
    3,
    [
        "Every fish must steer by where the others were when the step began. So steer them all "
        "first, into an `Acceleration` column, and move them in a second system.",
        "A piece of a job sees only its own rows, so pass a copy of all the positions and "
        "velocities as further arguments. All pairs will do for now.",
        "With `d` from you to a neighbour, add up `(cohesion_weight - separation_weight / distance)"
        " * d + alignment_weight * (its velocity - yours)`, and divide by how many you saw.",
    ],
    [
        *(
            swim(
                f"only {rule}",
                f"{CALM}, " + ", ".join(f"{r}_weight=0" for r in others if r != rule),
                ([0, 0, 0], [2, 0, 0]),
                ([0.5, 0.25, 0], [0, -1, 2]),
                ([0.25, 0, -0.5], [-1, 0, 0.5]),
            )
            for others in [("separation", "alignment", "cohesion")]
            for rule in others
        ),
        swim("one is behind the other", CALM, ([0, 0, 0], [2, 0, 0]), ([-0.5, 0, 0], [3, 1, 0])),
        swim("exactly out of reach", CALM, ([0, 0, 0], [2, 0, 0]), ([1, 0, 0], [-2, 0, 0])),
        swim("two on one spot", CALM, ([1, 1, 1], [2, 0, 0]), ([1, 1, 1], [0, 2, 0])),
        swim(
            "at rest, a fish looks along +z", CALM, ([0, 0, 0], [0, 0, 0]), ([0, 0, 0.5], [0, 0, 0])
        ),
        swim("three steps", CALM, ([0, 0, 0], [2, 1, 0]), ([0.75, 0, 0], [-1, 1, 0.5]), steps=3),
    ],
    school,
)

FLOCK_CROWD = step(
    "flock_crowd",
    "flock",
    3,
    [
        "Add a system before the steering that sorts a copy of the fish by cell: lesson 13's "
        "counting sort. Its arrays can come from `world.arena`.",
        "Let `side` be `int(box_size / neighbor_distance)`, but at least 1. A fish on the wall "
        "itself would fall in cell `side`, so clamp each coordinate of a cell.",
        "As in `count_in_box`, three cells along x are one stretch of the sorted fish. Each fish "
        "scans nine such stretches, cut off at the edges of the grid.",
    ],
    [
        swim(
            "across the box's corner",
            "box_size=4",
            ([2, 2, 2], [-2, -1, 0]),
            ([1.5, 2, 2], [2, 1, 0]),
        ),
        scenario(f"{CROWD:,} fish, which are far too many for all pairs", crowd, large=True),
    ],
    school,
)
