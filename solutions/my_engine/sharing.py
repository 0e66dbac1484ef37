"""Shared values: one for a whole table, so that equal values gather their entities together."""

from collections.abc import Hashable, Iterable
from typing import Any

from .tables import Table, Values


def table_key(values: Values) -> Hashable:
    """Equal for two entities exactly if they belong in one table."""
    ### BEGIN SOLUTION
    # A dict finds equal keys, so this is all the interning that we need.
    shared = {type_: value for type_, value in values.items() if type_.kind == "shared"}
    return frozenset(values), frozenset(shared.items())
    ### END SOLUTION
    ### BEGIN STARTER
    # return frozenset(values)  # Right until there are shared values.
    ### END STARTER


def has_values(table: Table, where: Iterable[Any]) -> bool:
    """Whether the table has every shared value in `where`, such as `[Look("cod")]`."""
    ### BEGIN SOLUTION
    return all((wanted.type, wanted.value) in table.labels.items() for wanted in where)
    ### END SOLUTION
    ### BEGIN STARTER
    # return True  # Right until a query has a `where`.
    ### END STARTER


def sweep(by_key: dict[Hashable, Table]) -> None:
    """At the end of a frame, let go of each shared value that no entity has any more."""
    ### BEGIN SOLUTION
    for key, table in list(by_key.items()):
        # There are only so many sets of types, but values can go on coming for ever.
        if not table.count and any(type_.kind == "shared" for type_ in table.labels):
            del by_key[key]
    ### END SOLUTION
    ### BEGIN STARTER
    # return  # Right until there are shared values.
    ### END STARTER
