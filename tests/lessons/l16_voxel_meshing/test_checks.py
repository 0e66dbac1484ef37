import itertools
import math

import numpy as np

from course.voxels import SIDES, locate
from course.voxels.meshing import merge
from tests.lessons.harness import Proof, prove


def by_bits(position):
    block = np.floor(position).astype(np.int64)
    return tuple(block >> 4), tuple(block & 15)


def split_by(to_block):
    return lambda p: ([to_block(x) // 16 for x in p], [to_block(x) % 16 for x in p])


def cut_from_a_big_array(kinds, neighbors, order=(0, 1, 2, 3, 4, 5)):
    n = len(kinds)
    big = np.pad(kinds, n)
    places = [(0, 1, 1), (2, 1, 1), (1, 0, 1), (1, 2, 1), (1, 1, 0), (1, 1, 2)]
    for side, place in zip(order, places, strict=True):
        if neighbors[side] is not None:
            big[tuple(slice(n * i, n * i + n) for i in place)] = neighbors[side]
    return big[(slice(n - 1, 2 * n + 1),) * 3]


def far_layers(kinds, neighbors):
    flipped = [None if it is None else np.flip(it, side // 2) for side, it in enumerate(neighbors)]
    return cut_from_a_big_array(kinds, flipped)


def by_blocks(chunk, cell, most_steps=1):
    steps = [s for s in itertools.product((-1, 0, 1), repeat=3) if np.abs(s).sum() <= most_steps]
    return list({tuple((np.multiply(chunk, 16) + cell + step) // 16) for step in steps})


def first_border_only(chunk, cell):
    others = set(by_blocks(chunk, cell)) - {chunk}
    return [chunk, *sorted(others, key=lambda other: np.equal(other, chunk).argmin())[:1]]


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


def culling(shows=lambda own, other, clear: (own > 0) & clear[other] & (own != other)):
    def answer(padded, clear):
        cells = np.indices(np.subtract(padded.shape, 2)).reshape(3, -1).T
        own = padded[*(cells + 1).T][:, None]
        others = padded[*(cells + 1 + np.array(SIDES)[:, None]).T]
        rows, sides = np.nonzero(shows(own, others, clear))
        return np.column_stack([cells[rows], sides])

    return answer


def in_a_byte(meshes, corner):
    return stacked(meshes, corner).astype(np.uint8)


test_proofs = prove(
    Proof(
        "chunk_and_cell",
        right=[by_bits],
        wrong=[
            (split_by(int), "takes -0.5 to block 0"),
            (split_by(round), "not to the nearest"),
            (
                lambda p: ([int(x / 16) for x in p], [math.floor(x) % 16 for x in p]),
                "twice as wide",
            ),
            (split_by(lambda x: x), "make each coordinate an int first"),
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
            (lambda meshes, corner: stacked(meshes, (0, 0, 0)).astype(np.int16), "world's origin"),
            (in_place, "changed `meshes`"),
            (face_by_face, "all the faces of a chunk at once"),
            (lambda meshes, corner: merge(list(meshes.values()), list(meshes)), "merge"),
            (in_a_byte, "made at random"),
        ],
    ),
    Proof(
        "cull_clear",
        right=[culling()],
        wrong=[
            (culling(lambda own, other, clear: (own > 0) & (other == 0)), "not only through air"),
            (culling(lambda own, other, clear: (own > 0) & clear[other]), "of one kind"),
            (culling(lambda own, other, clear: clear[other] & (own != other)), "Air has no faces"),
        ],
    ),
)
