"""Prefabs: entities that stay out of the game, and are there to be copied."""

from typing import Any

import numpy as np

from course.ecs import Prefab

from .tables import Table, Values


def hidden(table: Table, required: set[Any]) -> bool:
    """Whether a query for the `required` types must pass this table by, as it holds prefabs."""
    return False  # Right until there are prefabs.


def instantiate(world: Any, prefab: np.ndarray, count: int, values: Values) -> np.ndarray:
    """Make `count` copies of the one id in `prefab`, without its `Prefab` tag and with `values`."""
    raise NotImplementedError  # Replace this line with your code.
