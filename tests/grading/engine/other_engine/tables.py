"""A table: the rows of all the entities that are made of the same components."""

from typing import Any

import numpy as np

from course.ecs import Entity

from .entities import grown

Values = dict[Any, Any]  # Each component type, with its value.


class Table:
    """The rows below `count` are in use, and keep the order in which they came.

    A data component has a column. Any other is a label, which is stored once for the whole table:
    a tag's label is None. The ids are a column too, under the key `Entity`.
    """

    def __init__(self, values: Values) -> None:
        self.types = frozenset(values)
        self.count = 0
        self.labels: Values = {}
        self.columns: Values = {Entity: np.zeros(0, np.int64)}
        for type_, value in values.items():
            if type_.kind == "data":
                self.columns[type_] = np.zeros((0, *type_.shape), type_.dtype)
            else:
                self.labels[type_] = value

    @property
    def entities(self) -> np.ndarray:
        """The ids of the rows in use."""
        return self.columns[Entity][: self.count]

    def append(self, ids: np.ndarray, values: Values) -> np.ndarray:
        """Add a row for each id, and return the rows. A value is one for all, or one for each."""
        start, stop = self.count, self.count + len(ids)
        if stop > len(self.columns[Entity]):
            room = stop + stop // 4 + 8
            self.columns = {type_: grown(column, room) for type_, column in self.columns.items()}
        for type_, column in self.columns.items():
            column[start:stop] = ids if type_ is Entity else values[type_]
        self.count = stop
        return np.arange(start, stop)

    def read(self, rows: np.ndarray) -> Values:
        """All but the ids of these rows: a copy from each column, and the labels."""
        data = self.types - self.labels.keys()
        return self.labels | {type_: self.columns[type_].take(rows, axis=0) for type_ in data}

    def remove(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Close up over these rows. Return the ids that had to move, and their new rows."""
        first = int(np.min(rows, initial=self.count))
        stays = np.ones(self.count, bool)
        stays[rows] = False
        sources = first + np.flatnonzero(stays[first:])
        self.count = first + len(sources)
        for column in self.columns.values():
            column[first : self.count] = column[sources]
        return self.entities[first:].copy(), np.arange(first, self.count)
