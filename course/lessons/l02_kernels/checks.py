import math
from typing import Any

import numpy as np

from course.grading import Exercise, Slip, call
from course.grading.judge.cases import Call
from course.validate import Array
from course.views import compared

LESSON = "02_kernels"
Vector = tuple[float, float, float]


def rows(*values: Any) -> Array:
    return np.array(values, np.float32).reshape(-1, 3)


def safe_normalize(x: float, y: float, z: float) -> Vector:
    length = math.hypot(x, y, z)
    return (x / length, y / length, z / length) if length else (0.0, 0.0, 1.0)


SAFE_NORMALIZE = Exercise(
    id="safe_normalize",
    lesson=LESSON,
    points=1,
    reference=safe_normalize,
    kernel=True,
    hints=[
        "A vector divided by its own length has length 1. Which vector cannot be divided so?",
        "The length is `math.sqrt(x * x + y * y + z * z)`. Test it before you divide by it.",
        "If the length is 0, `return 0.0, 0.0, 1.0`. Otherwise return the three numbers, "
        "each divided by the length.",
    ],
    cases=[
        call(3.0, 4.0, 0.0, about="the worked example"),
        call(-1.0, 2.0, -2.0, about="all three axes"),
        call(0.0, -7.0, 0.0, about="straight down"),
        call(0.0, 0.0, 0.0, about="a fish at rest"),
        call(1.0, -1.0, 0.0, about="parts that add up to zero"),
        call(3e-12, 0.0, -4e-12, about="a fish that is barely moving"),
    ],
    slips=[
        Slip(
            "That is divided by the length squared. Take the square root first.",
            like=lambda *v: np.array(v) / np.dot(v, v),
        ),
        Slip(
            "The length leaves out z.",
            like=lambda x, y, z: np.array([x, y, z]) / math.hypot(x, y),
        ),
        Slip(
            "The vector (0, 0, 0) has length 0. Test for that before you divide.",
            when=lambda a: (
                not any(a.args)
                and (isinstance(a.error, ZeroDivisionError) or np.isnan(a.got).any())
            ),
        ),
        Slip(
            "(0, 0, 0) is not a direction. A fish at rest faces +z, which is (0, 0, 1).",
            when=lambda a: not any(a.args) and not any(a.got),
        ),
        Slip(
            "This vector was taken for zero. Only one whose length is exactly 0 has no direction.",
            when=lambda a: tuple(a.got) == (0, 0, 1),
        ),
        Slip(
            "Adding a little to the length spoils short vectors. Test for 0 instead.",
            when=lambda a: 0 < math.hypot(*a.args) < 1e-6 and math.hypot(*a.got) < 1,
        ),
        Slip(
            "numba's `math.hypot` takes only two numbers. Use `math.sqrt` of the sum of squares.",
            when=lambda a: "hypot" in a.message,
        ),
        Slip(
            "Every `return` must give the same type. Write `0.0` and `1.0`, not `0` and `1`.",
            when=lambda a: "unify return type" in str(a.error),
        ),
    ],
)


def bounce(positions: Array, velocities: Array, box_size: float) -> None:
    half = box_size / 2
    outside = np.abs(positions) > half
    velocities[outside] = -np.sign(positions[outside]) * np.abs(velocities[outside])
    np.clip(positions, -half, half, out=positions)


def bounce_by_flipping(positions: Array, velocities: Array, box_size: float) -> None:
    velocities[np.abs(positions) > box_size / 2] *= -1
    np.clip(positions, -box_size / 2, box_size / 2, out=positions)


def bounce_off_upper_walls(positions: Array, velocities: Array, box_size: float) -> None:
    velocities[positions > box_size / 2] *= -1
    np.minimum(positions, box_size / 2, out=positions)


def in_tank(positions: Array, velocities: Array, about: str, box_size: float = 10.0) -> Call:
    return call(positions, velocities, box_size, changes=["positions", "velocities"], about=about)


BOUNCE = Exercise(
    id="bounce",
    lesson=LESSON,
    points=2,
    reference=bounce,
    kernel=True,
    hints=[
        "Use two loops, as `move_loop` did: one over the fish, and inside it one over the axes. "
        "Each axis bounces by itself.",
        "With `half = box_size / 2`, a coordinate can be above `half` or below `-half`. "
        "In either case, change both `positions[i, axis]` and `velocities[i, axis]`.",
        "Above `half`, set the position to `half` and the velocity to `-abs(velocity)`, which "
        "points inward whatever it was before. The other wall is the mirror image.",
    ],
    cases=[
        in_tank(rows([6, 1, 0]), rows([2, 1, 0]), "a fish beyond the right wall"),
        in_tank(rows([1, -7, 0]), rows([1, -3, 0]), "a fish below the floor"),
        in_tank(rows([4, -4, 0]), rows([2, -1, 0]), "a fish inside the tank"),
        in_tank(rows([6, -6, 0]), rows([2, -2, 0]), "a fish beyond two walls"),
        in_tank(rows([6, 0, 0]), rows([-2, 1, 0]), "outside, but already swimming back"),
        in_tank(rows([0, -6, 0]), rows([1, 2, 0]), "below the floor, but already rising"),
        in_tank(rows([5, -5, 0]), rows([2, -1, 0]), "exactly on the walls, so not beyond them"),
        in_tank(
            rows([0, 0, 2], [0, 0, -2]), rows([1, 0, 3], [0, 1, -3]), "z, in a small tank", 3.0
        ),
        in_tank(rows(), rows(), "no fish"),
        in_tank(
            rows([0, 1, 0], [6.5, 2, 0], [-2, 6, 0], [-6, -6.5, 0], [2, -6, 0]),
            rows([2, 1, 0], [2, -1, 0], [1, 2, 0], [-1, -2, 0], [1, 1, 0]),
            "a small school",
        ),
    ],
    slips=[
        Slip(
            "The walls are at `box_size / 2` on either side of the middle, not at `box_size`. "
            "If you have that, make sure you write into the arrays: `positions[i, axis] = ...`.",
            like=lambda p, v, size: bounce(p, v, 2 * size),
        ),
        Slip(
            "The fish is turned, but left outside. Put it on the wall as well.",
            like=lambda p, v, size: bounce(p.copy(), v, size),
        ),
        Slip(
            "The fish is put on the wall, but not turned. Change its velocity as well.",
            like=lambda p, v, size: bounce(p, v.copy(), size),
        ),
        Slip("Each axis has two walls. One is at `-box_size / 2`.", like=bounce_off_upper_walls),
        Slip(
            "Flipping the sign sends a fish that was coming back out again. "
            "Make the velocity point inward, whichever way it pointed before.",
            like=bounce_by_flipping,
        ),
        Slip(
            "A fish on a wall is not beyond it. Compare with `>` and `<`, not `>=` and `<=`.",
            when=lambda a: np.abs(a.args[0]).max() == a.args[2] / 2 and a.error is None,
        ),
        Slip(
            "`//` rounds down, so the walls moved in. Half of the tank is `box_size / 2`.",
            like=lambda p, v, size: bounce(p, v, size // 2 * 2),
        ),
        Slip(
            "The z axis has walls too. Its index is 2, so loop over `range(3)`.",
            like=lambda p, v, size: bounce(p[:, :2], v[:, :2], size),
        ),
        Slip(
            "The last row is `len(positions) - 1` and the last axis is 2. Compiled, this would "
            "have raised nothing, and used memory that is not the array's.",
            when=lambda a: "out of bounds" in str(a.error),
        ),
    ],
    draw=lambda a: compared.tanks([(a.args[0], a.args[1]), a.expected, a.got], a.args[2] / 2),
)


def fastest_fish(velocities: Array) -> int:
    return int(np.linalg.norm(velocities, axis=1).argmax()) if len(velocities) else -1


FASTEST_FISH = Exercise(
    id="fastest_fish",
    lesson=LESSON,
    points=3,
    reference=fastest_fish,
    kernel=True,
    hints=[
        "numba reports one problem at a time. Read the line that it names, mend that alone, and "
        "check again. A new message means progress.",
        "A kernel can call only other kernels and the functions that numba knows, "
        "and it knows `math.hypot` only with two arguments.",
        "Put `@njit` on `speed_of`, and use `math.sqrt` in it. `fastest` must always hold a whole "
        "number, so start it at -1, which is also the result for no fish.",
    ],
    cases=[
        call(rows([1, 0, 0], [0, 3, 4], [2, 2, 0]), about="the worked example"),
        call(rows([2, 2, 0], [0, 0, -3]), about="the fastest swims along z"),
        call(rows([2, 2, 2], [3, 0, 0], [0, -3.25, 0]), about="the fastest swims diagonally"),
        call(rows([2, 2, 0], [0, 0, 3.5], [1, 0, 0]), about="the fastest swims straight"),
        call(rows([1, 0, 0], [0, 2, 0], [0, 0, 2]), about="a tie"),
        call(rows([0, 0, 0]), about="one fish, at rest"),
        call(rows(), about="no fish"),
    ],
    slips=[
        Slip(
            "A kernel cannot call a plain Python function. Make the helper a kernel too.",
            when=lambda a: "Untyped global name" in str(a.error),
        ),
        Slip(
            "numba's `math.hypot` takes only two numbers. Work out the length in another way.",
            when=lambda a: "hypot" in a.message,
        ),
        Slip(
            "A variable keeps one type for the whole kernel. This one holds text, then a number.",
            when=lambda a: "unify" in str(a.error),
        ),
        Slip(
            "The speed leaves out an axis. It needs all three.",
            like=lambda v: fastest_fish(v[:, :2]),
        ),
        Slip(
            "In a tie the first fish wins, so only a strictly greater speed takes the lead.",
            like=lambda v: len(v) - 1 - fastest_fish(v[::-1]),
        ),
        Slip(
            "A fish at rest is still the fastest if it is alone. Start `top_speed` below 0.",
            like=lambda v: fastest_fish(v) if v.any() else -1,
        ),
        Slip(
            "With no fish there is no row 0, and the result is -1.",
            like=lambda v: max(0, fastest_fish(v)),
        ),
    ],
)
