"""Prefabs: entities that stay out of the game, and are there to be copied."""

from typing import Any

import numpy as np

from course.ecs import Prefab

from .tables import Table, Values


def hidden(table: Table, required: set[Any]) -> bool:
    """Whether a query for the `required` types must pass this table by, as it holds prefabs."""
    ### BEGIN SOLUTION
    return Prefab in table.types and Prefab not in required
    ### END SOLUTION
    ### BEGIN STARTER
    # return False  # Right until there are prefabs.
    ### END STARTER


def instantiate(world: Any, prefab: np.ndarray, count: int, values: Values) -> np.ndarray:
    """Make `count` copies of the one id in `prefab`, without its `Prefab` tag and with `values`."""
    ### BEGIN SOLUTION
    ((table, rows, _),) = world.groups(prefab)
    # Each column gives one row, which numpy repeats for all the copies.
    copied = {type_: value for type_, value in table.read(rows).items() if type_ is not Prefab}
    ids = world.entities.create(count)
    world.insert(ids, copied | values)
    return ids
    ### END SOLUTION
