"""Prefabs: entities that stay out of the game, and are there to be copied."""

from typing import Any

import numpy as np

from course.ecs import Prefab

from .tables import Table, Values


def hidden(table: Table, required: set[Any]) -> bool:
    """Whether a query for the `required` types must pass this table by, as it holds prefabs."""
    return Prefab in table.types - required


def instantiate(world: Any, prefab: np.ndarray, count: int, values: Values) -> np.ndarray:
    """Make `count` copies of the one id in `prefab`, less its `Prefab` tag and with `values`."""
    ((table, rows, _),) = world.groups(prefab)
    copied = table.read(rows.repeat(count))
    copied.pop(Prefab, None)
    ids = world.entities.create(count)
    world.insert(ids, copied | values)
    return ids
