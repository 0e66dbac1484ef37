import numpy as np

from course.ecs import Parent
from course.lessons.l19_hierarchies.reference import Local, Placed, all_depths, rows_on_cycles
from tests.lessons.harness import Proof, prove


def by_doubling(parents):
    up = np.array([*parents, -1], int)
    depth = (up >= 0) * 1
    while (up >= 0).any():
        depth, up = depth + depth[up], up[up]
    return depth[:-1]


def in_row_order(parents):
    depths = [0] * len(parents)
    for row, parent in enumerate(parents):
        depths[row] = 0 if parent < 0 else depths[parent] + 1
    return depths


def climbs_every_time(parents):
    def depth(row):
        steps = 0
        while (row := parents[row]) != -1:
            steps += 1
        return steps

    return [depth(row) for row in range(len(parents))]


def recursive(parents):
    known = {-1: -1}

    def depth(row):
        if row not in known:
            known[row] = depth(parents[row]) + 1
        return known[row]

    return [depth(row) for row in range(len(parents))]


def where_walks_end(parents, tails=False):
    up = np.array([*parents, -1], int)
    for _ in range(12):
        up = up[up]
    return np.flatnonzero(up >= 0) if tails else np.unique(up[up >= 0])[::-1]


def reparenting(above=Placed, side=1):
    def answer(world, child, parent):
        local = world.get(child, Placed)
        if world.has(child, Parent):
            world.remove(child, Parent)
        if parent:
            local = np.matmul(*(np.linalg.inv(world.get(parent, above)), local)[::side])
            world.add([child], Parent(parent))
        world.set(child, Local(local))

    return answer


test_proofs = prove(
    Proof(
        "all_depths",
        right=[by_doubling],
        wrong=[
            (in_row_order, "should be 2"),
            (lambda parents: by_doubling(parents) + 1, "A root has depth 0"),
            (climbs_every_time, "Remember what a walk has found"),
            (recursive, "RecursionError"),
            (all_depths, "off limits"),
        ],
    ),
    Proof(
        "rows_on_cycles",
        right=[where_walks_end],
        wrong=[
            (lambda p: where_walks_end(p, True), "only hangs from"),
            (rows_on_cycles, "off limits"),
        ],
    ),
    Proof(
        "reparent",
        right=[reparenting()],
        wrong=[(reparenting(side=-1), "order matters"), (reparenting(Local), "Undo its `Placed`")],
    ),
)
