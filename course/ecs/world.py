"""The world: the verbs of `verbs.py`, with queries, systems and command buffers on top."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from course.ecs import summary
from course.ecs.buffers import MAX_ITEMS
from course.ecs.commands import Commands
from course.ecs.components import (
    Buffer,
    Component,
    Data,
    Shared,
    Tag,
    Value,
    require_kind,
)
from course.ecs.entities import as_entities, one_entity
from course.ecs.lookup import Lookup, Pinned, make_lookup, make_pinned
from course.ecs.query import Query
from course.ecs.systems import Systems
from course.ecs.terms import Plan, listed, shared_filters
from course.ecs.verbs import Verbs
from course.jobs import Scheduler
from course.jobs.scheduler import MAX_WORKERS
from course.validate import fit, number, plain_dtype, whole


class World(Verbs):
    """Entities, their components and the systems that run over them. Use it from one thread.

    Each verb takes one entity or an array of them.

    >>> from course.ecs import Write, component
    >>> Height = component("Height", np.float32)
    >>> world = World()
    >>> trees = world.spawn_batch(3, Height([1, 2, 3]))
    >>> for (height,) in world.query(Write(Height)):
    ...     height *= 2
    >>> world.get(trees, Height).tolist()
    [2.0, 4.0, 6.0]
    """

    def __init__(self, threads: int | None = None) -> None:
        workers = None if threads is None else whole("threads", threads, 1, MAX_WORKERS)
        super().__init__(Scheduler(workers))
        self.systems = Systems(self._storage, self._access)
        self.frame = 0
        self._plans: dict[Hashable, Plan] = {}

    def reserve(self, entities: Any, type_: Buffer, counts: Any) -> None:
        """Make room for `counts` items in each entity's buffer, so that a kernel can fill it."""
        require_kind(type_, Buffer, "reserve")
        targets = np.atleast_1d(as_entities(entities))
        wanted = fit("counts", counts, np.dtype(np.int64))
        if wanted.shape not in ((), targets.shape):
            raise ValueError(f"Give one count, or {len(targets):,}, not shape {wanted.shape}.")
        for extreme in wanted.min(initial=0), wanted.max(initial=0):
            whole(f"The room to reserve in {type_}", extreme, 0, MAX_ITEMS)
        self._access.claim(type_, write=True)
        wanted = np.broadcast_to(wanted, targets.shape)
        for table, rows, places in self._require(self._distinct(targets), (type_,)):
            self._storage.reserve(table, rows, type_, wanted[places])

    def shared_index(self, entities: Any, type_: Shared) -> Any:
        """The index of the entity's shared value today. Only a prefab keeps it from changing."""
        require_kind(type_, Shared, "shared_index")
        targets = as_entities(entities)
        result = np.empty(np.size(targets), np.int64)
        groups = self._storage.groups(np.atleast_1d(targets))
        for table, _, places in self._require(groups, (type_,)):
            result[places] = table.shared[type_]
        return int(result[0]) if isinstance(targets, int) else result

    def shared_values(self, type_: Shared) -> dict[int, Hashable]:
        """The live values by index, without the default."""
        require_kind(type_, Shared, "shared_values")
        entries = self._storage.shared.entries
        return {index: entries[index][1] for index in sorted(entries) if entries[index][0] is type_}

    def pinned(self, type_: Shared, dtype: Any) -> Pinned:
        """The values that prefabs hold, as an array for a kernel: see `pinned_value`."""
        require_kind(type_, Shared, "pinned")
        return make_pinned(self._storage, type_, plain_dtype("pinned()", dtype))

    def lookup(self, type_: Data) -> Lookup:
        """Lets a kernel `fetch` this component of any entity. Make a new one after any write."""
        require_kind(type_, Data, "lookup")
        self._access.claim(type_, write=False)
        lookup: Lookup | None = self._storage.lent.get(type_)
        if lookup is None:
            lookup = make_lookup(self._storage, type_)
            self.scheduler.track(lookup.values, self._access.usage(type_))
        return lookup

    def query(
        self,
        *terms: Any,
        without: Iterable[Component] = (),
        where: Iterable[Value] = (),
        changed: Iterable[Component] = (),
    ) -> Query:
        """The entities with all of `terms` and none of `without`.

        `where` keeps the tables with those shared values. `changed` keeps the chunks in which any
        of those components was written since this system last ran, or this query last looped.
        """
        values = shared_filters(where) if where != () else ()
        filtered = tuple([value.type for value in values]) if values else ()
        key = terms, listed(without), listed(changed), filtered
        try:
            plan = self._plans[key]
        except (KeyError, TypeError):  # If a term cannot be hashed, Plan says what is wrong.
            plan = self._plans[key] = Plan(*key)
        return Query(self._storage, self._access, plan, values)

    def commands(self) -> Commands:
        """A new command buffer."""
        return Commands(self)

    def update(self, dt: float) -> None:
        """One frame: run the systems that are on, in order, then complete their jobs."""
        dt = number("dt", dt, 0)
        self.systems.warn_of_unknown_names()
        try:
            for system in self.systems:
                if system.name not in self.systems.off:
                    system(self, dt)
        finally:
            self.scheduler.complete_all()
        self.frame += 1

    def components(self, entity: Any) -> dict[Component, Any]:
        """A copy of everything that one entity has. A tag's value is None."""
        table, _ = self._storage.find(one_entity(entity, "components"))
        types = table.archetype.ordered
        return {t: None if isinstance(t, Tag) else self.get(entity, t) for t in types}

    def locate(self, entity: Any) -> summary.Location:
        """Where one entity is now: its table, chunk and row."""
        table, row = self._storage.find(one_entity(entity, "locate"))
        return summary.Location(table.number, row // table.chunk_capacity, row)

    def tables(self) -> list[summary.TableInfo]:
        """A description of each table that has rows."""
        tables = self._storage.tables.values()
        return [summary.describe(self._storage, table) for table in tables if table.count]

    def __len__(self) -> int:
        return self._storage.pool.living

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return summary.as_text(self._storage)

    def _repr_html_(self) -> str:
        return summary.as_html(self._storage)
