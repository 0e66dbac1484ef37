from collections import Counter

import numpy as np
from numba import njit

from course.ecs import pinned_value
from tests.lessons.harness import Proof, prove


class ByValue:
    """Counts by value, and numbers new indices by itself."""

    reuse = -1

    def __init__(self):
        self.values, self.index_of, self.counts, self.free, self.made = {}, {}, Counter(), [], 0

    def acquire(self, value):
        if value not in self.index_of:
            self.made += not self.free
            self.index_of[value] = self.free.pop(self.reuse) if self.free else self.made
            self.values[self.index_of[value]] = value
        self.counts[value] += 1
        return self.index_of[value]

    def release(self, index):
        value = self.values[index]
        self.counts[value] -= 1
        if not self.counts[value]:
            self.forget(self.values.pop(index))
            self.free.append(index)

    def forget(self, value):
        del self.index_of[value]


class OldestFirst(ByValue):
    reuse = 0


class Remembers(ByValue):
    def forget(self, value):
        pass


class DropsAtOnce(ByValue):
    def release(self, index):
        self.counts[self.values[index]] = 1
        super().release(index)


class SearchesToRelease(ByValue):
    def release(self, index):
        value = next(value for value, its in self.index_of.items() if its == index)
        super().release(self.index_of[value])


class Searches(ByValue):
    def acquire(self, value):
        return super().acquire(next((known for known in self.index_of if known == value), value))


def by_masks(pinned, dtype=np.float32):
    if not pinned:
        return np.empty(0, dtype), np.empty(0, bool), 0
    indices = np.arange(min(pinned), max(pinned) + 1)
    known = np.isin(indices, list(pinned))
    values = np.zeros(len(known), dtype)
    values[known] = [pinned[index] for index in sorted(pinned)]
    return values, known, indices[0]


def nonzero_is_known(pinned):
    values, _, offset = by_masks(pinned)
    return values, values != 0, offset


def no_room_for_gaps(pinned):
    values, known = np.zeros(len(pinned), np.float32), np.ones(len(pinned), bool)
    for index, speed in pinned.items():
        values[index - min(pinned)] = speed
    return values, known, min(pinned)


@njit
def with_a_cursor(distances, ends, indices, values, known, offset, dt):
    row, good = 0, 0
    for chunk, index in enumerate(indices):
        speed = 0.0
        if offset <= index < offset + values.size and known[index - offset]:
            speed, good = values[index - offset], good + 1
        while row < ends[chunk]:
            distances[row] += speed * dt
            row += 1
    return len(ends) - good


def swimmer(usable, keeps_place=True):
    def answer(distances, ends, indices, values, known, offset, dt):
        start, skipped = 0, 0
        for end, place in zip(ends, indices - offset, strict=True):
            if usable(place, known):
                distances[start:end] += values[place] * dt
                start = end
            else:
                skipped += 1
                start = end if keeps_place else start
        return skipped

    return answer


class KeepsFalseValues(ByValue):
    def forget(self, value):
        if value:
            super().forget(value)


class SharesItsFreeList(ByValue):
    def __init__(self, free=[]):  # noqa: B006
        super().__init__()
        self.free = free


def counts_only_chunks_with_rows(distances, ends, indices, *rest):
    filled = np.diff(ends, prepend=0) > 0
    return with_a_cursor.py_func(distances, ends[filled], indices[filled], *rest)


test_proofs = prove(
    Proof(
        "SharedStore",
        right=[ByValue],
        wrong=[
            (OldestFirst, "freed last"),
            (Remembers, "a value comes back"),
            (DropsAtOnce, "Another holder"),
            (Searches, "without a search"),
            (SearchesToRelease, "without a search"),
            (KeepsFalseValues, "count as false"),
            (SharesItsFreeList, "from one call to the next"),
        ],
    ),
    Proof(
        "dense_lookup",
        right=[by_masks],
        wrong=[
            (nonzero_is_known, "a real speed"),
            (no_room_for_gaps, "index 3 is out of bounds"),
            (lambda pinned: by_masks(pinned, float), "Give each array its type"),
            (lambda pinned: by_masks({0: 0.0} | pinned), "should have shape (1,)"),
        ],
    ),
    Proof(
        "swim_by_chunk",
        right=[with_a_cursor],
        wrong=[
            (swimmer(lambda place, known: 0 <= place < len(known)), "Test `known[place]`"),
            (swimmer(lambda place, known: known[place]), "inside the array"),
            (swimmer(lambda place, known: place < len(known) and known[place]), "negative place"),
            (swimmer(lambda p, known: 0 <= p < len(known) and known[p], False), "wrong row"),
            (lambda *args: pinned_value(*args), "off limits"),
            (with_a_cursor.py_func, "Put `@njit`"),
            (counts_only_chunks_with_rows, "chunk with no rows"),
        ],
    ),
)
