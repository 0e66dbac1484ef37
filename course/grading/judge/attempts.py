"""Running one answer on one case."""

import copy
import inspect
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any

import numpy as np

from course.grading.judge import errors
from course.grading.judge.cases import Answer, Attempt, Call, Case, Scenario, Wrong
from course.grading.judge.exercise import Exercise
from course.grading.judge.kernels import widened
from course.grading.judge.steps import step_budget
from course.grading.judge.values import difference, kind, labelled, show

RESULT = "(result)"  # No parameter can have this name.
Outputs = dict[str, Any]


def attempt(exercise: Exercise, case: Case, answer: Answer, widen: bool = False) -> Attempt:
    with np.errstate(all="ignore"):
        if isinstance(case, Scenario):
            return _play(exercise, case, answer)
        return _call(exercise, case, answer, widen)


def given(exercise: Exercise, case: Case) -> list[tuple[str, str]]:
    """The feedback row that shows a call's arguments."""
    if isinstance(case, Scenario) or not case.args:
        return []
    pairs = zip(_names(exercise, case), case.args, strict=True)
    return [("Given", "\n".join(labelled(f"{name} = ", show(value)) for name, value in pairs))]


def _budget(exercise: Exercise, case: Case) -> Any:
    return nullcontext() if case.large else step_budget(exercise.steps)


def _play(exercise: Exercise, case: Scenario, answer: Answer) -> Attempt:
    try:
        with _budget(exercise, case):
            extra: Any = case.drive(answer)
    except Wrong as wrong:
        return Attempt(case, message=str(wrong), rows=wrong.rows, picture=wrong.picture)
    except BaseException as error:
        return Attempt(case, message=errors.explain(error), error=error, rows=errors.place(error))
    picture = extra if hasattr(extra, "html") else None
    return Attempt(case, picture=picture, remark=extra if isinstance(extra, str) else "")


def _call(exercise: Exercise, case: Call, answer: Answer, widen: bool) -> Attempt:
    assert exercise.reference is not None
    names = _names(exercise, case)
    changed = [names[item] if isinstance(item, int) else item for item in case.changes]
    right_args = copy.deepcopy(case.args)
    right = exercise.reference(*right_args)
    expected = {RESULT: _normalized(exercise, right)} if right is not None or not changed else {}
    expected |= {name: right_args[names.index(name)] for name in changed}

    args = copy.deepcopy(widened(case.args) if widen else case.args)
    try:
        with _budget(exercise, case):
            returned = answer(*args)
            if isinstance(returned, Iterator):
                returned = list(returned)
        return _compare(exercise, case, expected, returned, dict(zip(names, args, strict=True)))
    except BaseException as error:
        message, rows = errors.explain(error), errors.place(error) + given(exercise, case)
        return Attempt(case, case.args, _packed(expected), None, message, error, rows)


def _compare(
    exercise: Exercise, case: Call, expected: Outputs, returned: Any, after: Outputs
) -> Attempt:
    """Set what the answer returned, and its arguments `after` the call, against `expected`."""
    names = list(after)
    changed = [name for name in expected if name != RESULT]
    got = {name: after[name] for name in changed}
    message = ""
    if RESULT in expected:
        try:
            got = {RESULT: _normalized(exercise, returned)} | got
        except Exception:
            got = {RESULT: returned} | got
            message = f"`result` is {kind(returned)}, which is not in the form asked for."
    message = message or _first_difference(exercise, expected, got)
    rows = [*given(exercise, case), ("Expected", _shown(expected)), ("Got", _shown(got))]
    before = dict(zip(names, case.args, strict=True))
    touched = [name for name in names if difference(before[name], after[name], name, tolerance=0)]
    remark = _usual_slip(expected, returned, changed, touched) if message else ""
    if not message and (spoiled := [name for name in touched if name not in changed]):
        message = f"The result is right, but it changed `{spoiled[0]}`, which must stay as it was."
        rows = [*given(exercise, case), ("Left as", _shown({spoiled[0]: after[spoiled[0]]}))]
        remark = "Operators such as `*=`, and assigning to a slice, write into the caller's data."
    return Attempt(
        case, case.args, _packed(expected), _packed(got), message, rows=rows, remark=remark
    )


def _first_difference(exercise: Exercise, expected: Outputs, got: Outputs) -> str:
    for name, value in expected.items():
        label = name.strip("()")
        if problem := difference(value, got[name], label, exercise.tolerance, exercise.dtypes):
            return problem
    return ""


def _usual_slip(expected: Outputs, returned: Any, changed: list[str], touched: list[str]) -> str:
    if returned is None and expected.get(RESULT) is not None:
        return "A function that ends without `return` gives `None`. Printing is not returning."
    if changed and not touched:
        return (
            f"`{changed[0]}` was left as it was. Write into it, as in `{changed[0]}[i] = ...`: "
            "assigning to the bare name, or returning a new value, leaves the caller's data alone."
        )
    return ""


def _names(exercise: Exercise, case: Call) -> list[str]:
    assert exercise.reference is not None
    names = list(inspect.signature(exercise.reference).parameters)
    return [names[i] if i < len(names) else f"argument {i + 1}" for i in range(len(case.args))]


def _normalized(exercise: Exercise, value: Any) -> Any:
    return value if exercise.normalize is None else exercise.normalize(value)


def _packed(outputs: Outputs) -> Any:
    values = tuple(outputs.values())
    return values[0] if len(values) == 1 else values


def _shown(outputs: Outputs) -> str:
    if list(outputs) == [RESULT]:
        return show(outputs[RESULT])
    return "\n".join(labelled(f"{name} = ", show(value)) for name, value in outputs.items())
