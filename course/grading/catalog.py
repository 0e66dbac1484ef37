"""Finding the exercises in a package that has a module, or a folder, for each lesson."""

import importlib
from collections.abc import Iterator
from pathlib import Path

from course.grading.judge.exercise import Exercise


class Catalog:
    """Every `Exercise` that is a global of a module, or of a folder's `checks`, in `package`."""

    def __init__(self, package: str) -> None:
        self.package = package

    def find(self, name: str) -> Exercise | None:
        """The exercise with this id. Only the modules that mention it are imported."""
        for module, path in self._modules():
            if f'"{name}"' in path.read_text(encoding="utf-8").replace("'", '"'):
                for exercise in self._exercises_in(module):
                    if exercise.id == name:
                        return exercise
        return None

    def exercises(self) -> list[Exercise]:
        found: dict[str, Exercise] = {}
        for module, _ in self._modules():
            for exercise in self._exercises_in(module):
                if (first := found.setdefault(exercise.id, exercise)) is not exercise:
                    raise ValueError(
                        f"{first.lesson} and {exercise.lesson} both have an exercise called "
                        f"{exercise.id}. Rename the newer one."
                    )
        return sorted(found.values(), key=lambda exercise: exercise.lesson)

    def lessons(self) -> dict[str, list[Exercise]]:
        lessons: dict[str, list[Exercise]] = {}
        for exercise in self.exercises():
            lessons.setdefault(exercise.lesson, []).append(exercise)
        return lessons

    def _modules(self) -> Iterator[tuple[str, Path]]:
        for folder in importlib.import_module(self.package).__path__:
            for path in sorted([*Path(folder).glob("[!_]*.py"), *Path(folder).glob("*/checks.py")]):
                yield (
                    ".".join([self.package, *path.relative_to(folder).with_suffix("").parts]),
                    path,
                )

    def _exercises_in(self, module: str) -> list[Exercise]:
        values = vars(importlib.import_module(module)).values()
        return [value for value in values if isinstance(value, Exercise)]
