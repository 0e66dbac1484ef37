"""The shooter, played with the keyboard."""

from course.views.game.view import GameView

__all__ = ["GameView"]
