import math

import numpy as np
from numba import njit

from tests.lessons.harness import Proof, prove


@njit
def by_angle(offset, velocity, half_angle):
    a, b = np.array(offset), np.array(velocity)
    if not b.any():
        b[2] = 1
    lengths = math.sqrt((a * a).sum() * (b * b).sum())
    return lengths > 0 and math.degrees(math.acos((a * b).sum() / lengths)) < half_angle


def cosine(offset, velocity):
    return np.dot(offset, velocity) / (math.hypot(*offset) * math.hypot(*velocity))


@njit
def by_growing_a_list(positions, reach):
    starts, items = [0], []
    for x, y, z in positions:
        for j in range(len(positions) - 1, -1, -1):
            u, v, w = positions[j]
            if 0 < math.sqrt((x - u) ** 2 + (y - v) ** 2 + (z - w) ** 2) < reach:
                items.append(j)
        starts.append(len(items))
    return np.array(starts), np.array(items)


def packs(test, spoil=lambda starts, items: (starts, items)):
    def answer(p, reach):
        lists = [
            [j for j in range(len(p)) if test(i, j, math.dist(a, p[j]), reach)]
            for i, a in enumerate(p)
        ]
        items = np.array([j for row in lists for j in row], int)
        return spoil(np.cumsum([0, *map(len, lists)]), items)

    return answer


def near(i, j, distance, reach):
    return 0 < distance < reach


@njit
def wall_by_wall(position, acceleration, half_box, reach, weight):
    for (i, axis), x in np.ndenumerate(position):
        if half_box + x < reach:
            acceleration[i, axis] += weight * reach / max(half_box + x, 0.01)
        if half_box - x < reach:
            acceleration[i, axis] -= weight * reach / max(half_box - x, 0.01)


def walls(distance_to, floor=0.01):
    def answer(position, acceleration, half_box, reach, weight):
        for place, x in np.ndenumerate(position):
            for wall in (-half_box, half_box):
                if (d := distance_to(wall, x)) < reach:
                    acceleration[place] -= math.copysign(weight * reach / max(abs(d), floor), wall)

    return answer


test_proofs = prove(
    Proof(
        "in_field_of_view",
        right=[by_angle],
        wrong=[
            (lambda o, v, a: cosine(o, v) > math.cos(a), "works in radians"),
            (lambda o, v, a: cosine(o, v) < math.cos(math.radians(a)), "back to front"),
            (lambda o, v, a: cosine(o, v) > math.cos(math.radians(a)), "faces +z"),
            (
                lambda o, v, a: np.dot(o, v) / math.hypot(*v) > math.cos(math.radians(a)),
                "distance too",
            ),
            (
                lambda o, v, a: np.dot(o, v) / math.hypot(*o) > math.cos(math.radians(a)),
                "speed too",
            ),
        ],
    ),
    Proof(
        "avoid_walls",
        right=[wall_by_wall],
        wrong=[
            (walls(lambda wall, x: wall - x), "Three of the six walls"),
            (walls(lambda wall, x: x - wall), "upper walls never"),
            (walls(lambda wall, x: abs(x - wall), floor=0), "on a wall"),
        ],
    ),
    Proof(
        "pack_neighbors",
        right=[by_growing_a_list],
        wrong=[
            (packs(lambda i, j, d, reach: d < reach), "its own neighbour"),
            (packs(lambda i, j, d, reach: i != j and d < reach), "is not enough"),
            (packs(lambda i, j, d, reach: 0 < d * d < reach), "reach * reach"),
            (packs(near, lambda starts, items: (starts[:-1], items)), "one more entry"),
            (packs(near, lambda starts, items: (starts, items * 1.0)), "makes floats"),
            (packs(near, lambda starts, items: (starts, np.append(items, 0))), "exactly `starts"),
            (packs(near, lambda starts, items: (starts, items * 0)), "second pass"),
        ],
    ),
)
