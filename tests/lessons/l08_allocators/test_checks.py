from course.memory import Persistent
from tests.lessons.harness import Proof, prove


def by_popping(bump, mark):
    if not mark <= bump.top:
        raise ValueError
    while bump.blocks and bump.blocks[-1].offset + bump.blocks[-1].size > mark:
        bump.blocks.pop()
    while bump.top > mark:
        bump.top -= 1
        bump.memory[bump.top] = 221


def poisons_too_late(bump, mark):
    bump.top = mark
    bump.blocks = [block for block in bump.blocks if block.offset < mark]
    bump.memory[mark : bump.top] = 0xDD


def poisons_everything(bump, mark):
    by_popping(bump, mark)
    bump.memory[mark:] = 0xDD


def keeps_the_block_at_the_mark(bump, mark):
    kept = [block for block in bump.blocks if block.offset <= mark]
    by_popping(bump, mark)
    bump.blocks = kept


def by_edges(holes, offset, size):
    starts = {at for at, _ in holes} | {offset}
    ends = {at + length for at, length in holes} | {offset + size}
    return [[a, b - a] for a, b in zip(sorted(starts - ends), sorted(ends - starts), strict=True)]


def first_neighbour_only(holes, offset, size):
    for i, (at, length) in enumerate(holes):
        if at + length == offset or offset + size == at:
            return [*holes[:i], (min(at, offset), length + size), *holes[i + 1 :]]
    return sorted([*holes, (offset, size)])


def in_place(holes, offset, size):
    holes[:] = by_edges(holes, offset, size)
    return holes


def looking_ahead(log, now, limit=4):
    for i, (frame, what, offset) in enumerate(log):
        end = next((later for later, _, at in log[i + 1 :] if at == offset), now)
        if what == "allocate" and end >= frame + limit:
            yield [frame, offset]


def only_the_living(log, now):
    last = {offset: (frame, what) for frame, what, offset in log}
    return [(f, at) for at, (f, what) in last.items() if what == "allocate" and now - f >= 4]


def one_block_an_offset(log, now):
    return list({offset: (frame, offset) for frame, offset in looking_ahead(log, now)}.values())


def remembering(frees=True, newest=True, copies=True):
    def answer(heap, kept, seen, most):
        if seen and not kept and not copies and seen.size <= 4 * most:
            return seen
        data = b"".join(block.bytes.tobytes() for block in (kept, seen) if block)
        if kept and frees:
            heap.free(kept)
        if not data:
            return None
        data = data[-4 * most :] if newest else data[: 4 * most]
        block = heap.allocate(len(data))
        block.bytes[:] = list(data)
        return block

    return answer


test_proofs = prove(
    Proof(
        "rewind_to_mark",
        right=[by_popping],
        wrong=[
            (poisons_too_late, "before `top` moves"),
            (poisons_everything, "above the old `top`"),
            (keeps_the_block_at_the_mark, "starts at the mark"),
            (lambda bump, mark: by_popping(bump, min(mark, bump.top)), "ValueError"),
        ],
    ),
    Proof(
        "merge_hole",
        right=[by_edges],
        wrong=[
            (first_neighbour_only, "one side and then stops"),
            (lambda holes, *block: sorted([*holes, block]), "ends where the block starts"),
            (lambda holes, *block: [*holes, block], "is 96, but it should be 32"),
            (in_place, "changed `holes`"),
            (lambda holes, offset, size: Persistent(size).holes, "off limits"),
        ],
    ),
    Proof(
        "overdue_blocks",
        right=[looking_ahead],
        wrong=[
            (only_the_living, "freed late"),
            (lambda log, now: looking_ahead(log, now, 5), ">= 4"),
            (lambda log, now: looking_ahead(log, now, 3), "only at four"),
            (one_block_an_offset, "a new block"),
            (lambda log, now: [pair[::-1] for pair in looking_ahead(log, now)], "(frame, offset)"),
        ],
    ),
    Proof(
        "keep_sightings",
        right=[remembering()],
        wrong=[
            (remembering(frees=False), "`len(heap.blocks)` is 2"),
            (remembering(newest=False), "the oldest that go"),
            (remembering(copies=False), "`len(heap.blocks)` is 0"),
        ],
    ),
)
