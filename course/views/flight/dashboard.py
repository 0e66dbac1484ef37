"""What stands beside the fly-through: the chunks' states, the queues and the frame times."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

from course.views import theme
from course.views.picture import Picture, Svg
from course.views.timing import FRAME, duration
from course.voxels.blocks import Coord
from course.voxels.world import Stats

WIDTH, HEIGHT = 200, 440
FRAMES = 168  # in the plot, one a pixel
STATES = {
    "queued": theme.GRID,
    "loading": theme.YELLOW,
    "loaded": theme.BLUE,
    "meshed": theme.SKY,
    "failed": theme.RED,
}
_LEFT, _SIDE = 16, 168


def dashboard(
    states: Mapping[Coord, str],
    center: Coord,
    radius: int,
    player: tuple[float, float, float],
    stats: Stats,
    costs: Sequence[float],
) -> Picture:
    """`player` is the x and z within the chunk `center`, from 0 to 1, and the yaw."""
    svg, counts = Svg(WIDTH, HEIGHT), Counter(states.values())
    svg.text(_LEFT, 16, "Chunks at your height", size=12, bold=True)
    _map(svg, 28, states, center, radius, player)
    for place, (state, color) in enumerate(STATES.items()):
        if state != "failed":
            x, y = _LEFT + place % 2 * 88, 210 + place // 2 * 16
            svg.rect(x, y - 4, 8, 8, color, radius=2)
            svg.text(x + 11, y, state, theme.MUTED, size=10)
            svg.text(x + 80, y, f"{counts[state]:,}", size=10, anchor="end")
    failed = f"{counts['failed']:,} failed" if counts["failed"] else ""
    svg.text(_LEFT + _SIDE, 252, failed, theme.RED, size=11, anchor="end")

    svg.text(_LEFT, 252, "Queues", size=12, bold=True)
    queues = {"load": stats.loading, "mesh": stats.meshing, "merge": stats.merging}
    for place, (name, length) in enumerate(queues.items()):
        y = 270 + 15 * place
        svg.text(_LEFT, y, name, theme.MUTED, size=10)
        svg.rect(_LEFT + 40, y - 4, 94, 8, radius=2)
        share = min(math.sqrt(length / (2 * radius + 1) ** 3), 1)
        svg.rect(_LEFT + 40, y - 4, 94 * share, 8, theme.ORANGE, radius=2)
        svg.text(_LEFT + _SIDE, y, f"{length:,}", size=10, anchor="end")

    worst = duration(max(costs, default=0))
    svg.text(_LEFT, 326, "Frame time", size=12, bold=True)
    svg.text(_LEFT + _SIDE, 326, f"worst {worst}", theme.MUTED, size=10, anchor="end")
    _plot(svg, 338, 88, costs)
    told = ", ".join(f"{counts[state]:,} {state}" for state in STATES)
    return svg.picture(f"A map of the chunks: {told}. The worst recent frame took {worst}.")


def _map(
    svg: Svg,
    top: float,
    states: Mapping[Coord, str],
    center: Coord,
    radius: int,
    player: tuple[float, float, float],
) -> None:
    cell, (x, y, z) = _SIDE / (2 * radius + 1), center
    for i in range(2 * radius + 1):
        for k in range(2 * radius + 1):
            color = STATES.get(states.get((x + i - radius, y, z + k - radius), ""), theme.SLATE)
            svg.rect(_LEFT + i * cell, top + k * cell, cell - 1, cell - 1, color, radius=2)
    u, v, yaw = _LEFT + (radius + player[0]) * cell, top + (radius + player[1]) * cell, player[2]
    for scale, color in (1.5, theme.NAVY), (1, theme.TEXT):
        tips = ((yaw + turn, scale * far) for turn, far in ((0, 8), (2.5, 6), (-2.5, 6)))
        svg.polygon([(u - far * math.sin(a), v - far * math.cos(a)) for a, far in tips], color)


def _plot(svg: Svg, top: float, height: float, costs: Sequence[float]) -> None:
    def level(seconds: float) -> float:  # Logarithmic, from 0.1 ms to 1 s.
        return top + height * (1 - min(math.log10(max(seconds, 1e-4) / 1e-4) / 4, 1))

    svg.rect(_LEFT, top, _SIDE, height)
    first, floor = _LEFT + _SIDE - len(costs), top + height
    outline = [(first + i + end, level(cost)) for i, cost in enumerate(costs) for end in (0, 1)]
    svg.polygon([(first, floor), *outline, (_LEFT + _SIDE, floor)], theme.SKY)
    for i, cost in enumerate(costs):
        if cost > FRAME:
            svg.rect(first + i - 0.5, level(cost), 2, floor - level(cost), theme.RED, radius=0)
    svg.line(_LEFT, level(FRAME), _LEFT + _SIDE, level(FRAME), theme.YELLOW, width=1, dashed=True)
    svg.text(_LEFT + 4, level(FRAME) - 8, duration(FRAME), theme.YELLOW, size=10)
    svg.text(_LEFT + 4, top + 9, "1 s", theme.MUTED, size=10)
