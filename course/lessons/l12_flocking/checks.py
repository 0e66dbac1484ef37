from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from course.boids import Acceleration, Neighbors, Position, Velocity
from course.ecs import Buffers, Lookup, World, Write, buffer_items, fetch
from course.grading import Exercise, Slip, Wrong, scenario
from course.grading.judge.cases import Answer, Scenario
from course.lessons.l12_flocking import pictures
from course.validate import Array
from course.views.picture import Picture

LESSON = "12_flocking"
Force = Callable[[Array, Array], Any]  # Of a fish's own vector, and a row for each neighbour's.


def rule(force: Force, gives_up: bool = False, replaces: bool = False) -> Answer:
    """A rule with the signature of the flock's kernels. The options each make a mistake."""

    def steer(own: Array, neighbors: Buffers, out: Array, lookup: Lookup, weight: float) -> None:
        for i in range(len(own)):
            theirs = np.array([fetch(lookup, other) for other in buffer_items(neighbors, i)])
            if len(theirs):
                out[i] = weight * force(own[i], theirs) + (0 if replaces else out[i])
            elif gives_up:
                return

    return steer


def unweighted(force: Force) -> Answer:
    return lambda own, neighbors, out, lookup, _: rule(force)(own, neighbors, out, lookup, 1)


@dataclass(frozen=True)
class School:
    """The first `len(lists)` fish are steered, and `lists` holds the rows of their neighbours."""

    about: str
    positions: Any
    velocities: Any
    lists: list[list[int]]
    weight: float = 2
    before: float = 0

    def case(self, force: Force, by_velocity: bool = False) -> Scenario:
        return scenario(self.about, lambda answer: self._judge(answer, force, by_velocity))

    def _judge(self, answer: Answer, force: Force, by_velocity: bool) -> Picture | None:
        positions, velocities = np.array([self.positions, self.velocities], np.float32)
        own = velocities if by_velocity else positions
        expected = np.full((len(self.lists), 3), self.before, np.float32)
        for row, others in enumerate(self.lists):
            expected[row] += self.weight * force(own[row], own[others]) if others else 0
        got = self._run(answer, Velocity if by_velocity else Position)
        added = expected - self.before, got - self.before
        picture = pictures.steering(positions, velocities, self.lists, *added)
        wrong = np.flatnonzero(~np.isclose(got, expected, 1e-3, 1e-4).all(axis=1))
        if not len(wrong):
            return picture
        row, noun = wrong[0], "velocity" if by_velocity else "position"
        given = {f"its_{noun}": own[row], "its_neighbours": own[self.lists[row]]}
        raise Wrong(
            f"`acceleration[{row}]` is {_brief(got[row])}, "
            f"but it should be {_brief(expected[row])}.",
            picture,
            **given,
            weight=self.weight,
            **({"acceleration_before": [self.before] * 3} if self.before else {}),
            **({"neighbour_counts": list(map(len, self.lists))} if len(self.lists) > 1 else {}),
        )

    def _run(self, answer: Answer, column: Any) -> Array:
        """The other fish are in another table, so that only the lookup can reach them."""
        world = World(1)
        state = Position(self.positions), Velocity(self.velocities)
        fish = world.spawn_batch(len(self.positions), *state)
        for steered, others in zip(fish, self.lists, strict=False):
            world.add(steered, Neighbors(fish[others]), Acceleration([self.before] * 3))
        ((own, neighbors, out),) = world.query(column, Neighbors, Write(Acceleration))
        answer(own, neighbors, out, world.lookup(column), np.float32(self.weight))
        return np.array(out)


def _brief(vector: Array) -> str:
    return f"[{', '.join(f'{round(float(x), 3) + 0.0:g}' for x in vector)}]"


RANDOM = np.random.default_rng(12)
EAST, NORTH, WEST = [2, 0, 0], [0, 2, 0], [-2, 0, 0]
SCHOOLS = [
    School(
        "two neighbours",
        [[1, 1, 0], [1.5, 1, 0], [1, 1.8, 0]],
        [[2, 1, 0], NORTH, WEST],
        [[1, 2]],
        3,
    ),
    School("a fish with no neighbours", [[1, 2, 0]], [EAST], [[]]),
    School(
        "another rule has already added something",
        [[0, 0, 0], [0.3, 0.4, 0]],
        [EAST, NORTH],
        [[1]],
        before=1,
    ),
    School(
        "three fish, of which the middle row has no neighbours",
        [[0, 0, 0], [-0.9, 0.5, 0], [0.8, 0.5, 0]],
        [NORTH, EAST, WEST],
        [[2], [], [0]],
    ),
    School(
        "all three axes",
        [[0, 0, 1], [0.1, 0, 1.7], [0.3, -0.2, 0.9], [0, 0.5, 1.2]],
        [[0, 1, 2], [1, 0, -2], [0, -2, 1], [1, 1, 3]],
        [[1, 2, 3], [3]],
    ),
    School(
        "a buffer that has spilled",
        RANDOM.uniform(-0.5, 0.5, (12, 3)).round(2),
        RANDOM.uniform(-2, 2, (12, 3)).round(1),
        [list(range(1, 12))],
    ),
    School(
        "a small school",
        [[0, 0, 0], [0.9, -0.3, 0], [0.3, 0.6, 0], [0.8, 0.3, 0], [1.5, 0.1, 0]],
        [[2, -1, 0], [1, 2, 0], [2, 1, 0], [2, 2, 0], [2, -1, 0]],
        [[1, 2, 3], [3, 4]],
    ),
]


def usual_slips(force: Force) -> list[Slip]:
    return [
        Slip(
            "The force points the opposite way. Swap the two sides of the subtraction.",
            like=rule(lambda own, theirs: -force(own, theirs)),
        ),
        Slip("Multiply the force by `weight`.", like=unweighted(force)),
        Slip(
            "Other rules use the same column, so add to it with `+=`. Do not replace it.",
            like=rule(force, replaces=True),
        ),
        Slip(
            "Every fish after the first lonely one gets no force. What does the kernel do when it "
            "meets a fish with no neighbours, and what should it do?",
            like=rule(force, gives_up=True),
        ),
        Slip(
            "A fish with no neighbours gets no force. Skip it before you divide by their number.",
            when=lambda a: (
                "no neighbours" in a.case.description
                and (isinstance(a.error, ZeroDivisionError) or "nan" in a.message)
            ),
        ),
        Slip(
            "A buffer holds entities, not row numbers. Read a neighbour with `fetch`.",
            when=lambda a: isinstance(a.error, IndexError) and "index 4294967" in str(a.error),
        ),
        Slip(
            "Only `acceleration` may be written. Other fish still have to read the rest.",
            when=lambda a: "read-only" in str(a.error) or "readonly array" in a.message,
        ),
        Slip(
            "The force leaves out z.",
            like=rule(lambda own, theirs: force(own, theirs) * (1, 1, 0)),
        ),
    ]


def toward_mean(own: Array, theirs: Array) -> Any:
    return theirs.mean(axis=0) - own


def summed(force: Force) -> Slip:
    return Slip(
        "That is the sum over the neighbours. Divide by their number to get the mean.",
        like=rule(lambda own, theirs: force(own, theirs) * len(theirs)),
    )


ALIGNMENT = Exercise(
    id="alignment",
    lesson=LESSON,
    points=1,
    kernel=True,
    off_limits=["course.boids"],
    hints=[
        "Cohesion closes the gap between where a fish is and where its neighbours are. "
        "Which gap does alignment close?",
        "For each row, get `others = buffer_items(neighbors, i)`. `fetch(velocities, other)` is a "
        "neighbour's velocity, as a tuple.",
        "For each neighbour and axis, add `weight * (theirs[axis] - velocity[i, axis]) / "
        "len(others)` to `acceleration[i, axis]`.",
    ],
    cases=[
        school.case(toward_mean, by_velocity=True)
        for school in [
            School("the worked example", [[0, 0, 0], [0, 0, 0.5]], [[0, 0, 2], EAST], [[1]]),
            *SCHOOLS,
        ]
    ],
    slips=[
        Slip(
            "That is the neighbours' mean velocity. Subtract the fish's own, so that a fish that "
            "already swims with them feels nothing.",
            like=rule(lambda own, theirs: theirs.mean(axis=0)),
        ),
        summed(toward_mean),
        Slip(
            "The neighbours' velocities are added up, but not divided by their number.",
            like=rule(lambda own, theirs: theirs.sum(axis=0) - own),
        ),
        *usual_slips(toward_mean),
    ],
)


def away(own: Array, theirs: Array, power: int = 1) -> Any:
    offsets = own - theirs
    return (offsets / np.linalg.norm(offsets, axis=1, keepdims=True) ** power).mean(axis=0)


def normalized(vector: Array) -> Any:
    return vector / np.linalg.norm(vector)


SEPARATION = Exercise(
    id="separation",
    lesson=LESSON,
    points=2,
    kernel=True,
    off_limits=["course.boids"],
    hints=[
        "Each neighbour gives one arrow of length 1, pointing from it to the fish. The force is "
        "the mean of those arrows.",
        "Inside the loop over neighbours, work out `dx, dy, dz` as the fish's position minus the "
        "neighbour's, and divide each by the distance. Do that before you add them up.",
        "With `share = weight / (distance * len(others))`, add `dx * share` to "
        "`acceleration[i, 0]`, and the same for y and z.",
    ],
    cases=[
        school.case(away)
        for school in [
            School(
                "the worked example",
                [[0, 0, 0], [0.2, 0, 0], [0, 0.8, 0]],
                [[1, 1, 0]] * 3,
                [[1, 2]],
                4,
            ),
            *SCHOOLS,
        ]
    ],
    slips=[
        Slip(
            "Far neighbours push harder than near ones here. Divide each offset by its distance.",
            like=rule(lambda own, theirs: away(own, theirs, power=0)),
        ),
        Slip(
            "Each offset is divided by its distance squared. Take the square root first.",
            like=rule(lambda own, theirs: away(own, theirs, power=2)),
        ),
        Slip(
            "That is the direction of the mean offset. Give each offset length 1 first, and take "
            "the mean afterwards.",
            like=rule(lambda own, theirs: normalized(away(own, theirs, power=0))),
        ),
        Slip(
            "Leave the mean as it is, with no second normalizing: pushes from opposite sides "
            "should cancel.",
            like=rule(lambda own, theirs: normalized(away(own, theirs))),
        ),
        summed(away),
        *usual_slips(away),
    ],
)


def toward_nearest(own: Array, theirs: Array) -> Any:
    return theirs[np.linalg.norm(theirs - own, axis=1).argmin()] - own


FOLLOW_NEAREST = Exercise(
    id="follow_nearest",
    lesson=LESSON,
    points=2,
    kernel=True,
    off_limits=["course.boids"],
    hints=[
        "The arithmetic is right. Look at which cases pass: what does the failing one have that "
        "they lack?",
        "The method was called once for each fish. The kernel is called once for many. Which line "
        "means something else now?",
        "`return` leaves the whole kernel, with the remaining rows undone. To go on to the next "
        "fish, use `continue`.",
    ],
    cases=[
        school.case(toward_nearest)
        for school in [
            School(
                "the worked example",
                [[0, 0, 0], [0, 0.8, 0], [0.5, 0, 0]],
                [[1, 1, 0]] * 3,
                [[1, 2]],
            ),
            *SCHOOLS,
        ]
    ],
    slips=[
        *usual_slips(toward_nearest),
        Slip(
            "The fish should follow only its nearest neighbour, not the mean of them all.",
            like=rule(toward_mean),
        ),
        Slip(
            "Entity 0 means nobody, so it cannot be fetched. A lonely fish must be skipped.",
            when=lambda a: type(a.error) is LookupError,
        ),
    ],
)
