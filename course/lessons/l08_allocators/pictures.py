"""Pictures for a check's feedback."""

from course.grading import Attempt
from course.lessons.l08_allocators.reference import lives
from course.views import theme
from course.views.picture import Picture, Svg, captioned


def draw_holes(attempt: Attempt) -> Picture:
    holes, offset, size = attempt.args
    rows = {"given": holes, "expected": attempt.expected, "yours": attempt.got}
    scale = 600 / max(at + length for row in rows.values() for at, length in [*row, (0, 128)])
    svg = Svg(height=166)
    for number, (name, row) in enumerate(rows.items()):
        y = 18 + 40 * number
        svg.text(84, y + 15, name, anchor="end", bold=True)
        svg.rect(96, y, 600, 30, theme.SKY, radius=0)
        if name == "given":
            svg.rect(96 + offset * scale, y, size * scale, 30, theme.ORANGE, radius=0)
        for at, length in row:
            svg.rect(96 + at * scale, y, length * scale, 30, stroke=theme.TEXT, radius=0)
            if length * scale > 50:
                middle = 96 + (at + length / 2) * scale
                svg.text(middle, y + 15, f"({at}, {length})", size=12, anchor="middle")
    note = "Dark boxes are holes, blue bytes are in use, and the orange block is being freed."
    return captioned(svg, 148, note, "The given, expected and your holes.")


def draw_lives(attempt: Attempt) -> Picture | None:
    log, now = attempt.args
    blocks = lives(log, now)
    if not blocks:
        return None
    width, bottom = 500 / (now + 1), 44 + 26 * len(blocks)
    svg = Svg(height=bottom + 36)
    svg.text(90, 22, "frame", theme.MUTED, size=12, anchor="end")
    for frame in range(now + 1):
        svg.text(100 + (frame + 0.5) * width, 22, frame, theme.MUTED, size=12, anchor="middle")
    for row, (first, offset, last, freed) in enumerate(blocks):
        y = 50 + 26 * row
        svg.text(90, y, f"offset {offset}", size=13, anchor="end")
        for frame in range(first, last + 1):
            colour = theme.SKY if frame - first < 4 else theme.ORANGE
            svg.rect(101 + frame * width, y - 9, width - 2, 18, colour)
        svg.text(108 + (last + 1) * width, y, "freed" if freed else "still live", size=12)
    note = "Each row is one block. It is overdue if it lives on into an orange frame."
    return captioned(svg, bottom + 14, note, f"The lives of {len(blocks)} blocks.")
