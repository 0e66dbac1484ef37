"""Pictures for a check's feedback."""

from course.grading import Attempt
from course.views import theme
from course.views.picture import Picture, Svg, captioned


def draw_runs(attempt: Attempt) -> Picture | None:
    versions, since, capacity, count = attempt.args
    if not versions:
        return None
    svg, left, scale = Svg(height=176), 100, 590 / (capacity * len(versions))
    for y, label in ((40, "versions"), (86, "expected"), (120, "yours")):
        svg.text(16, y, label, bold=True)
    for chunk, version in enumerate(versions):
        x, rows = left + chunk * capacity * scale, min(capacity, count - chunk * capacity)
        svg.rect(x + 1, 20, rows * scale - 2, 40, theme.BLUE if version > since else theme.SLATE)
        svg.rect(x + 1, 20, capacity * scale - 2, 40, "none", stroke=theme.MUTED)
        svg.text(x + capacity * scale / 2, 40, version, size=16, anchor="middle", bold=True)
    for y, runs in ((74, attempt.expected), (108, attempt.got)):
        for start, stop in list(runs)[:20]:
            color = theme.SKY if (start, stop) in attempt.expected else theme.ORANGE
            svg.rect(left + start * scale + 1, y, max(2, (stop - start) * scale - 2), 24, color)
            if (stop - start) * scale > 56:
                middle = left + (start + stop) / 2 * scale
                svg.text(middle, y + 12, f"{start}:{stop}", theme.NAVY, size=12, anchor="middle")
    note = f"Each box is a chunk of {capacity} rows. The blue ones have changed since {since}."
    return captioned(svg, 156, note, "The chunks, with the expected runs and yours.")
