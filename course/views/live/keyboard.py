"""The keys that a learner presses in a live view."""

from collections import deque
from collections.abc import Callable, Iterable, Set

__all__ = ["Keyboard"]

_MOST_PRESSES = 64  # that are kept until someone takes them


def axis(held: Set[str], less: str, more: str) -> int:
    return held.isdisjoint(less.split()) - held.isdisjoint(more.split())


class Keyboard:
    """Give one to a `LiveView`, and a click on its card sends the keys here until Escape.

    Keys are named by their place, as the browser's `event.code` names them: "KeyW", "ArrowUp",
    "Space", "ShiftLeft". `action()` runs after each change, even while the view is paused. `hint`
    shows on the scene while it lacks the focus.
    """

    def __init__(
        self, action: Callable[[], object] | None = None, hint: str = "click to use the keys"
    ) -> None:
        self.action = action
        self.hint = hint
        self.held: frozenset[str] = frozenset()
        self.focused = False
        self._presses: deque[str] = deque(maxlen=_MOST_PRESSES)

    def take_presses(self) -> list[str]:
        """The keys that went down since the last call, in order, however briefly.

        A paused view drops those that `action` does not take.
        """
        presses = list(self._presses)
        self._presses.clear()
        return presses

    def axis(self, less: str, more: str) -> int:
        """-1, 0 or 1, by which of two sets of keys is held. Spaces separate the keys of a set.

        >>> keyboard = Keyboard()
        >>> keyboard.update(held=["KeyA"])
        >>> keyboard.axis("KeyA ArrowLeft", "KeyD ArrowRight")
        -1
        """
        return axis(self.held, less, more)

    def update(
        self, held: Iterable[str] = (), pressed: Iterable[str] = (), focused: bool = True
    ) -> None:
        """Take in what the browser reports. A test can call this in its place."""
        before = self.held, self.focused
        presses = list(pressed)
        self.held, self.focused = frozenset(held if focused else ()), focused
        self._presses.extend(presses)
        if self.action is not None and (presses or before != (self.held, self.focused)):
            self.action()
