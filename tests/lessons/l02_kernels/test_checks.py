import math

import numpy as np
from numba import njit

from tests.lessons.harness import Proof, prove


@njit
def by_reciprocal(x, y, z):
    if x == 0 and y == 0 and z == 0:
        return 0.0, 0.0, 1.0
    scale = (x**2 + y**2 + z**2) ** -0.5
    return x * scale, y * scale, z * scale


@njit
def unguarded(x, y, z):
    length = math.sqrt(x * x + y * y + z * z)
    return x / length, y / length, z / length


@njit
def by_hypot(x, y, z):
    length = math.hypot(x, y, z)
    return (x / length, y / length, z / length) if length else (0.0, 0.0, 1.0)


def with_threshold(x, y, z):
    length = math.hypot(x, y, z)
    return (0, 0, 1) if length < 1e-6 else (x / length, y / length, z / length)


@njit
def flat_bounce(positions, velocities, box_size):
    p, v = positions.reshape(-1), velocities.reshape(-1)
    for i in range(p.size):
        if abs(p[i]) > box_size / 2:
            v[i] = math.copysign(v[i], -p[i])
            p[i] = math.copysign(box_size / 2, p[i])


def flips(positions, velocities, box_size):
    velocities[abs(positions) > box_size / 2] *= -1
    positions[:] = positions.clip(-box_size / 2, box_size / 2)


@njit
def one_too_many(positions, velocities, box_size):
    for i in range(len(positions) + 1):
        positions[i, 0] = min(positions[i, 0], box_size / 2)


@njit
def by_squares(velocities):
    best, top = -1, -1.0
    for i, (x, y, z) in enumerate(velocities):
        if x * x + y * y + z * z > top:
            best, top = i, x * x + y * y + z * z
    return best


def plain_speed(velocity):
    return math.hypot(*velocity)


@njit
def hypot_of_three(velocities):
    for x, y, z in velocities:
        math.hypot(x, y, z)


@njit
def text_then_number(velocities):
    fastest = "nobody"
    for i in range(len(velocities)):
        fastest = i
    return fastest


@njit
def by_numpys_norm(x, y, z):
    length = np.linalg.norm(np.array([x, y, z]))
    return (x / length, y / length, z / length) if length else (0.0, 0.0, 1.0)


test_proofs = prove(
    Proof(
        "safe_normalize",
        right=[by_reciprocal, by_numpys_norm],
        wrong=[
            (unguarded, "before you divide"),
            (with_threshold, "taken for zero"),
            (lambda *v: np.array(v) / (math.hypot(*v) or 1), "faces +z"),
            (lambda *v: np.array(v) / np.square(v).sum() if any(v) else (0, 0, 1), "square root"),
            (by_hypot, "only two numbers"),
            (by_reciprocal.py_func, "Put `@njit`"),
        ],
    ),
    Proof(
        "bounce",
        right=[flat_bounce],
        wrong=[
            (flips, "Flipping the sign"),
            (one_too_many, "index 1 is out of bounds"),
            (lambda p, v, size: flips(p, v, 2 * size), "box_size / 2"),
            (lambda p, v, size: flips(p.copy(), v, size), "left outside"),
            (lambda p, v, size: flat_bounce.py_func(p, v, size - 1e-5), "not beyond it"),
            (lambda p, v, size: flat_bounce.py_func(p, v, size // 2 * 2), "rounds down"),
        ],
    ),
    Proof(
        "fastest_fish",
        right=[by_squares],
        wrong=[
            (njit(lambda v: plain_speed(v[0]) if len(v) else -1), "Make the helper a kernel"),
            (hypot_of_three, "only two numbers"),
            (text_then_number, "needs one type"),
            (lambda v: np.hypot(*v.T[:2]).argmax() if len(v) else -1, "leaves out an axis"),
        ],
    ),
)
