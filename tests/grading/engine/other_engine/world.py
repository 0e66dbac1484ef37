"""The world: the verbs that keep the ids and the tables in step."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from course.ecs import DeadEntityError, Entity, MissingComponentError

from . import prefabs, sharing
from .commands import Commands
from .entities import Entities
from .jobs import Jobs
from .memory import FrameArena
from .queries import Query
from .systems import Systems
from .tables import Table, Values

Group = tuple[Table, np.ndarray, np.ndarray]


class World:
    """`entities` is one entity, or an array or a list of them. Only a reader may name one twice.

    A verb raises `DeadEntityError` or `MissingComponentError` before it has changed anything.
    """

    def __init__(self, threads: int = 2) -> None:
        self.entities = Entities()
        self.by_key: dict[Hashable, Table] = {}
        self.systems = Systems()
        self.jobs = Jobs(threads)
        self.arena = FrameArena()

    def tables(self) -> list[Table]:
        """The tables that have rows."""
        return [table for table in self.by_key.values() if table.count]

    def __len__(self) -> int:
        return sum(table.count for table in self.by_key.values())

    def alive(self, entities: Any) -> Any:
        """Whether the entity exists now; for a batch, a mask."""
        return shaped_like(entities, self.entities.alive(as_ids(entities)))

    def living(self, entities: Any) -> np.ndarray:
        """Where a verb starts: it waits for the jobs, and gets ids that are all alive."""
        self.jobs.finish()
        ids = as_ids(entities)
        if not (alive := self.entities.alive(ids)).all():
            raise DeadEntityError(f"Entity {Entity(ids[~alive][0])} is not alive.")
        return ids

    def insert(self, ids: np.ndarray, values: Values) -> None:
        """Give these entities rows in the table that suits `values`, which may have to be made."""
        key = sharing.table_key(values)
        if key not in self.by_key:
            self.by_key[key] = Table(values)
        table = self.by_key[key]
        self.entities.place(ids, table, table.append(ids, values))

    def spawn_batch(self, count: int, *components: Any) -> np.ndarray:
        """Make `count` entities. Each component has one value for them all, or one for each."""
        self.jobs.finish()
        values = unpack(components, count)
        ids = self.entities.create(count)
        self.insert(ids, values)
        return ids

    def spawn(self, *components: Any) -> Entity:
        """Make one entity."""
        return Entity(self.spawn_batch(1, *components)[0])

    def groups(self, ids: np.ndarray, *required: Any) -> list[Group]:
        """For each table that holds some of `ids`: it, their rows, and a mask of them in `ids`.

        Raises `MissingComponentError` if one of those tables lacks one of the `required` types.
        """
        tables, rows = self.entities.locate(ids)
        groups, left = [], np.ones(len(ids), bool)
        while left.any():
            table = tables[np.flatnonzero(left)[-1]]  # The last one's table goes first.
            if missing := set(required) - table.types:
                raise MissingComponentError(f"An entity has no {missing.pop()}.")
            mask = tables == table
            groups.append((table, rows[mask], mask))
            left &= ~mask
        return groups

    def has(self, entities: Any, type_: Any) -> Any:
        """Whether the entity has the component; for a batch, a mask."""
        ids = self.living(entities)
        found = np.zeros(len(ids), bool)
        for table, _, mask in self.groups(ids):
            found[mask] = type_ in table.types
        return shaped_like(entities, found)

    def get(self, entities: Any, type_: Any) -> Any:
        """A copy of a data component; for a batch, an array in the batch's order."""
        ids = self.living(entities)
        found = np.empty((len(ids), *type_.shape), type_.dtype)
        for table, rows, mask in self.groups(ids, type_):
            found[mask] = table.columns[type_][rows]
        return shaped_like(entities, found)

    def evict(self, table: Table, rows: np.ndarray) -> None:
        """Take these rows out of a table, and note where the entities that moved up are."""
        moved, new_rows = table.remove(rows)
        self.entities.place(moved, table, new_rows)

    def destroy(self, entities: Any) -> None:
        """End entities."""
        ids = self.living(entities)
        for table, rows, _ in self.groups(ids):
            self.evict(table, rows)
        self.entities.release(ids)

    def remove(self, entities: Any, *types: Any) -> None:
        """Take components away. Every entity must have them all."""
        ids = self.living(entities)
        for table, rows, mask in self.groups(ids, *types):
            values = table.read(rows)
            kept = {type_: values[type_] for type_ in table.types.difference(types)}
            self.evict(table, rows)
            self.insert(ids[mask], kept)

    def add(self, entities: Any, *components: Any) -> None:
        """Add components, or replace their values. No row moves unless its table must change."""
        ids = self.living(entities)
        values = unpack(components, len(ids))
        for table, rows, mask in self.groups(ids):
            data = {type_: value[mask] for type_, value in values.items() if type_.kind == "data"}
            labels = {type_: value for type_, value in values.items() if type_ not in data}
            if data.keys() <= table.types and labels.items() <= table.labels.items():
                for type_, value in data.items():
                    table.columns[type_][rows] = value
            else:
                merged = table.read(rows) | data | labels
                self.evict(table, rows)
                self.insert(ids[mask], merged)

    def set(self, entities: Any, *components: Any) -> None:
        """Change components. Every entity must have them all already."""
        ids = self.living(entities)
        self.groups(ids, *(component.type for component in components))
        self.add(ids, *components)

    # The rest is wiring for the files of later workshops.

    def query(self, *terms: Any, without: Iterable[Any] = (), where: Iterable[Any] = ()) -> Query:
        """The entities that have all of `terms`, none of `without`, and the values in `where`."""
        return Query(self, terms, without, where)

    def commands(self) -> Commands:
        """A new command buffer."""
        return Commands(self)

    def instantiate(self, prefab: int, count: int, *components: Any) -> np.ndarray:
        """Make `count` copies of an entity, and give them `components` too."""
        return prefabs.instantiate(self, self.living(prefab), count, unpack(components, count))

    def update(self, dt: float) -> None:
        """One frame: run the systems, wait for their jobs, and tidy up."""
        self.systems.run(self, dt)
        self.jobs.finish()
        self.arena.reset()
        sharing.sweep(self.by_key)


def as_ids(entities: Any) -> np.ndarray:
    """One entity or several, as a flat array. A copy: a table's own ids shift as it works."""
    return np.array(entities, np.int64, ndmin=1)


def shaped_like(entities: Any, results: np.ndarray) -> Any:
    """All the results for a batch, or the only one for a single entity."""
    return results if np.ndim(entities) else results[0]


def unpack(components: Iterable[Any], count: int) -> Values:
    """Each component's type and value. Data gets `count` rows, though it may have had just one."""
    values = {}
    for component in components:
        type_, value = component.type, component.value
        values[type_] = value
        if type_.kind == "data":
            values[type_] = np.empty((count, *type_.shape), type_.dtype)
            values[type_][:] = value
    return values
