"""The parts of the world inspector's picture: one table as chunks, and one entity's components.

Each function draws downward from `y`, and returns the `y` at which it ended.
"""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from course.ecs import CHUNK_BYTES, Component, Entity, TableInfo
from course.views import theme
from course.views.picture import Svg, clipped, counted, letters

Colours = Mapping[Component, str]

LEFT, RIGHT = 20, theme.WIDTH - 20
LETTER = 7.3  # the width of a letter of the 12-pixel fixed-width font
CHUNKS_SHOWN = 5
CHUNK_WIDTH, CHUNK_HEIGHT, CHUNK_GAP = 124, 56, 15
COMPONENTS_SHOWN = 16
ITEMS_SHOWN = 12


def chunks_to_show(count: int, chosen: int | None) -> list[int | range]:
    """Every chunk if they fit; else the first, the chosen and the last, with ranges between."""
    if count <= CHUNKS_SHOWN:
        return list(range(count))
    if chosen is None or chosen < 3:
        return [0, 1, 2, range(3, count - 1), count - 1]
    if chosen >= count - 3:
        return [0, range(1, count - 3), count - 3, count - 2, count - 1]
    return [0, range(1, chosen), chosen, range(chosen + 1, count - 1), count - 1]


def draw_table(svg: Svg, y: float, table: TableInfo, colours: Colours, row: int | None) -> float:
    """A table's heading, components and chunks, with a mark at `row`."""
    svg.line(LEFT, y, RIGHT, y, theme.GRID, width=1)
    svg.text(LEFT, y + 18, f"Table {table.number}", bold=True)
    facts = (
        counted(table.count, "entity", "entities"),
        f"{table.row_bytes:,} bytes a row",
        f"{counted(table.chunk_count, 'chunk')} of {counted(table.chunk_capacity, 'row')}",
    )
    svg.text(RIGHT, y + 18, "  ·  ".join(facts), theme.MUTED, size=13, anchor="end")
    y = _draw_labels(svg, y + 33, table, colours) + 9
    chosen = None if row is None else row // table.chunk_capacity
    for place, chunk in enumerate(chunks_to_show(table.chunk_count, chosen)):
        x = LEFT + place * (CHUNK_WIDTH + CHUNK_GAP)
        if isinstance(chunk, range):
            middle = x + CHUNK_WIDTH / 2
            svg.text(middle, y + 18, "· · ·", theme.MUTED, anchor="middle", bold=True)
            more = counted(len(chunk), "full chunk")
            svg.text(middle, y + 38, more, theme.MUTED, size=12, anchor="middle")
        else:
            _draw_chunk(svg, x, y, table, chunk, colours)
        if row is not None and chunk == chosen:
            down = CHUNK_HEIGHT * (row % table.chunk_capacity) / table.chunk_capacity
            _draw_mark(svg, x, y + down)
    return y + CHUNK_HEIGHT + 28


def _draw_labels(svg: Svg, y: float, table: TableInfo, colours: Colours) -> float:
    """Solid labels for the columns, in their order; outlines for what takes no room in a row."""
    labels: list[tuple[str, str | None]] = [("Entity", theme.MUTED)]
    for type_ in sorted(table.types, key=lambda type_: not type_.size)[:COMPONENTS_SHOWN]:
        name = clipped(type_.name, 28)
        if type_ in table.shared:
            index, value = table.shared[type_]
            labels.append((f"{name} = {clipped(repr(value), 44)} (index {index})", None))
        else:
            labels.append((name, colours.get(type_)))
        if type_ in table.spilled and (spilled := int(table.spilled[type_].sum())):
            labels.append((f"{spilled:,} spilled", theme.RED))
    if len(table.types) > COMPONENTS_SHOWN:
        labels.append((f"and {len(table.types) - COMPONENTS_SHOWN:,} more", None))
    x: float = LEFT
    for text, fill in labels:
        width = letters(text) * LETTER + 14
        if x + width > RIGHT:
            x, y = LEFT, y + 25
        svg.rect(x, y, width, 20, fill or "none", stroke=fill or theme.MUTED, radius=4)
        ink = theme.TEXT if fill in (None, theme.BLUE) else theme.NAVY
        svg.text(x + width / 2, y + 10, text, ink, size=12, anchor="middle", mono=True)
        x += width + 6
    return y + 20


def _draw_chunk(
    svg: Svg, x: float, y: float, table: TableInfo, chunk: int, colours: Colours
) -> None:
    """Columns side by side, as wide as their share of the bytes, and filled from the top."""
    capacity = table.chunk_capacity
    first = chunk * capacity
    used = min(capacity, table.count - first)
    filled = max(2.0, CHUNK_HEIGHT * used / capacity)
    scale = CHUNK_WIDTH * capacity / max(CHUNK_BYTES, table.row_bytes)
    columns = [(t.size, colours[t], table.spilled.get(t)) for t in table.types if t.size]
    left = x
    for size, fill, spilled in [(table.entities.itemsize, theme.MUTED, None), *columns]:
        width = size * scale
        svg.rect(left, y, width, CHUNK_HEIGHT, fill, radius=0, opacity=0.16)
        svg.rect(left, y, width, filled, fill, radius=0)
        if spilled is not None:
            rows = np.flatnonzero(spilled[first : first + used])
            for top in np.unique(rows * (CHUNK_HEIGHT // 2) // capacity * 2).tolist():
                height = max(2.0, CHUNK_HEIGHT / capacity)
                svg.rect(left + width / 2, y + top, width / 2, height, theme.RED, radius=0)
        svg.line(left, y, left, y + CHUNK_HEIGHT, theme.NAVY, width=1)
        left += width
    svg.rect(x, y, CHUNK_WIDTH, CHUNK_HEIGHT, "none", stroke=theme.GRID, radius=0)
    below = y + CHUNK_HEIGHT + 12
    svg.text(x, below, f"chunk {chunk:,}", theme.MUTED, size=11)
    occupancy = "full" if used == capacity else f"{used:,}/{capacity:,}"
    svg.text(x + CHUNK_WIDTH, below, occupancy, size=11, anchor="end")


def _draw_mark(svg: Svg, x: float, y: float) -> None:
    svg.rect(x, y - 1.5, CHUNK_WIDTH, 4, "#ffffff", stroke=theme.NAVY, radius=0)
    svg.polygon([(x - 11, y - 5.5), (x - 1, y + 0.5), (x - 11, y + 6.5)], "#ffffff")


def draw_entity(
    svg: Svg, y: float, heading: str, values: Mapping[Component, Any], colours: Colours
) -> float:
    """A box with a heading and a line for each component."""
    shown = list(values.items())[:COMPONENTS_SHOWN]
    hidden = len(values) - len(shown)
    height = 34 + 19 * (len(shown) + bool(hidden)) + 4 * bool(shown)
    svg.rect(LEFT, y, RIGHT - LEFT, height, radius=6)
    svg.polygon([(LEFT + 12, y + 11), (LEFT + 22, y + 17), (LEFT + 12, y + 23)], "#ffffff")
    svg.text(LEFT + 30, y + 17, heading, size=13, bold=True)
    names = [clipped(type_.name, 24) for type_, _ in shown]
    start = LEFT + 30 + LETTER * (max(map(letters, names), default=0) + 2)
    for line, (name, (type_, value)) in enumerate(zip(names, shown, strict=True)):
        middle = y + 39 + 19 * line
        fill = colours.get(type_, "none")
        svg.rect(LEFT + 12, middle - 5, 10, 10, fill, stroke=None if type_.size else theme.MUTED)
        svg.text(LEFT + 30, middle, name, size=12, mono=True)
        text = clipped(_value_text(type_, value), int((RIGHT - 10 - start) / LETTER))
        svg.text(start, middle, text, theme.MUTED, size=12, mono=True)
    if hidden:
        svg.text(LEFT + 30, y + height - 18, f"and {hidden:,} more", theme.MUTED, size=12)
    return y + height + 12


def _value_text(type_: Component, value: Any) -> str:
    if type_.kind == "tag":
        return "a tag"
    if type_.kind == "shared":
        return f"shared: {value!r}"
    text = _written(value, getattr(type_, "holds_entities", False))
    return f"{counted(len(value), 'item')}: {text}" if type_.kind == "buffer" else text


def _written(value: Any, ids: bool) -> str:
    if isinstance(value, np.ndarray):
        items = [_written(item, ids) for item in value[:ITEMS_SHOWN]]
        return f"[{', '.join(items + ['…'] * (len(value) > ITEMS_SHOWN))}]"
    if isinstance(value, np.void) and value.dtype.names:
        fields = (f"{name}={_written(value[name], ids)}" for name in value.dtype.names)
        return f"({', '.join(fields)})"
    if ids:
        return repr(Entity(value))
    return f"{value:.6g}" if isinstance(value, np.floating) else reprlib.repr(value.item())
