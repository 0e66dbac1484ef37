"""Pictures for a check's feedback."""

from course.grading import Attempt
from course.views import theme
from course.views.picture import Picture, Svg, captioned


def draw_batches(attempt: Attempt) -> Picture | None:
    if not attempt.expected:
        return None
    svg = Svg(height=140)
    colors = {"add": theme.SKY, "remove": theme.PURPLE, "destroy": theme.ORANGE}
    for y, label, batches in ((16, "expected", attempt.expected), (62, "yours", attempt.got)):
        svg.text(16, y + 17, label, bold=True)
        x = 100.0
        for verb, entities in list(batches)[:8]:
            text = f"{verb} {', '.join(map(str, entities))}"
            width = 16 + 8 * len(text)
            svg.rect(x, y, width, 34, colors[verb], radius=6)
            svg.text(x + width / 2, y + 17, text, theme.NAVY, size=13, anchor="middle", mono=True)
            x += width + 6
    note = "Each box is one batch. Playback goes from left to right."
    return captioned(svg, 120, note, "The expected batches and yours.")
