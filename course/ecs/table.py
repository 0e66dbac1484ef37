"""A table: the entities of one archetype and one set of shared values, a column a component."""

from __future__ import annotations

from typing import Any

import numpy as np

from course.compiled import kernel
from course.ecs.components import ID, Column, Component, Shared
from course.ecs.entities import INDEX_MASK, EntityPool
from course.validate import Array

CHUNK_BYTES = 16 * 1024
MIN_CAPACITY = 16


class Archetype:
    """A set of component types, with its tables by the indices of their shared values."""

    def __init__(self, types: frozenset[Component]) -> None:
        self.types = types
        self.ordered = tuple(sorted(types, key=lambda type_: type_.describe()))
        self.columns = (ID, *(type_ for type_ in self.ordered if isinstance(type_, Column)))
        self.shared = tuple(type_ for type_ in self.ordered if isinstance(type_, Shared))
        self.row_bytes = sum(column.size for column in self.columns)
        self.chunk_capacity = max(1, CHUNK_BYTES // self.row_bytes)
        self.tables: dict[tuple[int, ...], Table] = {}
        # Where adding or removing some types has led before.
        self.adding: dict[tuple[Component, ...], Archetype] = {}
        self.removing: dict[tuple[Component, ...], Archetype] = {}


class Table:
    """Rows 0 to `count` are in use, with no gaps."""

    def __init__(
        self, number: int, archetype: Archetype, indices: tuple[int, ...], room: int = 0
    ) -> None:
        self.number = number
        self.archetype = archetype
        self.types = archetype.types
        self.chunk_capacity = archetype.chunk_capacity
        self.shared = dict(zip(archetype.shared, indices, strict=True))
        self.count = 0
        self.columns: dict[Component, Array] = {}
        # When a chunk's component last changed is the latest of three stamps: a write to the
        # whole column, a write to that chunk of it, and a row's arrival in the chunk.
        self.column_written: dict[Component, int] = {}
        self.stamps = np.zeros((1 + len(archetype.columns), 0), np.int64)
        self.resize(max(room, MIN_CAPACITY))

    def resize(self, capacity: int) -> None:
        """Copy the rows and their stamps to new arrays with room for `capacity`."""
        columns: dict[Component, Array] = {}
        for type_ in self.archetype.columns:
            columns[type_] = np.empty((capacity, *type_.shape), type_.dtype)
            if self.count:
                _bytes(columns[type_])[: self.count] = _bytes(self.columns[type_])[: self.count]
        stamps = np.zeros((len(self.stamps), -(-capacity // self.chunk_capacity)), np.int64)
        stamps[:, : self.chunk_count] = self.stamps[:, : self.chunk_count]
        self.capacity, self.columns, self.stamps = capacity, columns, stamps
        self.arrived, *written = stamps
        self.chunk_written = dict(zip(columns, written, strict=True))
        # Each column again, with a row's bytes as one opaque item: the quickest way to copy one.
        self.raw: dict[Any, Array] = {
            type_: _bytes(column).view(f"V{type_.size}")[:, 0] for type_, column in columns.items()
        }
        self.words = {type_: words(column) for type_, column in columns.items()}
        self.ids = columns[ID].data

    @property
    def chunk_count(self) -> int:
        """How many chunks have rows."""
        return -(-self.count // self.chunk_capacity)

    def versions(self, type_: Component) -> Array:
        """For each chunk, when `type_` last changed in it."""
        latest = np.maximum(self.arrived, self.chunk_written[type_])[: self.chunk_count]
        result: Array = np.maximum(latest, self.column_written.get(type_, 0))
        return result

    def reserve(self, count: int) -> None:
        """Make room for `count` more rows."""
        if self.count + count > self.capacity:
            self.resize(max(self.count + count, self.capacity * 3 // 2))

    def trim(self) -> None:
        """Give memory back once more than half of it is unused."""
        if 2 * self.count < self.capacity > 4 * MIN_CAPACITY:
            self.resize(max(MIN_CAPACITY, self.count * 5 // 4))

    def append_row(self, source: Table | None, source_row: int, version: int) -> int:
        """Add a row, with what `source` has of it, and zeros for the rest."""
        row = self.count
        if row == self.capacity:
            self.reserve(1)
        sources = source.raw if source else {}
        for type_, raw in self.raw.items():
            raw[row] = sources[type_][source_row] if type_ in sources else type_.zero
        self.arrived[row // self.chunk_capacity] = version
        self.count = row + 1
        return row

    def remove_row(self, row: int, pool: EntityPool, version: int) -> None:
        """Swap-remove: the last row takes this one's place."""
        self.count = last = self.count - 1
        if row != last:
            for raw in self.raw.values():
                raw[row] = raw[last]
            pool.rows[self.ids[row] & INDEX_MASK] = row
            self.arrived[row // self.chunk_capacity] = version

    def append_rows(self, count: int, version: int) -> slice:
        """Add `count` rows, which the caller must fill."""
        self.reserve(count)
        first, self.count = self.count, self.count + count
        self.arrived[first // self.chunk_capacity : self.chunk_count] = version
        return slice(first, self.count)

    def remove_rows(self, rows: Array, pool: EntityPool, version: int) -> None:
        """Swap-remove many: the survivors at the end fill the holes before them."""
        self.count -= len(rows)
        if self.count:
            holes, fillers = _pair_holes(rows, self.count)
            for column in self.words.values():
                _copy_rows(column, holes, column, fillers)
            pool.array[2, self.columns[ID][holes] & INDEX_MASK] = holes
            self.arrived[holes // self.chunk_capacity] = version

    def write_rows(self, type_: Column, rows: Array, values: Array, version: int) -> None:
        """Store a value in each of `rows`, or one value in them all."""
        order = np.arange(len(rows), dtype=np.int32) * (len(values) > 1)
        _copy_rows(self.words[type_], rows, words(values.copy()), order)
        self.stamp(type_, rows, version)

    def stamp(self, type_: Column, rows: Array, version: int) -> None:
        """Note a write to `rows`. A stamp never goes back."""
        written = np.zeros(len(self.arrived), np.bool_)
        written[rows // self.chunk_capacity] = True
        np.maximum(self.chunk_written[type_], version, out=self.chunk_written[type_], where=written)


def _bytes(column: Array) -> Array:
    return column.reshape(len(column), -1).view(np.uint8)


def words(column: Array) -> Array:
    """Any column as rows of plain integers, so that one kernel can move them all."""
    rows = _bytes(column)
    return rows.view(np.uint32) if rows.shape[1] % 4 == 0 else rows


def fill(target: Array, values: Array) -> None:
    """`target[:] = values` for one value or as many as there are rows."""
    if len(values) == len(target) or (target.ndim == 1 and not target.dtype.names):
        target[:] = values
        return
    target[0], done = values[0], 1
    while done < len(target):  # Doubling: numpy repeats a short row slowly.
        step = min(done, len(target) - done)
        target[done : done + step] = target[:step]
        done += step


@kernel
def _copy_rows(target: Array, target_rows: Array, source: Array, source_rows: Array) -> None:
    for i in range(len(target_rows)):
        to, of = np.uint32(target_rows[i]), np.uint32(source_rows[i])
        for word in range(target.shape[1]):
            target[to, word] = source[of, word]


@kernel
def _pair_holes(rows: Array, remaining: int) -> tuple[Array, Array]:
    """The removed rows before `remaining`, and as many surviving rows from there on."""
    survives = np.ones(len(rows), np.bool_)
    holes, count = np.empty_like(rows), 0
    for row in rows:
        if row < remaining:
            holes[count], count = row, count + 1
        else:
            survives[row - remaining] = False
    fillers, count = np.empty_like(rows), 0
    for offset in range(len(rows)):
        if survives[offset]:
            fillers[count], count = remaining + offset, count + 1
    return holes[:count], fillers[:count]
