"""The shooter, played with the keyboard."""

import random
from collections.abc import Callable, Mapping
from time import perf_counter
from typing import Any

from course.shooter import Game, Scores, Settings
from course.views.controls import choice, switch
from course.views.game.arcade import Arcade
from course.views.game.battlefield import Battlefield
from course.views.game.hud import hud
from course.views.live import Frame, Keyboard, LiveView

Mode = Settings | Callable[[int], Game]


class GameView(LiveView):
    """The game, with a start screen. Click it to play; it pauses when it loses the focus.

    `modes` maps each name of the menu to `Settings`, or to a function that makes a `Game` from a
    seed. `scores` keeps the best times under those names. `governor(budget)` makes an object whose
    `update(frame_cost)` says whether enemies may come. With a `seed`, every game starts alike.
    """

    scene: Battlefield
    _sheet, _css_class = "game/game.css", "course-game"
    _way_on = "Click the game and press R to start again."

    def __init__(
        self,
        modes: Mapping[str, Mode] | None = None,
        *,
        scores: Scores | None = None,
        governor: Callable[[float], Any] | None = None,
        circles: bool = False,
        seed: int | None = None,
        note: str = "",
    ) -> None:
        self._modes = _checked(modes)
        if not isinstance(scores, Scores | None):
            raise TypeError(f'scores must be Scores("file.json") or None, not {scores!r}.')
        if governor is not None and not callable(governor):
            raise TypeError(f"governor must be a class, not {governor!r}. Leave off the brackets.")
        self._scores, self._governor, self._seed, self._note = scores, governor, seed, note
        self._arcade: Arcade | None = None
        self._keys = Keyboard(self._hear_keys, hint="")
        self._mode = choice("mode", list(self._modes), lambda _: self._start_over())
        self._circles = switch("hit circles", circles)
        super().__init__(
            lambda dt: self.arcade.advance(),
            self._show,
            alt="A shooter: a ship at the foot of a dark field, under enemies and their bullets.",
            reset=self._start_over,
            scene=Battlefield(),
            controls=[self._mode, self._circles] if len(self._modes) > 1 else [self._circles],
            keyboard=self._keys,
            orbit=False,
            transport=False,
            timed=False,
        )

    @property
    def arcade(self) -> Arcade:
        if self._arcade is None:
            self._arcade = Arcade(self._new_game, self._mode.value, self._scores, self._governor)
        return self._arcade

    @property
    def game(self) -> Game:
        """The game on screen."""
        return self.arcade.game

    def _new_game(self) -> Game:
        mode = self._modes[self._mode.value]
        seed = random.randrange(2**32) if self._seed is None else self._seed
        game = Game(mode, seed) if isinstance(mode, Settings) else mode(seed)
        if not isinstance(game, Game):
            raise TypeError(f"The mode {self._mode.value!r} returned {game!r}. Return the Game.")
        return game

    def _start_over(self) -> None:
        self._arcade = None
        self.play()

    def _hear_keys(self) -> None:
        presses = self._keys.take_presses()
        if presses.count("KeyH") % 2:
            self._circles.value = not self._circles.value
        self.arcade.keys(self._keys.held, presses, self._keys.focused)
        if self.arcade.phase == "paused":
            self.pause()
        elif not self.playing and presses and (self.error is None or "KeyR" in presses):
            self.play()

    def _show(self) -> Frame:
        arcade, start = self.arcade, perf_counter()
        self.scene.show(arcade.game, arcade.time, self._circles.value)
        html = hud(arcade, self._keys.focused)
        arcade.draw_cost = perf_counter() - start
        waiting = "The first shots may wait for kernels to compile." if arcade.time < 3 else ""
        notes = arcade.trouble, self._note, waiting if arcade.phase == "title" else ""
        return Frame(" · ".join(filter(None, notes)), html)


def _checked(modes: Mapping[str, Mode] | None) -> dict[str, Mode]:
    if modes is None:
        return {
            "fair": Settings(),
            "last minute": Settings.last_minute(),
            "stress": Settings.stress(),
        }
    if not isinstance(modes, Mapping) or not modes:
        raise TypeError(f'modes must be a dict, such as {{"fair": Settings()}}, not {modes!r}.')
    for name, mode in modes.items():
        if not isinstance(name, str) or not (isinstance(mode, Settings) or callable(mode)):
            raise TypeError(
                f"modes has {name!r}: {mode!r}. Give each mode a name, and either Settings(...) "
                "or a function that makes a Game from a seed."
            )
    return dict(modes)
