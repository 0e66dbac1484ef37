"""Running a learner's code from a view, and telling them in a few lines how it failed."""

import functools
import re
import signal
import site
import sysconfig
import threading
import traceback
from collections.abc import Callable
from pathlib import Path

TERMINAL_COLORS = re.compile(r"\x1b\[[0-9;]*m")
_FOLDERS = [
    str(Path(__file__).parents[2]),
    sysconfig.get_path("stdlib"),
    site.getusersitepackages(),
    *(folder for folder in site.getsitepackages() if folder.endswith("-packages")),
]
_LIBRARIES = [Path(folder).resolve() for folder in _FOLDERS]
_LONGEST = 1500  # characters


@functools.cache  # A check asks at every call that it traces.
def is_learners(filename: str) -> bool:
    """Whether code from `filename` is the learner's: not Python's, a library's or the course's."""
    if filename.startswith("<"):
        return not filename.startswith(("<frozen", "<string>"))
    return not any(map(Path(filename).resolve().is_relative_to, _LIBRARIES))


def attempt(action: Callable[[], object]) -> BaseException | None:
    """Run `action`, and return what it raised.

    Between cells the kernel ignores Interrupt. It is heeded here, so that it ends an endless step.
    """
    on_main_thread = threading.current_thread() is threading.main_thread()
    ignored = on_main_thread and signal.getsignal(signal.SIGINT) == signal.SIG_IGN
    try:
        try:
            if ignored:
                signal.signal(signal.SIGINT, signal.default_int_handler)
            action()
        finally:
            if ignored:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
    except (Exception, SystemExit) as error:
        return error
    except KeyboardInterrupt as error:
        if not ignored:  # A cell is running, and the interrupt was meant for it.
            raise
        return error
    return None


def describe(error: BaseException, way_on: str) -> str:
    """The error, then the last line of the learner's own code on the way to it."""
    text = TERMINAL_COLORS.sub("", "".join(traceback.format_exception_only(error))).strip()
    if isinstance(error, KeyboardInterrupt):
        text = f"You interrupted the view. {way_on} If it hangs, look for an endless loop."
    if len(text) > _LONGEST:
        text = text[:_LONGEST] + "…"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.line and is_learners(frame.filename):
            return f"{text}\nin {frame.name}, line {frame.lineno}: {frame.line}"
    return text
