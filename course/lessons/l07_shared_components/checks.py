import itertools
from collections.abc import Hashable
from typing import Any

import numpy as np

from course.ecs import pinned_value
from course.grading import (
    Case,
    Dice,
    Exercise,
    Slip,
    Wasteful,
    call,
    lines_run,
    program,
    scenario,
)
from course.lessons.l07_shared_components import pictures, reference

LESSON = "07_shared_components"


def stored(about: str, *calls: str) -> Case:
    return program("store = SharedStore()", *(f"store.{each}" for each in calls), about=about)


def take(*values: Hashable) -> list[str]:
    return [f"acquire({value!r})" for value in values]


def drop(*indices: int) -> list[str]:
    return [f"release({index})" for index in indices]


def any_calls(dice: Dice) -> Case:
    store, held = reference.SharedStore(), list[int]()

    def step() -> str:
        if held and dice.chance():
            store.release(index := held.pop(dice.whole(0, len(held) - 1)))
            return f"release({index})"
        value: Hashable = dice.of("cod", "eel", 0, None, "", 2, (1, 2.5), -1, -2)
        held.append(store.acquire(value))
        return f"acquire({value!r})"

    return stored("", *dice.some(step, 24))


def nothing_is_searched(answer: Any) -> None:
    comparisons = 0

    class Counted(int):
        __hash__ = int.__hash__

        def __eq__(self, other: object) -> bool:
            nonlocal comparisons
            comparisons += 1
            return int(self) == other

    store = answer()
    lines = lines_run(
        lambda: [
            store.release(i) for i in [store.acquire(Counted(n % 200)) for n in range(400)][::-1]
        ]
    )
    if comparisons > 4000 or lines > 20_000:
        raise Wasteful(
            f"800 calls compared values {comparisons:,} times, and ran {lines:,} lines. "
            "With a dict each way, value to index and back, both methods do without a search."
        )


SHARED_STORE = Exercise(
    id="SharedStore",
    lesson=LESSON,
    points=2,
    reference=reference.SharedStore,
    off_limits=["course.ecs"],
    hints=[
        "Besides `values`, you need to know three things: each value's index, each index's number "
        "of references, and which indices are free.",
        "Use two more dicts and a list. `append` and `pop()` give back the last freed index "
        "first. If none is free, the new index is `len(self.values) + 1`.",
        "In `acquire`, make the entries for a value that is not known yet, with a count of 0. "
        "Then add 1 in either case. In `release`, take 1 away, and at 0 delete the entry from all "
        "three dicts and append the index to the free list.",
    ],
    watch=["store.values"],
    cases=[
        stored("two values", *take("cod", "eel")),
        stored("an equal value", *take("cod", "cod")),
        stored("the worked example", *take("cod", "cod"), *drop(1, 1), *take("eel")),
        stored("a gap is filled", *take("cod", "eel"), *drop(1), *take("ray", "dab")),
        stored("a value comes back", *take("cod"), *drop(1), *take("eel", "cod")),
        stored("several free indices", *take(*"abcd"), *drop(1, 3, 2), *take(*"efgh")),
        stored("values that count as false", *take(0, "", None, 0), *drop(2), *take("cod", "")),
        scenario("200 values", nothing_is_searched),
    ],
    generate=any_calls,
    slips=[
        Slip("Indices count from 1.", edit={"len(self.values) + 1": "len(self.values)"}),
        Slip(
            "Another holder may still need it. Count every `acquire`, and drop a value only at 0.",
            edit={"self.references[index] == 0": "True"},
        ),
        Slip(
            "Take the index that was freed last, not the first.",
            edit={"freed.pop()": "freed.pop(0)"},
        ),
        Slip(
            "Take the index that was freed last, not the lowest.",
            edit={"append(index)": "append(index); self.freed.sort(reverse=True)"},
        ),
        Slip(
            "When the last reference goes, take the value out of `values`.",
            edit={"values.pop(index)": "values[index]", "len(self.values)": "len(self.indices)"},
        ),
        Slip(
            "A dropped value is still found by `acquire`. Delete it from every dict.",
            edit={"self.indices[self.values.pop(index)]": "self.values[index]"},
        ),
    ],
)


def any_pinned(dice: Dice) -> dict[int, float]:
    low = dice.of(0, 2, 1000)
    return dict(dice.some(lambda: (low + dice.whole(0, 6), dice.of(2.0, 0.0, 0.1, -3.0)), 4))


DENSE_LOOKUP = Exercise(
    id="dense_lookup",
    lesson=LESSON,
    points=2,
    reference=reference.dense_lookup,
    off_limits=["course.ecs"],
    hints=[
        "`min(pinned)` and `max(pinned)` are the lowest and the highest index. How many places "
        "does it take to hold both?",
        "The length is `highest - lowest + 1`. Make both arrays with `np.zeros`, one of "
        "`np.float32` and one of `bool`. An empty dict has no `min`, so deal with it first.",
        "For each `index, speed` in `pinned.items()`, set `values[index - offset] = speed` and "
        "`known[index - offset] = True`.",
    ],
    dtypes=True,
    cases=[
        call({3: 9.0}, about="one speed"),
        call({1: 2.0, 2: 9.0}, about="two neighbours"),
        call({2: 2.0, 3: 9.0, 5: 0.5}, about="the worked example"),
        call({4: 1.0, 2: 3.0}, about="the lowest index does not come first"),
        call({1: 0.0, 3: 4.0}, about="a barnacle, whose speed is 0"),
        call({}, about="nothing is pinned"),
        call({0: 1.5, 1: -2.0}, about="the default is pinned"),
        call({1007: 3.0, 1000: 0.0, 1003: 7.5, 1004: 1.0}, about="high indices"),
    ],
    generate=lambda dice: call(any_pinned(dice)),
    slips=[
        Slip(
            "The array should begin at the lowest index, not at 0.",
            edit={"min(pinned, default=0)": "0"},
        ),
        Slip(
            "The dict is in any order, so its first index need not be the lowest.",
            edit={"min(pinned, default=0)": "next(iter(pinned), 0)"},
        ),
        Slip(
            "A speed of 0 is a real speed. Mark `known` by the index.",
            edit={"index in pinned": "pinned.get(index)"},
        ),
        Slip(
            "With nothing pinned, return two arrays of length 0 and an offset of 0.",
            edit={"min(pinned, default=0)": "min(pinned)"},
        ),
        Slip(
            "Give each array its type, as in `np.zeros(length, np.float32)`.",
            edit={"np.float32": "float"},
        ),
    ],
    draw=pictures.draw_dense,
)


def chunks(
    about: str, ends: list[int], indices: list[int], pinned: dict[int, float], dt: float = 1.0
) -> Case:
    distances = np.full(max(ends, default=0), 0 if dt == 1 else 10, np.float32)
    columns = np.array(ends, np.int64), np.array(indices, np.int64)
    return call(
        distances, *columns, *reference.dense_lookup(pinned), dt, changes=["distances"], about=about
    )


def any_chunks(dice: Dice) -> Case:
    low = min(pinned := any_pinned(dice), default=0)
    found = dice.some(
        lambda: (dice.whole(0, 3), abs(dice.of(*pinned, low + int(dice.around(8))))), 5
    )
    ends = list(itertools.accumulate(rows for rows, _ in found))
    return chunks("", ends, [index for _, index in found], pinned, dice.of(1.0, 0.25, 0.0))


SPEEDS = {2: 2.0, 3: 9.0, 5: 0.5}

SWIM_BY_CHUNK = Exercise(
    id="swim_by_chunk",
    lesson=LESSON,
    points=3,
    reference=reference.swim_by_chunk,
    kernel=True,
    off_limits=[pinned_value],
    hints=[
        "Use two loops: one over the chunks, which finds the speed, and inside it one over that "
        "chunk's rows.",
        "`place = indices[chunk] - offset`. Three things can be wrong with it: it is below 0, it "
        "is `len(known)` or more, or `known[place]` is false. Test them in that order.",
        "If the place is no good, count the chunk and `continue`. Otherwise loop from "
        "`ends[chunk - 1]`, or from 0 for the first chunk, up to `ends[chunk]`.",
    ],
    cases=[
        chunks("one chunk", [2], [2], SPEEDS),
        chunks("two chunks", [1, 3], [5, 3], SPEEDS),
        chunks("fish that are under way, and a shorter step", [2], [3], SPEEDS, dt=0.5),
        chunks("an index in a gap", [1], [4], SPEEDS),
        chunks("an index beyond the array", [1], [6], SPEEDS),
        chunks("an index below the offset", [1], [1], SPEEDS),
        chunks("the worked example", [2, 3, 5], [3, 4, 2], SPEEDS),
        chunks("a pinned speed of 0", [2], [1], {1: 0.0, 2: 3.0}),
        chunks("nothing is pinned", [2, 3], [0, 1], {}),
        chunks("no chunks", [], [], SPEEDS),
        chunks("a mixed sea", [2, 2, 5, 6, 8, 9], [5, 3, 0, 5, 40, 2], SPEEDS, dt=0.25),
        chunks("an unpinned chunk with no rows", [0, 1], [4, 2], SPEEDS),
    ],
    generate=any_chunks,
    slips=[
        Slip(
            "The array does not begin at index 0. Look at `index - offset`.",
            edit={"indices - offset": "indices"},
        ),
        Slip("The step is `speed * dt`.", edit={" * dt": ""}),
        Slip(
            "A gap holds 0, but that is not a speed. Test `known[place]`, and count the chunk.",
            edit={" and known[place]": ""},
        ),
        Slip(
            "A negative place counts from the end of the array, and borrows another's speed. "
            "Test that it is 0 or more.",
            edit={"0 <= place": "place"},
        ),
        Slip(
            "The chunks after an unpinned one still swim. Use `continue`.",
            edit={"continue": "break"},
        ),
        Slip(
            "The chunk after a skipped one starts in the wrong row. Start at `ends[chunk - 1]`.",
            edit={"unpinned = 0": "unpinned = row = 0", "[start:stop]": "[row : (row := stop)]"},
        ),
        Slip(
            "A pinned speed can be 0. Ask `known`, not `values`, whether a place is real.",
            edit={"and known[": "and values["},
        ),
        Slip(
            "Test that `index - offset` is inside the array before you read anything there.",
            edit={"0 <= place < len(known) and ": ""},
        ),
    ],
)
