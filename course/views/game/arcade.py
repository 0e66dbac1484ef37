"""What surrounds a game: the start screen, pausing, restarting, the clock and the best scores."""

import statistics
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Set
from time import perf_counter
from typing import Any, Literal

from course.shooter import Controls, Game, Scores, dodge
from course.views.live.keyboard import axis

DT = 1 / 60
LONGEST_GAP = 1.0  # seconds between frames. A longer one is a stall, and is not made up.
LONGEST_TURN = 0.1  # seconds of catching up, after which the game slows down instead
MOURNING = 0.8  # seconds after the end in which the fire key does not start a new game
LONGEST_DEMO = 90  # seconds
CREEP = 0.45  # of full speed, with Shift held
FIRE = frozenset({"Space", "KeyZ"})
START = frozenset({"Enter", "NumpadEnter"})

Phase = Literal["title", "playing", "paused", "over"]


def controls_of(keys: Set[str]) -> Controls:
    """What the keys that are down ask of the ship."""
    right = axis(keys, "KeyA ArrowLeft", "KeyD ArrowRight")
    up = axis(keys, "KeyS ArrowDown", "KeyW ArrowUp")
    creeping = not keys.isdisjoint({"ShiftLeft", "ShiftRight"})
    scale = CREEP / (2**0.5 if right and up else 1) if creeping else 1
    return Controls((scale * right, scale * up), not keys.isdisjoint(FIRE))


class Arcade:
    """Runs one game after another. Behind the start screen, the bot plays."""

    def __init__(
        self,
        new_game: Callable[[], Game],
        mode: str,
        scores: Scores | None = None,
        governor: Callable[[float], Any] | None = None,
        clock: Callable[[], float] = perf_counter,
    ) -> None:
        self.mode = mode
        self._new_game, self._scores, self._new_governor = new_game, scores, governor
        self._clock = clock
        self._held: Set[str] = frozenset()
        self.best: list[float] = []  # The best times of this mode, longest first.
        self.trouble = ""  # What went wrong with the score file.
        self._use_scores(None)
        self._begin("title")

    def _begin(self, phase: Phase) -> None:
        self.game = self._new_game()
        budget = self.game.settings.frame_budget
        self._governor = None if self._new_governor is None else self._new_governor(budget)
        self.phase = phase
        self.time = self.draw_cost = self._owed = self._since_over = 0.0
        self.spawning = True
        self.most_bullets = 0
        self.place: int | None = None  # Of this game among the best, from 1.
        self.record = self.best[0] if self.best else 0.0  # The time to beat.
        self._costs: deque[float] = deque(maxlen=21)
        self._taps: set[str] = set()  # Keys that went down since the last step.
        self._last: float | None = None

    @property
    def frame_cost(self) -> float:
        """The seconds that a step and its drawing take: a median, which one hiccup cannot move."""
        return statistics.median_low(self._costs) if self._costs else 0.0

    @property
    def mourning(self) -> bool:
        return self._since_over < MOURNING

    def keys(self, held: Set[str], pressed: Iterable[str], focused: bool) -> None:
        """Take in a change of the keys or of the focus."""
        self._held = held
        for key in pressed:
            self._press(key)
        if self.phase == "playing" and not focused:
            self.phase = "paused"

    def advance(self) -> None:
        """Take as many fixed steps as the wall clock asks for."""
        now = self._clock()
        gap = DT if self._last is None or now - self._last > LONGEST_GAP else now - self._last
        self._last = None if self.phase == "paused" else now
        if self.phase == "paused":
            return
        self._owed += gap
        while self._owed > DT / 2:  # To the nearest step, or a steady 60 frames would stutter.
            self._owed -= DT
            self.step()
            if self._clock() - now > LONGEST_TURN:
                self._owed, self._last = 0.0, self._clock()

    def step(self) -> None:
        """Take one step."""
        if self.phase == "title" and (self._since_over > 2 or self.game.score > LONGEST_DEMO):
            self._begin("title")
        game = self.game
        controls = dodge(game) if self.phase == "title" else controls_of({*self._held, *self._taps})
        self._taps.clear()
        budget, cost = game.settings.frame_budget, self.frame_cost
        if self._governor is not None:
            latest = min(self._costs[-1], 4 * budget) if self._costs else 0.0  # It may compile.
            cost = 0 if self._governor.update(latest) else 2 * budget
        self.spawning = cost <= budget
        start = self._clock()
        game.step(DT, controls, cost)
        self._costs.append(self._clock() - start + self.draw_cost)
        self.time += DT
        self.most_bullets = max(self.most_bullets, game.bullet_count)
        if game.over:
            self._since_over += DT
            if self.phase in ("playing", "paused"):
                self.phase = "over"
                self._use_scores(game.score)

    def _press(self, key: str) -> None:
        go = key in START or key in FIRE
        if key == "KeyR" or (go and self.phase == "title"):
            self._begin("playing")
        elif self.phase == "over":
            if key in START or (go and not self.mourning):
                self._begin("playing")
        elif self.phase == "paused":
            if go or key == "KeyP":
                self.phase, self._last = "playing", None
            elif key == "KeyN":
                self.step()
        elif self.phase == "playing":
            self._taps.add(key)
            if key == "KeyP":
                self.phase = "paused"

    def _use_scores(self, seconds: float | None) -> None:
        """Add a time, if there is one, and read the best. A bad file never stops the game."""
        if seconds is not None:
            self.place = 1 + sum(best >= seconds for best in self.best)
            self.best = sorted([*self.best, seconds], reverse=True)[:10]
        if self._scores is None:
            return
        try:
            with warnings.catch_warnings(record=True, action="always") as caught:
                if seconds is not None:
                    self.place = self._scores.add(seconds, self.mode)
                stored = [score.seconds for score in self._scores.best(self.mode)]
        except (OSError, ValueError) as error:
            self.trouble = str(error)
        else:
            self.best, self.trouble = stored, " ".join(str(w.message) for w in caught or ())
