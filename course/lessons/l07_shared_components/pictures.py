"""Pictures for a check's feedback."""

from course.grading import Attempt
from course.views import theme
from course.views.picture import Picture, Svg, captioned


def draw_dense(attempt: Attempt) -> Picture | None:
    rows = ((30, "expected", attempt.expected), (100, "yours", attempt.got))
    if not 0 < len(attempt.expected[0]) <= 10:
        return None
    svg = Svg(height=180)
    for y, label, (values, known, offset) in rows:
        svg.text(16, y + 18, label, bold=True)
        for place, (value, real) in enumerate(zip(values[:10], known[:10], strict=True)):
            x, color = 100 + 60 * place, theme.NAVY if real else theme.MUTED
            index = f"index {offset + place}"
            svg.text(x + 28, y - 11, index, theme.MUTED, size=11, anchor="middle")
            svg.rect(x, y, 56, 36, theme.SKY if real else "none", stroke=theme.GRID)
            svg.text(x + 28, y + 18, f"{value:g}", color, anchor="middle", mono=True)
    note = "Each box is a place in the array. The filled ones are known."
    return captioned(svg, 160, note, "The expected array and yours.")
