"""Judging one answer: which passes it gets, and what the first failure means."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar

from course.grading.judge import errors, isolation, kernels
from course.grading.judge.attempts import attempt, given
from course.grading.judge.cases import Answer, Attempt, Call, Case
from course.grading.judge.exercise import Exercise, Slip
from course.grading.judge.isolation import Crashed, Overdue
from course.grading.judge.reach import Reach
from course.grading.judge.steps import OutOfSteps
from course.grading.judge.values import difference, kind, shorten
from course.grading.judge.verdict import Status, Verdict
from course.numba_private import COMPILE_ERRORS

T = TypeVar("T")

# All that the interpreted pass may hold against a kernel. Its values can differ from numba's.
UNSAFE = (IndexError, OutOfSteps, Overdue, RecursionError, MemoryError)


def judge(exercise: Exercise, answer: Any, pictures: bool = True) -> Verdict:
    """Try `answer` on the exercise's cases. This returns whatever the answer does."""
    if not callable(answer):
        message = f"`{exercise.id}` is {kind(answer)}. Run the cell that defines it again."
        return Verdict(exercise.id, "error", message)
    reach = Reach.of(answer)
    if name := reach.forbidden(exercise.off_limits):
        message = f"It uses `{name}`, which is off limits here: write that part yourself."
        return Verdict(exercise.id, "failed", message)
    trial = Trial(exercise, answer, reach, pictures)
    if not isolation.CAN_FORK:
        return trial.run(lambda index: None)
    if reach.kernels:
        kernels.start_compiler()
    try:
        return isolation.in_fork(trial.run, 2 * isolation.CASE_SECONDS, trial.move_to)
    except Overdue as error:
        return trial.stopped("timeout", errors.explain(error))
    except Crashed:
        return trial.stopped(
            "error",
            "It crashed the process that ran it; your notebook is unharmed. "
            "Look for an index outside an array, or for memory that grows without end.",
        )


class Trial:
    def __init__(self, exercise: Exercise, answer: Answer, reach: Reach, pictures: bool) -> None:
        self.exercise = exercise
        self.answer = answer
        self.reach = reach
        self.pictures = pictures
        self.index = 0
        self._announce: Callable[[int], None] = self.move_to
        self._interpreted: dict[int, Attempt] = {}

    def move_to(self, index: int) -> None:
        self.index = index

    def run(self, announce: Callable[[int], None]) -> Verdict:
        """Both passes. `announce` hears the number of the case in hand several times a second."""
        self._announce = announce
        if self.reach.kernels:
            with kernels.swapped(self.answer, self.reach, kernels.interpreted) as answer:
                if (unsafe := self._safety_pass(answer)) is not None:
                    return unsafe
        try:
            with kernels.swapped(self.answer, self.reach, kernels.bounds_checked) as answer:
                return self._value_pass(answer)
        except COMPILE_ERRORS as error:  # A kernel with declared types compiles at once.
            rows = errors.place(error)
            return Verdict(self.exercise.id, "error", errors.explain(error), rows=rows)

    def stopped(self, status: Status, message: str) -> Verdict:
        rows = given(self.exercise, self.exercise.cases[self.index])
        return Verdict(self.exercise.id, status, message, self._heading(), rows)

    def _safety_pass(self, answer: Answer) -> Verdict | None:
        for index, case in enumerate(self.exercise.cases):
            self.index = index
            if not case.large:
                result = self._interpreted[index] = self._try(case, answer, widen=True)
                if errors.caused_by(result.error, *UNSAFE) or errors.is_unwritten(result.error):
                    return self._failure(result)
        return None

    def _value_pass(self, answer: Answer) -> Verdict:
        results = []
        for index, case in enumerate(self.exercise.cases):
            self.index = index
            result = self._try(case, answer)
            if result.message:
                return self._failure(result)
            results.append(result)
        if self.exercise.kernel and not kernels.is_compiled(self.answer):
            message = "The values are right, but it is not a kernel. Put `@njit` above its `def`."
            return Verdict(self.exercise.id, "failed", message)
        count, points = len(results), self.exercise.points
        summary = f"All {count} cases are right" if count > 1 else "It is right"
        summary += f", for {points} point{'s' * (points != 1)}."
        message = " ".join([summary, *(result.remark for result in results if result.remark)])
        drawable = (r for r in reversed(results) if r.picture or not r.case.large)
        picture = next(filter(None, map(self._picture, drawable)), "")
        return Verdict(self.exercise.id, "passed", message, picture=picture)

    def _try(self, case: Case, answer: Answer, widen: bool = False) -> Attempt:
        with isolation.quiet() as printed:
            try:
                result = self._timed(lambda: attempt(self.exercise, case, answer, widen))
            except Overdue as error:
                message = errors.explain(error)
                if not isolation.CAN_FORK:
                    message += " It may still be running: restart the notebook's kernel."
                rows = errors.place(error) + given(self.exercise, case)
                result = Attempt(case, message=message, error=error, rows=rows)
        if not printed.closed and (text := printed.getvalue().rstrip()):
            row = ("Printed", shorten(text, isolation.PRINTED_CHARACTERS - 1))
            result = replace(result, rows=[*result.rows, row])
        return result

    def _timed(self, work: Callable[[], T]) -> T:
        seconds = isolation.CASE_SECONDS
        return isolation.with_deadline(work, seconds, lambda: self._announce(self.index))

    def _failure(self, result: Attempt) -> Verdict:
        error = result.error
        if self.index == 0 and errors.is_unwritten(error):
            message = "Do the exercise in its cell above, run that cell, then run this one again."
            rows = [row for row in result.rows if row[0].startswith("Line ")]
            return Verdict(self.exercise.id, "not_started", message, rows=rows)
        status: Status = "error"
        if error is None or errors.is_unwritten(error):
            status = "failed"
        elif errors.caused_by(error, OutOfSteps, Overdue):
            status = "timeout"
        heading, rows = self._heading(), list(result.rows)
        if isinstance(error, COMPILE_ERRORS):
            heading, rows = "", errors.place(error)
        elif error is not None and not errors.place(error):
            # Machine code leaves no line number, but the interpreted pass may have met the same.
            earlier = self._interpreted.get(self.index, result).error
            if earlier is not None and type(earlier) is type(error):
                rows = errors.place(earlier) + rows
        slip = next((s.message for s in self.exercise.slips if self._made(s, result)), None)
        picture = self._picture(result) if error is None else ""
        return Verdict(
            self.exercise.id, status, result.message, heading, rows, slip or result.remark, picture
        )

    def _made(self, slip: Slip, result: Attempt) -> bool:
        # A test written for arrays may be handed None or anything else, and then it does not apply.
        with isolation.quiet(), suppress(Exception, Overdue):
            return self._timed(lambda: self._matches(slip, result))
        return False

    def _matches(self, slip: Slip, result: Attempt) -> bool:
        if slip.like is None:
            return slip.when is not None and bool(slip.when(result))
        model = attempt(self.exercise, result.case, slip.like)
        if isinstance(result.case, Call) and result.error is None and model.error is None:
            same = bool(model.message) and not difference(
                model.got, result.got, "", self.exercise.tolerance, self.exercise.dtypes
            )
        else:
            same = model.message == result.message
        earlier = self.exercise.cases[: self.index]
        return same and not any(attempt(self.exercise, c, slip.like).message for c in earlier)

    def _picture(self, result: Attempt) -> str:
        def render() -> str:
            picture, draw = result.picture, self.exercise.draw
            if picture is None and draw is not None and isinstance(result.case, Call):
                picture = draw(result)
            return "" if picture is None else picture.html()

        if self.pictures:
            with isolation.quiet(), suppress(Exception, Overdue):  # The words are enough.
                return self._timed(render)
        return ""

    def _heading(self) -> str:
        description = self.exercise.cases[self.index].description.rstrip(".")
        heading = f"Case {self.index + 1} of {len(self.exercise.cases)}"
        return f"{heading}: {description}." if description else f"{heading}."
