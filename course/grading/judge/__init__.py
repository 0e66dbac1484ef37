"""Judging one answer."""

from course.grading.judge.trial import judge as judge
