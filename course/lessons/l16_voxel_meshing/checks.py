import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from course.grading import Exercise, Slip, Wrong, call, lines_run, scenario
from course.grading.judge.cases import Attempt
from course.validate import Array
from course.views import theme
from course.views.picture import Picture, Svg

LESSON = "16_voxel_meshing"
SIZE = 16
Coord = tuple[int, ...]


def chunk_and_cell(position: tuple[float, ...]) -> tuple[Coord, Coord]:
    chunk, cell = zip(*(divmod(math.floor(part), SIZE) for part in position), strict=True)
    return chunk, cell


def whole_numbers(answer: Any) -> None:
    chunk, cell = answer((1.5, 2.5, -3.5))
    if not all(isinstance(part, int | np.integer) for part in (*chunk, *cell)):
        raise Wrong(
            "A float cannot be an index. `//` and `%` give floats when they get floats, so make "
            "each coordinate an int first.",
            got=(chunk, cell),
        )


CHUNK_AND_CELL = Exercise(
    id="chunk_and_cell",
    lesson=LESSON,
    points=1,
    reference=chunk_and_cell,
    off_limits=["course.voxels.blocks.locate"],
    hints=[
        "Take two steps for each axis: from the point to its block, then from the block to a "
        "chunk and a cell.",
        "`int(-0.5)` is 0, but that point is in block -1. `math.floor` always rounds down.",
        "With `x = math.floor(position[0])`, the chunk is `x // SIZE` and the cell is `x % SIZE`.",
    ],
    cases=[
        call((37, 5, 16), about="whole numbers above zero"),
        call((15.75, 0.25, 31.5), about="points inside blocks"),
        call((-1, -16, -17), about="whole numbers below zero"),
        call((37.5, -0.5, -16), about="the worked example"),
        call((-16.25, -15.75, -1e-20), about="just beyond a border"),
        call((1e9 + 0.5, -1e9 - 0.5, 0.0), about="far from home"),
        scenario("the parts are ints", whole_numbers),
    ],
    slips=[
        Slip(
            "`int()` rounds toward zero, so it takes -0.5 to block 0. Round down.",
            like=lambda p: chunk_and_cell(tuple(map(int, p))),
        ),
        Slip(
            "15.75 is still inside block 15. Round down, not to the nearest.",
            like=lambda p: chunk_and_cell(tuple(map(round, p))),
        ),
        Slip(
            "`int(x / 16)` rounds toward zero, which makes chunk 0 nearly twice as wide. Use `//`.",
            when=lambda a: (
                tuple(a.got[0]) != a.expected[0]
                and list(a.got[0]) == [int(part / SIZE) for part in a.args[0]]
            ),
        ),
        Slip(
            "A cell is a whole number. Find the block first, with `math.floor`.",
            when=lambda a: any(part % 1 for part in a.got[1]),
        ),
        Slip(
            "A float just below 0 gives 16.0 under `% 16`. Round down first, then divide.",
            when=lambda a: SIZE in a.got[1],
        ),
        Slip("Return the chunk first, then the cell.", like=lambda p: chunk_and_cell(p)[::-1]),
    ],
)


def build_halo(kinds: Array, neighbors: list[Array | None]) -> Array:
    padded = np.pad(kinds, 1)
    for side, other in enumerate(neighbors):
        if other is not None:
            axis, high = divmod(side, 2)
            np.moveaxis(padded, axis, 0)[-high, 1:-1, 1:-1] = np.take(other, high - 1, axis)
    return padded


def numbered(size: int, first: int) -> Array:
    return ((np.arange(size**3) + first - 1) % 251 + 1).astype(np.uint8).reshape(size, size, size)


def six(size: int) -> list[Array | None]:
    return [numbered(size, 10 * side + 11) for side in range(6)]


def from_far_layers(kinds: Array, neighbors: list[Any]) -> Array:
    flipped = [it if it is None else np.flip(it, side // 2) for side, it in enumerate(neighbors)]
    return build_halo(kinds, flipped)


def draw_halos(attempt: Attempt) -> Picture | None:
    """The slice in which the two differ most."""
    expected, got = attempt.expected, np.asarray(attempt.got)
    if got.shape != expected.shape or len(got) > 6 or got.dtype.kind not in "iuf":
        return None
    z = 1 + int(np.argmax((expected != got)[:, :, 1:-1].sum(axis=(0, 1))))
    if (expected[:, :, z] == got[:, :, z]).all() and (expected != got).any():
        z = int(np.argwhere(expected != got)[0, 2])
    size, cell = len(got), 34
    svg = Svg(height=64 + size * cell)
    for left, title, padded in (150, "expected", expected), (420, "yours", got):
        svg.text(left, 24, f"{title}, at z = {z}", bold=True)
        for (x, y), kind in np.ndenumerate(padded[:, :, z]):
            inner = min(x, y, z) > 0 and max(x, y, z) < size - 1
            fill = theme.BLUE if inner else theme.GRID if kind else theme.SLATE
            u, v = left + x * cell, 44 + (size - 1 - y) * cell
            wrong = theme.ORANGE if kind != expected[x, y, z] else None
            svg.rect(u, v, cell - 3, cell - 3, fill, stroke=wrong, stroke_width=2.5)
            svg.text(u + cell / 2 - 1.5, v + cell / 2 - 1.5, f"{kind:g}", size=13, anchor="middle")
    svg.text(24, 44 + size * cell / 2, "x across, y up", theme.MUTED, size=12)
    return svg.picture("A slice of the expected array beside yours, with differences outlined.")


BUILD_HALO = Exercise(
    id="build_halo",
    lesson=LESSON,
    points=2,
    reference=build_halo,
    hints=[
        "Start from `np.pad(kinds, 1)`, which is right if all six neighbours are air. Then fill "
        "in one side at a time.",
        "The neighbour at -x touches the chunk with its last layer, `neighbors[0][-1]`. That goes "
        "into the first layer of the result, but not into that layer's rim.",
        "`padded[0, 1:-1, 1:-1] = neighbors[0][-1, :, :]` and `padded[-1, 1:-1, 1:-1] = "
        "neighbors[1][0, :, :]`. For y and z, move the index along. Skip any that `is None`.",
    ],
    cases=[
        call(numbered(2, 1), [*six(2)[:2], *[None] * 4], about="neighbours along x only"),
        call(numbered(2, 1), [None, None, *six(2)[2:4], None, None], about="along y only"),
        call(numbered(2, 1), [*[None] * 4, *six(2)[4:]], about="along z only"),
        call(numbered(2, 1), [None] * 6, about="alone in the air"),
        call(numbered(2, 1), [None, *six(2)[1:3], None, None, six(2)[5]], about="one on each axis"),
        call(numbered(3, 100), six(3), about="all six"),
        call(numbered(SIZE, 1), six(SIZE), about="real chunks"),
    ],
    slips=[
        Slip(
            "Those are the neighbours' far layers. The one on the low side touches the chunk with "
            "its last layer, and the one on the high side with its first.",
            like=from_far_layers,
        ),
        Slip(
            "Low and high are swapped. In each pair of `SIDES`, the negative side comes first.",
            like=lambda kinds, others: build_halo(kinds, [others[side ^ 1] for side in range(6)]),
        ),
        Slip(
            "The halo is still all air. Copy a layer of each neighbour into it.",
            like=lambda kinds, others: np.pad(kinds, 1),
        ),
        Slip(
            "A neighbour may be `None`, which has no layers. Leave that side as air.",
            when=lambda a: "NoneType" in str(a.error),
        ),
        Slip(
            "An array is neither true nor false. Test a neighbour with `is None`.",
            when=lambda a: "truth value" in str(a.error),
        ),
        Slip(
            "A layer is `n` by `n`, with `n = len(kinds)`, and a side of the result is `n + 2` by "
            "`n + 2`. Write into its middle, with `1:-1` on the other two axes.",
            when=lambda a: "broadcast" in str(a.error),
        ),
    ],
    draw=draw_halos,
)


def leaving(cell: Coord, last: int = SIZE - 1) -> list[int]:
    """On each axis, the step that takes a block out of its chunk, or 0."""
    return [(part == last) - (part == 0) for part in cell]


def beside(chunk: Coord, steps: list[int]) -> list[Coord]:
    moves = [move for move in np.diag(steps) if move.any()]
    return [chunk, *(tuple((move + chunk).tolist()) for move in moves)]


def chunks_touched(chunk: Coord, cell: Coord) -> list[Coord]:
    return beside(chunk, leaving(cell))


def with_diagonals(chunk: Coord, cell: Coord) -> list[Coord]:
    spans = ({part, part + step} for part, step in zip(chunk, leaving(cell), strict=True))
    return list(itertools.product(*spans))


CHUNKS_TOUCHED = Exercise(
    id="chunks_touched",
    lesson=LESSON,
    points=2,
    reference=chunks_touched,
    normalize=lambda chunks: sorted(map(tuple, chunks)),
    hints=[
        "The block's own chunk always needs a new mesh. Which cells does a neighbour copy into "
        "its halo?",
        "Look at each axis by itself. A cell of 0 is in the halo of the chunk before, and a cell "
        "of 15 in that of the chunk after. A block can be on up to three borders.",
        "Start with `{chunk}`. For each axis where the cell is 0 or `SIZE - 1`, add a copy of "
        "`chunk` with that one coordinate changed by -1 or +1.",
    ],
    cases=[
        call((0, 0, 0), (8, 8, 8), about="the middle of a chunk"),
        call((4, 0, 0), (15, 8, 8), about="the worked example"),
        call((0, 0, 0), (8, 0, 8), about="the floor of a chunk"),
        call((2, -3, 5), (1, 14, 1), about="near three borders, but on none"),
        call((0, 0, -1), (3, 3, 15), about="a border along z"),
        call((0, 0, 0), (0, 15, 8), about="an edge"),
        call((-1, 7, 2), (15, 0, 0), about="a corner"),
        call((5, 5, 5), (0, 0, 0), about="the lowest corner"),
        call((5, 5, 5), (15, 15, 15), about="the highest corner"),
    ],
    slips=[
        Slip(
            "The block's own chunk needs a new mesh too.",
            like=lambda chunk, cell: chunks_touched(chunk, cell)[1:],
        ),
        Slip(
            "The last cell of a chunk is 15, and a block there is in the next chunk's halo.",
            like=lambda chunk, cell: beside(chunk, leaving(cell, SIZE)),
        ),
        Slip(
            "Each axis has two borders. Cell 0 is in the halo of the chunk before.",
            like=lambda chunk, cell: beside(chunk, [max(step, 0) for step in leaving(cell)]),
        ),
        Slip(
            "No face looks along a diagonal, so a chunk that shares only an edge or a corner "
            "keeps its mesh. Change one coordinate at a time.",
            like=with_diagonals,
        ),
        Slip(
            "A block can be on two or three borders at once. Test every axis: an `elif` or an "
            "early `return` stops at the first.",
            when=lambda a: len(a.got) == 2 < len(a.expected),
        ),
        Slip(
            "That is safe, but wasteful. A neighbour counts only if the block lies against it.",
            when=lambda a: len(a.got) == 7,
        ),
    ],
)


def merge_meshes(meshes: dict[Coord, Array], corner: Coord) -> Array:
    return shifted(meshes, lambda chunk: (chunk - corner) * SIZE)


def shifted(meshes: dict[Coord, Array], offset: Callable[[Array], Any]) -> Array:
    parts = [mesh + np.pad(offset(np.array(chunk)), (0, 3)) for chunk, mesh in meshes.items()]
    return np.concatenate([np.empty((0, 6), np.int16), *parts]).astype(np.int16)


def faces(*rows: list[int]) -> Array:
    return np.array(rows, np.int16).reshape(-1, 6)


def in_any_order(mesh: Any) -> Any:
    rows = np.asarray(mesh)
    return rows[np.lexsort(rows.T[::-1])] if rows.ndim == 2 and rows.size else rows


def whole_meshes_at_once(answer: Any) -> None:
    meshes = {(x, 0, 0): np.ones((1000, 6), np.int16) for x in range(2)}
    lines = lines_run(answer, meshes, (0, 0, 0))
    if lines > 500:
        raise Wrong(
            f"Two meshes of 1,000 faces took {lines:,} lines of Python. Move all the faces of a "
            "chunk at once, with `[:, :3]`."
        )
    if np.asarray(answer(meshes, (0, 0, 0))).dtype.kind not in "iu":
        raise Wrong("A mesh holds whole numbers. `np.empty` and `np.zeros` need `np.int16`.")


ONE, TWO = faces([1, 2, 3, 5, 4, 0]), faces([0, 15, 0, 3, 1, 0], [15, 0, 7, 1, 11, 2])

MERGE_MESHES = Exercise(
    id="merge_meshes",
    lesson=LESSON,
    points=3,
    reference=merge_meshes,
    normalize=in_any_order,
    off_limits=["course.voxels.meshing.merge"],
    hints=[
        "`mesh_pair` in the lesson did this for two chunks. How many blocks is each chunk from "
        "`corner`, along each axis?",
        "The offset is `(chunk - corner) * SIZE`, with arrays. Add it to the first three columns "
        "of a copy of the faces, and join the copies with `np.concatenate`.",
        "Start the list of parts with `np.empty((0, 6), np.int16)`, so that there is always one. "
        "For each chunk: `part = faces.copy()`, then `part[:, :3] += offset`.",
    ],
    cases=[
        call({(1, 0, 0): ONE}, (0, 0, 0), about="one face, one chunk along"),
        call({(12, 0, -2): ONE}, (10, 0, -3), about="the worked example"),
        call({(-1, -1, -1): TWO, (0, 1, -1): ONE}, (-1, -1, -1), about="two chunks"),
        call({(0, 0, 0): faces(), (0, 0, 2): TWO}, (0, 0, 0), about="a chunk with no faces"),
        call({}, (0, 0, 0), about="no chunks"),
        call({(62_501, 0, -62_500): TWO}, (62_500, -1, -62_502), about="a million blocks out"),
        scenario("no loop over the faces", whole_meshes_at_once),
    ],
    slips=[
        Slip(
            "The offset is in chunks, and faces are in blocks. Multiply it by `SIZE`.",
            like=lambda meshes, corner: shifted(meshes, lambda chunk: chunk - corner),
        ),
        Slip(
            "Those count from the world's origin. Subtract `corner` from each chunk first.",
            like=lambda meshes, corner: shifted(meshes, lambda chunk: chunk * SIZE),
        ),
        Slip(
            "The faces have not moved. Each chunk's own count from its own first block.",
            like=lambda meshes, corner: shifted(meshes, lambda chunk: 0 * chunk),
        ),
        Slip(
            "`+=` writes into the chunk's own mesh, which would move again at the next merge. "
            "Take a copy first.",
            when=lambda a: "changed" in a.message and "meshes" in a.message,
        ),
        Slip(
            "With no meshes, return an array of shape `(0, 6)`. `np.concatenate` needs one part.",
            when=lambda a: not a.args[0],
        ),
        Slip(
            "Those coordinates do not fit an `int16`. Subtract `corner` before you convert them.",
            when=lambda a: isinstance(a.error, OverflowError),
        ),
    ],
)
