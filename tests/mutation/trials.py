"""Judging the mutants of the solutions."""

import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

from course.grading.judge import isolation, trial
from course.learner import CATALOG
from tests.lessons.harness import cells_for, run_cells
from tests.mutation.operators import mutants

EQUIVALENT = tomllib.loads(Path(__file__).with_name("equivalent.toml").read_text("utf-8"))


@dataclass
class Mutant:
    owner: str
    name: str
    judged: Callable[[], bool]

    def passes(self) -> bool:
        """Nobody reads the feedback, so no time is spent on shrinking, nor long on a hang."""
        with patch.object(trial, "shrink"), patch.object(isolation, "CASE_SECONDS", 4):
            return self.judged()

    @property
    def excused(self) -> bool:
        return self.name in EQUIVALENT.get(self.owner, {})


def all_mutants() -> Iterator[Mutant]:
    for exercise in CATALOG.exercises():
        *earlier, own = cells_for("solutions", exercise)
        for name, source in mutants(own).items():
            yield Mutant(exercise.id, name, partial(_passes, exercise, [*earlier, source]))


def _passes(exercise, cells) -> bool:
    with isolation.quiet():
        answer = run_cells(cells)[exercise.id]
    return bool(trial.judge(replace(exercise, slips=()), answer, pictures=False))
