"""Grading one saved notebook, starting again without any cell that hangs or crashes."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from course.grading.judge.exercise import Exercise
from course.grading.judge.isolation import Crashed
from course.grading.judge.verdict import Status
from course.grading.notebooks.finding import files_in
from course.grading.notebooks.saved import SavedNotebook
from course.grading.report import Result
from course.grading.runner.process import Event, Launcher

MAX_LOST_CELLS = 10
MAX_MODULES = 500
MAX_MODULE_BYTES = 1_000_000
LACKING = ("NameError", "TypingError")  # What Python and numba raise for an unknown name.
UNWRITTEN = "It still raises `NotImplementedError`."

Finding = tuple[Status, str]


def modules_beside(notebook: SavedNotebook) -> dict[str, Path]:
    """The Python files in the notebook's folder, and in each subfolder that it or they name."""
    home = notebook.path.parent
    modules = {path.name: path for path in sorted(home.glob("*.py")) if _is_module(path)}
    folders = sorted(path for path in home.glob("*/") if not path.name.startswith("."))
    unread = ["\n".join(notebook.code.values()).encode(), *map(Path.read_bytes, modules.values())]
    while unread:
        code = unread.pop()
        for folder in list(folders):
            if re.search(rb"(?<!\w)%b(?!\w)" % re.escape(os.fsencode(folder.name)), code):
                folders.remove(folder)
                for name, path in files_in(folder, []).items():
                    if _is_module(path) and len(modules) < MAX_MODULES:
                        modules[f"{folder.name}/{name}"] = path
                        unread.append(path.read_bytes())
    return modules


def _is_module(path: Path) -> bool:
    readable = path.suffix == ".py" and os.access(path, os.R_OK) and path.is_file()
    return readable and path.stat().st_size <= MAX_MODULE_BYTES


class NotebookRun:
    def __init__(self, notebook: SavedNotebook, exercises: Sequence[Exercise]) -> None:
        self.notebook = notebook
        self.exercises = exercises
        self.verdicts: dict[tuple[int, str], Finding] = {}
        self.raised: dict[int, Finding] = {}
        self.lost: dict[int, Finding] = {}
        self.fatal_checks: list[tuple[int, str]] = []
        self.lacking: dict[str, bool] = {}  # Whether an answer may have lacked a name.
        self.finished = self.died = self.hung = False

    def grade(self, launcher: Launcher) -> list[Result]:
        while not self.finished and len(self.lost) + len(self.fatal_checks) <= MAX_LOST_CELLS:
            task = {
                "names": [exercise.id for exercise in self.exercises],
                "cells": [cell for cell in self.notebook.code.items() if cell[0] not in self.lost],
                "end": max(self.notebook.code, default=0) + 1,
                "settled": self.fatal_checks,
            }
            self._learn(launcher.run(task, modules_beside(self.notebook)), launcher.timeout)
        name = self.notebook.path.name
        return [Result.of(e, name, *self._finding(e.id)) for e in self.exercises]

    def _learn(self, events: list[Event], timeout: float) -> None:
        cell, judging = 0, None
        for event in events:
            cell = event.get("cell", cell)
            match event["kind"]:
                case "judging":
                    judging = (cell, event["name"])
                case "verdict":
                    self.verdicts[cell, event["name"]] = (event["status"], event["message"])
                    self.lacking[event["name"]] = event["error"] in LACKING
                    self.died |= event["error"] == Crashed.__name__
                    self.hung |= event["status"] == "timeout"
                    judging = None
                case "raised":
                    self.raised[cell] = ("error", f"Cell {cell} failed. {event['message']}")
                case "done":
                    self.finished = True
                case "hung" | "died" as end:
                    self.died |= end == "died"
                    self.hung |= end == "hung"
                    status: Status = "timeout" if end == "hung" else "error"
                    what = "crashed Python, or ran out of memory"
                    if judging:
                        what = "did not finish in time" if end == "hung" else what
                        self.verdicts[judging] = (status, f"It {what}.")
                        self.fatal_checks.append(judging)
                    elif cell in self.lost or cell not in self.notebook.code:
                        self.finished = True  # No cell is to blame, so another run would not help.
                    else:
                        what = f"did not finish in {timeout:g} s" if end == "hung" else what
                        self.lost[cell] = (status, f"Cell {cell} {what}, so it was left out.")

    def _finding(self, name: str) -> Finding:
        judged = sorted(cell for cell, other in self.verdicts if other == name)
        verdict = self.verdicts[judged[-1], name] if judged else None
        if verdict is not None and verdict[0] == "passed":
            return verdict
        defining = self.notebook.defining(name)
        if lost := [self.lost[cell] for cell in defining if cell in self.lost]:
            return lost[-1]
        if verdict is not None and verdict[0] == "not_started":
            # The answer may be in a later cell that never got as far as defining it.
            failed = [self.raised[cell] for cell in defining[1:] if cell in self.raised]
            return failed[-1] if failed else ("not_started", UNWRITTEN)
        if verdict is not None:
            causes = [message for _, message in self.lost.values() if verdict[0] == "error"]
            if self.lacking.get(name):
                causes += [message for _, message in self.raised.values()][:1]
            return verdict[0], "\n".join([verdict[1], *causes])
        if raised := [self.raised[cell] for cell in defining if cell in self.raised]:
            return raised[-1]
        if defining and not self.finished:
            return "error", f"Grading stopped after {MAX_LOST_CELLS} cells had hung or crashed."
        return "missing", f"No code cell defines `{name}`. Put it back, under that name."
