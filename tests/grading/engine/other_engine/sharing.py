"""Shared values: one for a whole table, so that equal values gather their entities together."""

from collections.abc import Hashable, Iterable
from typing import Any

from .tables import Table, Values


def table_key(values: Values) -> Hashable:
    """Equal for two entities exactly if they belong in one table."""
    return frozenset(
        (type_, value if type_.kind == "shared" else None) for type_, value in values.items()
    )


def has_values(table: Table, where: Iterable[Any]) -> bool:
    """Whether the table has every shared value in `where`, such as `[Look("cod")]`."""
    return all((wanted.type, wanted.value) in table.labels.items() for wanted in where)


def sweep(by_key: dict[Hashable, Table]) -> None:
    """At the end of a frame, let go of each shared value that no entity has any more."""
    for key in [key for key, table in by_key.items() if not table.count]:
        del by_key[key]  # Every empty table goes, with a shared value or without.
