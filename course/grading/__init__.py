"""Judging answers. A module of `course.checks` describes its exercises with these names."""

from course.grading.judge.cases import Attempt, Wrong, call, expect, expect_error, scenario
from course.grading.judge.exercise import Exercise, Slip
from course.grading.judge.steps import lines_run

__all__ = [
    "Attempt",
    "Exercise",
    "Slip",
    "Wrong",
    "call",
    "expect",
    "expect_error",
    "lines_run",
    "scenario",
]
