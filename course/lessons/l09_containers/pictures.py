"""Pictures for a check's feedback."""

from course.grading import Attempt
from course.views import theme
from course.views.picture import Picture, Svg, captioned


def draw_rings(attempt: Attempt) -> Picture:
    svg = Svg(height=172)
    rings = {"given": attempt.args[0], "expected": attempt.expected, "yours": attempt.got}
    for row, (name, ring) in enumerate(rings.items()):
        y, head, length = 18 + 42 * row, ring.head[0], ring.length[0]
        svg.text(104, y + 16, name, anchor="end", bold=True)
        for slot, item in enumerate(ring.items):
            queued = (slot - head) % len(ring.items) < length
            fill, ink = (theme.SKY, theme.NAVY) if queued else (theme.SLATE, theme.MUTED)
            outline = theme.ORANGE if slot == head else None
            svg.rect(120 + 66 * slot, y, 60, 32, fill, stroke=outline, stroke_width=3)
            svg.text(150 + 66 * slot, y + 16, item, ink, anchor="middle")
        svg.text(132 + 66 * len(ring.items), y + 16, f"head {head}, length {length}", size=13)
    note = "Blue items are in the queue. The head has an orange outline."
    return captioned(svg, 154, note, "The given, expected and your ring.")


def draw_chains(attempt: Attempt) -> Picture:
    buckets = len(attempt.expected.heads)
    svg = Svg(height=76 + 32 * buckets)
    for left, name, table in (20, "expected", attempt.expected), (370, "yours", attempt.got):
        svg.text(left, 22, name, bold=True)
        for bucket, entry in enumerate(table.heads):
            x, y, seen = left + 58, 54 + 32 * bucket, set[int]()
            svg.text(left, y, f"bucket {bucket}", theme.MUTED, size=12)
            while 0 <= entry < len(table.keys) and entry not in seen and len(seen) < 4:
                seen.add(entry)
                svg.arrow(x, y, x + 16, y)
                svg.rect(x + 17, y - 12, 50, 24, theme.SKY)
                pair = f"{table.keys[entry]}: {table.values[entry]}"
                svg.text(x + 42, y, pair, theme.NAVY, size=12, anchor="middle")
                x, entry = x + 68, table.links[entry]
            if entry in seen:
                svg.text(x + 6, y, "round for ever", theme.ORANGE, size=12)
    note = "What a search finds in each bucket's chain, as key: value."
    return captioned(svg, svg.height - 18, note, "The expected chains and yours.")
