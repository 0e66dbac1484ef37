"""A picture that is drawn again whenever one of its controls is used."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import ipywidgets

from course.views.card.view import View, markup
from course.views.controls import Control
from course.views.picture import Picture

__all__ = ["Panel"]


class Panel(View):
    """Buttons and sliders under whatever `draw()` returns: a `Picture`, or a string of HTML.

    If `draw` or a control's action raises, the last picture stays and the error shows under it.
    `controls_first` puts the controls on top, where a picture that changes height cannot move them.
    """

    def __init__(
        self,
        draw: Callable[[], Picture | str],
        controls: Sequence[Control] = (),
        *,
        alt: str = "An interactive picture.",
        on_close: Callable[[], object] | None = None,
        controls_first: bool = False,
    ) -> None:
        super().__init__(controls, alt, on_close)
        self._draw = draw
        self._controls_first = controls_first
        self._markup = ""
        self._output: Any = None

    def refresh(self) -> None:
        """Draw again, after a change that was made from a cell."""
        if self._output is not None and not self.closed:
            self._attempt(self._still)
            self._output.value = self._html()

    def _still(self) -> Picture | str:
        content = self._draw()
        self._markup = markup(content)
        return content

    def _build(self) -> Any:
        self._output = ipywidgets.HTML(self._html()).add_class("course-panel")
        return self._output

    def _html(self) -> str:
        error = escape(self._error_text())
        drawing = f'<div class="course-picture">{self._markup}</div>'
        return f'{drawing}<pre class="course-error" role="alert">{error}</pre>'
