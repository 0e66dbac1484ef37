"""Where entities live, and the structural changes that move them between tables."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple
from weakref import ref

import numpy as np

from course.compiled import kernel
from course.ecs.buffers import Heap
from course.ecs.components import ID, Buffer, Component, Data, Item, Parent, Prefab, Shared, Value
from course.ecs.entities import FREE, INDEX_MASK, Entity, EntityPool
from course.ecs.errors import MissingComponentError
from course.ecs.history import History
from course.ecs.sharing import SharedValues
from course.ecs.table import Archetype, Table, fill
from course.jobs import Scheduler
from course.validate import Array


class Group(NamedTuple):
    """The part of a batch that is in one table: its rows there, and its places in the batch."""

    table: Table
    rows: Array
    places: Array | slice


class Storage:
    """Its methods take arguments that are already checked, so none of them fails half way."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self.pool = EntityPool()
        self.shared = SharedValues()
        self.history = History()
        self.resources: dict[Component, Value] = {}
        self.parented = False  # Whether any entity has ever had a parent.
        self.heaps: dict[Component, Heap] = {}
        self.archetypes: list[Archetype] = []
        self.tables: dict[int, Table] = {}
        self.clock = 1  # The version that a write is stamped with.
        self.lead = 0  # 1 inside a system: see `arrival`.
        self.structure = np.zeros(1, np.int64)  # Moves on when what was lent goes stale.
        self.lent: dict[Hashable, Any] = {}  # What queries and lookups have handed out since.
        self._writable: list[ref[Array]] = []
        self._by_types: dict[frozenset[Component], Archetype] = {}
        self.freed_numbers: list[int] = []
        self.empty = self.archetype(frozenset())

    @property
    def arrival(self) -> int:
        """The stamp of a row that arrives: ahead of the running system, which has not seen it."""
        return self.clock + self.lead

    def archetype(self, types: frozenset[Component]) -> Archetype:
        """The one archetype of these types, made on first use."""
        if types not in self._by_types:
            self._by_types[types] = Archetype(types)
            self.archetypes.append(self._by_types[types])
            self.parented |= Parent in types
            for type_ in types:
                if isinstance(type_, Buffer):
                    self.heaps.setdefault(type_, Heap(type_))
        return self._by_types[types]

    def adding(self, source: Archetype, types: tuple[Component, ...]) -> Archetype:
        """Where adding `types` leads. The edge is remembered."""
        target = source.adding.get(types)
        return target or source.adding.setdefault(types, self.archetype(source.types.union(types)))

    def removing(self, source: Archetype, types: tuple[Component, ...]) -> Archetype:
        """Where removing `types` leads. The edge is remembered."""
        target = source.removing.get(types)
        return target or source.removing.setdefault(types, self.archetype(source.types - {*types}))

    def find(self, entity: int) -> tuple[Table, int]:
        """A living entity's table and row."""
        pool, index = self.pool, entity & INDEX_MASK
        if index < pool.slots and pool.generations[index] == entity >> 32:
            number = pool.tables[index]
            if number != FREE:
                return self.tables[number], pool.rows[index]
        raise pool.dead(entity)

    def groups(self, entities: Array) -> list[Group]:
        """A batch of living entities, split by table."""
        if len(entities) == 0:
            return []
        numbers, rows = self.pool.locate(entities)
        lowest, highest = int(numbers.min()), int(numbers.max())
        if lowest == FREE:
            raise self.pool.dead(int(entities[numbers.argmin()]))
        if lowest == highest:
            return [Group(self.tables[lowest], rows, slice(None))]
        order, ends = _sort_by_table(numbers, highest)
        found = []
        for number in np.flatnonzero(np.diff(ends, prepend=0)).tolist():
            places = order[ends[number - 1] if number else 0 : ends[number]]
            found.append(Group(self.tables[number], rows[places], places))
        return found

    def reshares(self, table: Table, items: tuple[Item, ...]) -> bool:
        """Whether `items` would change one of the table's shared values."""
        return any(
            self.shared.find(item.type, item.data) != table.shared.get(item.type)
            for item in items
            if isinstance(item, Value) and isinstance(item.type, Shared)
        )

    def missing(self, table: Table, row: int, type_: Component) -> MissingComponentError:
        """The error that says what this row has in place of `type_`."""
        has = ", ".join(map(str, table.archetype.ordered)) or "no components"
        mend = f"Test world.has(entity, {type_}), or add it first."
        for twin in table.types:
            if twin.name == type_.name:
                mend = (
                    f"Its {twin.describe()} is another type than {type_.describe()}. "
                    "If you changed the definition, make the world again."
                )
        entity = Entity(table.ids[row])
        return MissingComponentError(f"Entity {entity} has no {type_}: it has {has}. {mend}")

    def lend(self, array: Array) -> None:
        """Note a writable view, so that a structural change can make it read-only."""
        self._writable.append(ref(array))
        if len(self._writable) % 4096 == 0:  # Filtered loops lend new views every frame.
            self._writable = [view for view in self._writable if view() is not None]

    def begin_change(self) -> None:
        """Rows are about to move: wait for the jobs, and take back what was lent."""
        if self.scheduler.pending:
            self.scheduler.complete_all()
        if self.lent:
            for view in self._writable:
                if (array := view()) is not None:
                    array.setflags(write=False)
            self._writable.clear()
            self.lent.clear()
            self.structure[0] += 1

    def spawn(self, types: tuple[Component, ...], items: tuple[Item, ...]) -> Entity:
        """Append one row, and give its entity."""
        self.begin_change()
        archetype = self.adding(self.empty, types)
        table = self._table(archetype, self._acquire(items, 1) if archetype.shared else {})
        entity = self.pool.take(table.number, table.count)
        row = table.append_row(None, 0, self.arrival)
        table.ids[row] = entity
        self.write(table, row, items)
        if self.history.watching:
            self._note(entity, self.empty, archetype)
        return entity

    def spawn_many(
        self, count: int, types: tuple[Component, ...], items: tuple[Item, ...]
    ) -> Array:
        """Append `count` rows to one table, and give their entities."""
        if count == 0:
            return np.empty(0, np.int64)
        self.begin_change()
        self.pool.reserve(count)
        archetype = self.adding(self.empty, types)
        table = self._table(archetype, self._acquire(items, count))
        table.reserve(count)
        entities = self.pool.take_many(count, table.number, table.count)
        rows = table.append_rows(count, self.arrival)
        table.columns[ID][rows] = entities
        self._fill(table, rows, items, slice(None), kept={ID})
        if self.history.watching:
            self._note(entities, self.empty, archetype)
        return entities

    def instantiate(self, source: int, count: int, items: tuple[Item, ...]) -> Array:
        """Copies of `source` without its Prefab tag, and with `items` in place of its own."""
        table, row = self.find(source)
        self.scheduler.complete_all()
        copied: dict[Component, Item] = {}
        for type_ in table.archetype.ordered:
            if isinstance(type_, Data):
                copied[type_] = Value(type_, table.raw[type_][row].tobytes())
            elif isinstance(type_, Buffer | Shared):
                copied[type_] = Value(type_, self.read(table, row, type_))
            elif type_ is not Prefab:
                copied[type_] = type_
        copied |= {item.type: item for item in items}
        return self.spawn_many(count, tuple(copied), tuple(copied.values()))

    def destroy(self, entity: int, table: Table, row: int) -> None:
        """Remove one entity's row, and free its slot and shared values."""
        self.begin_change()
        if self.history.watching:
            self._note(entity, table.archetype, self.empty)
        for index in table.shared.values():
            self.shared.release(index, 1)
        table.remove_row(row, self.pool, self.arrival)
        self.pool.release(entity & INDEX_MASK)
        self._tidy(table)

    def destroy_many(self, entities: Array, groups: list[Group]) -> None:
        """`destroy` for a batch, a table at a time."""
        for table, rows, places in groups:
            self.begin_change()
            if self.history.watching:
                self._note(entities[places], table.archetype, self.empty)
            for index in table.shared.values():
                self.shared.release(index, len(rows))
            table.remove_rows(rows, self.pool, self.arrival)
            self._tidy(table)
        self.pool.release_many(entities)

    def move(self, source: Table, row: int, archetype: Archetype, items: tuple[Item, ...]) -> None:
        """Give one entity another archetype, other shared values, or both; then store `items`."""
        if self.history.watching:
            self._note(source.ids[row], source.archetype, archetype)
        indices = {}
        if source.shared or archetype.shared:
            self._release(source, archetype, items, 1)
            indices = source.shared | self._acquire(items, 1)
        target = self._table(archetype, indices)
        if target is not source:
            new_row = target.append_row(source, row, self.arrival)
            index = source.ids[row] & INDEX_MASK
            source.remove_row(row, self.pool, self.arrival)
            self.pool.tables[index] = target.number
            self.pool.rows[index] = row = new_row
            self._tidy(source)
        self.write(target, row, items)

    def move_many(self, moves: list[tuple[Group, Archetype]], items: tuple[Item, ...]) -> None:
        """`move` for a batch: each group goes to its own archetype."""
        for (source, rows, _), archetype in moves:
            if self.history.watching:
                self._note(source.columns[ID][rows], source.archetype, archetype)
            self._release(source, archetype, items, len(rows))
        routes = [
            (group, self._table(to, group.table.shared | self._acquire(items, len(group.rows))))
            for group, to in moves
        ]
        # Those who stay come first: a departure would move the rows that they are known by.
        for group, target in routes:
            if target is group.table:
                self.write_many(group, items)
        for (source, rows, places), target in routes:
            if target is source:
                continue
            new = target.append_rows(len(rows), self.arrival)
            kept = source.columns.keys() & target.columns.keys()
            for type_ in kept:
                source.columns[type_].take(rows, 0, target.columns[type_][new], mode="clip")
            _settle(self.pool.array, target.columns[ID][new], target.number, new.start)
            source.remove_rows(rows, self.pool, self.arrival)
            self._fill(target, new, items, places, kept)
        for (source, _, _), _ in routes:
            self._tidy(source)

    def read(self, table: Table, row: int, type_: Component) -> Any:
        """A copy of one entity's component."""
        if isinstance(type_, Shared):
            return self.shared.value(type_, table.shared[type_])
        value = table.columns[type_][row]
        if isinstance(type_, Buffer):
            return self.heaps[type_].storage(value)[: value["length"]].copy()
        return copy_of(type_, value)  # type: ignore[arg-type]

    def write(self, table: Table, row: int, items: tuple[Item, ...]) -> None:
        """Store the plain data and buffers among `items` in one row."""
        for item in items:
            type_, data = item.type, item.data
            if type(type_) is Data and data is not None:
                table.raw[type_][row] = data
                stamps, chunk = table.chunk_written[type_], row // table.chunk_capacity
                if stamps[chunk] < self.clock:
                    stamps[chunk] = self.clock
            elif type(type_) is Buffer and data is not None:
                self._write_buffers(table, np.array([row]), type_, data)

    def write_many(self, group: Group, items: tuple[Item, ...]) -> None:
        """`write` for a group's rows, in order."""
        for item in items:
            type_, data = item.type, item.data
            if isinstance(type_, Data) and data is not None:
                values = type_.rows(data if isinstance(data, bytes) else data[group.places])
                group.table.write_rows(type_, group.rows, values, self.clock)
            elif isinstance(type_, Buffer) and data is not None:
                self._write_buffers(group.table, group.rows, type_, data)

    def reserve(self, table: Table, rows: Array, type_: Buffer, counts: Array) -> None:
        """Make each buffer in `rows` able to hold its count. Spilling is a structural change."""
        heap = self.heaps[type_]
        short = heap.too_small(table, rows, counts)
        if short.any():
            self.begin_change()
            holders = [other for other in self.tables.values() if type_ in other.types]
            heap.spill(table, rows[short], counts[short], holders)

    def _note(self, ids: int | Array, before: Archetype, after: Archetype) -> None:
        own = np.array(ids, np.int64, ndmin=1)
        self.history.note(own, before.types, after.types, self.arrival)

    def _write_buffers(self, table: Table, rows: Array, type_: Buffer, items: Array) -> None:
        rows = np.unique(rows)
        self.reserve(table, rows, type_, np.full(len(rows), len(items)))
        column = table.columns[type_]
        spilled = column["room"][rows] > 0
        places = column["start"][rows[spilled], None] + np.arange(len(items))
        self.heaps[type_].items[places] = items
        if not spilled.all():
            column["inline"][rows[~spilled], : len(items)] = items
        column["length"][rows] = len(items)
        table.stamp(type_, rows, self.clock)

    def _fill(
        self,
        table: Table,
        rows: slice,
        items: tuple[Item, ...],
        places: Array | slice,
        kept: Iterable[Component],
    ) -> None:
        """Give new rows their values, and zeros in the columns that have none."""
        given = {item.type: item.data for item in items if item.data is not None}
        for type_ in table.archetype.columns:
            data = given.get(type_) if isinstance(type_, Data) else None
            if data is not None:
                values = type_.rows(data if isinstance(data, bytes) else data[places])
                fill(table.columns[type_][rows], values)
            elif type_ not in kept:
                fill(table.columns[type_][rows], type_.rows(type_.zero))
        for type_ in table.archetype.columns:
            if isinstance(type_, Buffer) and type_ in given:
                self._write_buffers(table, np.arange(rows.start, rows.stop), type_, given[type_])

    def _release(self, source: Table, to: Archetype, items: tuple[Item, ...], count: int) -> None:
        replaced = [item.type for item in items if isinstance(item, Value)]
        for type_, index in source.shared.items():
            if type_ in replaced or type_ not in to.types:
                self.shared.release(index, count)

    def _acquire(self, items: tuple[Item, ...], count: int) -> dict[Shared, int]:
        return {
            item.type: self.shared.acquire(item.type, item.data, count)
            for item in items
            if isinstance(item, Value) and isinstance(item.type, Shared)
        }

    def _table(self, archetype: Archetype, indices: dict[Shared, int]) -> Table:
        key: tuple[int, ...] = ()
        for type_ in archetype.shared:
            key += (indices.get(type_, 0),)
        table = archetype.tables.get(key)
        if table is None:
            number = self.freed_numbers.pop() if self.freed_numbers else len(self.tables)
            table = archetype.tables[key] = self.tables[number] = Table(number, archetype, key)
        return table

    def _tidy(self, table: Table) -> None:
        """Shrink a table that has lost rows. Shared values come and go, and so do their tables."""
        if table.count == 0 and table.shared:
            del table.archetype.tables[tuple(table.shared.values())], self.tables[table.number]
            self.freed_numbers.append(table.number)
        elif 2 * table.count < table.capacity:
            table.trim()


def copy_of(type_: Data, value: Any) -> Any:
    """One row's value, as it is handed to a caller."""
    return Entity(value) if type_.holds_entities and type(value) is np.int64 else value.copy()


@kernel
def _sort_by_table(numbers: Array, highest: int) -> tuple[Array, Array]:
    """A counting sort: the places in table order, and where each table's run ends."""
    cursors = np.zeros(highest + 2, np.int64)
    for number in numbers:
        cursors[number + 1] += 1
    for number in range(highest + 1):
        cursors[number + 1] += cursors[number]
    order = np.empty(len(numbers), np.int64)
    for place, number in enumerate(numbers):
        order[cursors[number]] = place
        cursors[number] += 1
    return order, cursors[:-1]


@kernel
def _settle(pool: Array, entities: Array, table: int, first_row: int) -> None:
    for i in range(len(entities)):
        pool[1, entities[i] & INDEX_MASK] = table
        pool[2, entities[i] & INDEX_MASK] = first_row + i
