import itertools
import math

import numpy as np
from numba import njit

from tests.lessons.harness import Proof, prove


def around(grid, point, rings):
    spans = [
        range(int(x // grid.cell_size) - rings, int(x // grid.cell_size) + rings + 1) for x in point
    ]
    return [row for cell in itertools.product(*spans) for row in grid.fish_in(cell)]


def ranged(rings):
    def answer(grid, point, radius):
        rows = around(grid, point, rings(radius / grid.cell_size))
        return {row for row in rows if grid.distance(row, point) < radius}

    return answer


def ring_by_ring(sure):
    def answer(grid, point, limit):
        best = limit, -1
        for rings in range(math.ceil(limit / grid.cell_size) + 1):
            best = min([best, *((grid.distance(r, point), r) for r in around(grid, point, rings))])
            if best[1] >= 0 and sure(best[0], rings * grid.cell_size):
                break
        return best[1]

    return answer


def never_at_the_point(grid, point, radius):
    return [row for row in ranged(math.ceil)(grid, point, radius) if grid.distance(row, point)]


@njit
def row_by_row(starts, side, low, high):
    first, last = min(max(low[0], 0), side), min(max(high[0] + 1, 0), side)
    count = 0
    for row in range(side * side):
        if low[1] <= row % side <= high[1] and low[2] <= row // side <= high[2]:
            count += starts[row * side + last] - starts[row * side + first]
    return count


def cell_by_cell(starts, side, low, high, end=1, clipped=True):
    spans = [
        range(max(a, 0), min(b + end, side)) if clipped else range(a, b + end)
        for a, b in zip(low, high, strict=True)
    ]
    count = 0
    for x, y, z in itertools.product(*spans):
        key = (z * side + y) * side + x
        count += starts[key + 1] - starts[key]
    return count


test_proofs = prove(
    Proof(
        "grid_cell",
        right=[lambda point, size: (np.array(point) // size).astype(np.int64)],
        wrong=[
            (lambda point, size: tuple(int(x / size) for x in point), "towards zero"),
            (lambda point, size: tuple(x // size for x in point), "give a float"),
            (lambda point, size: tuple(int(x / size) - (x < 0) for x in point), "on an edge"),
        ],
    ),
    Proof(
        "fish_in_range",
        right=[ranged(math.ceil), ranged(lambda cells: math.ceil(cells) + 1)],
        wrong=[
            (ranged(lambda cells: 1), "The 27 cells"),
            (ranged(int), "Round the number of cells up"),
            (ranged(lambda cells: 6), "400 are allowed"),
            (lambda grid, point, radius: around(grid, point, 1), "too far away"),
            (lambda grid, point, radius: grid.positions, "no attribute 'positions'"),
            (lambda grid, point, radius: list(grid._cells), "off limits"),
            (never_at_the_point, "right at `point` counts"),
            (ranged(round), "It misses row"),
        ],
    ),
    Proof(
        "nearest_fish",
        right=[ring_by_ring(lambda best, searched: best <= searched)],
        wrong=[
            (ring_by_ring(lambda best, searched: True), "need not be the nearest"),
            (ring_by_ring(lambda best, searched: searched > 0), "need not be the nearest"),
            (ring_by_ring(lambda best, searched: False), "stop early"),
        ],
    ),
    Proof(
        "count_in_box",
        right=[row_by_row],
        wrong=[
            (cell_by_cell, "a whole row at a time"),
            (lambda *args: cell_by_cell(*args, end=0), "includes the cells at `high`"),
            (lambda *args: cell_by_cell(*args, clipped=False), "sticks out along x"),
        ],
    ),
)
