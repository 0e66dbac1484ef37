"""The views of lesson 14: a world of bullets, who reads what, and the barrage designer."""

import dataclasses
import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from course.ecs import Maybe, System, World
from course.ecs.components import Shared, Value
from course.shooter import (
    Controls,
    Cooldown,
    Direction,
    Enemy,
    Game,
    Look,
    Player,
    PlayerBullet,
    Position,
    Radius,
    Settings,
)
from course.views import theme
from course.views.controls import slider
from course.views.game.battlefield import Battlefield
from course.views.live import Frame, LiveView
from course.views.picture import Picture, Svg

__all__ = ["BarrageDesigner", "access_picture", "field_picture"]

_SCALE = 36  # pixels a unit
_MOST_DRAWN = 3000


def field_picture(world: World) -> Picture:
    """The player, enemies and bullets of a world, from x = -10 to 10 and from y = -4 to 4."""
    svg = Svg(height=8 * _SCALE + 36)

    def pixels(places: Any) -> list[list[float]]:
        seen = places[(np.abs(places) <= (10, 4)).all(axis=1)][:_MOST_DRAWN]
        return list((seen * (_SCALE, -_SCALE) + (svg.width / 2, 4 * _SCALE + 4)).tolist())

    bullets = 0
    for places, directions, own in world.query(Position, Direction, Maybe(PlayerBullet)):
        bullets += len(places)
        seen = (np.abs(places) <= (10, 4)).all(axis=1)
        color = theme.SKY if own else theme.ORANGE
        for (x, y), (dx, dy) in zip(pixels(places), directions[seen].tolist(), strict=False):
            svg.line(x, y, x - 12 * dx, y + 12 * dy, color, width=1)
            svg.circle(x, y, 3.6, color)
    for (places,) in world.query(Position, Enemy):
        for x, y in pixels(places):
            svg.circle(x, y, 13, theme.SLATE, stroke=theme.PURPLE, stroke_width=2.5)
            svg.circle(x, y, 4, theme.PURPLE)
    for (places,) in world.query(Position, Player):
        for x, y in pixels(places):
            svg.polygon([(x, y - 14), (x + 12, y + 11), (x, y + 5), (x - 12, y + 11)], theme.SKY)
    told = f"enemies: {world.query(Enemy).count():,} · bullets: {bullets:,}"
    svg.text(16, svg.height - 17, told, theme.MUTED, size=13)
    return svg.picture(f"The field, with {told}.")


def access_picture(world: World) -> Picture:
    """A table of what each of a world's systems declares that it reads and writes."""
    systems = list(world.systems)
    if not systems:
        raise ValueError("This world has no systems. Add some with world.systems.add(...).")
    used = dict.fromkeys(type_ for system in systems for type_ in (*system.writes, *system.reads))
    types = sorted(used, key=lambda type_: isinstance(type_, Shared))
    left, top, row = 186, 122, 27
    column = min(60, (theme.WIDTH - left - 14) / max(len(types), 1))
    svg = Svg(height=top + row * len(systems) + 40)
    labels = []
    for j, type_ in enumerate(types):
        color = theme.GREEN if isinstance(type_, Shared) else theme.TEXT
        x, y = left + (j + 0.5) * column, top - 14.0 - 24 * (j % 4)
        svg.line(x, y + 9, x, top + row * len(systems), theme.GRID, width=1)
        labels.append((min(x, theme.WIDTH - 12 - 3.5 * len(type_.name)), y, type_.name, color))
    for x, y, name, color in labels:  # Over the lines that pass behind them.
        svg.rect(x - 3.5 * len(name), y - 9, 7 * len(name), 18, theme.NAVY)
        svg.text(x, y, name, color, size=12, anchor="middle")
    told = []
    for i, system in enumerate(systems):
        y = top + i * row + row // 2
        svg.rect(10, y - 11, theme.WIDTH - 20, 22, theme.SLATE, opacity=0.6)
        svg.text(18, y, system.name, size=12.5, mono=True)
        for j, type_ in enumerate(types):
            if type_ in system.writes or type_ in system.reads:
                letter, color = ("W", theme.ORANGE) if type_ in system.writes else ("R", theme.SKY)
                x = left + (j + 0.5) * column
                svg.rect(x - 11, y - 10, 22, 20, color)
                svg.text(x, y, letter, theme.NAVY, size=12, anchor="middle", bold=True)
        reads, writes = (", ".join(t.name for t in ts) for ts in (system.reads, system.writes))
        told.append(f"{system.name} reads {reads or 'nothing'} and writes {writes or 'nothing'}.")
    note = "The systems run from top to bottom. R: reads. W: writes. Green names are shared."
    svg.text(theme.WIDTH / 2, svg.height - 19, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(" ".join(told))


class BarrageDesigner(LiveView):
    """One enemy that holds `barrage`, a shared dataclass, and fires it at a ship that cannot die.

    `system` fires it; the game's own barrages need none. `sliders` maps fields to (low, high).
    """

    _sheet, _css_class = "game/game.css", "course-designer"

    def __init__(
        self,
        barrage: Value,
        system: System | None = None,
        sliders: Mapping[str, tuple[float, float]] | None = None,
        *,
        note: str = "",
    ) -> None:
        if not isinstance(barrage, Value) or not isinstance(barrage.type, Shared):
            raise TypeError(
                f"A barrage is a shared value, such as FanBarrage(Fan()), not {barrage!r}."
            )
        self._type, self._system, self._note = barrage.type, system, note
        self._settings: Any = barrage.data
        is_dataclass = dataclasses.is_dataclass(self._settings)
        fields = [f.name for f in dataclasses.fields(self._settings)] if is_dataclass else []
        ranges = dict(sliders or {})
        if unknown := [name for name in ranges if name not in fields]:
            raise ValueError(f"The barrage has no field {unknown[0]!r}. Choose from {fields}.")
        controls = []
        for name, (low, high) in ranges.items():
            value = getattr(self._settings, name)
            step = 1 if isinstance(low + high + value, int) else 0.01 if high <= 5 else 0.1
            ends = min(low, value), max(high, value)
            controls.append(slider(name, *ends, value, partial(self._set, name), step=step))
        self._field = Battlefield((18, 10.5))
        self._start_over()
        super().__init__(
            self._play,
            self._show,
            alt="One enemy fires its barrage at a ship that sways from side to side.",
            reset=self._start_over,
            scene=self._field,
            controls=controls,
            orbit=False,
        )

    def _start_over(self) -> None:
        self.game = game = Game(Settings(invulnerable=True, max_enemies=0, aimed=None, ring=None))
        if self._system is not None:
            game.add_barrage(self._type(self._settings), self._system)
        game.world.set(game.player, Position([0, -4.2]))
        looks = Look(self._type.name), Radius(game.settings.enemy_radius)
        barrage = self._type(self._settings)
        self._enemy = game.world.spawn(Enemy, Position([0, 1.5]), Cooldown(0.2), barrage, *looks)

    def _set(self, name: str, value: float) -> None:
        self._settings = dataclasses.replace(self._settings, **{name: value})
        self.game.world.set(self._enemy, self._type(self._settings))

    def _play(self, dt: float) -> None:
        self.game.step(dt, Controls((0.7 * math.cos(self.game.score), 0)))

    def _show(self) -> Frame:
        self._field.show(self.game, self.game.score)
        counts = f"bullets: {self.game.bullet_count:,}", f"hits on the ship: {self.game.hits:,}"
        return Frame(" · ".join(filter(None, (*counts, self._note))))
