"""Ids: who is alive, and where each entity's row is."""

import numpy as np

SLOT = 0xFFFF_FFFF  # An id is `generation << 32 | slot`, so `id & SLOT` is its slot.


def grown(array: np.ndarray, length: int) -> np.ndarray:
    """A longer copy of `array`, with zeros in its new rows."""
    longer = np.zeros((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


class Entities:
    """Slots are reused oldest first. Every `ids` is a flat array of int64."""

    def __init__(self) -> None:
        self.generations = np.zeros(0, np.int64)
        self.owners = np.zeros(0, np.int64)  # Each slot's living id, or 0.
        self.tables = np.zeros(0, object)
        self.rows = np.zeros(0, np.int64)
        self.free = np.zeros(0, np.int64)  # A queue: taken at the front, added at the back.

    def grow(self, count: int) -> None:
        """Add at least `count` slots, and put them at the back of `free`."""
        old = len(self.rows)
        new = old + max(count, old // 2)
        self.generations, self.owners = grown(self.generations, new), grown(self.owners, new)
        self.tables, self.rows = grown(self.tables, new), grown(self.rows, new)
        self.free = np.concatenate([self.free, np.arange(old, new)])

    def create(self, count: int) -> np.ndarray:
        """`count` new ids. A slot's first owner has generation 1, its next one 2, and so on."""
        if count > len(self.free):
            self.grow(count - len(self.free))
        slots, self.free = self.free[:count], self.free[count:]
        self.generations[slots] += 1
        self.owners[slots] = self.generations[slots] << 32 | slots
        return self.owners[slots]

    def alive(self, ids: np.ndarray) -> np.ndarray:
        """A mask of the ids that are alive. Any number may be asked about."""
        slots = ids & SLOT
        mask = (ids > 0) & (slots < len(self.owners))
        mask[mask] = self.owners[slots[mask]] == ids[mask]
        return mask

    def place(self, ids: np.ndarray, table: object, rows: np.ndarray) -> None:
        """Note that these living entities are now in these rows of one table."""
        self.tables[ids & SLOT] = table
        self.rows[ids & SLOT] = rows

    def locate(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An array with each living entity's table, and one with its row."""
        return self.tables[ids & SLOT], self.rows[ids & SLOT]

    def release(self, ids: np.ndarray) -> None:
        """End these living entities, forget their tables, and free their slots."""
        slots = ids & SLOT
        self.owners[slots] = 0
        self.tables[slots] = None
        self.free = np.concatenate([self.free, slots])
