import re
from typing import Any, NamedTuple

import numpy as np

from course.grading import (
    Attempt,
    Exercise,
    Slip,
    Wrong,
    call,
    expect,
    expect_error,
    lines_run,
    scenario,
)
from course.grading.judge.cases import Call, Scenario
from course.grading.judge.kernels import interpreted, swapped
from course.grading.judge.reach import Reach
from course.lessons.l09_containers.views import (
    MOST_SLOTS,
    Table,
    filled,
    lost_keys,
    probe_picture,
    probes,
)
from course.validate import Array
from course.views import theme
from course.views.picture import Picture, Svg

LESSON = "09_containers"
OFF_LIMITS = ["course.memory"]
ASSIGNS_A_FIELD = Slip(
    "A namedtuple's arrays cannot be replaced, only written into. `length` is an array of one "
    "number, so change `length[0]`.",
    when=lambda a: re.search(r"lowering \w+\(.*\)\.\w+ = |can't set attribute", str(a.error)),
)


class Ring(NamedTuple):
    items: Array
    head: Array
    length: Array


def ring_of(items: list[int], head: int, length: int) -> Ring:
    return Ring(np.array(items, np.int64), np.array([head]), np.array([length]))


def ring_push(ring: Ring, item: int) -> None:
    ring.items[(ring.head[0] + ring.length[0]) % len(ring.items)] = item
    ring.length[0] += 1


def push_ignoring_head(ring: Ring, item: int) -> None:
    ring_push(ring._replace(head=np.array([0])), item)


def pushing(about: str, items: list[int], head: int, length: int) -> Call:
    return call(ring_of(items, head, length), 99, changes=["ring"], about=about)


def full_ring(answer: Any) -> None:
    ring = ring_of([3, 1, 2], 1, 3)
    with expect_error(OverflowError, "Pushing onto a full ring"):
        answer(ring, 99)
    expect(ring, ring_of([3, 1, 2], 1, 3), "ring")


def draw_rings(attempt: Attempt) -> Picture:
    svg = Svg(height=172)
    rings = {"given": attempt.args[0], "expected": attempt.expected, "yours": attempt.got}
    for row, (name, ring) in enumerate(rings.items()):
        y, head, length = 18 + 42 * row, ring.head[0], ring.length[0]
        svg.text(104, y + 16, name, anchor="end", bold=True)
        for slot, item in enumerate(ring.items):
            queued = (slot - head) % len(ring.items) < length
            fill, ink = (theme.SKY, theme.NAVY) if queued else (theme.SLATE, theme.MUTED)
            outline = theme.ORANGE if slot == head else None
            svg.rect(120 + 66 * slot, y, 60, 32, fill, stroke=outline, stroke_width=3)
            svg.text(150 + 66 * slot, y + 16, item, ink, anchor="middle")
        svg.text(132 + 66 * len(ring.items), y + 16, f"head {head}, length {length}", size=13)
    note = "Blue items are in the queue. The head has an orange outline."
    svg.text(360, 154, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(f"The given, expected and your ring. {note}")


RING_PUSH = Exercise(
    id="ring_push",
    lesson=LESSON,
    points=1,
    reference=ring_push,
    kernel=True,
    off_limits=OFF_LIMITS,
    hints=[
        "Start from the lesson's `append`. Only the slot that the item goes in is different.",
        "The items take `length` slots from `head` on, so the first free slot is `length` after "
        "`head`. That may be past the end of the array.",
        "After the test for a full ring, write to slot "
        "`(ring.head[0] + ring.length[0]) % len(ring.items)`, and add 1 to `ring.length[0]`.",
    ],
    cases=[
        pushing("an empty ring", [0, 0, 0, 0], 0, 0),
        pushing("the head has moved on", [0, 11, 0, 0], 1, 1),
        pushing("the worked example", [0, 0, 11, 12], 2, 2),
        pushing("the last free slot, which holds an old item", [12, 7, 11], 2, 2),
        pushing("a ring of one slot", [0], 0, 0),
        scenario("a full ring", full_ring),
        pushing("the queue already goes round the end", [13, 0, 0, 0, 11, 12], 4, 3),
    ],
    slips=[
        ASSIGNS_A_FIELD,
        Slip("The queue starts at `head`, not at slot 0.", like=push_ignoring_head),
        Slip(
            "The item is there, but `ring.length[0]` does not count it.",
            like=lambda ring, item: ring_push(ring._replace(length=ring.length.copy()), item),
        ),
        Slip(
            "After the last slot comes slot 0. Take the remainder by `len(ring.items)`.",
            when=lambda a: isinstance(a.error, IndexError),
        ),
        Slip(
            "This ring has room. It is full only when its length is `len(ring.items)`.",
            when=lambda a: isinstance(a.error, OverflowError),
        ),
        Slip(
            "A push leaves `head` alone: the oldest item is still the oldest.",
            when=lambda a: a.got.head[0] != a.expected.head[0],
        ),
    ],
    draw=draw_rings,
)


class MultiMap(NamedTuple):
    heads: Array
    links: Array
    keys: Array
    values: Array
    length: Array


def chain_add(table: MultiMap, key: int, value: int) -> None:
    entry, bucket = table.length[0], key % len(table.heads)
    table.keys[entry], table.values[entry] = key, value
    table.links[entry], table.heads[bucket] = table.heads[bucket], entry
    table.length[0] += 1


def chained(keys: list[int], buckets: int = 4, capacity: int = 6) -> MultiMap:
    links, stored, values = np.full(capacity, -1), *np.zeros((2, capacity), np.int64)
    table = MultiMap(np.full(buckets, -1), links, stored, values, np.array([0]))
    for number, key in enumerate(keys, 1):
        chain_add(table, key, 10 * number)
    return table


def adding(about: str, keys: list[int], buckets: int = 4, capacity: int = 6) -> Call:
    table = chained(keys[:-1], buckets, capacity)
    return call(table, keys[-1], 10 * len(keys), changes=["table"], about=about)


def full_multimap(answer: Any) -> None:
    table = chained([7, 5], capacity=2)
    with expect_error(OverflowError, "Adding to a full multi-map"):
        answer(table, 7, 30)
    expect(table, chained([7, 5], capacity=2), "table")


FULL_MULTIMAP = scenario("a full multi-map", full_multimap)


def draw_chains(attempt: Attempt) -> Picture:
    buckets = len(attempt.expected.heads)
    svg = Svg(height=76 + 32 * buckets)
    for left, name, table in (20, "expected", attempt.expected), (370, "yours", attempt.got):
        svg.text(left, 22, name, bold=True)
        for bucket, entry in enumerate(table.heads):
            x, y, seen = left + 58, 54 + 32 * bucket, set[int]()
            svg.text(left, y, f"bucket {bucket}", theme.MUTED, size=12)
            while 0 <= entry < len(table.keys) and entry not in seen and len(seen) < 4:
                seen.add(entry)
                svg.arrow(x, y, x + 16, y)
                svg.rect(x + 17, y - 12, 50, 24, theme.SKY)
                pair = f"{table.keys[entry]}: {table.values[entry]}"
                svg.text(x + 42, y, pair, theme.NAVY, size=12, anchor="middle")
                x, entry = x + 68, table.links[entry]
            if entry in seen:
                svg.text(x + 6, y, "round for ever", theme.ORANGE, size=12)
    note = "What a search finds in each bucket's chain, as key: value."
    svg.text(360, svg.height - 18, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(f"The expected chains and yours. {note}")


CHAIN_ADD = Exercise(
    id="chain_add",
    lesson=LESSON,
    points=2,
    reference=chain_add,
    kernel=True,
    off_limits=OFF_LIMITS,
    hints=[
        "There are two halves: append the entry as you would to a list, then put it at the front "
        "of its bucket's chain. Read `values_of` to see how the chain will be followed.",
        "The new entry's number is `table.length[0]`. Its link must lead to the entry that was "
        "first in the bucket until now, so read the head before you overwrite it.",
        "`table.links[entry] = table.heads[bucket]`, and then `table.heads[bucket] = entry`. "
        "An empty bucket needs no special case, since its head is -1.",
    ],
    cases=[
        adding("an empty multi-map", [3]),
        adding("another bucket", [7, 5]),
        adding("a second value for a key", [7, 7]),
        adding("two keys share a bucket", [7, 5, 3]),
        adding("a negative key", [7, -1]),
        adding("the last free entry, and three buckets", [7, 5, 4], 3, 3),
        adding("more entries than buckets", [1, 2, 3], 2),
        FULL_MULTIMAP,
        adding("the worked example", [7, 5, 3, 7]),
    ],
    slips=[
        ASSIGNS_A_FIELD,
        Slip(
            "Test for a full multi-map first. It is full when `length[0]` is `len(table.keys)`.",
            when=lambda a: a.case is FULL_MULTIMAP and isinstance(a.error, IndexError),
        ),
        Slip(
            "The entry links to itself. Read the bucket's old head before you overwrite it.",
            when=lambda a: a.got.links[a.args[0].length[0]] == a.args[0].length[0],
        ),
        Slip(
            "The bucket is `key % len(table.heads)`, and there are `len(table.keys)` entries.",
            when=lambda a: isinstance(a.error, IndexError | OverflowError),
        ),
        Slip(
            "Every add makes a new entry, even for a key that is there. Count it in `length[0]`.",
            when=lambda a: a.got.length[0] == a.args[0].length[0],
        ),
        Slip(
            "The new entry does not link to the old head, so the rest of the chain is lost.",
            when=lambda a: (
                (a.got.heads == a.expected.heads).all() and (a.got.links != a.expected.links).any()
            ),
        ),
        Slip(
            "The head of bucket `key % len(table.heads)` must become the new entry's number.",
            when=lambda a: (a.got.heads != a.expected.heads).any(),
        ),
    ],
    draw=draw_chains,
)


def remove_and_look(answer: Any, table: Table, key: int) -> None:
    """Remove `key`, and raise unless the table then holds just the other keys, all in reach."""
    slots = len(table.keys)
    before = [int(k) if used else None for k, used in zip(table.keys, table.used, strict=True)]
    kept = sorted(other for other in before if other is not None and other != key)
    returned = answer(table, key)

    def wrong(message: str, look_for: int = key) -> Wrong:
        title = f"Your table, and a search for {look_for}"
        picture = probe_picture(table, look_for, title=title) if slots <= MOST_SLOTS else None
        return Wrong(message, picture, slots_before=before, key_to_remove=key)

    stored = sorted(table.keys[table.used].tolist())
    if key in stored:
        raise wrong(f"Key {key} is still in a used slot.")
    if stored != kept:
        raise wrong(
            f"The used slots should hold the keys {kept}, but they hold {stored}. "
            "When a key moves, the slot that it left must end up empty or be filled by another."
        )
    for lost in lost_keys(table):
        home, slot = lost % slots, int(np.flatnonzero(table.used & (table.keys == lost))[0])
        if slot != before.index(lost):
            why = f"It was moved to slot {slot}, but its search starts at its home, slot {home}."
        elif slot < home:
            why = "Its cluster goes round the end of the array, and there is a gap in it."
        else:
            why = f"Its search stops at the gap in slot {probes(table, lost)[-1]}."
        raise wrong(f"Key {lost} can no longer be found. {why}", lost)
    for slot in np.flatnonzero(table.used & (table.values != 10 * table.keys)).tolist():
        moved = int(table.keys[slot])
        raise wrong(f"Key {moved} has the wrong value. Move each value with its key.", moved)
    expect(table.length[0], len(kept), "table.length[0]")
    expect(returned, key in before, "result")


def removing(about: str, keys: list[int], key: int) -> Scenario:
    def drive(answer: Any) -> Picture:
        table = filled(keys, 8)
        remove_and_look(answer, table, key)
        return probe_picture(table, keys[-1], title=f"You removed {key}. A search for {keys[-1]}")

    return scenario(about, drive)


def emptying(answer: Any) -> None:
    random = np.random.default_rng(9)
    for _ in range(12):
        keys = random.choice(np.arange(-20, 60), 9, replace=False).tolist()
        table = filled(keys, 11)
        for key in random.permutation(keys).tolist():
            remove_and_look(answer, table, key)


def only_the_cluster(answer: Any) -> None:
    table = filled([*range(0, 2048, 4), 2048, 4096], 2048)
    with swapped(answer, Reach.of(answer), interpreted) as plain:  # So that helpers count too.
        lines = lines_run(plain, table, 0)
    if lines > 400:
        raise Wrong(
            f"It ran {lines:,} lines to remove a key from a cluster of three, in a map of 2,048 "
            "slots. Only the keys up to the next empty slot can be affected."
        )


REMOVE_KEY = Exercise(
    id="remove_key",
    lesson=LESSON,
    points=3,
    kernel=True,
    off_limits=OFF_LIMITS,
    hints=[
        "Which keys can a new gap hide? Only those that lie after it, up to the next empty slot.",
        "You need not work out where each of those belongs. Take it out of its slot, and ask "
        "`find_slot` where it would go now.",
        "Empty the key's slot and lower the length. Then step on, with `% len(table.keys)`, while "
        "the slot is used: mark it unused, call `find_slot` for its key, and write the key, the "
        "value and `used` there.",
    ],
    cases=[
        removing("a key on its own", [3], 3),
        removing("a key that is not there", [3, 11], 19),
        removing("the last key of a cluster", [3, 11], 11),
        removing("the first of two keys with one home", [3, 11], 3),
        removing("the next key is at its own home", [3, 4], 3),
        removing("three keys with one home", [3, 11, 19], 3),
        removing("the worked example", [3, 11, 5, 19], 11),
        removing("a cluster that goes round the end", [7, 15, 23], 7),
        removing("round the end, past a key that is at home", [7, 0, 15], 7),
        removing("a key in slot 0 whose home is the last slot", [7, 15, 0], 15),
        scenario("crowded maps, emptied one key at a time", emptying),
        scenario("a large map", only_the_cluster),
        removing("a long cluster of mixed homes", [2, 10, 3, 5, 18], 2),
    ],
    slips=[
        ASSIGNS_A_FIELD,
        Slip(
            "After the last slot comes slot 0. Step on with `(slot + 1) % len(table.keys)`.",
            when=lambda a: isinstance(a.error, IndexError),
        ),
    ],
)
