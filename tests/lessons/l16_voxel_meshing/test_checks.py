import itertools
import math

import numpy as np

from course.voxels import locate
from course.voxels.meshing import merge
from tests.lessons.harness import Proof, prove


def by_bits(position):
    block = np.floor(position).astype(np.int64)
    return tuple(block >> 4), tuple(block & 15)


def split_by(to_block, to_chunk=lambda x: x // 16):
    return lambda p: ([to_chunk(to_block(x)) for x in p], [to_block(x) % 16 for x in p])


def cut_from_a_big_array(kinds, neighbors, order=(0, 1, 2, 3, 4, 5)):
    n = len(kinds)
    big = np.pad(kinds, n)
    places = [(0, 1, 1), (2, 1, 1), (1, 0, 1), (1, 2, 1), (1, 1, 0), (1, 1, 2)]
    for side, place in zip(order, places, strict=True):
        if neighbors[side] is not None:
            big[tuple(slice(n * i, n * i + n) for i in place)] = neighbors[side]
    return big[(slice(n - 1, 2 * n + 1),) * 3]


def far_layers(kinds, neighbors):
    padded = np.pad(kinds, 1)
    padded[0, 1:-1, 1:-1], padded[-1, 1:-1, 1:-1] = neighbors[0][0], neighbors[1][-1]
    return padded


def by_blocks(chunk, cell, most_steps=1):
    steps = [s for s in itertools.product((-1, 0, 1), repeat=3) if np.abs(s).sum() <= most_steps]
    return list({tuple((np.multiply(chunk, 16) + cell + step) // 16) for step in steps})


def first_border_only(chunk, cell):
    return [chunk, *[other for other in by_blocks(chunk, cell) if other != chunk][:1]]


def stacked(meshes, corner, scale=16):
    merged = np.zeros((0, 6), int)
    for chunk in reversed(meshes):
        offset = [scale * (a - b) for a, b in zip(chunk, corner, strict=True)]
        merged = np.vstack([merged, meshes[chunk] + [*offset, 0, 0, 0]])
    return merged


def in_place(meshes, corner):
    for chunk, faces in meshes.items():
        faces[:, :3] += 16 * np.subtract(chunk, corner)
    return np.concatenate(list(meshes.values()))


def face_by_face(meshes, corner):
    rows = []
    for chunk, faces in meshes.items():
        for face in faces:
            rows.append([*(face[:3] + 16 * np.subtract(chunk, corner)), *face[3:]])
    return np.array(rows, int).reshape(-1, 6)


test_proofs = prove(
    Proof(
        "chunk_and_cell",
        right=[by_bits],
        wrong=[
            (split_by(int), "takes -0.5 to block 0"),
            (split_by(round), "not to the nearest"),
            (split_by(math.floor, lambda x: int(x / 16)), "twice as wide"),
            (split_by(lambda x: x), "Find the block first"),
            (split_by(lambda x: x // 1), "cannot be an index"),
            (lambda position: locate(position), "locate"),
        ],
    ),
    Proof(
        "build_halo",
        right=[cut_from_a_big_array],
        wrong=[
            (far_layers, "far layers"),
            (lambda k, n: cut_from_a_big_array(k, n, (1, 0, 3, 2, 5, 4)), "swapped"),
            (lambda k, n: np.pad(k, 1), "still all air"),
            (lambda k, n: [other[0] for other in n], "may be `None`"),
        ],
    ),
    Proof(
        "chunks_touched",
        right=[by_blocks],
        wrong=[
            (lambda chunk, cell: by_blocks(chunk, cell, 3), "diagonal"),
            (first_border_only, "two or three borders"),
            (lambda chunk, cell: set(by_blocks(chunk, cell)) - {chunk}, "own chunk"),
        ],
    ),
    Proof(
        "merge_meshes",
        right=[stacked],
        wrong=[
            (lambda meshes, corner: stacked(meshes, corner, 1), "Multiply it"),
            (lambda meshes, corner: stacked(meshes, (0, 0, 0)), "world's origin"),
            (in_place, "Take a copy"),
            (face_by_face, "all the faces of a chunk at once"),
            (lambda meshes, corner: merge(list(meshes.values()), list(meshes)), "merge"),
        ],
    ),
)
