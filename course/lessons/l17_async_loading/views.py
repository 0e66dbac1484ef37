"""Pictures of loaders at work."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np

from course.lessons.l17_async_loading import reference
from course.lessons.l17_async_loading.crank import HandCrank
from course.views import theme
from course.views.controls import slider
from course.views.live import Frame, LiveView
from course.views.picture import Picture, Svg, counted
from course.views.stand_in import whose_given
from course.views.timing import FRAME, duration
from course.voxels import SIZE
from course.voxels.blocks import Coord

__all__ = ["StreamingMap", "forest_picture", "race_picture"]


_LEFT, _LENGTH, _LANE = 24, 672, 104
_COLUMNS, _ROWS, _CELL, _RADIUS = 29, 15, 23, 3
_STATES = {"waiting": theme.GRID, "being read": theme.YELLOW, "read": theme.ORANGE}


def race_picture(runs: Mapping[str, Sequence[tuple[float, float, int]]]) -> Picture:
    """A lane for each of {name: frames}. A frame is its start, its cost, and the chunks so far."""
    tables = {name: np.asarray(frames, float) for name, frames in runs.items()}
    if not tables or any(it.shape[1:] != (3,) or not len(it) for it in tables.values()):
        raise ValueError("race_picture needs {name: [(start, cost, chunks), ...]}, none empty.")
    spans = {name: it[-1, 0] + it[-1, 1] - it[0, 0] for name, it in tables.items()}
    longest = max(*spans.values(), FRAME)
    most = max(max(it[:, 2].max() for it in tables.values()), 1)
    scale, svg, told = _LENGTH / longest, Svg(height=_LANE * len(runs) + 62), []
    for lane, (name, frames) in enumerate(tables.items()):
        top, starts = 12 + _LANE * lane, _LEFT + scale * (frames[:, 0] - frames[0, 0])
        count, worst = counted(len(frames), "frame"), duration(frames[:, 1].max())
        told.append(f"{duration(spans[name])} in {count}; the longest took {worst}")
        svg.text(_LEFT, top + 14, name, bold=True)
        svg.text(_LEFT + _LENGTH, top + 14, told[-1], size=13, anchor="end")
        svg.rect(_LEFT, top + 28, _LENGTH, 48)
        for end, loaded in zip(starts + scale * frames[:, 1], frames[:, 2], strict=True):
            height = 48 * loaded / most
            width = _LEFT + _LENGTH - end
            svg.rect(end, top + 76 - height, max(width, 0), height, theme.BLUE, radius=0)
        for start, cost in zip(starts, frames[:, 1], strict=True):
            color = theme.RED if cost > FRAME else theme.SKY
            svg.rect(start, top + 80, max(scale * cost, 1.5), 14, color, radius=0)
    bottom = _LANE * len(runs) + 20
    for quarter in range(5):
        x, label = _LEFT + _LENGTH * quarter / 4, duration(longest * quarter / 4)
        svg.text(x, bottom, label, theme.MUTED, size=12, anchor="end" if quarter == 4 else "middle")
    key = {"chunks loaded": theme.BLUE, "a frame's work": theme.SKY, "over budget": theme.RED}
    svg.legend(_LEFT, bottom + 24, key)
    lanes = (f"{name}: {text}" for name, text in zip(tables, told, strict=True))
    return svg.picture(f"Frames and loaded chunks over time. {'. '.join(lanes)}.")


def forest_picture(forests: Mapping[str, Mapping[tuple[int, int], Any]]) -> Picture:
    """Maps of {title: {(x, z): its trees' cells}}. Chunks unlike the first map's are orange."""
    first = next(iter(forests.values()), None)
    if not first or len(forests) > 3 or any(it.keys() != first.keys() for it in forests.values()):
        raise ValueError("forest_picture needs 1 to 3 forests, each with the same chunks.")
    low, room = np.min(list(first), axis=0), theme.WIDTH / len(forests)
    cell = 200 / (np.max(list(first) - low) + 1)
    svg, told = Svg(height=290), []
    for place, (title, forest) in enumerate(forests.items()):
        left = room * (place + 0.5) - 100
        unlike = {at for at, trees in forest.items() if not np.array_equal(trees, first[at])}
        svg.text(left, 24, title, bold=True)
        for at, trees in forest.items():
            x, y = (at - low) * cell + (left, 44)
            svg.rect(x, y, cell - 2, cell - 2)
            for u, v in (np.reshape(trees, (-1, 2)) + 1.5) * (cell - 2) / (SIZE + 2):
                svg.circle(x + u, y + v, 3.5, theme.ORANGE if at in unlike else theme.GREEN)
        verdict = f"{len(unlike)} of {len(forest)} chunks differ" if unlike else "the same"
        told.append(f"{title}: {verdict}" if place else title)
        svg.text(left, 264, verdict if place else "", theme.ORANGE if unlike else theme.MUTED)
    return svg.picture(f"Trees seen from above. {'; '.join(told)}.")


class StreamingMap(LiveView):
    """A player runs over a flat world, which these functions load. None is the course's own.

    They are the exercises of lesson 17. Time is made up: to take in one chunk costs 1 ms.
    """

    def __init__(
        self,
        order: Callable[[Coord, int], Iterable[Any]] | None = None,
        take: Callable[..., object] | None = None,
        replan: Callable[..., object] | None = None,
    ) -> None:
        self._whose = whose_given("StreamingMap", order, take, replan)
        self._order = order or reference.nearest_first
        self._take, self._replan = take or reference.take_results, replan or reference.replan_loads
        self._speed = slider("speed", 0, 20, 4)
        self._reads = slider("reads a frame", 1, 12, 3)
        self._budget = slider("budget, ms", 1, 12, 4)
        self._start_over()
        super().__init__(
            self._advance_player,
            self._show,
            alt="A map of chunks that load round a running player.",
            reset=self._start_over,
            controls=[self._speed, self._reads, self._budget],
            rate=15,
            timed=False,
        )

    def _start_over(self) -> None:
        self.pending: reference.Pending = {}
        self.loaded: dict[Coord, Any] = {}
        self._disk = HandCrank()
        self._reading: list[Future[Any]] = []
        self._center: Coord | None = None
        self._angle, self._clock = 0.0, 0

    def _place(self) -> tuple[float, float]:
        return 0.5 + 10.4 * math.sin(self._angle), 0.5 + 3.9 * math.sin(2 * self._angle)

    def _apply(self, chunk: Coord, blocks: object) -> None:
        self.loaded[chunk] = blocks
        self._clock += 1

    def _advance_player(self, dt: float) -> None:
        self._angle += self._speed.value * dt / 10
        x, z = map(math.floor, self._place())
        if self._center != (x, 0, z):
            self._center = x, 0, z
            wanted = [(i, j, k) for i, j, k in self._order(self._center, _RADIUS) if j == 0]
            self._replan(self._disk, str, wanted, self.pending, self.loaded)
        for future in self._reading:
            self._disk.finish(future)
        self._reading = [self._disk.start() for _ in self._disk.waiting[: self._reads.value]]
        self._take(self.pending, self._apply, lambda: self._clock, self._budget.value)

    def _show(self) -> Frame:
        svg = Svg(height=_ROWS * _CELL + 56)
        left, top = theme.WIDTH / 2 - _CELL / 2, 16 + _ROWS // 2 * _CELL
        waiting, reading, read = _STATES.values()
        colors = {
            at: read if future.done() else reading if future.running() else waiting
            for at, future in self.pending.items()
        } | dict.fromkeys(self.loaded, theme.SKY)
        for column, row in itertools.product(range(_COLUMNS), range(_ROWS)):
            x, z = column - _COLUMNS // 2, row - _ROWS // 2
            color = colors.get((x, 0, z), "#10253f")
            svg.rect(left + x * _CELL, top + z * _CELL, _CELL - 2, _CELL - 2, color)
        u, v = self._place()
        svg.circle(left + u * _CELL, top + v * _CELL, 7, theme.TEXT, stroke=theme.NAVY)
        svg.legend(_LEFT, svg.height - 20, {**_STATES, "loaded": theme.SKY})
        status = f"{len(self.loaded)} loaded, {len(self.pending)} pending · {self._whose}"
        return Frame(status, svg.picture(self.alt))
