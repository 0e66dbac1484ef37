"""Entities are ids. The pool hands them out and knows the table and row of each."""

import reprlib
from typing import Any

import numpy as np

from course.compiled import kernel
from course.ecs.errors import DeadEntityError
from course.validate import Array

INDEX_MASK = 0xFFFF_FFFF
LAST_GENERATION = 2**31 - 1  # Beyond it an id would turn negative, so the slot is retired.
MAX_ENTITIES = 100_000_000
FREE = -1


class Entity(int):
    """An int64: the slot's index in the low 32 bits, its generation above. 0 is no entity.

    >>> Entity(1 << 32 | 3)
    3v1
    """

    __slots__ = ()
    dtype = np.dtype(np.int64, metadata={"entity": True})  # What numpy makes of a field of these.

    @property
    def index(self) -> int:
        """Which slot of the pool it has."""
        return self & INDEX_MASK

    @property
    def generation(self) -> int:
        """Which of that slot's owners it is, counted from 1."""
        return self >> 32

    def __repr__(self) -> str:
        if self < 0:
            return f"placeholder {-self & INDEX_MASK}"
        return f"{self.index}v{self.generation}" if self else "no entity"


def as_entities(value: Any) -> int | Array:
    """One entity as an int, or several as a new int64 array."""
    kind = type(value)
    if kind is Entity or (issubclass(kind, int | np.integer) and kind is not bool):
        if -(2**63) <= value < 2**63:
            return int(value)
    else:
        try:
            array = np.asarray(value)
        except ValueError:
            array = np.asarray(None)
        if array.ndim <= 1 and (array.dtype.kind in "iu" or array.size == 0):
            return array.astype(np.int64) if array.ndim else int(array)
    raise TypeError(
        f"Expected an entity or a flat array of entities, but got {reprlib.repr(value)}. "
        "Entities come from world.spawn() and query.entities(); a mask needs entities[mask]."
    )


def one_entity(value: Any, verb: str) -> int:
    """`value`, if it is one entity."""
    entity = as_entities(value)
    if not isinstance(entity, int):
        raise TypeError(f"{verb}() takes one entity, not an array. Call it once for each.")
    return entity


class EntityPool:
    """Three numbers a slot. A free slot has no table, and its row names the next free slot."""

    def __init__(self) -> None:
        self.slots = 0
        self.living = 0
        self.first_free = FREE
        self.adopt(np.zeros((3, 16), np.int32))

    def adopt(self, array: Array) -> None:
        """Use this array of generations, tables and rows from now on."""
        self.array = array
        # Reading one number from a memoryview is several times quicker than from an array.
        self.generations, self.tables, self.rows = (line.data for line in array)

    def reserve(self, count: int) -> None:
        """Make room for `count` more entities."""
        if self.living + count > MAX_ENTITIES:
            raise ValueError(f"A world holds at most {MAX_ENTITIES:,} entities. Spawn fewer.")
        if self.slots + count > len(self.rows):
            reusable = _count_free(self.array, self.first_free, count) if count > 1 else 0
            if self.slots + count - reusable > len(self.rows):
                size = max(self.slots + count - reusable, len(self.rows) * 3 // 2)
                array = np.zeros((3, size), np.int32)
                array[:, : self.slots] = self.array[:, : self.slots]
                self.adopt(array)

    def take(self, table: int, row: int) -> Entity:
        """A new entity at this place, in the slot that was freed last or else a new one."""
        index = self.first_free
        if index == FREE:
            self.reserve(1)
            index = self.slots
            self.slots += 1
            self.generations[index] = 1
        else:
            self.first_free = self.rows[index]
        self.tables[index] = table
        self.rows[index] = row
        self.living += 1
        return Entity(self.generations[index] << 32 | index)

    def release(self, index: int) -> None:
        """Free a slot. Its next generation outdates every copy of the old id."""
        self.tables[index] = FREE
        self.living -= 1
        if self.generations[index] < LAST_GENERATION:
            self.generations[index] += 1
            self.rows[index] = self.first_free
            self.first_free = index

    def take_many(self, count: int, table: int, first_row: int) -> Array:
        """New entities for `count` rows from `first_row` on."""
        self.reserve(count)
        entities = np.empty(count, np.int64)
        state = _take(self.array, self.first_free, self.slots, table, first_row, entities)
        self.first_free, self.slots = state
        self.living += count
        return entities

    def release_many(self, entities: Array) -> None:
        """Free the slots of distinct living entities."""
        self.first_free = _release(self.array, self.first_free, entities)
        self.living -= len(entities)

    def alive(self, entity: int) -> bool:
        """Whether the slot is in use, and by this generation."""
        index = entity & INDEX_MASK
        return (
            index < self.slots
            and self.generations[index] == entity >> 32
            and self.tables[index] != FREE
        )

    def locate(self, entities: Array) -> tuple[Array, Array]:
        """Each entity's table and row; the table is FREE for one that is not alive."""
        tables, rows = np.empty((2, len(entities)), np.int32)
        _locate(self.array, self.slots, entities, tables, rows)
        return tables, rows

    def first_mentions(self, entities: Array) -> Array:
        """For living entities: true where one appears for the first time."""
        return _first_mentions(self.array, entities)

    def dead(self, entity: int) -> DeadEntityError:
        """The error that says why `entity` is not alive."""
        name = Entity(entity)
        if entity < 0:
            reason = f"This is {name} of a command buffer. Turn it into an entity with "
            return DeadEntityError(reason + "commands.playback().resolve(placeholder).")
        if name.generation == 0:
            reason = f"{entity} is not an entity. Use what world.spawn() returned, whole: "
            return DeadEntityError(reason + "an array of entities must be int64.")
        if name.index >= self.slots or name.generation > self.generations[name.index]:
            return DeadEntityError(f"Entity {name} was never in this world. Is it another's?")
        owner = Entity(self.generations[name.index] << 32 | name.index)
        slot = f", and its slot now holds {owner}" if self.alive(owner) else ""
        return DeadEntityError(
            f"Entity {name} was destroyed{slot}. "
            "Test world.alive(entity) before you use a stored entity."
        )


@kernel
def _count_free(pool: Array, index: int, enough: int) -> int:
    count = 0
    while index != FREE and count < enough:
        index, count = pool[2, index], count + 1
    return count


@kernel
def _take(pool: Array, free: int, slots: int, table: int, row: int, out: Array) -> tuple[int, int]:
    generations, tables, rows = pool[0], pool[1], pool[2]
    for i in range(len(out)):
        if free == FREE:
            index, slots = slots, slots + 1
            generations[index] = 1
        else:
            index, free = free, rows[free]
        tables[index] = table
        rows[index] = row + i
        out[i] = np.int64(generations[index]) << 32 | index
    return free, slots


@kernel
def _release(pool: Array, free: int, entities: Array) -> int:
    generations, tables, rows = pool[0], pool[1], pool[2]
    for entity in entities[::-1]:  # Backwards, so that the slots are used again in this order.
        index = entity & INDEX_MASK
        tables[index] = FREE
        if generations[index] < LAST_GENERATION:
            generations[index] += 1
            rows[index] = free
            free = index
    return free


@kernel
def _locate(pool: Array, slots: int, entities: Array, tables: Array, rows: Array) -> None:
    for i in range(len(entities)):
        index = entities[i] & INDEX_MASK
        if index < slots and pool[0, index] == entities[i] >> 32:
            tables[i], rows[i] = pool[1, index], pool[2, index]
        else:
            tables[i], rows[i] = FREE, 0


@kernel
def _first_mentions(pool: Array, entities: Array) -> Array:
    """Marks each slot by flipping its row's bits, so that the cost is not that of the world."""
    first = np.empty(len(entities), np.bool_)
    rows = pool[2]
    for i in range(len(entities)):
        index = entities[i] & INDEX_MASK
        first[i] = rows[index] >= 0
        if first[i]:
            rows[index] = ~rows[index]
    for i in range(len(entities)):
        if first[i]:
            rows[entities[i] & INDEX_MASK] = ~rows[entities[i] & INDEX_MASK]
    return first
