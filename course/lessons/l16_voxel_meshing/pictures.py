"""Pictures for a check's feedback."""

import numpy as np

from course.grading import Attempt
from course.views import theme
from course.views.picture import Picture, Svg


def draw_halos(attempt: Attempt) -> Picture | None:
    """The slice in which the two differ most."""
    expected, got = attempt.expected, np.asarray(attempt.got)
    if got.shape != expected.shape or len(got) > 6 or got.dtype.kind not in "iuf":
        return None
    z = 1 + int(np.argmax((expected != got)[:, :, 1:-1].sum(axis=(0, 1))))
    if (expected[:, :, z] == got[:, :, z]).all() and (expected != got).any():
        z = int(np.argwhere(expected != got)[0, 2])
    size, cell = len(got), 34
    svg = Svg(height=64 + size * cell)
    for left, title, padded in (150, "expected", expected), (420, "yours", got):
        svg.text(left, 24, f"{title}, at z = {z}", bold=True)
        for (x, y), kind in np.ndenumerate(padded[:, :, z]):
            inner = min(x, y, z) > 0 and max(x, y, z) < size - 1
            fill = theme.BLUE if inner else theme.GRID if kind else theme.SLATE
            u, v = left + x * cell, 44 + (size - 1 - y) * cell
            wrong = theme.ORANGE if kind != expected[x, y, z] else None
            svg.rect(u, v, cell - 3, cell - 3, fill, stroke=wrong, stroke_width=2.5)
            svg.text(u + cell / 2 - 1.5, v + cell / 2 - 1.5, f"{kind:g}", size=13, anchor="middle")
    svg.text(24, 44 + size * cell / 2, "x across, y up", theme.MUTED, size=12)
    return svg.picture("A slice of the expected array beside yours, with differences outlined.")
