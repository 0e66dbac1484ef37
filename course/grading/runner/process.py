"""Starting the process that runs a notebook, holding it to its limits, and clearing up after it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import psutil

from course.grading.judge import isolation

START_SECONDS = 120.0
START_BYTES = 1 << 29
POLL = 0.05

Event = dict[str, Any]


class Launcher:
    """Runs notebooks one at a time, each in a new process, until `stop` is set.

    On Linux these are forked from one `course.grading.runner.server`, which has the imports ready.
    """

    def __init__(self, catalog: str, timeout: float, stop: threading.Event) -> None:
        self.catalog = catalog
        self.timeout = timeout
        self._stop = stop
        self._server: Any = None
        self._held = ExitStack()
        self._errors = self._held.enter_context(tempfile.TemporaryFile())  # noqa: SIM115

    def run(self, task: dict[str, Any], files: Mapping[str, Path]) -> list[Event]:
        """Run `task` beside copies of `files`. The last event is "done", "hung" or "died"."""
        for _ in range(2):  # The first may have been killed from outside.
            if (events := self._run(task, files))[0]["kind"] == "ready":
                return events
        self._errors.seek(0)
        reason = self._errors.read().decode(errors="replace").strip()[-1000:]
        raise OSError(f"The grader could not start. Run `course doctor`.\n{reason}")

    def _run(self, task: dict[str, Any], files: Mapping[str, Path]) -> list[Event]:
        with tempfile.TemporaryDirectory(prefix="course-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (folder / "scratch").mkdir()
            for place, file in files.items():
                (folder / "scratch" / place).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, folder / "scratch" / place)
            task = {**task, "catalog": self.catalog}
            (folder / "task.json").write_text(json.dumps(task), encoding="utf-8")
            (folder / "log.jsonl").touch()
            with (self._forked if isolation.CAN_FORK else self._spawned)(folder) as process:
                return _watch(process, folder / "log.jsonl", self.timeout, self._stop)

    def close(self) -> None:
        self._end_server()
        self._held.close()

    @contextmanager
    def _spawned(self, folder: Path) -> Iterator[Any]:
        process = _start(
            ["course.grading.runner.child", str(folder)], subprocess.DEVNULL, self._errors
        )
        try:
            yield process
        finally:
            _end(process)

    @contextmanager
    def _forked(self, folder: Path) -> Iterator[Any]:
        if self._server is None:
            self._server = _start(["course.grading.runner.server"], subprocess.PIPE, self._errors)
        cleared = False
        try:
            self._tell(json.dumps(str(folder)))
            yield self._server
            self._tell("clear")
            cleared = bool(self._server.stdout.readline())
        finally:
            if not cleared:
                self._end_server()

    def _tell(self, line: str) -> None:
        with suppress(BrokenPipeError):  # That it has died is seen by watching it.
            self._server.stdin.write(f"{line}\n".encode())

    def _end_server(self) -> None:
        if self._server is not None:
            _end(self._server)
            self._server.stdin.close()
            self._server.stdout.close()
            self._server = None


def _start(arguments: list[str], pipes: int, errors: IO[bytes]) -> Any:
    environment = os.environ | {
        "COURSE_GRADING": "1",
        "MPLBACKEND": "agg",
        "NUMBA_DISABLE_JIT": "0",
        "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path if entry),
    }
    # In a group of its own it does not hear Ctrl+C, which would pass for the notebook's crash.
    return psutil.Popen(
        [sys.executable, "-P", "-X", "utf8", "-m", *arguments],
        env=environment,
        bufsize=0,
        stdin=pipes,
        stdout=pipes,
        stderr=errors,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _end(process: Any) -> None:
    for member in reversed(_family(process)):
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":  # This also reaches those whose parent has already gone.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _family(process: Any) -> list[Any]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return [process]


def _watch(process: Any, log: Path, timeout: float, stop: threading.Event) -> list[Event]:
    events: list[Event] = []
    left = {"running": START_SECONDS, "compiling": isolation.COMPILE_SECONDS}
    cell_left = timeout
    judged: set[str] = set()
    state, unread, polls = "running", b"", 0
    with log.open("rb") as file:
        while not stop.wait(POLL):
            alive = process.poll() is None
            *lines, unread = (unread + file.read()).split(b"\n")
            for event in map(json.loads, lines):
                kind = event["kind"]
                state = "compiling" if kind == "compiling" else "running"
                if kind == "cell":
                    left = {"running": timeout, "compiling": isolation.COMPILE_SECONDS}
                    judged.clear()
                # A check has deadlines of its own, but one in a loop spends the cell's time.
                elif kind == "judging" and event["name"] not in judged:
                    cell_left, left["running"] = left["running"], 6 * isolation.CASE_SECONDS
                elif kind == "verdict" and event["name"] not in judged:
                    left["running"] = cell_left
                    judged.add(event["name"])
                if kind not in ("compiling", "compiled"):
                    events.append(event)
                if kind in ("done", "died"):
                    return events
            left[state] -= POLL
            polls += 1
            if not alive or (polls % 5 == 0 and _is_too_big(process)):
                return [*events, {"kind": "died"}]
            if left[state] <= 0:
                return [*events, {"kind": "hung"}]
    raise KeyboardInterrupt


def _is_too_big(process: Any) -> bool:
    """Linux refuses the memory itself. Elsewhere, the process has to be watched."""
    if sys.platform != "linux":
        with suppress(psutil.Error):
            used = max(member.memory_info().rss for member in _family(process))
            return bool(used > isolation.MEMORY_BYTES + START_BYTES)
    return False
