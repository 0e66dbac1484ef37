from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from course.grading import Attempt, Exercise, Slip, Wrong, call, expect, scenario
from course.grading.judge.cases import Scenario
from course.lessons.l04_archetypes_and_chunks.rows import (
    Contents,
    after_moves,
    fewest_moves,
    removal_picture,
    tables_picture,
)
from course.lessons.l04_archetypes_and_chunks.views import (
    HEADER,
    column_starts,
    largest_capacity,
    packed_map,
)
from course.validate import Array
from course.views.picture import Picture

LESSON = "04_archetypes_and_chunks"


def rows_per_chunk(sizes: list[int], chunk_bytes: int) -> int:
    return largest_capacity(sizes, chunk_bytes)


def your_chunk(attempt: Attempt) -> Picture:
    sizes, chunk_bytes = attempt.args
    named = {f"column {n}: {size} bytes a row": size for n, size in enumerate(sizes)}
    return packed_map(named, attempt.got, chunk_bytes)


ROWS_PER_CHUNK = Exercise(
    id="rows_per_chunk",
    lesson=LESSON,
    points=1,
    reference=rows_per_chunk,
    hints=[
        "No single division gives the answer, because the padding depends on the number of rows. "
        "But it is easy to test whether a given number fits.",
        "With `n` rows, a column takes `n * size` bytes, rounded up to a multiple of 64. "
        "Add those up, with the header.",
        "Start from `(chunk_bytes - 64) // sum(sizes)`, which would be right with no padding. "
        "Count down until the rows fit.",
    ],
    cases=[
        call([3], 256, about="one column that fills the chunk exactly"),
        call([8, 12], 256, about="the example"),
        call([8, 4, 1], 320, about="three columns, each with its own padding"),
        call([8, 200], 256, about="not even one row fits"),
        call([1, 1, 1, 1], 256, about="more columns than lines"),
        call([8, 1, 1, 1, 1, 1], 1024, about="many narrow columns"),
        call([8], 16384, about="entities with no components"),
        call([8, 12, 12], 16384, about="the lesson's fish"),
        call([8, 12, 12, 4, 50], 16384, about="a larger archetype"),
    ],
    slips=[
        Slip(
            "The first 64 bytes are the header, and hold no rows.",
            like=lambda sizes, chunk_bytes: largest_capacity(sizes, chunk_bytes + HEADER),
        ),
        Slip(
            "That many would fit with no padding. But each column starts on a multiple of 64.",
            like=lambda sizes, chunk_bytes: (chunk_bytes - HEADER) // sum(sizes),
        ),
        Slip(
            "Setting 63 bytes aside for each column is safe, but the real padding is often less. "
            "Work it out for each number of rows that you try.",
            like=lambda sizes, chunk_bytes: (chunk_bytes - HEADER - 63 * len(sizes)) // sum(sizes),
        ),
        Slip(
            "Rows that fill the chunk to its last byte do fit. Compare with `<=`, and see that "
            "rounding up leaves a multiple of 64 as it is.",
            when=lambda a: (
                len(a.args[0]) == 1
                and a.got in (a.expected - 1, largest_capacity(a.args[0], a.args[1] - 64))
            ),
        ),
        Slip(
            "That is the first number that does not fit. The answer is the one before it.",
            like=lambda sizes, chunk_bytes: largest_capacity(sizes, chunk_bytes) + 1,
        ),
        Slip(
            "It is each whole column that starts on a multiple of 64, not each value in it.",
            like=lambda sizes, chunk_bytes: (
                (chunk_bytes - HEADER) // (column_starts(sizes, 1)[-1] - HEADER)
            ),
        ),
        Slip(
            "If not even one row fits, the answer is 0.",
            when=lambda a: a.expected == 0 and (a.got is None or a.got < 0),
        ),
    ],
    draw=your_chunk,
)


@dataclass
class Table:
    columns: dict[str, Array]
    count: int


ARCHETYPES = {"fish": ("Entity", "Position"), "hungry": ("Entity", "Hunger", "Position")}
ROOM = 5
LEFTOVER = 99  # In the rows that are not in use.


def filled(name: str, entities: list[int], newcomer: int | None = None) -> Table:
    values: dict[str, Array] = {
        "Entity": np.array(entities, np.int64),
        "Position": np.array([[e + 10, e + 20] for e in entities], np.float32).reshape(-1, 2),
        "Hunger": np.array([0 if e == newcomer else e / 2 for e in entities], np.float32),
    }
    columns = {}
    for column in ARCHETYPES[name]:
        columns[column] = np.full((ROOM, *values[column].shape[1:]), LEFTOVER, values[column].dtype)
        columns[column][: len(entities)] = values[column]
    return Table(columns, len(entities))


def contents(tables: dict[str, Table]) -> Contents:
    return {
        name: {column: values[: table.count].tolist() for column, values in table.columns.items()}
        for name, table in tables.items()
    }


def places(members: dict[str, list[int]]) -> dict[int, tuple[str, int]]:
    return {e: (name, row) for name, entities in members.items() for row, e in enumerate(entities)}


def moving(entity: int, target: str, about: str, **members: list[int]) -> Scenario:
    source, row = places(members)[entity]
    after = {name: list(entities) for name, entities in members.items()}
    if source != target:
        after[source][row] = after[source][-1]
        after[source].pop()
        after[target].append(entity)
    newcomer = entity if source != target else None
    swaps = newcomer is not None and row < len(after[source])

    def drive(answer: Any) -> Picture | None:
        tables = {name: filled(name, entities) for name, entities in members.items()}
        right = {name: filled(name, entities, newcomer) for name, entities in after.items()}
        given, expected, where = contents(tables), contents(right), places(members)
        answer(tables, where, entity, target)
        for name, table in right.items():
            expect(tables[name].count, table.count, f"tables[{name!r}].count")
            expect(set(tables[name].columns), set(table.columns), f"tables[{name!r}].columns")
        got = contents(tables)
        picture = tables_picture(given, expected, got)
        try:
            for name in (target, source):
                for column, values in expected[name].items():
                    expect(got[name][column], values, f"tables[{name!r}].columns[{column!r}]")
            expect(where, places(after), "where")
        except Wrong as wrong:
            wrong.picture = picture
            raise
        return picture if swaps else None

    return scenario(f"entity {entity} moves to {target!r}: {about}", drive)


GAINS = moving(1, "hungry", "it gains a component", fish=[1, 2, 3], hungry=[4])
LOSES = moving(5, "fish", "it loses a component", fish=[1], hungry=[4, 5, 6, 7])
LAST = moving(3, "hungry", "it is in the last row", fish=[1, 2, 3], hungry=[4])
ALONE = moving(1, "hungry", "it leaves one table empty and starts another", fish=[1], hungry=[])
STAYS = moving(4, "hungry", "it is there already", fish=[1], hungry=[4, 5, 6])

MOVE_TO_TABLE = Exercise(
    id="move_to_table",
    lesson=LESSON,
    points=2,
    off_limits=["course.ecs"],
    hints=[
        "There are three jobs: fill a new row in the target, close the hole in the source, and "
        "bring `where` up to date. Do them in that order.",
        "Loop over the target's columns: copy the value if the source has that column, and write 0 "
        "if not. Then swap-remove, as in the lesson. Two entities may now have new places.",
        "Return at once if the table is the same. After the swap, note the place of whoever is now "
        "in the old row. Note the mover's own place last, in case the two are the same entity.",
    ],
    cases=[GAINS, LOSES, LAST, ALONE, STAYS],
    slips=[
        Slip(
            "The entity is in that table already, so nothing should change.",
            when=lambda a: a.case is STAYS,
        ),
        Slip(
            "The two tables have different columns. Copy only those that both have.",
            when=lambda a: isinstance(a.error, KeyError) and "Hunger" in str(a.error),
        ),
        Slip(
            "One table gains a row and the other loses one. Change both counts.",
            when=lambda a: ".count`" in a.message,
        ),
        Slip(
            "A row that was not in use still holds old data. Write 0 into the new component.",
            when=lambda a: "['Hunger'][1]` is 99" in a.message and a.case is GAINS,
        ),
        Slip(
            "The last row in use is `count - 1`. The rows after it hold only leftovers.",
            when=lambda a: "['fish'].columns['Entity'][0]` is 99" in a.message,
        ),
        Slip(
            "The old row was overwritten before it was copied. Fill the new row first.",
            when=lambda a: "['hungry'].columns['Entity'][1]` is 3" in a.message and a.case is GAINS,
        ),
        Slip(
            "Fill the hole with the source's last row, in every column.",
            when=lambda a: "['fish'].columns[" in a.message and a.case is GAINS,
        ),
        Slip(
            "Entity 3 was moved into the hole, so its entry in `where` has to change too.",
            when=lambda a: "`where[3]" in a.message and a.case is GAINS,
        ),
        Slip(
            "The mover was the last row, so nobody fills its hole. Was its new place overwritten?",
            when=lambda a: "`where[" in a.message and a.case in (LAST, ALONE),
        ),
    ],
)

MOST_DRAWN = 16


def as_moves(result: Any, count: int) -> list[tuple[int, int]]:
    try:
        moves = [(source, destination) for source, destination in result]
    except (TypeError, ValueError):
        raise Wrong("Return a list of `(source, destination)` pairs.", got=result) from None
    for row in (row for move in moves for row in move):
        if not isinstance(row, Integral) or not 0 <= int(row) < count:
            raise Wrong(f"Each row should be a whole number from 0 to {count - 1}.", got=moves)
    return [(int(source), int(destination)) for source, destination in moves]


def removing(count: int, doomed: list[int], about: str) -> Scenario:
    remaining, fewest = count - len(doomed), len(fewest_moves(count, doomed))

    def drive(answer: Any) -> Picture | None:
        moves = as_moves(answer(count, list(doomed)), count)
        picture = removal_picture(count, doomed, moves) if count <= MOST_DRAWN else None
        kept = after_moves(count, moves)[:remaining]
        problem = ""
        if stayed := set(kept) & set(doomed):
            row = kept.index(min(stayed))
            problem = f"Row {row} ends up with the data of row {kept[row]}, which was to go."
        elif lost := set(range(count)) - set(doomed) - set(kept):
            problem = f"Row {min(lost)} was to survive, but it is not in the rows that remain."
        elif len(moves) > fewest:
            problem = f"The right rows remain. Copies made: {len(moves)}, where {fewest} will do."
        if problem:
            raise Wrong(problem, picture, count=count, doomed=doomed, your_moves=moves)
        return picture

    return scenario(about, drive)


ONE_HOLE = removing(4, [1], "one row")
SHUFFLED = np.random.default_rng(4).permutation(1000).tolist()

PLAN_ROW_REMOVAL = Exercise(
    id="plan_row_removal",
    lesson=LESSON,
    points=3,
    off_limits=["course.ecs"],
    hints=[
        "You know from the start how many rows will remain. Draw a line there. What is on the "
        "wrong side of it?",
        "A doomed row before the line is a hole. A surviving row after it has to move. Everything "
        "else can stay as it is. There are always as many of the one as of the other.",
        "With `remaining = count - len(doomed)`, list the doomed rows below `remaining`, and the "
        "rows in `range(remaining, count)` that are not doomed. `zip` the two lists.",
    ],
    cases=[
        ONE_HOLE,
        removing(4, [3], "only the last row"),
        removing(5, [1, 4], "the last row is doomed too"),
        removing(6, [0, 1], "two holes"),
        removing(5, [0, 3], "a doomed row just past the new end"),
        removing(7, [5, 0, 6, 2], "rows in no order"),
        removing(3, [], "nothing to remove"),
        removing(3, [1, 0, 2], "every row"),
        removing(0, [], "an empty table"),
        removing(12, [9, 1, 4, 11, 6], "five of twelve"),
        removing(1000, SHUFFLED[:300], "300 of 1,000"),
    ],
    slips=[
        Slip(
            "Each pair is `(source, destination)`: the survivor's row first, then the hole.",
            when=lambda a: a.case is ONE_HOLE and "(1, 3)" in dict(a.rows)["Your moves"],
        ),
        Slip(
            "Sliding every later row down keeps the order, but the order does not matter. "
            "Fill a hole from the end.",
            when=lambda a: a.case is ONE_HOLE and "will do" in a.message,
        ),
        Slip(
            "The row at the end may be doomed itself. Fill holes only with survivors.",
            when=lambda a: a.case is not ONE_HOLE and "was to go" in a.message,
        ),
        Slip(
            "A doomed row at or past the new end needs no filling: it drops off when the count "
            "goes down. No survivor should move twice.",
            when=lambda a: "will do" in a.message,
        ),
        Slip(
            "Was one survivor used for two holes? Each hole needs its own, from past the new end.",
            when=lambda a: "was to survive" in a.message,
        ),
    ],
)
