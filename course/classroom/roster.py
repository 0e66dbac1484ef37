"""Telling whose each thing in the class's folder is."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from course.grading.notebooks.finding import CHECKPOINTS, is_clutter, may_be_notebook

RESULTS = ".results"  # Marks a folder of grades, which is nobody's submission.
# These cannot be graded, but whoever handed one in still gets a row that says so.
OTHER_WORK = {".py", ".pdf", ".html", ".rar", ".7z", ".tar", ".gz", ".tgz"}
CANVAS = re.compile(r"([^_]+)_(?:LATE_)?(\d{3,})_\d{3,}_")  # name_user_upload_their-file-name
COPY_MARKS = re.compile(r"^Copy of\b|\(\d+\)|-Copy\d*|- Copy\b|-checkpoint|^-\d$| copy( \d+)?$")
ENDINGS = re.compile(r"(\.ipynb|\.tar)?(\.\w+)?$", re.IGNORECASE)


@dataclass
class Roster:
    students: dict[str, list[Path]] = field(default_factory=dict)
    """What each handed in: folders, zips and loose files."""
    passed_over: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path, lessons: Iterable[str]) -> "Roster":
        if not folder.exists():
            raise FileNotFoundError(f"{folder} does not exist. Check the path.")
        if not folder.is_dir():
            raise ValueError(
                f"{folder} is a file. Give a folder with one folder, zip or notebook for each "
                "student; if it is a zip of the whole class, unpack it first."
            )
        if (folder / ".course.json").exists():
            raise ValueError(f"{folder} is one learner's workspace. Use `course grade {folder}`.")
        roster = cls()
        for path in sorted(folder.iterdir(), key=lambda path: (path.name.casefold(), path.name)):
            if is_clutter(path.name) or path.name == CHECKPOINTS:
                continue
            if path.is_dir():
                name = "" if RESULTS in _names_in(path) else path.name
            elif path.suffix.lower() in {".zip", *OTHER_WORK} or may_be_notebook(path):
                name = owner(path.name, lessons)
            else:
                name = ""
            if name:
                roster.students.setdefault(_plain(name), []).append(path)
            else:
                roster.passed_over.append(path.name)
        if not roster.students:
            raise ValueError(f"{folder} has no submissions. Put a folder, zip or notebook in it.")
        return roster


def owner(file_name: str, lessons: Iterable[str]) -> str:
    """The student whom a loose file is named after.

    >>> [owner(n, ["02_kernels"]) for n in ("s7.zip", "s7_02_kernels (1).ipynb", "hw (1).ipynb")]
    ['s7', 's7', 'hw (1)']
    """
    stem = ENDINGS.sub("", file_name, count=1)
    if canvas := CANVAS.match(stem):
        return f"{canvas[1]}_{canvas[2]}"
    for lesson in lessons:
        if len(parts := re.split(lesson, stem, maxsplit=1, flags=re.IGNORECASE)) == 2:
            before, after = (COPY_MARKS.sub("", part).strip(" _-.") for part in parts)
            return "_".join(filter(None, [before, after])) or stem
    return stem


def _names_in(folder: Path) -> list[str]:
    try:
        return [path.name for path in folder.iterdir()]
    except OSError:  # Its student's notes will say so.
        return []


def _plain(name: str) -> str:
    """macOS splits accents from their letters, and Linux allows names that are not UTF-8."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())
