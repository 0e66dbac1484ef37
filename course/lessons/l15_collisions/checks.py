import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from course.grading import Exercise, Slip, Wrong, call, scenario
from course.grading.judge.cases import Call
from course.lessons.l15_collisions import pictures
from course.lessons.l15_collisions.views import governor_picture
from course.validate import Array

LESSON = "15_collisions"
Hit = tuple[float, int, int]
Pairs = list[tuple[int, int]]


def in_turn(hits: Sequence[Hit], *, bullets: bool = True, enemies: bool = True) -> Pairs:
    kept: Pairs = []
    for _, bullet, enemy in hits:
        if not any((bullets and bullet == b) or (enemies and enemy == e) for b, e in kept):
            kept.append((bullet, enemy))
    return kept


def resolve_hits(hits: Sequence[Hit]) -> Pairs:
    return in_turn(sorted(hits))


def spent_by_any_hit(hits: Sequence[Hit]) -> Pairs:
    ordered = sorted(hits)
    return [
        (bullet, enemy)
        for i, (_, bullet, enemy) in enumerate(ordered)
        if not any(bullet == b or enemy == e for _, b, e in ordered[:i])
    ]


def in_one_set(hits: Sequence[Hit]) -> Pairs:
    kept: Pairs = []
    for _, bullet, enemy in sorted(hits):
        if not any({bullet, enemy} & set(pair) for pair in kept):
            kept.append((bullet, enemy))
    return kept


RESOLVE_HITS = Exercise(
    id="resolve_hits",
    lesson=LESSON,
    points=1,
    reference=resolve_hits,
    off_limits=["course.shooter.collisions"],
    normalize=lambda pairs: sorted(tuple(pair) for pair in pairs),
    hints=[
        "Play the step out in slow motion. Which hit happens first, and which of the later ones "
        "can then no longer happen?",
        "`sorted(hits)` orders them by time, then bullet, then enemy. Keep one set of the bullets "
        "that are spent, and one of the enemies that are dead.",
        "Keep a hit if its bullet is not spent and its enemy is not dead. Only then add both to "
        "their sets: a bullet that reaches a dead enemy flies on.",
    ],
    cases=[
        call([(0.5, 1, 7)], about="one hit"),
        call([(0.25, 1, 7), (0.75, 2, 7)], about="two bullets reach one enemy"),
        call([(0.25, 1, 7), (0.75, 1, 8)], about="one bullet reaches two enemies"),
        call([(0.75, 1, 7), (0.25, 2, 7)], about="the earlier hit is listed last"),
        call([(0.5, 2, 7), (0.5, 1, 7)], about="a dead heat"),
        call([(0.5, 1, 8), (0.5, 1, 7)], about="a dead heat between two enemies"),
        call([(0.25, 0, 1), (0.5, 1, 0)], about="bullets and enemies with the same numbers"),
        call([], about="no hits"),
        call([(0.9, 2, 8), (0.5, 2, 7), (0.2, 1, 7)], about="the worked example"),
        call([(0.1, 1, 7), (0.2, 1, 8), (0.3, 2, 8)], about="a spent bullet shields nobody"),
    ],
    slips=[
        Slip(
            "An enemy dies only once. Remember which are dead.",
            like=lambda hits: in_turn(sorted(hits), enemies=False),
        ),
        Slip(
            "A bullet is used up by its first kill. Remember which are spent.",
            like=lambda hits: in_turn(sorted(hits), bullets=False),
        ),
        Slip(
            "The list is in no order. Sort it, so that the earliest hit comes first.", like=in_turn
        ),
        Slip(
            "In a dead heat the lower bullet goes first, then the lower enemy. Sort whole tuples.",
            like=lambda hits: in_turn(sorted(hits, key=lambda hit: hit[0])),
        ),
        Slip("Bullet 1 is not enemy 1. Keep two sets.", like=in_one_set),
        Slip(
            "A hit that does not count uses nothing up. Mark the bullet and the enemy only when "
            "you keep the hit.",
            like=spent_by_any_hit,
        ),
    ],
)


class Governor:
    """The right answer. Other values of `share` and `reopen` make the likely wrong ones."""

    def __init__(self, budget: float, share: float = 0.1, reopen: float = 0.8) -> None:
        self.budget, self.share, self.reopen = budget, share, reopen
        self.average, self.open = 0.0, True

    def update(self, cost: float) -> bool:
        self.average += self.share * (cost - self.average)
        self.open = self.average <= self.budget * (1 if self.open else self.reopen)
        return self.open


class StartingAtTheFirstCost(Governor):
    def update(self, cost: float) -> bool:
        self.average = self.average or cost
        return super().update(cost)


def gates(governor: Any, costs: Sequence[float]) -> list[bool]:
    answers = [governor.update(cost) for cost in costs]
    if odd := [answer for answer in answers if not isinstance(answer, bool | np.bool_)]:
        raise Wrong("`update` should return True or False.", got=odd[0])
    return answers


def follows(costs: Sequence[float], budget: float = 0.016) -> Callable[[Any], object]:
    def drive(answer: Any) -> object:
        expected, got = gates(Governor(budget), costs), gates(answer(budget), costs)
        picture = governor_picture(costs, {"expected": expected, "yours": got}, budget)
        if got == expected:
            return picture
        frame = next(
            i for i, pair in enumerate(zip(expected, got, strict=True)) if len({*pair}) > 1
        )
        right = Governor(budget)
        gates(right, costs[: frame + 1])
        raise Wrong(
            f"At frame {frame}, counting from 0, `update` should return {expected[frame]}.",
            picture,
            budget=budget,
            cost_of_that_frame=costs[frame],
            the_average_by_then=round(right.average, 5),
        )

    return drive


def two_governors(answer: Any) -> None:
    busy, idle = answer(0.016), answer(0.016)
    gates(busy, [0.1] * 30)
    if gates(idle, [0.014]) != [True]:
        raise Wrong("One governor's costs closed another. Keep the average and the gate in `self`.")


_NOISE = np.random.default_rng(15).uniform(0.75, 1.25, 150)
_SWELL = ((0.0145 + 0.005 * np.sin(np.arange(150) / 12)) * _NOISE).tolist()

STEADY_GOVERNOR = Exercise(
    id="SteadyGovernor",
    lesson=LESSON,
    points=2,
    hints=[
        "A governor has to remember two things between frames: the average, and whether the gate "
        "is open. Set both up in `__init__`.",
        "`update` first moves the average: `self.average += 0.1 * (cost - self.average)`. Then it "
        "compares the average with two marks.",
        "Above `budget`, close the gate. Below `0.8 * budget`, open it. Between the two, leave it "
        "as it is. Return the gate.",
    ],
    cases=[
        scenario("cheap frames", follows([0.005] * 10)),
        scenario("one hiccup among cheap frames", follows([0.005] * 10 + [0.05] + [0.005] * 9)),
        scenario("frames that stay over the budget", follows([0.03] * 20)),
        scenario("frames just under the budget", follows([0.015] * 40)),
        scenario("over the budget, then just under it", follows([0.03] * 10 + [0.014] * 30)),
        scenario("over the budget, then well under it", follows([0.03] * 10 + [0.008] * 20)),
        scenario("another budget", follows([0.03] * 30 + [0.06] * 10 + [0.01] * 20, 1 / 30)),
        scenario("two governors at once", two_governors),
        scenario("noisy frames about the budget", follows(_SWELL)),
    ],
    slips=[
        Slip(
            "One slow frame closed the gate. Compare the average with the marks, not the cost.",
            like=lambda budget: Governor(budget, share=1),
        ),
        Slip(
            "The average follows the cost too fast. The new cost gets a tenth of the say, and the "
            "old average nine tenths.",
            like=lambda budget: Governor(budget, share=0.9),
        ),
        Slip(
            "The gate opened as soon as the average was under the budget. A closed gate waits "
            "until it is below `0.8 * budget`.",
            like=lambda budget: Governor(budget, reopen=1),
        ),
        Slip(
            "The gate closed at the lower mark. An open gate stays open up to the whole budget.",
            like=lambda budget: Governor(0.8 * budget, reopen=1),
        ),
        Slip(
            "The gate closed too soon. The average starts at 0, and climbs a tenth of the way.",
            like=StartingAtTheFirstCost,
        ),
        Slip("The gate never opens again.", like=lambda budget: Governor(budget, reopen=0)),
    ],
)


def crossings(start: Array, end: Array, center: Array, radius: float) -> tuple[float, float] | None:
    """When the endless line through the path enters and leaves the circle."""
    path, offset = end - start, start - center
    if not path.any():
        return None
    nearest = -(offset @ path) / (path @ path)
    miss = offset + nearest * path
    if miss @ miss > radius**2:
        return None
    half = math.sqrt((radius**2 - miss @ miss) / (path @ path))
    return float(nearest - half), float(nearest + half)


def swept_hit(start: Array, end: Array, center: Array, radius: float) -> float | None:
    if math.dist(start, center) <= radius:
        return 0.0
    times = crossings(start, end, center, radius)
    return times[0] if times and 0 <= times[0] <= 1 else None


def choosing(
    choose: Callable[[float, float], float], low: float = 0, high: float = 1
) -> Callable[..., float | None]:
    """A wrong answer that takes `choose(enter, leave)` if it is from `low` to `high`."""

    def answer(start: Array, end: Array, center: Array, radius: float) -> float | None:
        times = crossings(start, end, center, radius)
        return choose(*times) if times and low <= choose(*times) <= high else None

    return answer


def path(start: Any, end: Any, about: str, center: Any = (0, 0), radius: float = 1.0) -> Call:
    return call(*(np.array(point, float) for point in (start, end, center)), radius, about=about)


SWEPT_HIT = Exercise(
    id="swept_hit",
    lesson=LESSON,
    points=3,
    reference=swept_hit,
    off_limits=["course.shooter.collisions", "course.shooter.kernels"],
    hints=[
        "Deal with the odd cases first: a bullet that starts in the circle, and one that does not "
        "move. What is left is the quadratic.",
        "With `d = end - start` and `f = start - center`: `a = d @ d`, `b = 2 * (f @ d)` and "
        "`c = f @ f - radius**2`. If `b * b - 4 * a * c` is below 0, the line misses the circle.",
        "Return 0.0 if `c <= 0`, and None if `a == 0`. The way in is the smaller root, "
        "`(-b - math.sqrt(b * b - 4 * a * c)) / (2 * a)`. It counts only from 0 to 1.",
    ],
    cases=[
        path([-2, 0], [2, 0], "the worked example"),
        path([-2, 1.5], [2, 1.5], "a path that goes by"),
        path([-4, 0], [-2, 0], "a path that stops short"),
        path([2, 0], [4, 0], "a bullet that is flying away"),
        path([0.5, 0], [3, 0], "a bullet that starts inside"),
        path([-2, 1], [2, 1], "a path that just touches"),
        path([-3, 0], [-1, 0], "a path that ends on the circle"),
        path([1, 0], [3, 0], "a bullet that starts on the circle"),
        path([2, 0], [2, 0], "a bullet at rest outside"),
        path([0.5, 0], [0.5, 0], "a bullet at rest inside"),
        path([-1, 0], [1, 0], "a small circle", radius=0.25),
        path([-437, 0.05], [563, 0.05], "a very fast bullet", radius=0.1),
        path([-1, -2], [9, 3], "a slanting path, away from the origin", (4, 1.5), 2.0),
    ],
    slips=[
        Slip("That is where the bullet comes out. Take the smaller root.", like=choosing(max)),
        Slip(
            "That is where the bullet is nearest to the centre. It touches the circle earlier.",
            like=choosing(lambda enter, leave: (enter + leave) / 2),
        ),
        Slip(
            "The line meets the circle, but not during this step. `t` must be from 0 to 1.",
            when=lambda a: a.expected is None and not 0 <= a.got <= 1,
        ),
        Slip(
            "A bullet that does not move makes `a` zero. Deal with it before you divide.",
            when=lambda a: (a.args[0] == a.args[1]).all(),
        ),
        Slip(
            "A bullet that starts in or on the circle hits at once: `t` is 0.",
            when=lambda a: a.expected == 0,
        ),
        Slip(
            "A number below 0 has no square root. That is the line missing the circle.",
            when=lambda a: isinstance(a.error, ValueError) and a.expected is None,
        ),
        Slip(
            "Return how far along the path it touches, or None: not True or False.",
            when=lambda a: isinstance(a.got, bool | np.bool_),
        ),
        Slip(
            "The distance is squared, so the radius must be squared too.",
            like=lambda start, end, center, radius: swept_hit(start, end, center, radius**0.5),
        ),
        Slip(
            "The circle is not always at the origin. Measure from `center`.",
            like=lambda start, end, center, radius: swept_hit(start, end, 0 * center, radius),
        ),
        Slip(
            "Touching counts as a hit, and so does `t = 1`. Look at each `<` and `<=`.",
            like=lambda start, end, center, radius: swept_hit(
                start, end, center, radius - 1e-9 * (math.dist(start, center) != radius)
            ),
        ),
        Slip(
            "Testing points along the path can always step over a small circle. Solve for `t`.",
            when=lambda a: a.error is None and math.dist(*a.args[:2]) > 100,
        ),
        Slip(
            "This bullet does touch. Print your `t`, and see that you return it. The whole top of "
            "the fraction is divided by `(2 * a)`, with brackets.",
            when=lambda a: a.error is None and a.got is None,
        ),
    ],
    draw=lambda a: pictures.sweep(a.args, a.expected, a.got),
)
