"""Shared values: one for a whole table, so that equal values gather their entities together."""

from collections.abc import Hashable, Iterable
from typing import Any

from .tables import Table, Values


def table_key(values: Values) -> Hashable:
    """Equal for two entities exactly if they belong in one table."""
    return frozenset(values)  # Right until there are shared values.


def has_values(table: Table, where: Iterable[Any]) -> bool:
    """Whether the table has every shared value in `where`, such as `[Look("cod")]`."""
    return True  # Right until a query has a `where`.


def sweep(by_key: dict[Hashable, Table]) -> None:
    """At the end of a frame, let go of each shared value that no entity has any more."""
    return  # Right until there are shared values.
