import numpy as np
from numba import njit

from course.boids import kernels
from course.ecs import buffer_items, fetch
from tests.lessons.harness import Proof, prove


@njit
def mean_first(velocity, neighbors, acceleration, velocities, weight):
    for i in range(len(velocity)):
        x = y = z = 0.0
        for other in buffer_items(neighbors, i):
            u, v, w = fetch(velocities, other)
            x, y, z = x + u, y + v, z + w
        count = neighbors.lengths[i]
        if count:
            for axis, total in enumerate((x, y, z)):
                acceleration[i, axis] += (total / count - velocity[i, axis]) * weight


@njit
def with_little_arrays(position, neighbors, acceleration, positions, weight):
    for i in range(len(position)):
        for other in buffer_items(neighbors, i):
            toward = np.array(fetch(positions, other)) - position[i]
            acceleration[i] -= toward * (weight / neighbors.lengths[i] / (toward**2).sum() ** 0.5)


@njit
def keeping_the_offset(position, neighbors, acceleration, positions, weight):
    for i in range(len(position)):
        best, least = (0.0, 0.0, 0.0), 1e30
        for other in buffer_items(neighbors, i):
            x, y, z = fetch(positions, other)
            dx, dy, dz = x - position[i, 0], y - position[i, 1], z - position[i, 2]
            if dx**2 + dy**2 + dz**2 < least:
                best, least = (dx * 1.0, dy * 1.0, dz * 1.0), dx**2 + dy**2 + dz**2
        for axis in range(3):
            acceleration[i, axis] += weight * best[axis]


def steers(force, lonely="continue", keep=1):
    def answer(own, neighbors, acceleration, lookup, weight):
        for i in range(len(own)):
            offsets = np.array([fetch(lookup, e) - own[i] for e in buffer_items(neighbors, i)])
            if len(offsets) or lonely == "divide":
                acceleration[i] = keep * acceleration[i] + weight * force(offsets.reshape(-1, 3))
            elif lonely == "return":
                return

    return answer


def mean(offsets):
    return offsets.sum(axis=0) / len(offsets)


def lengths(offsets):
    return np.linalg.norm(offsets, axis=1, keepdims=True)


def nearest(offsets):
    return offsets[lengths(offsets).argmin()]


@njit
def entity_as_row(velocity, neighbors, acceleration, velocities, weight):
    for other in buffer_items(neighbors, 0):
        acceleration[0, 0] += velocity[other, 0]


def divides_by_one_more(offsets):
    return offsets.sum(axis=0) / (len(offsets) + 1)


@njit
def by_a_running_mean(position, velocity, neighbors, acceleration, positions, velocities, weight):
    for i in range(len(position)):
        for axis in range(3):
            mean, total = float(velocity[i, axis]), 0.0
            for other in buffer_items(neighbors, i):
                x, y, z = fetch(positions, other)
                u, v, w = position[i]
                say = ((x - u) ** 2 + (y - v) ** 2 + (z - w) ** 2) ** -0.5
                total += say
                mean += (fetch(velocities, other)[axis] - mean) * say / total
            acceleration[i, axis] += weight * (mean - velocity[i, axis])


def heeds(power=-1, total=np.sum):
    def answer(position, velocity, neighbors, acceleration, positions, velocities, weight):
        for i in np.flatnonzero(neighbors.lengths):
            at, way = (
                np.array([fetch(lookup, other) for other in buffer_items(neighbors, i)])
                for lookup in (positions, velocities)
            )
            says = lengths(at - position[i]) ** power
            acceleration[i] += weight * ((says * way).sum(axis=0) / total(says) - velocity[i])

    return answer


test_proofs = prove(
    Proof(
        "alignment",
        right=[mean_first],
        wrong=[
            (steers(lambda offsets: offsets.sum(axis=0)), "Divide by their number"),
            (steers(mean, keep=0), "add to it with `+=`"),
            (steers(mean, lonely="divide"), "Skip it"),
            (entity_as_row, "not row numbers"),
            (lambda *arguments: kernels.alignment(*arguments), "off limits"),
            (steers(divides_by_one_more), "The fish itself is not one of them"),
        ],
    ),
    Proof(
        "separation",
        right=[with_little_arrays],
        wrong=[
            (steers(lambda offsets: -mean(offsets)), "by its distance"),
            (steers(lambda offsets: mean(offsets / lengths(offsets))), "opposite way"),
            (steers(lambda offsets: -mean(offsets / lengths(offsets) ** 2)), "square root"),
            (steers(lambda offsets: -mean(offsets / lengths(offsets).clip(0.005))), "at random"),
        ],
    ),
    Proof(
        "follow_nearest",
        right=[keeping_the_offset],
        wrong=[
            (steers(nearest, lonely="return"), "after the first lonely one"),
            (steers(mean), "only its nearest"),
        ],
    ),
    Proof(
        "close_alignment",
        right=[by_a_running_mean],
        wrong=[
            (heeds(total=len), "total of the says"),
            (heeds(power=-2), "not over its square"),
            (heeds(power=1), "the larger its say"),
        ],
    ),
)
