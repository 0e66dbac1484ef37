from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from course.ecs import Maybe, World, Write, component, tag
from course.grading import Attempt, Exercise, Slip, Wrong, call, expect_error, lines_run, scenario
from course.grading.judge.cases import Answer, Case
from course.views import theme
from course.views.picture import Picture, Svg

LESSON = "05_queries_and_systems"
Names = set[str]
Runs = list[tuple[int, int]]
Waits = dict[str, list[str]]


def matching_tables(archetypes: list[Names], required: Names, without: Names) -> list[int]:
    excluded = without | ({"Disabled"} - required)
    return where(archetypes, lambda has: required <= has and not excluded & has)


def where(archetypes: list[Names], test: Callable[[Names], object]) -> list[int]:
    return [position for position, archetype in enumerate(archetypes) if test(archetype)]


P, V, H, W, D = "Position", "Velocity", "Heavy", "Wet", "Disabled"

MATCHING_TABLES = Exercise(
    id="matching_tables",
    lesson=LESSON,
    points=1,
    reference=matching_tables,
    off_limits=["course.ecs"],
    hints=[
        "Go through `enumerate(archetypes)`, and keep the positions that pass every test.",
        "`a <= b` is true if all of `a` is in `b`. `a & b` is the set of what they have in common.",
        "Keep a table if `required <= archetype and not without & archetype`, and if either "
        '`"Disabled"` is not in it or `"Disabled"` is in `required`.',
    ],
    cases=[
        call([{V}, {P}], {P}, set(), about="one required component"),
        call([{P, V}], {P}, set(), about="a table with more than is required"),
        call([{P}, {P, V}], {P, V}, set(), about="two required components"),
        call([{P, H}, {P}], {P}, {H}, about="one exclusion"),
        call([{P, H}, {P}, {P, H, W}], {P}, {H, W}, about="two exclusions"),
        call([{P, V}, {P, H}, {V}, {P, D}], {P}, {H}, about="the worked example"),
        call([{P}, {P, D}], {P, D}, set(), about="a query that asks for Disabled"),
        call([{P, D, H}, {D}], {D}, {H}, about="Disabled, with an exclusion"),
        call([set(), {P}, {D}, {P}], set(), set(), about="a query that requires nothing"),
        call([], {P}, set(), about="no tables"),
    ],
    slips=[
        Slip(
            "A table may have more components than are required. Test with `<=`, not `==`.",
            like=lambda tables, required, _: where(tables, lambda has: has == required),
        ),
        Slip(
            "A table with exactly the required components matches too. Test with `<=`, not `<`.",
            like=lambda tables, required, _: where(tables, lambda has: required < has),
        ),
        Slip(
            "A table needs all of the required components, not just one of them.",
            like=lambda tables, required, _: where(tables, lambda has: has & required),
        ),
        Slip(
            "A table that has anything in `without` does not match.",
            like=lambda tables, required, _: matching_tables(tables, required, set()),
        ),
        Slip(
            "One excluded component is enough to rule a table out. It need not have them all.",
            like=lambda tables, required, without: where(
                tables, lambda has: required <= has and not (without and without <= has)
            ),
        ),
        Slip(
            "A table with `Disabled` is left out, even though `without` does not name it.",
            like=lambda tables, required, without: where(
                tables, lambda has: required <= has and not without & has
            ),
        ),
        Slip(
            "A query that requires `Disabled` does get the disabled tables.",
            like=lambda tables, required, without: matching_tables(tables, required, without | {D}),
        ),
        Slip(
            "`add` and `|=` change the caller's set. `without | {...}` makes a new one.",
            when=lambda a: "changed `without`" in a.message,
        ),
    ],
)

Velocity = component("Velocity", np.float32, 3)
Mass = component("Mass", np.float32)
Sheltered = tag("Sheltered")
Leaf = tag("Leaf")
WIND = 2.0


def in_the_wind(about: str, *extras: tuple[Any, ...], dt: float = 0.5) -> Case:
    """One entity for each of `extras`, with a velocity and those components."""

    def drive(answer: Answer) -> None:
        world = World()
        world.spawn(Mass(1))  # It has no velocity to change.
        entities = [world.spawn(Velocity([1, 5, 0]), *extra) for extra in extras]
        masses = [world.components(entity).get(Mass, 1) for entity in entities]
        answer(world, dt)
        for entity, extra, mass in zip(entities, extras, masses, strict=True):
            expected = np.array([1 + (Sheltered not in extra) * WIND * dt / mass, 5, 0])
            got = world.get(entity, Velocity)
            if not np.allclose(got, expected, atol=1e-5):
                has = ", ".join(map(str, ("Velocity([1, 5, 0])", *extra)))
                message = f"After a step of {dt}, the entity with `{has}` has the wrong velocity"
                raise Wrong(f"{message}: {got.round(4).tolist()}.", expected=expected, got=got)

    return scenario(about, drive)


def a_crowd_in_the_wind(answer: Answer) -> None:
    world = World()
    for number in range(400):
        world.spawn(Velocity, *([Mass(number)] if number % 2 else []))
    if (lines := lines_run(answer, world, 0.5)) > 100:
        raise Wrong(
            f"It ran {lines:,} lines of Python for 400 entities in two tables. "
            "Change a whole column at once, as in `velocity[:, 0] += ...`."
        )


def blow(
    world: World, dt: float, *terms: Any, without: Iterable[Any] = (), power: int = -1
) -> None:
    for velocity, mass in world.query(Write(Velocity), *terms, without=without):
        velocity[:, 0] += WIND * dt * (1 if mass is None else mass**power)


APPLY_WIND = Exercise(
    id="apply_wind",
    lesson=LESSON,
    points=2,
    hints=[
        "One query can do it all. Look at the lesson's table of what you can ask a query for.",
        "You need to write `Velocity`, to read `Mass` where there is one, and to leave out "
        "`Sheltered`. The x of every row is `velocity[:, 0]`.",
        "Loop over `world.query(Write(Velocity), Maybe(Mass), without=[Sheltered])`. In the loop, "
        "`mass` is a column or `None`: test with `mass is None`, and use 1 in its place.",
    ],
    cases=[
        in_the_wind("an entity with no Mass", ()),
        in_the_wind("an entity with a Mass", (Mass(4),)),
        in_the_wind("a sheltered entity", (Sheltered,)),
        in_the_wind("two masses in one table", (Mass(4),), (Mass(0.5),)),
        in_the_wind(
            "five tables, and another dt",
            *[(), (Mass(2),), (Mass(2), Sheltered), (Leaf,), (Leaf, Mass(8))],
            dt=0.1,
        ),
        in_the_wind("nothing that has a velocity"),
        scenario("a crowd", a_crowd_in_the_wind),
    ],
    slips=[
        Slip(
            "A query's columns are read-only. Ask for `Write(Velocity)`.",
            when=lambda a: "read-only" in str(a.error),
        ),
        Slip(
            "`Maybe` gives a column or `None`. Tell them apart with `mass is None`.",
            when=lambda a: "NoneType" in str(a.error) or "truth value" in str(a.error),
        ),
        Slip(
            "Nothing changed. A query for `Mass` skips the entities that have none, so ask for "
            "`Maybe(Mass)`. And write into the column, with `velocity[:, 0] += ...`.",
            like=lambda world, dt: blow(world, dt, Mass),
        ),
        Slip(
            "The mass is left out. Divide the push by it.",
            like=lambda world, dt: blow(world, dt, Maybe(Mass), power=0),
        ),
        Slip(
            "The heavier it is, the less it is pushed. Divide by the mass.",
            like=lambda world, dt: blow(world, dt, Maybe(Mass), power=1),
        ),
        Slip(
            "Leave the sheltered tables out of the query, with `without=`.",
            like=lambda world, dt: blow(world, dt, Maybe(Mass)),
        ),
        Slip(
            "The wind blows along x alone. That is `velocity[:, 0]`: every row, and axis 0.",
            when=lambda a: "[2.0, 6.0, 1.0]" in a.message,
        ),
    ],
)


def changed_runs(versions: list[int], since: int, capacity: int, count: int) -> Runs:
    runs, start = [], 0
    for changed, chunks in groupby(version > since for version in versions):
        stop = min(start + capacity * len(list(chunks)), count)
        if changed:
            runs.append((start, stop))
        start = stop
    return runs


def a_run_a_chunk(versions: list[int], since: int, capacity: int, count: int) -> Runs:
    starts = [chunk * capacity for chunk, version in enumerate(versions) if version > since]
    return [(start, min(start + capacity, count)) for start in starts]


def draw_runs(attempt: Attempt) -> Picture | None:
    versions, since, capacity, count = attempt.args
    if not versions:
        return None
    svg, left, scale = Svg(height=176), 100, 590 / (capacity * len(versions))
    for y, label in ((40, "versions"), (86, "expected"), (120, "yours")):
        svg.text(16, y, label, bold=True)
    for chunk, version in enumerate(versions):
        x, rows = left + chunk * capacity * scale, min(capacity, count - chunk * capacity)
        svg.rect(x + 1, 20, rows * scale - 2, 40, theme.BLUE if version > since else theme.SLATE)
        svg.rect(x + 1, 20, capacity * scale - 2, 40, "none", stroke=theme.MUTED)
        svg.text(x + capacity * scale / 2, 40, version, size=16, anchor="middle", bold=True)
    for y, runs in ((74, attempt.expected), (108, attempt.got)):
        for start, stop in list(runs)[:20]:
            color = theme.SKY if (start, stop) in attempt.expected else theme.ORANGE
            svg.rect(left + start * scale + 1, y, max(2, (stop - start) * scale - 2), 24, color)
            if (stop - start) * scale > 56:
                middle = left + (start + stop) / 2 * scale
                svg.text(middle, y + 12, f"{start}:{stop}", theme.NAVY, size=12, anchor="middle")
    note = f"Each box is a chunk of {capacity} rows. The blue ones have changed since {since}."
    svg.text(360, 156, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(f"The chunks, with the expected runs and yours. {note}")


CHANGED_RUNS = Exercise(
    id="changed_runs",
    lesson=LESSON,
    points=2,
    reference=changed_runs,
    off_limits=["course.ecs"],
    hints=[
        "Start with one run for each changed chunk. Where does chunk number `c` start and stop?",
        "It starts at `c * capacity`, and stops a `capacity` later or at `count`, whichever comes "
        "first. It is the neighbour of the last run if that run stops where it starts.",
        "Before you append `(start, stop)`, test `runs and runs[-1][1] == start`. If so, replace "
        "the last run with `(runs[-1][0], stop)` instead.",
    ],
    cases=[
        call([2, 7, 2], 4, 100, 300, about="one changed chunk"),
        call([1, 3], 4, 100, 200, about="nothing has changed"),
        call([4, 2], 4, 100, 200, about="a chunk that was written when the reader last ran"),
        call([5, 7, 2], 4, 100, 300, about="two changed neighbours"),
        call([2, 9], 4, 100, 200, about="the last chunk has changed"),
        call([2, 9], 4, 100, 150, about="a last chunk that is not full"),
        call([5, 7, 2, 9], 4, 100, 350, about="the worked example"),
        call([], 0, 100, 0, about="an empty table"),
        call([1, 1, 1], 0, 819, 2000, about="a reader that has never run"),
        call([9, 3, 8, 6, 7, 5, 2, 6], 5, 64, 490, about="three runs"),
    ],
    slips=[
        Slip(
            "Those are chunk numbers. Multiply by `capacity` to get rows.",
            like=lambda versions, since, *_: changed_runs(versions, since, 1, len(versions)),
        ),
        Slip(
            "As in a slice, `stop` is the row after the last one.",
            like=lambda *args: [(start, stop - 1) for start, stop in changed_runs(*args)],
        ),
        Slip(
            "The reader has already seen a version that equals `since`. Compare with `>`.",
            like=lambda versions, since, *sizes: changed_runs(versions, since - 1, *sizes),
        ),
        Slip("Changed chunks that are neighbours make one run. Join them.", like=a_run_a_chunk),
        Slip(
            "A run that is still open when the chunks end is lost. Add it after the loop.",
            like=lambda *args: [run for run in changed_runs(*args) if run[1] < args[3]],
        ),
        Slip(
            "The last chunk is not full. No run may go past `count`.",
            like=lambda v, since, capacity, _: changed_runs(v, since, capacity, capacity * len(v)),
        ),
    ],
    draw=draw_runs,
)


def order_systems(after: Waits, at_a_time: int | None = 1, pick: Callable[..., Any] = list) -> Any:
    order: list[str] = []
    while waiting := [name for name in after if name not in order]:
        ready = pick(name for name in waiting if not set(after[name]) & set(waiting))
        if not ready:
            raise ValueError(f"None of {waiting} can go first.")
        order += ready[:at_a_time]
    return order


def in_sweeps(after: Waits) -> list[str]:
    order: list[str] = []
    for name in list(after) * len(after):
        if name not in order and set(after[name]) & set(after) <= set(order):
            order.append(name)
    return order


def a_circle(about: str, after: Waits) -> Case:
    def drive(answer: Answer) -> None:
        with expect_error(ValueError, f"`order_systems({after})`"):
            answer({name: list(others) for name, others in after.items()})

    return scenario(about, drive)


def breaks_a_wait(attempt: Attempt) -> bool:
    (after,), got = attempt.args, list(attempt.got)
    pairs = [(other, name) for name in after for other in after[name] if other in after]
    return any(got.index(first) > got.index(second) for first, second in pairs)


TAKE_ONE = (
    "Placing one system can free another that was added earlier. "
    "After each one, look again from the first."
)

ORDER_SYSTEMS = Exercise(
    id="order_systems",
    lesson=LESSON,
    points=3,
    reference=order_systems,
    off_limits=["course.ecs", "graphlib"],
    steps=50_000,
    hints=[
        "Keep a list of the systems that are still waiting, and move one at a time to the result.",
        "A system is ready if none of the names in `after[name]` is still waiting. That also "
        "deals with names that are not systems. What does it mean if none is ready?",
        "`while waiting:` make a list of the ready ones, in the order of `waiting`. If it is "
        "empty, raise `ValueError`. Otherwise append its first, and remove that from `waiting`.",
    ],
    cases=[
        call({"splash": ["fly"], "fly": []}, about="one system waits for another"),
        call({"fly": [], "draw": [], "fall": []}, about="nobody waits"),
        call({"splash": ["fly"], "fly": ["fall"], "fall": []}, about="a chain"),
        call({"fly": ["fall", "breeze"], "fall": [], "breeze": []}, about="waiting for two"),
        call(
            {"splash": ["fly"], "fly": ["fall"], "fall": [], "draw": []}, about="the worked example"
        ),
        call({"fly": ["fall"], "draw": [], "fall": []}, about="the first system has to wait"),
        call({"fly": ["fall"], "draw": []}, about="waiting for a system that is not here"),
        call({}, about="no systems"),
        call(
            {"e": ["c", "b"], "c": ["a"], "f": [], "b": ["a", "x"], "a": [], "d": ["f", "a"]},
            about="six systems",
        ),
        a_circle("two systems wait for each other", {"hen": ["egg"], "egg": ["hen"]}),
        a_circle("a system waits for itself", {"fly": ["fly"]}),
        a_circle("a circle among others", {"a": [], "b": ["a", "d"], "c": ["b"], "d": ["c"]}),
    ],
    slips=[
        Slip("A system runs after all those in its list, never before one.", when=breaks_a_wait),
        Slip(
            "Of the ready systems, take the one that was added first, not the first by name.",
            like=partial(order_systems, pick=sorted),
        ),
        Slip(TAKE_ONE, like=partial(order_systems, at_a_time=None)),
        Slip(TAKE_ONE, when=lambda a: a.got == in_sweeps(*a.args) != a.expected),
        Slip(
            "This order would work, but it is not the one asked for. At each step, take the first "
            "system that is ready: do not pull forward those that a system waits for.",
            when=lambda a: sorted(a.got) == sorted(a.expected) and list(a.got) != a.expected,
        ),
        Slip(
            "`fall` is not a key of `after`, so it will never run. Do not wait for it.",
            when=lambda a: "not here" in a.case.description and a.got != a.expected,
        ),
        Slip(
            "If systems are left and none of them is ready, raise `ValueError`.",
            when=lambda a: not a.args,
        ),
    ],
)
