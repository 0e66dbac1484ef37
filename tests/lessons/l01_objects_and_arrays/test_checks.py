from collections import namedtuple

import numpy as np

from tests.lessons.harness import Proof, prove

Fish = namedtuple("Fish", "x y z vx vy vz")


def by_index(positions, velocities):
    return [Fish(*positions[i], *velocities[i]) for i in range(len(positions))]


def by_column(positions, velocities):
    return [Fish(*positions[:, i], *velocities[:, i]) for i in range(3)]


def with_masks(velocities, low, high):
    result = velocities.copy()
    speeds = np.sqrt((velocities**2).sum(axis=1))
    slow, fast = (speeds > 0) & (speeds < low), speeds > high
    result[slow] *= low / speeds[slow, None]
    result[fast] *= high / speeds[fast, None]
    result[speeds == 0, 2] = low
    return result


def scaled(velocities, low, high, **norm_options):
    speeds = np.linalg.norm(velocities, **norm_options)
    return velocities * np.clip(speeds, low, high) / speeds


def row_by_row(velocities, low, high):
    return [with_masks(row[None], low, high)[0] for row in velocities]


def in_place(velocities, low, high):
    velocities[:] = with_masks(velocities, low, high)
    return velocities


def without_a_set(start, stride, size, count):
    total, newest = 0, -1
    for i in range(count):
        first = start + i * stride
        last_line = (first + size - 1) // 64
        total += last_line - max(first // 64 - 1, newest)
        newest = last_line
    return total


def lines_of(*offsets):
    def answer(start, stride, size, count):
        firsts = [start + i * stride for i in range(count)]
        return len({(first + offset(size)) // 64 for first in firsts for offset in offsets})

    return answer


test_proofs = prove(
    Proof(
        "to_objects",
        right=[by_index],
        wrong=[
            (lambda p, v: by_index(v, p), "changed places"),
            (lambda p, v: by_index(p, v) if p.any() else [], "made at random"),
            (lambda p, v: [Fish(*p[0], *v[0])], "has 1 item, but it should have 2"),
            (lambda p, v: [Fish(*a, *b) for a in p for b in v], "one loop"),
            (lambda p, v: by_index(p, v)[-1:] * len(p), "same object"),
            (lambda p, v: [(*a, *b) for a, b in zip(p, v, strict=True)], "should be a Fish"),
            (by_column, "missing 4 required positional"),
            (
                lambda p, v: [Fish(*p[i], *v[i]) for i in range(p.shape[1])],
                "index 1 is out of bounds for axis 0",
            ),
        ],
    ),
    Proof(
        "clamp_speeds",
        right=[with_masks],
        wrong=[
            (lambda v, low, high: v.clip(low, high), "Each axis"),
            (lambda v, low, high: with_masks(v, 0, high), "Slow fish"),
            (scaled, "whole school"),
            (lambda *args: scaled(*args, axis=1), "keepdims"),
            (lambda *args: scaled(*args, axis=1, keepdims=True), "0 / 0"),
            (lambda *args: np.nan_to_num(scaled(*args, axis=1, keepdims=True)), "sets off"),
            (row_by_row, "lines of Python"),
            (in_place, "changed `velocities`"),
            (lambda v, *limits: with_masks(v.round(9), *limits), "made at random"),
        ],
    ),
    Proof(
        "cache_lines_touched",
        right=[without_a_set],
        wrong=[
            (lambda start, stride, size, count: count, "only once"),
            (lambda start, stride, size, count: -(-count * stride // 64), "gaps and all"),
            (lambda start, stride, size, count: -(-count * size // 64), "whole lines"),
            (lines_of(lambda size: 0), "end in the next"),
            (lines_of(lambda size: 0, lambda size: size), "just past it"),
            (lines_of(lambda size: 0, lambda size: size - 1), "A long read"),
        ],
    ),
)
