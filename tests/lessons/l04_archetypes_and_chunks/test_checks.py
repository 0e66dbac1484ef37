from functools import partial

import numpy as np

from tests.lessons.harness import Proof, prove


def counting_up(sizes, chunk_bytes, header=64, spare=0):
    def end(rows):
        offset = header
        for size in sizes:
            offset += -offset % 64 + rows * size
        return offset

    rows = 0
    while end(rows + 1) + spare <= chunk_bytes:
        rows += 1
    return rows


def move(tables, where, entity, target, slip=""):
    source, row = where[entity]
    if source == target and slip != "no early return":
        return
    old, new = tables[source], tables[target]
    values = {name: column[row].copy() for name, column in old.columns.items()}
    last = -1 if slip == "end of the array" else old.count - 1
    filler = old.columns["Entity"][last]
    for column in old.columns.values():
        column[row] = column[last]
    old.count -= 1
    for name in values if slip == "source's columns" else new.columns:
        if name in values or slip != "no zero":
            new.columns[name][new.count] = values.get(name, 0)
    for name in new.columns.keys() - values if slip == "source's columns" else ():
        new.columns[name][new.count] = 0
    where[entity] = (target, new.count)
    new.count += 1
    if slip != "filler forgotten" and (filler != entity or slip == "filler noted last"):
        where[filler] = (source, row)


def with_masks(count, doomed):
    survives = np.ones(count, bool)
    survives[doomed] = False
    end = survives.sum()
    return np.c_[np.flatnonzero(survives[end:]) + end, np.flatnonzero(~survives[:end])]


def one_at_a_time(count, doomed):
    pairs = zip(range(count - 1, -1, -1), sorted(doomed, reverse=True), strict=False)
    return [(last, row) for last, row in pairs if last != row]


def from_the_end(count, doomed):
    return [(count - 1 - n, row) for n, row in enumerate(doomed) if row < count - len(doomed)]


def sliding(count, doomed):
    survivors = [row for row in range(count) if row not in doomed]
    return [(row, place) for place, row in enumerate(survivors) if row != place]


test_proofs = prove(
    Proof(
        "rows_per_chunk",
        right=[counting_up],
        wrong=[
            (lambda sizes, total: (total - 64) // sum(sizes), "no padding"),
            (lambda sizes, total: (total - 64 - 63 * len(sizes)) // sum(sizes), "often less"),
            (partial(counting_up, header=0), "header"),
            (partial(counting_up, spare=1), "last byte"),
            (partial(counting_up, spare=64), "last byte"),
            (lambda sizes, total: counting_up(sizes, total) + 1, "the one before"),
        ],
    ),
    Proof(
        "move_to_table",
        right=[move],
        wrong=[
            (partial(move, slip="no early return"), "already"),
            (partial(move, slip="end of the array"), "`count - 1`"),
            (partial(move, slip="source's columns"), "both have"),
            (partial(move, slip="no zero"), "Write 0"),
            (partial(move, slip="filler forgotten"), "moved into the hole"),
            (partial(move, slip="filler noted last"), "nobody fills"),
        ],
    ),
    Proof(
        "plan_row_removal",
        right=[with_masks],
        wrong=[
            (one_at_a_time, "each only once"),
            (from_the_end, "row 4, which was to go"),
            (sliding, "Only the survivors past the new end"),
            (lambda count, doomed: with_masks(count, doomed)[:, ::-1], "survivor's row first"),
            (lambda count, doomed: [(count, row) for row in doomed], "from 0 to 3"),
            (lambda count, doomed: doomed, "not in the form asked for"),
        ],
    ),
)
