"""Grading a class's folder, and writing the results."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path

from course.classroom import feedback, gradebook
from course.classroom.roster import RESULTS, Roster
from course.classroom.submissions import Marker, Submission
from course.files import write_atomically
from course.grading.catalog import Catalog
from course.grading.notebooks.saved import Lessons
from course.grading.runner.pool import GradingPool, finishing
from course.jobs.pool import core_count

TABLE = "grades.csv"
PARTIAL_TABLE = "grades.partial.csv"


def grade_class(
    folder: Path,
    out: Path,
    catalog: str,
    *,
    wanted: Sequence[str] = (),
    timeout: float = 30,
    jobs: int | None = None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> str:
    """Grade the `wanted` lessons, or else all that anyone handed in, and return the summary.

    If it is interrupted, it writes the students who are done, and a later call runs only the rest.
    """
    lessons = Catalog(catalog).lessons()
    roster = Roster.read(folder, lessons)
    runs: dict[str, Future[Submission]] = {}
    try:
        with GradingPool(catalog, timeout, core_count() if jobs is None else jobs) as pool:
            marker = Marker(pool, lessons, wanted, _prepare(out, folder))
            on_progress(0, len(roster.students))
            for student, paths in roster.students.items():
                runs[student] = pool.submit(marker.grade, student, paths)
            for count, _ in enumerate(finishing(runs.values()), start=1):
                on_progress(count, len(runs))
    except KeyboardInterrupt:
        done = [r.result() for r in runs.values() if not r.cancelled() and not r.exception()]
        if done:
            _write(out, PARTIAL_TABLE, roster, done, _graded(done, lessons, wanted))
        raise
    done = [run.result() for run in runs.values()]
    if not (graded := _graded(done, lessons, wanted)):
        first = " ".join(done[0].rest.notes[:1])
        raise ValueError(f"Nobody in {folder} has an exercise notebook. Check the folder. {first}")
    summary = _write(out, TABLE, roster, done, graded)
    if roster.passed_over:
        summary += f"\nNot taken for a student's work: {', '.join(roster.passed_over)}."
    _save(out / "summary.txt", f"{summary}\n".encode(errors="backslashreplace"))
    (out / PARTIAL_TABLE).unlink(missing_ok=True)
    return summary


def _graded(done: Sequence[Submission], lessons: Lessons, wanted: Sequence[str]) -> Lessons:
    seen = {*wanted} or {name for one in done for name in (*one.results, *one.rest.lessons)}
    return {name: exercises for name, exercises in lessons.items() if name in seen}


def _prepare(out: Path, folder: Path) -> Path:
    """Make the folder for the grades, before any time is spent, and return its store."""
    target, top = out.resolve(), folder.resolve()
    is_free = (out / RESULTS).is_dir() or not out.exists()
    if target.is_relative_to(top) and not (target.parent == top and is_free):
        raise ValueError(f"{out} is among the submissions. Give --out a folder of its own.")
    try:
        (out / RESULTS).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OSError(f"Cannot write in {out}: {error.strerror}. Choose another --out.") from None
    return out / RESULTS


def _write(
    out: Path, name: str, roster: Roster, done: Sequence[Submission], graded: Lessons
) -> str:
    reports = {one.student: one.report(graded) for one in done}
    _save(out / name, gradebook.table(reports))
    pages = feedback.file_names(roster.students)
    for one in done:
        page = feedback.page(one.student, reports[one.student], one.answers, graded)
        _save(out / "feedback" / pages[one.student], page)
    return gradebook.summary(reports)


def _save(path: Path, data: bytes) -> None:
    try:
        write_atomically(path, data, durable=False)
    except OSError as error:
        raise OSError(
            f"Cannot write {path}: {error.strerror}. Close it if it is open, or make room, and "
            "run this again. What is graded will not be graded twice."
        ) from None
