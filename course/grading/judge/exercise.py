"""The description of one exercise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from course.grading.judge.cases import Answer, Attempt, Call, Case, Drawing
from course.grading.judge.values import TOLERANCE

HINTS = 3


@dataclass(frozen=True)
class Slip:
    """A likely mistake and what to say about it. Give one of `like` and `when`.

    `like` is an answer that makes the mistake. The slip is named if it passes the cases that the
    learner's answer passed and then fails in the same way. `when` tests the failed attempt.
    """

    message: str
    like: Answer | None = None
    when: Callable[[Attempt], object] | None = None

    def __post_init__(self) -> None:
        if (self.like is None) == (self.when is None):
            raise ValueError(f"Give the slip {self.message!r} either like= or when=.")


@dataclass(frozen=True, kw_only=True, eq=False)
class Exercise:
    id: str
    """The name of the function or class that the learner writes."""
    lesson: str
    """The notebook's name without `.ipynb`."""
    points: int
    hints: Sequence[str]
    """Three: a nudge, the method, then nearly the answer."""
    cases: Sequence[Case]
    """Smallest first, because the first one that fails is the one that is shown."""
    reference: Answer | None = None
    """A right answer in plain Python. Its parameter names label the inputs in feedback."""
    slips: Sequence[Slip] = ()
    off_limits: Sequence[object] = ()
    """What the answer may not use: objects, dotted names, modules, or a ".method" by name."""
    kernel: bool = False
    """Whether the answer must be compiled with `njit`."""
    draw: Callable[[Attempt], Drawing | None] | None = None
    """A picture of the call that failed, or of the last small call if all of them pass."""
    normalize: Callable[[Any], Any] | None = None
    """Applied to both returned values before they are compared: `sorted` if order is free."""
    tolerance: float = TOLERANCE
    dtypes: bool = False
    """Whether arrays must also have the reference's dtype."""
    steps: int = 500_000
    """How many lines of the learner's code one small case may run."""

    def __post_init__(self) -> None:
        if len(self.hints) != HINTS:
            raise ValueError(f"{self.id} has {len(self.hints)} hints. Give it {HINTS}.")
        if not self.cases or self.cases[0].large:
            raise ValueError(f"{self.id} must start with a small case. Add one.")
        if self.reference is None and any(isinstance(case, Call) for case in self.cases):
            raise ValueError(f"{self.id} has call() cases. Give it a reference to compare with.")
