"""Pictures for a check's feedback."""

import itertools
from collections.abc import Iterable, Sequence

from course.grading import Attempt
from course.views import theme
from course.views.picture import Picture, Svg, captioned


def draw_pieces(attempt: Attempt) -> Picture | None:
    count, _, batch = attempt.args
    if count == 0 or count > 40 * batch:
        return None
    svg = Svg(height=140)
    scale = 600 / max(count, *(stop for _, stop in [*attempt.got, (0, 0)]))
    for edge in (*range(0, count, batch), count):
        svg.line(96 + edge * scale, 12, 96 + edge * scale, 104, theme.MUTED, width=1, dashed=True)
    for y, name, pieces in (22, "expected", attempt.expected), (64, "yours", attempt.got):
        svg.text(84, y + 15, name, anchor="end", bold=True)
        for start, stop in pieces:
            colour = theme.SKY if (start, stop) in attempt.expected else theme.ORANGE
            x, width = 96 + start * scale, (stop - start) * scale
            svg.rect(x + 1, y, max(width - 2, 1), 30, colour)
            if width > 60:
                label = f"{start} to {stop}"
                svg.text(x + width / 2, y + 15, label, theme.NAVY, size=12, anchor="middle")
    note = "Each box is a piece. The dashed lines are the edges of the batches."
    return captioned(svg, 122, note, "The expected pieces and yours.")


def draw_graph(
    labels: Sequence[Sequence[str]], after: Sequence[Iterable[int]], lit: Sequence[int], note: str
) -> Picture | None:
    """Jobs as boxes in a row, with a bridge from each job to those that wait for it."""
    if not 0 < len(labels) <= 7:
        return None
    pitch = min(170, 690 / len(labels))
    middles = [360 + (job - (len(labels) - 1) / 2) * pitch for job in range(len(labels))]
    waits = sorted((job - other, other) for job, others in enumerate(after) for other in others)
    top = 24 + 16 * max((span for span, _ in waits), default=0)
    bottom = top + 28 + 17 * len(labels[0])
    svg, path = Svg(height=bottom + 40), list(itertools.pairwise(lit))
    for span, earlier in waits:
        start, end = middles[earlier] + 38 - 5 * span, middles[earlier + span] - 38 + 5 * span
        y = top - 4 - 16 * span
        colour = theme.YELLOW if (earlier, earlier + span) in path else theme.MUTED
        svg.polyline([(start, top), (start, y), (end, y)], colour)
        svg.arrow(end, y, end, top, colour)
    for job, (x, lines) in enumerate(zip(middles, labels, strict=True)):
        outline = theme.YELLOW if job in lit else theme.GRID
        svg.rect(x - pitch / 2 + 5, top, pitch - 10, bottom - top, stroke=outline, stroke_width=2)
        for row, line in enumerate([f"job {job}", *lines]):
            svg.text(x, top + 14 + 17 * row, line, size=12, anchor="middle", bold=row == 0)
    return captioned(svg, bottom + 22, note, f"{len(labels)} jobs and their dependencies.")


def draw_waits(attempt: Attempt) -> Picture | None:
    labels = [
        [f"reads {' '.join(sorted(reads)) or '-'}", f"writes {' '.join(sorted(writes)) or '-'}"]
        for reads, writes in attempt.args[0]
    ]
    note = "Your dependencies. An arrow leads to a job that waits."
    return draw_graph(labels, attempt.got, [], note)


def draw_path(attempt: Attempt) -> Picture | None:
    times, after = attempt.args
    note = "Your path is in yellow. An arrow leads to a job that waits."
    return draw_graph([[f"{time} ms"] for time in times], after, attempt.got, note)
