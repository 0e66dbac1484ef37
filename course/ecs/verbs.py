"""The verbs on entities. Each checks its arguments first, so a call that fails changes nothing."""

from typing import Any

import numpy as np

from course.ecs import hierarchy
from course.ecs.access import Access
from course.ecs.components import (
    Component,
    Data,
    Item,
    Parent,
    Sent,
    Tag,
    Value,
    require_resource,
    require_sent,
    require_type,
    require_values,
    types_of,
)
from course.ecs.entities import FREE, MAX_ENTITIES, Entity, as_entities, one_entity
from course.ecs.storage import Group, Storage
from course.ecs.table import Table
from course.jobs import Scheduler
from course.validate import Array, whole


class Verbs:
    """The part of a `World` that a command buffer plays back into."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.scheduler = scheduler
        self._storage = Storage(scheduler)
        self._access = Access(scheduler)

    def spawn(self, *components: Item) -> Entity:
        """Make an entity. A bare type stands for zeros, an empty buffer or the shared default."""
        if Parent in (types := types_of(components, None)):
            hierarchy.check_parents(self._storage, components, None)
        return self._storage.spawn(types, components)

    def spawn_batch(self, count: int, *components: Item) -> Array:
        """Make `count` entities. Each component has one value for them all, or one for each."""
        count = whole("count", count, 0, MAX_ENTITIES)
        if Parent in (types := types_of(components, count)):
            hierarchy.check_parents(self._storage, components, None)
        return self._storage.spawn_many(count, types, components)

    def instantiate(self, prefab: Any, count: int | None = None, *components: Item) -> Any:
        """Copy an entity, without its Prefab tag and with `components`.

        With a `count` it gives an array of that many copies; with None, one entity.
        """
        copies = 1 if count is None else whole("count", count, 0, MAX_ENTITIES)
        if Parent in types_of(components, None if count is None else copies):
            hierarchy.check_parents(self._storage, components, None)
        made = self._storage.instantiate(one_entity(prefab, "instantiate"), copies, components)
        return Entity(made[0]) if count is None else made

    def destroy(self, entities: Any) -> None:
        """End entities and their descendants. A slot is used again, but an id never is."""
        targets = entities if type(entities) is Entity else as_entities(entities)
        if self._storage.parented:
            self._distinct(targets := np.atleast_1d(targets))
            family = hierarchy.with_descendants(self._storage, targets)
            self._storage.destroy_many(family, self._storage.groups(family))
        elif isinstance(targets, int):
            self._storage.destroy(targets, *self._storage.find(targets))
        else:
            self._storage.destroy_many(targets, self._distinct(targets))

    def alive(self, entities: Any) -> Any:
        """Whether the entity exists now; for a batch, a mask."""
        targets, pool = as_entities(entities), self._storage.pool
        return pool.alive(targets) if isinstance(targets, int) else pool.locate(targets)[0] != FREE

    def has(self, entities: Any, type_: Component) -> Any:
        """Whether the entity has the component; for a batch, a mask."""
        require_type(type_)
        targets = as_entities(entities)
        if isinstance(targets, int):
            return type_ in self._storage.find(targets)[0].types
        result = np.empty(len(targets), np.bool_)
        for table, _, places in self._storage.groups(targets):
            result[places] = type_ in table.types
        return result

    def get(self, entities: Any, type_: Component) -> Any:
        """A copy of the component. For a batch: an array, or a list if it is shared or a buffer."""
        storage = self._storage
        if type(type_) is not Data and isinstance(require_type(type_), Tag):
            raise TypeError(f"{type_} is a tag, with no value. Use world.has(entity, {type_}).")
        if self._access.run or self.scheduler.pending:
            self._access.claim(type_, write=False)
        targets = entities if type(entities) is Entity else as_entities(entities)
        if isinstance(targets, int):
            table, row = storage.find(targets)
            if type_ not in table.types:
                raise storage.missing(table, row, type_)
            return storage.read(table, row, type_)
        groups = self._require(storage.groups(targets), (type_,))
        if not isinstance(type_, Data):
            return [storage.read(*storage.find(entity), type_) for entity in targets.tolist()]
        if len(groups) == 1:
            return groups[0].table.columns[type_].take(groups[0].rows, axis=0)
        result = np.empty((len(targets), *type_.shape), type_.dtype)
        for table, rows, places in groups:
            result[places] = table.columns[type_].take(rows, axis=0)
        return result

    def set(self, entities: Any, *components: Item) -> None:
        """Change components that are there. An entity that is named twice keeps its last value.

        A new shared value is a structural change, and those refuse a batch with repeats.
        """
        require_values(components)
        self._put(entities, components, False)

    def add(self, entities: Any, *components: Item) -> None:
        """Add components. One that is there already just takes the new value."""
        self._put(entities, components, True)

    def remove(self, entities: Any, *types: Component) -> None:
        """Take components away. Every entity must have them all."""
        storage = self._storage
        targets = entities if type(entities) is Entity else as_entities(entities)
        if isinstance(targets, int):
            table, row = storage.find(targets)
            for type_ in types:
                if not isinstance(type_, Component) or type_ not in table.types:
                    raise storage.missing(table, row, require_type(type_))
            if types:
                storage.begin_change()
                storage.move(table, row, storage.removing(table.archetype, types), ())
            return
        groups = self._require(self._distinct(targets), tuple(map(require_type, types)))
        if types and groups:
            storage.begin_change()
            storage.move_many([(g, storage.removing(g.table.archetype, types)) for g in groups], ())

    def set_resource(self, value: Value) -> None:
        """Give the world itself a value of a data or shared type, such as the score."""
        self._access.claim(require_resource(value), write=True)
        self._storage.resources[value.type] = value

    def send(self, events: Sent) -> None:
        """Send one event or an array of them. Each system gets them once, from `events`."""
        rows = require_sent(events).rows(events.data)
        self.scheduler.refuse_in_job()
        self._storage.history.events[events.type].batches.append(
            (self._storage.arrival, rows.copy())
        )

    def _put(self, entities: Any, items: tuple[Item, ...], adding: bool) -> None:
        storage = self._storage
        targets = entities if type(entities) is Entity else as_entities(entities)
        if isinstance(targets, int):
            if Parent in (types := types_of(items, None)):
                hierarchy.check_parents(storage, items, targets)
            table, row = storage.find(targets)
            archetype = storage.adding(table.archetype, types) if adding else table.archetype
            if not adding and not table.types.issuperset(types):
                raise storage.missing(table, row, next(t for t in types if t not in table.types))
            if self._access.run or self.scheduler.pending:
                self._claim_overwritten(table, items)
            if archetype is not table.archetype or (
                table.shared and storage.reshares(table, items)
            ):
                storage.begin_change()
                storage.move(table, row, archetype, items)
            else:
                storage.write(table, row, items)
            return
        if Parent in (types := types_of(items, len(targets))):
            hierarchy.check_parents(storage, items, targets)
        groups = self._require(storage.groups(targets), () if adding else types)
        for table, _, _ in groups:
            self._claim_overwritten(table, items)
        if any(not t.types.issuperset(types) or storage.reshares(t, items) for t, _, _ in groups):
            self._refuse_repeats(targets)
            storage.begin_change()
            storage.move_many(
                [(g, storage.adding(g.table.archetype, types)) for g in groups], items
            )
        else:
            for group in groups:
                storage.write_many(group, items)

    def _claim_overwritten(self, table: Table, items: tuple[Item, ...]) -> None:
        for item in items:
            if isinstance(item, Value) and item.type in table.types:
                self._access.claim(item.type, write=True)

    def _require(self, groups: list[Group], types: tuple[Component, ...]) -> list[Group]:
        for table, rows, _ in groups:
            for type_ in types:
                if type_ not in table.types:
                    raise self._storage.missing(table, rows[0], type_)
        return groups

    def _distinct(self, entities: Array) -> list[Group]:
        groups = self._storage.groups(entities)
        self._refuse_repeats(entities)
        return groups

    def _refuse_repeats(self, entities: Array) -> None:
        self.scheduler.complete_all()  # The test marks slots, which a job may be looking up.
        first = self._storage.pool.first_mentions(entities)
        if not first.all():
            raise ValueError(
                f"Entity {Entity(entities[first.argmin()])} is in the batch more than once. "
                "Pass np.unique(entities)."
            )
