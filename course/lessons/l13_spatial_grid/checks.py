import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from course.grading import Exercise, Slip, Wrong, call, scenario
from course.grading.judge.cases import Answer, Scenario
from course.grading.judge.values import kind
from course.lessons.l13_spatial_grid.views import Point, TalliedGrid, search_picture
from course.validate import Array
from course.views.picture import Picture

LESSON = "13_spatial_grid"
BUDGET = 400  # distance tests
FEW = 10  # fish, whose positions are worth printing


def grid_cell(point: Point, cell_size: float) -> tuple[int, ...]:
    return tuple(math.floor(x / cell_size) for x in point)


def whole_numbers(cell: Any) -> tuple[Any, ...]:
    if not all(isinstance(part, int | np.integer) for part in cell):
        raise TypeError("A cell is made of whole numbers.")
    return tuple(cell)


GRID_CELL = Exercise(
    id="grid_cell",
    lesson=LESSON,
    points=1,
    reference=grid_cell,
    normalize=whole_numbers,
    off_limits=["course.spatial"],
    hints=[
        "Try `int(0.5)` and `int(-0.5)`. Should those two fish share a cell?",
        "`int` rounds towards zero. A cell's number must always be rounded down.",
        "Each of the three numbers is `math.floor(coordinate / cell_size)`.",
    ],
    cases=[
        call((0.5, 2.7, 4.0), 1.0, about="no negative coordinates"),
        call((5.0, 1.0, 7.9), 2.0, about="larger cells"),
        call((3.0, -0.5, -4.0), 2.0, about="the worked example"),
        call((0.0, -1.0, -2.5), 1.0, about="on the edges of cells"),
        call((-0.1, 0.3, -0.6), 0.25, about="small cells"),
        call((-1e-9, -3e9 - 0.5, 3e9), 1.0, about="very near and very far"),
    ],
    slips=[
        Slip(
            "Return three `int`s. With floats, `//` and `np.floor` give a float.",
            when=lambda a: "not in the form" in a.message and a.got is not None,
        ),
        Slip("Divide by `cell_size` first.", like=lambda point, size: grid_cell(point, 1)),
        Slip(
            "`round` goes to the nearest whole number. A cell's number is always rounded down.",
            like=lambda point, size: [round(x / size) for x in point],
        ),
        Slip(
            "`int` rounds towards zero, so cell 0 comes out twice as wide as the rest. Round down.",
            like=lambda point, size: [int(x / size) for x in point],
        ),
        Slip(
            "Taking 1 off every negative fails on an edge, which belongs to the cell above it.",
            like=lambda point, size: [int(x / size) - (x < 0) for x in point],
        ),
    ],
)


def flat(*points: tuple[float, float]) -> Array:
    return np.array([(x, y, 0) for x, y in points], float).reshape(-1, 3)


def sea() -> Array:
    """8,000 fish, about one to a cell."""
    return np.random.default_rng(13).uniform(-10, 10, (8000, 3))


def is_row(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def range_fault(got: Any, distances: Array, radius: float) -> str:
    listed = isinstance(got, list | tuple | set) or np.ndim(got) == 1
    if not listed or not all(is_row(row) and 0 <= row < len(distances) for row in got):
        return f"The result is {kind(got)}, but it should be a list of the rows of fish."
    if missed := set(np.flatnonzero(distances < radius).tolist()) - set(got):
        row = min(missed)
        return f"It misses row {row}, which is only {distances[row]:.3g} away."
    if extra := [row for row in got if distances[row] >= radius]:
        return f"It includes row {extra[0]}, which is {distances[extra[0]]:.3g} away."
    return "It lists a row twice." if len(set(got)) < len(got) else ""


def nearest_fault(got: Any, distances: Array, limit: float) -> str:
    if not is_row(got) or not -1 <= got < len(distances):
        return f"The result is {kind(got)}, but it should be the row of a fish, or -1."
    if got >= 0 and distances[got] >= limit:
        return f"It chose row {got}, which is {distances[got]:.3g} away: not within the limit."
    closest = distances.min(initial=limit)
    if closest >= (limit if got < 0 else distances[got]):
        return ""
    chose = "It found nobody" if got < 0 else f"It chose row {got}, {distances[got]:.3g} away"
    return f"{chose}, but row {distances.argmin()} is only {closest:.3g} away."


def search(
    ranged: bool, about: str, fish: Array | None, point: Point, reach: float, cell_size: float = 1
) -> Scenario:
    """A search of `fish`, or of the whole sea for None. `ranged` is false for the nearest fish."""

    def drive(answer: Answer) -> Picture | str | None:
        positions = sea() if fish is None else fish
        grid = TalliedGrid(positions, float(cell_size))
        got = answer(grid, (float(point[0]), float(point[1]), float(point[2])), float(reach))
        distances, tests = np.linalg.norm(positions - point, axis=1), len(grid.tested)
        fault = (range_fault if ranged else nearest_fault)(got, distances, reach)
        if not fault and tests > BUDGET:
            fault = (
                f"The result is right, but it took {tests:,} distance tests. {BUDGET} are allowed."
            )
        picture = None
        if 0 < len(positions) <= FEW and not positions[:, 2].any() and "The result is" not in fault:
            found = list(got) if ranged else [got]
            lines = ["Your search", f"cells opened: {len(grid.opened)}", f"distance tests: {tests}"]
            picture = search_picture(grid, point, reach, found, lines, half=4)
        if fault:
            given: dict[str, Any] = {"fish": positions} if len(positions) <= FEW else {}
            given |= {
                "cell_size": cell_size,
                "point": point,
                "radius" if ranged else "limit": reach,
            }
            raise Wrong(fault, picture, **given, got=got)
        return f"Among 8,000 fish it needed {tests} distance tests." if fish is None else picture

    return scenario(about, drive)


def within(grid: TalliedGrid, point: Point, rings: int) -> list[int]:
    """The rows in the cells that are at most `rings` cells from the point's own."""
    spans = (range(c - rings, c + rings + 1) for c in grid_cell(point, grid.cell_size))
    return [row for x, y, z in itertools.product(*spans) for row in grid.fish_in((x, y, z))]


def by_rings(rings: Callable[[float], int]) -> Answer:
    """A range search that goes `rings(the radius in cells)` cells each way."""
    return lambda grid, point, radius: [
        row
        for row in within(grid, point, rings(radius / grid.cell_size))
        if grid.distance(row, point) < radius
    ]


ONLY_THREE = Slip(
    "The check's grid has only `cell_size`, `fish_in` and `distance`.",
    when=lambda a: isinstance(a.error, AttributeError) and "Grid" in str(a.error),
)
TRIO = flat((0.1, 0.5), (1.2, 0.5), (1.9, 1.9))

FISH_IN_RANGE = Exercise(
    id="fish_in_range",
    lesson=LESSON,
    points=2,
    off_limits=["course.spatial", "._positions", "._cells"],
    hints=[
        "Put a box around the ball of the search. Only the cells that this box touches can hold a "
        "fish in range.",
        "The box runs from `point - radius` to `point + radius` on each axis. `grid_cell` turns "
        "those two corners into the first and the last cell.",
        "Use three nested loops, each `range(low[axis], high[axis] + 1)`. For each row in "
        "`grid.fish_in((x, y, z))`, keep it if `grid.distance(row, point) < radius`.",
    ],
    cases=[
        search(True, "the worked example", TRIO, (0.5, 0.5, 0), 1),
        search(True, "a small radius that crosses an edge", TRIO, (0.95, 0.5, 0), 0.4),
        search(True, "negative cells", flat((-1.2, -0.5), (0.1, 0.1)), (-0.4, -0.4, 0), 1),
        search(True, "a radius of several cells", flat((3.1, 0.5), (-2, 1)), (0.6, 0.5, 0), 2.8),
        search(True, "small cells", flat((1.3, 0.5), (0, -0.2), (2, 2)), (0.5, 0.5, 0), 1, 0.25),
        search(True, "large cells", flat((2.2, 2.4), (0.5, 0.5)), (2.6, 1.8, 0), 1, 2),
        search(True, "exactly `radius` away, and at the point", flat((2, 0), (1, 0)), (1, 0, 0), 1),
        search(True, "cells along z", np.array([[0, 0, 1.2], [0, 0, -0.3]]), (0, 0, 0.5), 1),
        search(True, "no fish", flat(), (0, 0, 0), 1),
        search(True, "8,000 fish", None, (-3.3, 0.4, 5.8), 1.5),
    ],
    slips=[
        ONLY_THREE,
        Slip(
            "A fish in an opened cell may still be too far away. Test each one with `<`.",
            when=lambda a: "It includes" in a.message,
        ),
        Slip(
            "Only the point's own cell is searched, or the last cell of each axis is left out. "
            "`range(low, high)` stops before `high`.",
            like=by_rings(lambda cells: 0),
        ),
        Slip(
            "Even a small radius can reach into the next cell. Round the number of cells up.",
            like=by_rings(int),
        ),
        Slip(
            "The 27 cells around the point are enough only if the radius is at most one cell.",
            like=by_rings(lambda cells: 1),
        ),
        Slip(
            "The missed fish is in a cell that was never opened. Check the first and last cell on "
            "each axis: round down, and divide by `grid.cell_size`.",
            when=lambda a: "It misses" in a.message,
        ),
        Slip(
            "Open only the cells that the search can reach.",
            when=lambda a: "are allowed" in a.message,
        ),
    ],
)


NEAREST_FISH = Exercise(
    id="nearest_fish",
    lesson=LESSON,
    points=3,
    off_limits=["course.spatial", "._positions", "._cells"],
    hints=[
        "Start with a small search, and widen it only while it finds nobody. When can you be sure "
        "that no closer fish is hiding in a cell that you have not opened?",
        "If a search of some radius finds anyone at all, the nearest fish is among them. You have "
        "already written that search.",
        "Start with `radius = grid.cell_size`. Call `fish_in_range` with `min(radius, limit)`. If "
        "it finds fish, return the closest. If `radius >= limit`, return -1. Otherwise double it.",
    ],
    cases=[
        search(False, "the worked example", TRIO, (0.9, 0.5, 0), 3),
        search(False, "two in one cell", flat((0.1, 0.1), (0.6, 0.6)), (0.5, 0.5, 0), 3),
        search(False, "nobody close by", flat((-2.4, 0.5), (3.5, 3.5)), (0.5, 0.5, 0), 3.4),
        search(
            False,
            "a corner cell against a farther ring",
            flat((1.9, 1.9), (-1.1, 0.5)),
            (0.5, 0.5, 0),
            3,
        ),
        search(False, "nobody within the limit", flat((1.5, 0.5)), (0.5, 0.5, 0), 1),
        search(False, "a limit smaller than a cell", flat((0.9, 0.5)), (0.5, 0.5, 0), 0.3),
        search(False, "just beyond an uneven limit", flat((3.2, 0.5)), (0.5, 0.5, 0), 2.5),
        search(False, "small cells", flat((0.9, 0.9), (-0.9, 0)), (0.1, 0.1, 0), 2, 0.5),
        search(False, "cells along z", np.array([[0, 0, 3.2], [0, 0, -1.8]]), (0, 0, 0.5), 3),
        search(False, "a fish at the point", flat((1.2, 1), (1, 1)), (1, 1, 0), 2),
        search(False, "no fish", flat(), (0, 0, 0), 3),
        search(False, "8,000 fish and a long limit", None, (-3.3, 0.4, 5.8), 8),
    ],
    slips=[
        ONLY_THREE,
        Slip(
            "The first fish that you meet need not be the nearest. Compare all that you find, and "
            "keep going until no unopened cell can be closer than your best.",
            when=lambda a: "It chose" in a.message and "is only" in a.message,
        ),
        Slip(
            "Only a fish less than `limit` away counts. With none, the result is -1.",
            when=lambda a: "not within the limit" in a.message,
        ),
        Slip(
            "The search gave up too soon. Widen it until it reaches `limit`.",
            when=lambda a: "It found nobody" in a.message,
        ),
        Slip(
            "Searching all the way out to `limit` wastes tests. Start small, and stop early.",
            when=lambda a: "are allowed" in a.message,
        ),
    ],
)
