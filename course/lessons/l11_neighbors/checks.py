import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from course.grading import Attempt, Exercise, Slip, call
from course.grading.judge.cases import Call
from course.lessons.l11_neighbors import pictures
from course.validate import Array
from course.views.picture import Picture
from course.views.pond import unit

LESSON = "11_neighbors"
Vector = tuple[float, float, float]


def rows(*values: Any) -> Array:
    return np.array(values, np.float32).reshape(-1, 3)


def cosine(offset: Vector, velocity: Vector) -> float:
    return float(unit(np.array(offset)) @ unit(np.array(velocity)))


def in_field_of_view(offset: Vector, velocity: Vector, half_angle: float) -> bool:
    return any(offset) and cosine(offset, velocity) > math.cos(math.radians(half_angle))


def looking(offset: Vector, velocity: Vector, half_angle: float, about: str) -> Call:
    return call(*(tuple(map(float, v)) for v in (offset, velocity)), float(half_angle), about=about)


IN_FIELD_OF_VIEW = Exercise(
    id="in_field_of_view",
    lesson=LESSON,
    points=1,
    reference=in_field_of_view,
    kernel=True,
    off_limits=["course.boids"],
    hints=[
        "The dot product of two vectors of length 1 is the cosine of the angle between them. "
        "Neither `offset` nor `velocity` has length 1 yet.",
        "Deal with the two lengths that can be 0 first. Then remember that a smaller angle has a "
        "larger cosine, and that `math.cos` wants radians.",
        "Divide `dx * vx + dy * vy + dz * vz` by both lengths, and return whether that is greater "
        "than `math.cos(math.radians(half_angle))`. At rest, use `vz = 1.0` and a speed of 1.",
    ],
    cases=[
        # True or False says little, so each slip must first show in a case of its own.
        looking((1, 0, 0), (1, 0, 0), 60, "straight ahead"),
        looking((1, 1, 0), (2, 0, 0), 60, "the worked example"),
        looking((0.6, 0.8, 0), (1, 0, 0), 30, "outside a narrow view"),
        looking((-1, 0.5, 0), (1, 0, 0), 90, "behind"),
        looking((0.2, 0.1, 0), (1, 0, 0), 60, "very close"),
        looking((0.6, 0.8, 0), (5, 0, 0), 45, "a fast fish"),
        looking((0.8, 0.6, 0), (0.1, 0, 0), 45, "a slow fish"),
        looking((-0.6, 0.8, 0), (1, 0, 0), 135, "over the shoulder, with a wide view"),
        looking((0.1, 0, 1), (1, 0, 0), 60, "off to the side along z"),
        looking((0, 0.3, -1), (0, 0, -2), 20, "swimming along z"),
        looking((0, 0, 0), (1, 0, 0), 120, "two fish at one point"),
        looking((0.3, 0, 1), (0, 0, 0), 45, "at rest, with the other towards +z"),
        looking((1, 0, -1), (0, 0, 0), 120, "at rest, with the other behind"),
        looking((1, 0.1, 0), (1, 0, 0), 0, "a half-angle of 0"),
        looking((-1, 0.1, 0), (1, 0, 0), 180, "a half-angle of 180"),
        looking((-1, 0.2, 0), (-1, 1, 0), 50, "swimming at a slant"),
    ],
    slips=[
        Slip(
            "Two fish at one point have no direction between them. Test for a distance of 0 before "
            "you divide, and return `False`.",
            when=lambda a: not any(a.args[0]),
        ),
        Slip(
            "A fish at rest has a speed of 0, and faces +z: use (0, 0, 1) as its heading.",
            when=lambda a: not any(a.args[1]),
        ),
        Slip(
            "`half_angle` is in degrees, but `math` works in radians. Use `math.radians`.",
            like=lambda o, v, angle: cosine(o, v) > math.cos(angle),
        ),
        Slip(
            "`half_angle` is already half of the cone. Do not halve it again.",
            like=lambda o, v, angle: in_field_of_view(o, v, angle / 2),
        ),
        Slip(
            "The result is back to front. A smaller angle has a larger cosine.",
            like=lambda o, v, angle: not in_field_of_view(o, v, angle),
        ),
        Slip(
            "The dot product is a cosine only if both vectors have length 1. Divide by the "
            "distance too.",
            like=lambda o, v, angle: o @ unit(np.array(v)) > math.cos(math.radians(angle)),
        ),
        Slip(
            "The dot product is a cosine only if both vectors have length 1. Divide by the "
            "speed too.",
            like=lambda o, v, angle: v @ unit(np.array(o)) > math.cos(math.radians(angle)),
        ),
        Slip(
            "The view has three axes. The dot product and both lengths need z.",
            like=lambda o, v, angle: in_field_of_view((o[0], o[1], 0), (v[0], v[1], 0), angle),
        ),
    ],
    draw=lambda a: pictures.view_cone(
        np.array(a.args[0]), np.array(a.args[1]), a.args[2], a.expected
    ),
)


Walls = Callable[[Array, Array, float, float, float], None]


def walls_at(distances: Callable[[Array, float], tuple[Array, Array]]) -> Walls:
    """Walls that are `distances(position, half_box)` away: the lower ones, then the upper."""

    def avoid_walls(
        position: Array, acceleration: Array, half_box: float, reach: float, weight: float
    ) -> None:
        for inward, d in zip((1, -1), distances(position, half_box), strict=True):
            acceleration += inward * (d < reach) * weight * reach / np.maximum(np.abs(d), 0.01)

    return avoid_walls


avoid_walls = walls_at(lambda p, half: (half + p, half - p))


def in_tank(position: Array, about: str, *numbers: float, before: float = 0) -> Call:
    half_box, reach, weight = map(np.float32, numbers or (2.5, 2, 1))
    acceleration = np.full_like(position, before)
    arguments = position, acceleration, half_box, reach, weight
    return call(*arguments, changes=["acceleration"], about=about)


def draw_walls(attempt: Attempt) -> Picture | None:
    position, before, half_box = attempt.args[:3]
    if len(position) < 5:
        return None
    expected, got = ((after - before)[:, 0] for after in (attempt.expected, attempt.got))
    return pictures.wall_forces(position[:, 0], expected, got, half_box)


AVOID_WALLS = Exercise(
    id="avoid_walls",
    lesson=LESSON,
    points=2,
    reference=avoid_walls,
    kernel=True,
    off_limits=["course.boids"],
    hints=[
        "A fish in the very middle should feel nothing. Follow the code by hand for that fish, one "
        "wall at a time.",
        "What is `distance` when `wall` is -2.5 and the fish is at 0? Is that less than `reach`? "
        "Is there any place in the tank where it is not?",
        "The `abs` comes too late. It mends the size of the push, but the `if` has already seen a "
        "negative distance. Take the `abs` where `distance` is worked out.",
    ],
    cases=[
        in_tank(rows(*([x, 0, 0] for x in range(-2, 3))), "the worked example"),
        in_tank(rows([0, -1.5, 2]), "near the floor and a z wall"),
        in_tank(rows([2.5, -2.5, 0]), "on two walls"),
        in_tank(rows([0.5, -0.5, 0]), "exactly `reach` from two walls"),
        in_tank(rows([0.25, 0, -0.5]), "a tank so small that opposite walls both push", 1, 2, 1),
        in_tank(rows([1, 0, -2]), "another rule has already added something", before=1),
        in_tank(rows(), "no fish"),
        in_tank(rows(*([x, 0, 0] for x in range(-4, 5))), "other settings", 5, 3.5, 2),
    ],
    slips=[
        Slip(
            "The middle fish is pushed, though no wall is near it. Three of the six walls never "
            "switch off. Which three, and what is their `distance`?",
            like=walls_at(lambda p, half: (-half - p, half - p)),
        ),
        Slip(
            "Now the three upper walls never switch off. A distance must be positive for both "
            "walls of an axis.",
            like=walls_at(lambda p, half: (half + p, p - half)),
        ),
        Slip(
            "The walls pull the fish towards them. They should push inward.",
            like=lambda p, a, half, reach, weight: avoid_walls(p, a, half, reach, -weight),
        ),
        Slip(
            "The lower walls do not push at all. Keep both walls of each axis.",
            like=walls_at(lambda p, half: (p + np.inf, half - p)),
        ),
        Slip(
            "A fish on a wall is at distance 0. Divide by `max(distance, 0.01)`.",
            when=lambda a: np.abs(a.args[0]).max() == a.args[2],
        ),
        Slip(
            "Both walls of an axis can be in reach at once, and then both push.",
            when=lambda a: a.args[2] < a.args[3],
        ),
        Slip("Add to the acceleration. Do not replace it.", when=lambda a: a.args[1].any()),
    ],
    draw=draw_walls,
)


def packed(near: Array) -> tuple[Array, Array]:
    return np.cumsum([0, *near.sum(axis=1)]), np.nonzero(near)[1]


def packing(test: Callable[[Array, float], Array]) -> Callable[[Array, float], tuple[Array, Array]]:
    """A `pack_neighbors` that lists the pairs for which `test(distances, reach)` holds."""
    return lambda p, reach: packed(test(np.linalg.norm(p[:, None] - p, axis=2), reach))


def pack_neighbors(positions: Array, reach: float) -> tuple[Array, Array]:
    return packing(lambda d, reach: (d > 0) & (d < reach))(positions, reach)


class Packed(NamedTuple):
    starts: Array
    items: Array


def each_list_sorted(result: Any) -> Packed:
    starts, items = map(np.array, result)
    if starts.dtype.kind not in "iu" or (items.size and items.dtype.kind not in "iu"):
        raise TypeError("Rows are whole numbers.")
    for first, last in itertools.pairwise(starts):
        items[first:last].sort()
    return Packed(starts, items)


PACK_NEIGHBORS = Exercise(
    id="pack_neighbors",
    lesson=LESSON,
    points=3,
    reference=pack_neighbors,
    normalize=each_list_sorted,
    kernel=True,
    off_limits=["course.boids"],
    hints=[
        "You cannot make `items` until you know how long it is. So go over all the pairs twice: "
        "once to count, and once to fill.",
        "`starts[0]` is 0, and `starts[i + 1]` is `starts[i]` plus the count of fish `i`. "
        "Then `starts[-1]` is the length of `items`. A helper keeps both passes' tests the same.",
        "Make `items = np.empty(starts[-1], np.int64)`. For each fish set `place = starts[i]`, and "
        "for each neighbour `j` do `items[place] = j` and `place += 1`.",
    ],
    cases=[
        call(rows([0, 0, 0], [0.8, 0, 0], [5, 0, 0], [1.5, 0, 0]), 1.0, about="the worked example"),
        call(rows([0, 0, 0]), 1.0, about="one fish"),
        call(rows([0, 0, 0], [0, 1.5, 0], [0, 4, 0]), 2.0, about="a longer reach"),
        call(rows([0, 0, 0], [0, 0.6, 0], [0, 1, 0]), 0.5, about="a shorter reach"),
        call(rows([0, 0, 0], [0, 0, 3], [0, 0, 3.5]), 1.0, about="apart along z"),
        call(rows([0, 0, 0], [1, 0, 0]), 1.0, about="exactly `reach` apart"),
        call(rows([1, 1, 1], [1, 1, 1], [1, 1.5, 1]), 1.0, about="two fish at one point"),
        call(rows(), 1.0, about="no fish"),
        call(rows(*([i / 20, 0, 0] for i in range(12))), 1.0, about="11 neighbours each"),
        call(
            rows(*np.random.default_rng(11).integers(-16, 16, (600, 3)) / 8),
            1.01,
            about="600 fish",
            large=True,
        ),
    ],
    slips=[
        Slip(
            "Return the pair `starts, items`, both of whole numbers. `np.zeros(n)` makes floats: "
            "write `np.zeros(n, np.int64)`.",
            when=lambda a: "not in the form" in a.message,
        ),
        Slip(
            "`starts` needs one more entry than there are fish: a 0 first, and the total last.",
            when=lambda a: len(a.got.starts) == len(a.args[0]),
        ),
        Slip("A fish is not its own neighbour.", like=packing(lambda d, reach: d < reach)),
        Slip(
            "A squared distance must be compared with `reach * reach`.",
            like=packing(lambda d, reach: (d > 0) & (d * d < reach)),
        ),
        Slip(
            "A fish exactly `reach` away is not a neighbour. Compare with `<`.",
            like=packing(lambda d, reach: (d > 0) & (d <= reach)),
        ),
        Slip(
            "`i != j` is not enough: two fish at one point are not neighbours either. "
            "Test that the distance is above 0.",
            like=packing(lambda d, reach: (d < reach) & ~np.eye(len(d), dtype=bool)),
        ),
        Slip(
            "A pair belongs in both lists, so look at every `j`, not only those after `i`.",
            like=packing(lambda d, reach: np.triu((d > 0) & (d < reach))),
        ),
        Slip("The distance leaves out z.", like=lambda p, reach: pack_neighbors(p[:, :2], reach)),
        Slip(
            "`starts` holds each fish's count. It should hold the running total of the counts.",
            when=lambda a: np.array_equal(a.got.starts[1:], np.diff(a.expected.starts)),
        ),
        Slip(
            "The starts are right, but `items` should be exactly `starts[-1]` long.",
            when=lambda a: ".items` has shape" in a.message,
        ),
        Slip(
            "The starts are right, so look at the second pass. Each neighbour needs the next free "
            "place, so keep a counter that begins at `starts[i]`.",
            when=lambda a: np.array_equal(a.got.starts, a.expected.starts),
        ),
    ],
)
