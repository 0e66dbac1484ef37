import random
from collections.abc import Hashable, Iterable
from functools import partial
from typing import Any

import numpy as np

from course.ecs import pinned_value, shared
from course.ecs.sharing import SharedValues
from course.grading import Attempt, Exercise, Slip, Wrong, call, expect, scenario
from course.grading.judge.cases import Answer, Call, Case
from course.validate import Array
from course.views import theme
from course.views.picture import Picture, Svg

LESSON = "07_shared_components"
Anything = shared("Anything", default=())  # No case acquires the default.
Step = tuple[str, Any]
Dense = tuple[Array, Array, int]


def take(*values: Hashable) -> list[Step]:
    return [("acquire", value) for value in values]


def drop(*indices: int) -> list[Step]:
    return [("release", index) for index in indices]


def follow(answer: Answer, steps: Iterable[Step]) -> None:
    """Make the same calls on the learner's store and on the package's."""
    answer().acquire("in another store")
    store, right, calls = answer(), SharedValues(), []
    for verb, argument in steps:
        calls.append(f"{verb}({argument!r})")
        got = getattr(store, verb)(argument)
        try:
            if verb == "acquire":
                expect(got, right.acquire(Anything, argument, 1), calls[-1])
            else:
                right.release(argument, 1)
            live = {index: value for index, (_, value) in right.entries.items()}
            expect(getattr(store, "values", None), live, "values")
        except Wrong as wrong:
            wrong.rows.insert(0, ("Calls", ", ".join(["..."] * (len(calls) > 12) + calls[-12:])))
            raise


def stored(about: str, *steps: list[Step]) -> Case:
    return scenario(about, partial(follow, steps=[step for part in steps for step in part]))


def at_random(count: int) -> list[Step]:
    rng, store = random.Random(7), SharedValues()
    steps: list[Step] = []
    held: list[int] = []
    for _ in range(count):
        if held and rng.random() < 0.5:
            steps += drop(held.pop(rng.randrange(len(held))))
            store.release(steps[-1][1], 1)
        else:
            steps += take(rng.choice("abcdefgh"))
            held.append(store.acquire(Anything, steps[-1][1], 1))
    return steps


def nothing_is_searched(answer: Answer) -> None:
    comparisons = 0

    class Counted:
        def __init__(self, number: int) -> None:
            self.number = number

        def __hash__(self) -> int:
            return self.number

        def __eq__(self, other: object) -> bool:
            nonlocal comparisons
            comparisons += 1
            return isinstance(other, Counted) and other.number == self.number

    store = answer()
    for number in [*range(200), *range(200)]:
        store.acquire(Counted(number))
    if comparisons > 4000:
        raise Wrong(
            f"400 calls of `acquire` compared values {comparisons:,} times. "
            "Keep a second dict, from value to index, which finds one without a search."
        )


def during(attempt: Attempt, about: str) -> bool:
    return about in attempt.case.description and attempt.error is None


SHARED_STORE = Exercise(
    id="SharedStore",
    lesson=LESSON,
    points=2,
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
    cases=[
        stored("two values", take("cod", "eel")),
        stored("an equal value", take("cod", "cod")),
        stored("the only holder lets go", take("cod"), drop(1)),
        stored("one of two holders lets go", take("cod", "cod"), drop(1)),
        stored("the worked example", take("cod", "cod"), drop(1, 1), take("eel")),
        stored("a gap is filled", take("cod", "eel"), drop(1), take("ray", "dab")),
        stored("a value comes back", take("cod"), drop(1), take("eel", "cod")),
        stored("several free indices", take(*"abcd"), drop(1, 3, 2), take(*"efgh")),
        stored("values that count as false", take(0, "", None, 0, None), drop(1, 2, 3)),
        stored("200 calls at random", at_random(200)),
        scenario("200 values", nothing_is_searched),
    ],
    slips=[
        Slip(
            "Indices count from 1. Make the dicts in `__init__`, so that each store has its own.",
            when=lambda a: during(a, "two values") and "`acquire('cod')` is" in a.message,
        ),
        Slip(
            "A value that is live already keeps its index. Look for it before you make a new one.",
            when=lambda a: during(a, "an equal value"),
        ),
        Slip(
            "When the last reference goes, take the value out of `values`.",
            when=lambda a: during(a, "the only holder"),
        ),
        Slip(
            "The other holder still needs it. Count every `acquire`, and drop the value only at 0.",
            when=lambda a: during(a, "one of two"),
        ),
        Slip(
            "Use a freed index before you make a new one.",
            when=lambda a: (
                (during(a, "worked example") or during(a, "a gap")) and "`acquire" in a.message
            ),
        ),
        Slip(
            "A dropped value still has its old index somewhere. Delete it from every dict.",
            when=lambda a: during(a, "comes back"),
        ),
        Slip(
            "Take the index that was freed last, not the first or the lowest.",
            when=lambda a: during(a, "several free"),
        ),
    ],
)


def dense_lookup(pinned: dict[int, float]) -> Dense:
    return from_offset(pinned, min(pinned, default=0))


def from_offset(pinned: dict[int, float], offset: int) -> Dense:
    indices = range(offset, max(pinned, default=-1) + 1)
    values = np.array([pinned.get(index, 0) for index in indices], np.float32)
    return values, np.array([index in pinned for index in indices], np.bool_), offset


def zero_is_unknown(pinned: dict[int, float]) -> Dense:
    values, _, offset = dense_lookup(pinned)
    return values, values != 0, offset


def draw_dense(attempt: Attempt) -> Picture | None:
    rows = ((30, "expected", attempt.expected), (100, "yours", attempt.got))
    if not 0 < len(attempt.expected[0]) <= 10:
        return None
    svg = Svg(height=180)
    for y, label, (values, known, offset) in rows:
        svg.text(16, y + 18, label, bold=True)
        for place, (value, real) in enumerate(zip(values[:10], known[:10], strict=True)):
            x, color = 100 + 60 * place, theme.NAVY if real else theme.MUTED
            svg.text(
                x + 28, y - 11, f"index {offset + place}", theme.MUTED, size=11, anchor="middle"
            )
            svg.rect(x, y, 56, 36, theme.SKY if real else "none", stroke=theme.GRID)
            svg.text(x + 28, y + 18, f"{value:g}", color, anchor="middle", mono=True)
    note = "Each box is a place in the array. The filled ones are known."
    svg.text(360, 160, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(f"The expected array and yours. {note}")


DENSE_LOOKUP = Exercise(
    id="dense_lookup",
    lesson=LESSON,
    points=2,
    reference=dense_lookup,
    off_limits=["course.ecs"],
    dtypes=True,
    hints=[
        "`min(pinned)` and `max(pinned)` are the lowest and the highest index. How many places "
        "does it take to hold both?",
        "The length is `highest - lowest + 1`. Make both arrays with `np.zeros`, one of "
        "`np.float32` and one of `bool`. An empty dict has no `min`, so deal with it first.",
        "For each `index, speed` in `pinned.items()`, set `values[index - offset] = speed` and "
        "`known[index - offset] = True`.",
    ],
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
    slips=[
        Slip(
            "The array should begin at the lowest index, not at 0.",
            when=lambda a: len(a.got[0]) == max(a.args[0]) + 1 != len(a.expected[0]),
        ),
        Slip(
            "The gaps take room too, so the length is `highest - lowest + 1`, with both ends in.",
            when=lambda a: isinstance(a.error, IndexError) or len(a.got[0]) < len(a.expected[0]),
        ),
        Slip("A speed of 0 is a real speed. Mark `known` by the index.", like=zero_is_unknown),
        Slip(
            "With nothing pinned, return two arrays of length 0 and an offset of 0.",
            when=lambda a: not a.args[0] and a.error is not None,
        ),
        Slip(
            "Give each array its type, as in `np.zeros(length, np.float32)`.",
            when=lambda a: "dtype" in a.message,
        ),
    ],
    draw=draw_dense,
)


def swim_by_chunk(
    distances: Array,
    ends: Array,
    indices: Array,
    values: Array,
    known: Array,
    offset: int,
    dt: float,
) -> int:
    speeds = dict(zip(np.flatnonzero(known) + offset, values[known], strict=True))
    distances += np.repeat([speeds.get(i, 0) for i in indices], np.diff(ends, prepend=0)) * dt
    return sum(index not in speeds for index in indices)


def wrapping_round(distances: Array, ends: Array, indices: Array, *rest: Any) -> int:
    _, known, offset, _ = rest
    return swim_by_chunk(distances, ends, indices + len(known) * (indices < offset), *rest)


def giving_up(distances: Array, ends: Array, indices: Array, *rest: Any) -> int:
    _, known, offset, _ = rest
    for chunk, index in enumerate(indices):
        if index - offset not in np.flatnonzero(known):
            swim_by_chunk(distances[: ends[chunk]], ends[: chunk + 1], indices[: chunk + 1], *rest)
            return 1
    return swim_by_chunk(distances, ends, indices, *rest)


def losing_its_place(distances: Array, ends: Array, indices: Array, *rest: Any) -> int:
    _, known, offset, _ = rest
    kept = np.isin(indices - offset, np.flatnonzero(known))
    swim_by_chunk(distances[: ends[kept].max(initial=0)], ends[kept], indices[kept], *rest)
    return int((~kept).sum())


def chunks(
    about: str, ends: list[int], indices: list[int], pinned: dict[int, float], dt: float = 1.0
) -> Call:
    distances = np.full(max(ends, default=0), 0 if dt == 1 else 10, np.float32)
    columns = np.array(ends, np.int64), np.array(indices, np.int64)
    return call(distances, *columns, *dense_lookup(pinned), dt, changes=["distances"], about=about)


SPEEDS = {2: 2.0, 3: 9.0, 5: 0.5}

SWIM_BY_CHUNK = Exercise(
    id="swim_by_chunk",
    lesson=LESSON,
    points=3,
    reference=swim_by_chunk,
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
    ],
    slips=[
        Slip(
            "The array does not begin at index 0. Look at `index - offset`.",
            like=lambda d, e, i, values, known, _, dt: swim_by_chunk(d, e, i, values, known, 0, dt),
        ),
        Slip(
            "The step is `speed * dt`.",
            like=lambda d, e, i, v, known, offset, _: swim_by_chunk(d, e, i, v, known, offset, 1),
        ),
        Slip(
            "A gap holds 0, but that is not a speed. Test `known[place]`, and count the chunk.",
            like=lambda d, e, i, v, known, *rest: swim_by_chunk(d, e, i, v, known | True, *rest),
        ),
        Slip(
            "A negative place counts from the end of the array, and borrows another's speed. "
            "Test that it is 0 or more.",
            like=wrapping_round,
        ),
        Slip("The chunks after an unpinned one still swim. Use `continue`.", like=giving_up),
        Slip(
            "The chunk after a skipped one starts in the wrong row. Start at `ends[chunk - 1]`.",
            like=losing_its_place,
        ),
        Slip(
            "A pinned speed can be 0. Ask `known`, not `values`, whether a place is real.",
            like=lambda d, e, i, v, _, *rest: swim_by_chunk(d, e, i, v, v != 0, *rest),
        ),
        Slip(
            "Test that `index - offset` is inside the array before you read anything there.",
            when=lambda a: "out of bounds" in str(a.error),
        ),
    ],
)
