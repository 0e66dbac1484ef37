"""Pictures of rows on the move, for lesson 04's exercises."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from course.lessons.l04_archetypes_and_chunks import reference
from course.views import theme
from course.views.controls import button, slider
from course.views.panel import Panel
from course.views.picture import Picture, Svg, captioned
from course.views.stand_in import whose

__all__ = ["removal_panel"]

Plan = Callable[[int, list[int]], Iterable[Sequence[int]]]
Contents = Mapping[str, Mapping[str, list[Any]]]  # Each table's columns, as far as they are in use.

ROWS = 16
MOST_TABLE_ROWS = 6


def after_moves(count: int, moves: Iterable[Sequence[int]]) -> list[int]:
    """For each row, the row that its data began in."""
    rows = list(range(count))
    for source, destination in moves:
        rows[destination] = rows[source]
    return rows


def removal_picture(count: int, doomed: list[int], moves: Sequence[Sequence[int]]) -> Picture:
    """Up to 26 rows, as letters, before and after `moves`, with an arrow for each move."""
    svg = Svg(height=208)
    step = min(52, 620 / max(count, 1))
    remaining, after = count - len(doomed), after_moves(count, moves)
    svg.text(20, 53, "before", theme.MUTED, size=13)
    svg.text(20, 145, "after", theme.MUTED, size=13)

    def cell(row: int, y: int, origin: int, wrong: bool) -> None:
        x = 80 + row * step
        svg.rect(x, y, step - 4, 30, theme.ORANGE if wrong else theme.SKY)
        letter = chr(ord("A") + origin) + "×" * wrong
        svg.text(x + step / 2 - 2, y + 15, letter, theme.NAVY, anchor="middle", bold=True)

    for row in range(count):
        svg.text(78 + (row + 0.5) * step, 24, row, theme.MUTED, size=12, anchor="middle")
        cell(row, 38, row, row in doomed)
        if row < remaining:
            cell(row, 130, after[row], after[row] in doomed or after[row] in after[:row])
        else:
            svg.rect(80 + row * step, 130, step - 4, 30, "none", stroke=theme.GRID)
    for source, destination in moves:
        svg.arrow(78 + (source + 0.5) * step, 70, 78 + (destination + 0.5) * step, 127, theme.TEXT)
    note = f"Rows marked × should go. To remove: {len(doomed)}. Moves: {len(moves)}."
    return captioned(svg, 186, note, f"{count} rows before and after the moves {list(moves)}.")


def removal_panel(plan: Plan | None = None) -> Panel:
    """Rows chosen by chance, and the moves with which `plan` removes them."""
    rng = np.random.default_rng(4)
    order = rng.permutation(ROWS)
    number = slider("rows to remove", 0, ROWS, 5)
    planner, note = plan or reference.plan_row_removal, whose("plan_row_removal", plan)

    def draw() -> str:
        doomed = order[: number.value].tolist()
        moves = [(int(source), int(to)) for source, to in planner(ROWS, list(doomed))]
        picture = removal_picture(ROWS, doomed, moves)
        return f'{picture.inline()}<div class="course-status">{note}</div>'

    controls = [button("Choose other rows", lambda: rng.shuffle(order)), number]
    return Panel(draw, controls, alt="Rows before and after a batch is removed.")


def tables_picture(given: Contents, expected: Contents, got: Contents) -> Picture:
    """Small tables three times over, with the cells that are not as expected outlined."""
    svg, y = Svg(), 44
    for name, columns in expected.items():
        states = given[name], columns, got[name]
        lengths = [min(MOST_TABLE_ROWS, len(state["Entity"])) for state in states]
        for panel, (state, length) in enumerate(zip(states, lengths, strict=True)):
            left, width = 20 + panel * 234, 212 / max(3, len(state))
            svg.text(left, y + 6, f"{name}: count = {len(state['Entity'])}", size=13)
            for place, (column, values) in enumerate(state.items()):
                x = left + place * width
                svg.text(x + width / 2, y + 26, column, theme.MUTED, size=11, anchor="middle")
                for row, value in enumerate(values[:length]):
                    wrong = panel == 2 and columns[column][row : row + 1] != [value]
                    top, edge = y + 36 + 22 * row, theme.ORANGE if wrong else None
                    svg.rect(x, top, width - 3, 19, stroke=edge, stroke_width=2)
                    text = ", ".join(f"{number:g}" for number in np.ravel(value))
                    svg.text(x + width / 2 - 1, top + 10, text, size=12, anchor="middle")
        y += 50 + 22 * max(lengths)
    for panel, title in enumerate(("given", "expected", "yours")):
        svg.text(126 + panel * 234, 22, title, anchor="middle", bold=True)
    svg.height = y + 2
    return svg.picture("The tables as they were given, as expected, and as your code left them.")
