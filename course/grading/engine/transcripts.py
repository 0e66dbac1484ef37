"""Cases that are lines of code. A failure is shown as the lines that lead to it, ready to paste."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from course.ecs import DeadEntityError, MissingComponentError
from course.grading.engine.loading import Engine
from course.grading.judge import errors
from course.grading.judge.attempts import Raises
from course.grading.judge.cases import Scenario, Wrong, scenario
from course.grading.judge.programs import compiled
from course.grading.judge.steps import OutOfSteps
from course.grading.judge.values import difference, shorten

TOYS = "from course.grading.engine.toys import *"
FIRST_ID = 1 << 32
Line = str | tuple[str, Any]  # A statement, or an expression with the value that it must have.


def transcript(about: str, *lines: Line, large: bool = False) -> Scenario:
    """Run the lines, with the names of `toys`. Any that import `my_engine` get the learner's."""
    return scenario(about, partial(_play, lambda: lines), large)


def against(about: str, imports: str, oracle: Mapping[str, Any], lines: Iterable[str]) -> Scenario:
    """Each of `lines` must give what it does when `oracle` stands in for what `imports` brings."""

    def answered() -> Iterator[Line]:
        yield imports
        names = namespace(oracle)
        for line in lines:
            value = outcome(line, names)
            yield line if value is None else (line, value)

    return scenario(about, partial(_play, answered))


def namespace(names: Mapping[str, Any]) -> dict[str, Any]:
    made: dict[str, Any] = {}
    exec(TOYS, made)
    return made | dict(names)


def outcome(line: str, names: dict[str, Any]) -> Any:
    """What a line gives in an engine that is known to be right."""
    try:
        return _plain(eval(compiled(line), names), names)
    except (DeadEntityError, MissingComponentError) as error:
        return Raises(type(error))


def _play(lines: Callable[[], Iterable[Line]], engine: Engine) -> None:
    engine()
    names, shown = namespace({}), [TOYS]
    for line in lines():
        code, expected = (line, None) if isinstance(line, str) else line
        if code.startswith("from my_engine."):
            engine(code.split()[1].removeprefix("my_engine."))
        allowed = expected.error if isinstance(expected, Raises) else ()
        rows = []
        try:
            got = eval(compiled(code), names)
        except allowed as error:
            shown.append(f"with suppress({type(error).__name__}): {code}")
            continue
        except (Exception, OutOfSteps) as error:
            if errors.is_unwritten(error):
                raise
            problem, rows = errors.explain(error), errors.place(error)
        else:
            if isinstance(line, str):
                shown.append(code)
                continue
            if isinstance(expected, Raises):
                problem = f"The last line should raise `{expected.error.__name__}`."
            elif difference(expected, got := _plain(got, names), "", tolerance=1e-3):
                problem = "The last line gives the wrong value."
                rows = [
                    ("Expected", shorten(repr(expected), 600)),
                    ("Got", shorten(repr(got), 600)),
                ]
            else:
                continue
        wrong = Wrong(problem)
        wrong.rows = [("Code", "\n".join([*shown, code])), *rows]
        raise wrong


class _Name(str):
    """An entity goes by its variable, since no two engines need give it the same id."""

    __slots__ = ()
    __repr__ = str.__str__


def _plain(value: Any, names: dict[str, Any]) -> Any:
    """`value` as lists and numbers. A set becomes a sorted list."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item, names) for item in value]
    if isinstance(value, set | frozenset):
        return sorted((_plain(item, names) for item in value), key=repr)
    if isinstance(value, int) and value >= FIRST_ID:
        for name in filter(lambda name: len(name) == 1, names):
            if (places := np.flatnonzero(np.equal(names[name], value))).size:
                return _Name(f"{name}[{places[0]}]" if np.ndim(names[name]) else name)
        return _Name("another entity")
    return value
