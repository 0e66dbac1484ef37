"""Any engine's tables as grids of values. It asks the world for nothing but `AnyWorld`'s verbs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from course.ecs import AnyWorld, Entity
from course.ecs.protocol import AnyTable
from course.views import theme
from course.views.inspector.drawing import LEFT, RIGHT
from course.views.picture import Picture, Svg, clipped, counted

ROWS, COLUMNS = 8, 4
ROW, IDS = 20, 90  # pixels


def draw_grids(world: AnyWorld, entity: Entity | None, tables: Sequence[AnyTable]) -> Picture:
    title = (
        f"{counted(len(world), 'entity', 'entities')} in {counted(len(world.tables()), 'table')}"
    )
    svg, y, told = Svg(), 58, [f"A world with {title}."]
    svg.text(LEFT, 24, title, size=16, bold=True)
    for table in tables:
        types, count = sorted(table.types, key=str), len(table.entities)
        names = ", ".join(map(str, types)) or "no components"
        told.append(f"{count:,} with {names}.")
        svg.text(LEFT, y, clipped(names, 70), bold=True)
        svg.text(RIGHT, y, counted(count, "row"), theme.MUTED, size=13, anchor="end")
        data = [type_ for type_ in types if type_.kind == "data"][:COLUMNS]
        width = (RIGHT - LEFT - IDS) // max(len(data), 2)
        ids = np.array(table.entities[:ROWS])
        columns = {"Entity": [repr(Entity(id_)) for id_ in ids]}
        columns |= {str(type_): list(map(_text, world.get(ids, type_))) for type_ in data}
        for place, (name, cells) in enumerate(columns.items()):
            x, room = (LEFT + IDS + (place - 1) * width, width) if place else (LEFT, IDS)
            svg.rect(
                x, y + 14, room - 3, ROW - 2, theme.PALETTE[place - 1] if place else theme.MUTED
            )
            svg.text(x + 6, y + 23, clipped(name, room // 8), theme.NAVY, size=12, bold=True)
            for row, cell in enumerate(cells, 1):
                top, ring = y + 14 + row * ROW, theme.YELLOW if ids[row - 1] == entity else None
                svg.rect(x, top, room - 3, ROW - 2, stroke=ring)
                svg.text(x + 6, top + 9, clipped(cell, room // 8), size=12, mono=True)
        y += 14 + (len(ids) + 1) * ROW + 22
    svg.height = y - 6
    return svg.picture(" ".join(told))


def _text(value: Any) -> str:
    numbers = np.ravel(value).tolist()
    return ", ".join(f"{n:.3g}" if isinstance(n, float) else str(n) for n in numbers)
