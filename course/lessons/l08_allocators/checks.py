from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from course.grading import Attempt, Exercise, Slip, Wrong, call, expect, expect_error, scenario
from course.grading.judge.cases import Call, Scenario
from course.views import theme
from course.views.arena import arena_map
from course.views.picture import Picture, Svg

LESSON = "08_allocators"
POISON, DATA = 0xDD, 1
Hole = tuple[int, int]
Event = tuple[int, str, int]


class Block(NamedTuple):
    offset: int
    size: int
    label: str
    frame: int


class Bump:
    """A bump allocator like the lesson's, that has handed out blocks of these sizes."""

    def __init__(self, sizes: list[int]) -> None:
        self.size, self.memory = 128, np.full(128, DATA, np.uint8)
        self.top, self.frame = 0, 0
        self.blocks: list[Block] = []
        for size, label in zip(sizes, "abcdef", strict=False):
            self.blocks.append(Block((self.top + 15) // 16 * 16, size, label, 0))
            self.top = self.blocks[-1].offset + size


def rewinding(about: str, sizes: list[int], kept: int) -> Scenario:
    def drive(answer: Any) -> Picture:
        bump, right = Bump(sizes), Bump(sizes[:kept])
        mark, top, before = right.top, bump.top, arena_map(bump, "Before the call")
        right.memory[mark:top] = POISON
        answer(bump, mark)
        given = {"mark": mark, "top_before": top}
        if bump.top != mark:
            message = "`bump.top` should be back at the mark, exactly, with no rounding."
            raise Wrong(message, before, **given, top_after=bump.top)
        if list(bump.blocks) != right.blocks:
            raise Wrong(
                "`bump.blocks` should keep just the blocks that start below the mark. "
                "One that starts at the mark was made after it.",
                before,
                **given,
                expected=[block.label for block in right.blocks],
                got=[block.label for block in bump.blocks],
            )
        if len(wrong := np.flatnonzero(bump.memory != right.memory)):
            at = int(wrong[0])
            why = "is still in use" if at < mark else "is above the old top"
            message = f"Byte {at} {why}, and must stay as it was."
            if mark <= at < top:
                message = f"Byte {at} was freed, but not poisoned. Do that before `top` moves."
            raise Wrong(message, before, **given)
        return arena_map(bump, f"After your rewind from {top} to {mark}")

    return scenario(about, drive)


def stale_mark(answer: Any) -> None:
    bump = Bump([20])
    with expect_error(ValueError, "A mark of 21, when `top` is 20,"):
        answer(bump, 21)
    expect(bump.top, 20, "bump.top")
    expect(len(bump.blocks), 1, "len(bump.blocks)")


REWIND_TO_MARK = Exercise(
    id="rewind_to_mark",
    lesson=LESSON,
    points=1,
    hints=[
        "The lesson's `next_frame` is a rewind to 0. What should it do to `top` and to `blocks` "
        "when the mark is not 0?",
        "Test the mark first. Then poison, while `bump.top` still says where the freed bytes end.",
        "`bump.memory[mark : bump.top] = 0xDD`. Keep the blocks with `block.offset < mark`, "
        "and last of all set `bump.top`.",
    ],
    cases=[
        rewinding("the worked example", [20, 24, 8], 1),
        rewinding("a block that starts exactly at the mark", [32, 16], 1),
        rewinding("a mark of 0", [8, 8], 0),
        rewinding("nothing was allocated since the mark", [20, 24], 2),
        scenario("a mark above the top", stale_mark),
        rewinding("four blocks, two of them after the mark", [24, 30, 16, 20], 2),
    ],
)


def merge_hole(
    holes: list[Hole], offset: int, size: int, left: bool = True, right: bool = True, gap: int = 0
) -> list[Hole]:
    start, end, apart = offset, offset + size, []
    for at, length in holes:
        if left and 0 <= offset - (at + length) <= gap:
            start = at
        elif right and 0 <= at - (offset + size) <= gap:
            end = at + length
        else:
            apart.append((at, length))
    return sorted([*apart, (start, end - start)])


def merge_one_side(holes: list[Hole], offset: int, size: int, left: bool) -> list[Hole]:
    merged = merge_hole(holes, offset, size, left, not left)
    return merged if len(merged) == len(holes) else merge_hole(holes, offset, size, not left, left)


def draw_holes(attempt: Attempt) -> Picture:
    holes, offset, size = attempt.args
    rows = {"given": holes, "expected": attempt.expected, "yours": attempt.got}
    scale = 600 / max(at + length for row in rows.values() for at, length in [*row, (0, 128)])
    svg = Svg(height=166)
    for number, (name, row) in enumerate(rows.items()):
        y = 18 + 40 * number
        svg.text(84, y + 15, name, anchor="end", bold=True)
        svg.rect(96, y, 600, 30, theme.SKY, radius=0)
        if name == "given":
            svg.rect(96 + offset * scale, y, size * scale, 30, theme.ORANGE, radius=0)
        for at, length in row:
            svg.rect(96 + at * scale, y, length * scale, 30, stroke=theme.TEXT, radius=0)
            if length * scale > 50:
                middle = 96 + (at + length / 2) * scale
                svg.text(middle, y + 15, f"({at}, {length})", size=12, anchor="middle")
    note = "Dark boxes are holes, blue bytes are in use, and the orange block is being freed."
    svg.text(360, 148, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(f"The given, expected and your holes. {note}")


MERGE_HOLE = Exercise(
    id="merge_hole",
    lesson=LESSON,
    points=2,
    reference=lambda holes, offset, size: merge_hole(holes, offset, size),
    off_limits=["course.memory.Persistent"],
    hints=[
        "Two holes touch when the first one's offset plus its size is the second one's offset. "
        "The freed block may touch a hole on neither side, on one, or on both.",
        "You need not treat those cases apart. Sort the holes with the new one among them, then "
        "walk along them, building a new list.",
        "For each hole: if the last one in your new list ends where this one starts, replace that "
        "last one with a longer one. Otherwise append this one.",
    ],
    cases=[
        call([], 32, 16, about="a full arena"),
        call([(96, 32)], 32, 16, about="no hole touches it"),
        call([(0, 32)], 32, 16, about="a hole ends where it starts"),
        call([(48, 80)], 32, 16, about="a hole starts where it ends"),
        call([(0, 32), (48, 16), (96, 32)], 32, 16, about="the worked example"),
        call([(0, 31), (49, 15)], 32, 16, about="one byte in use on each side"),
        call([(32, 16), (96, 32)], 0, 32, about="the first block of the arena"),
        call([(0, 16), (64, 32)], 96, 32, about="the last block of the arena"),
        call([(0, 16), (32, 16), (64, 16), (112, 16)], 48, 16, about="in the midst of four holes"),
    ],
    slips=[
        Slip(
            "The holes are right, but out of order. First fit needs them sorted by offset.",
            when=lambda a: sorted(map(tuple, a.got)) == a.expected != list(map(tuple, a.got)),
        ),
        Slip(
            "The hole that ends where the block starts was not merged with it.",
            like=partial(merge_hole, left=False),
        ),
        Slip(
            "The hole that starts where the block ends was not merged with it.",
            like=partial(merge_hole, right=False),
        ),
        *(
            Slip(
                "It merges on one side and then stops. This block joins two holes into one.",
                like=partial(merge_one_side, left=left),
            )
            for left in (True, False)
        ),
        Slip(
            "These holes do not touch: merging them would give away a byte that is in use.",
            like=partial(merge_hole, gap=1),
        ),
        Slip(
            "A hole is `(offset, size)`, not `(start, end)`.",
            when=lambda a: a.got == [(at, at + length) for at, length in a.expected] != a.expected,
        ),
        Slip(
            "Build a new list and return it. `holes.append` and `holes.sort` change the caller's.",
            when=lambda a: "must stay as it was" in a.message,
        ),
    ],
    draw=draw_holes,
)


def lives(log: list[Event], now: int) -> list[tuple[int, int, int, bool]]:
    """Each block's first frame, its offset, its last frame, and whether it was freed."""
    born, ended = {}, []
    for frame, what, offset in log:
        if what == "allocate":
            born[offset] = frame
        else:
            ended.append((born.pop(offset), offset, frame, True))
    return sorted(ended + [(frame, offset, now, False) for offset, frame in born.items()])


def overdue_blocks(log: list[Event], now: int) -> list[tuple[int, int]]:
    return [(first, offset) for first, offset, last, _ in lives(log, now) if last - first >= 4]


def overdue_if(test: Callable[[int, bool], bool]) -> Callable[..., list[tuple[int, int]]]:
    """An answer that judges each block by `test(age, was_freed)`."""
    return lambda log, now: [(a, at) for a, at, b, freed in lives(log, now) if test(b - a, freed)]


def draw_lives(attempt: Attempt) -> Picture | None:
    log, now = attempt.args
    blocks = lives(log, now)
    if not blocks:
        return None
    width, bottom = 500 / (now + 1), 44 + 26 * len(blocks)
    svg = Svg(height=bottom + 36)
    svg.text(90, 22, "frame", theme.MUTED, size=12, anchor="end")
    for frame in range(now + 1):
        svg.text(100 + (frame + 0.5) * width, 22, frame, theme.MUTED, size=12, anchor="middle")
    for row, (first, offset, last, freed) in enumerate(blocks):
        y = 50 + 26 * row
        svg.text(90, y, f"offset {offset}", size=13, anchor="end")
        for frame in range(first, last + 1):
            colour = theme.SKY if frame - first < 4 else theme.ORANGE
            svg.rect(101 + frame * width, y - 9, width - 2, 18, colour)
        svg.text(108 + (last + 1) * width, y, "freed" if freed else "still live", size=12)
    note = "Each row is one block. It is overdue if it lives on into an orange frame."
    svg.text(360, bottom + 14, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(f"The lives of {len(blocks)} blocks. {note}")


def story(about: str, now: int, *blocks: tuple[int, int, int | None]) -> Call:
    """A log of blocks, each given as its offset, its first frame and the frame that frees it."""
    log: list[Event] = []
    for offset, first, last in blocks:
        log.append((first, "allocate", offset))
        if last is not None:
            log.append((last, "free", offset))
    return call(sorted(log, key=lambda event: event[0]), now, about=about)


OVERDUE_BLOCKS = Exercise(
    id="overdue_blocks",
    lesson=LESSON,
    points=3,
    reference=overdue_blocks,
    normalize=lambda blocks: sorted(map(tuple, blocks)),
    off_limits=["course.memory.TempJob"],
    hints=[
        "Replay the log, and keep track of which blocks are live. A block can be found overdue at "
        "two moments: when it is freed, or when the log ends.",
        "Keep a dict from each live block's offset to the frame that allocated it. A free takes "
        "the offset out of the dict, so that the next block at that offset starts afresh.",
        "At a free, `born = live.pop(offset)`, and the block is overdue if `frame - born >= 4`. "
        "After the loop, test all that is left in the dict against `now`.",
    ],
    cases=[
        story("never freed", 6, (16, 0, None)),
        story("freed in good time", 6, (16, 0, 1)),
        story("still live, but young", 6, (16, 5, None)),
        story("freed, but too late", 7, (16, 0, 6)),
        story("three frames old, and four", 5, (0, 1, None), (32, 2, None)),
        story("freed after three frames, and after four", 6, (0, 1, 4), (32, 1, 5)),
        story("an empty log", 9),
        story("one offset, used twice in good time", 7, (0, 0, 1), (0, 5, 7)),
        story("one offset, overdue twice", 9, (0, 0, 4), (0, 4, None)),
        story("the worked example", 7, (0, 0, 2), (32, 1, 6), (0, 3, None), (64, 6, None)),
    ],
    slips=[
        Slip(
            "Each block is `(frame, offset)`, with the frame that allocated it first.",
            when=lambda a: a.expected and a.got == sorted((at, f) for f, at in a.expected),
        ),
        Slip(
            "A block that is never freed has no `free` in the log. See what is left at the end.",
            like=overdue_if(lambda age, freed: freed and age >= 4),
        ),
        Slip(
            "A block that is still live is not overdue until it is four frames old.",
            like=overdue_if(lambda age, freed: not freed or age >= 4),
        ),
        Slip(
            "A block that was freed late was overdue too. Test its age when it is freed.",
            like=overdue_if(lambda age, freed: not freed and age >= 4),
        ),
        Slip(
            "A block from frame 1 is overdue in frame 5. Compare its age with `>= 4`.",
            like=overdue_if(lambda age, freed: age > 4),
        ),
        Slip(
            "A block may be freed at the age of three frames. It is overdue only at four.",
            like=overdue_if(lambda age, freed: age >= 3),
        ),
        Slip(
            "An offset is used again after its block is freed, and that is a new block.",
            when=lambda a: a.case.description.startswith("one offset") and a.error is None,
        ),
    ],
    draw=draw_lives,
)
