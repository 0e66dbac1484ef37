from collections.abc import Sequence

import numpy as np

from course.ecs import Disabled, Prefab, World, tag
from course.grading import Case, Dice, Exercise, Slip, call, no_loop, program
from course.lessons.l05_queries_and_systems import pictures, reference
from course.lessons.l05_queries_and_systems.reference import Mass, Velocity

LESSON = "05_queries_and_systems"
P, V, H, W, D = NAMES = "Position", "Velocity", "Heavy", "Wet", "Disabled"


def any_query(dice: Dice) -> Case:
    tables = dice.some(lambda: set(dice.subset(NAMES, 0.6)), 6)
    return call(tables, set(dice.subset(NAMES, 0.25)), set(dice.subset(NAMES, 0.2)))


MATCHING_TABLES = Exercise(
    id="matching_tables",
    lesson=LESSON,
    points=1,
    reference=reference.matching_tables,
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
        call([{P}], {P}, {P}, about="a name that is both required and excluded"),
    ],
    generate=any_query,
    slips=[
        Slip(
            "A table may have more than is required. Test with `<=`.",
            edit={"required <= has": "required == has"},
        ),
        Slip(
            "A table with exactly the required components matches too. Test with `<=`.",
            edit={"required <= has": "required < has"},
        ),
        Slip(
            "A table needs all of the required components, not just one.",
            edit={"required <= has": "required & has"},
        ),
        Slip(
            "A table that has anything in `without` does not match.",
            edit={"not without & has": "True"},
        ),
        Slip(
            "One excluded component is enough to rule a table out. It need not have them all.",
            edit={"not without & has": "not (without and without <= has)"},
        ),
        Slip(
            "A table with `Disabled` is left out, even if `without` does not name it.",
            edit={"not hidden & has": "True"},
        ),
        Slip(
            "A query that requires `Disabled` does get the disabled tables.",
            edit={" - required": ""},
        ),
    ],
)


def in_the_wind(about: str, *parts: str, steps: Sequence[float] = (0.5,)) -> Case:
    spawns = (f"{name} = world.spawn({each})" for name, each in zip("abcdef", parts, strict=False))
    return program(
        "world = World()", *spawns, *(f"apply_wind(world, {dt})" for dt in steps), about=about
    )


def any_wind(dice: Dice) -> Case:
    def parts() -> str:
        body = dice.subset(
            [f"Velocity({dice.vector(2)})", f"Mass({dice.of(4, 0.5, 1e-3, 300)})"], 0.7
        )
        return ", ".join(body + dice.subset(["Sheltered", "Leaf", "Disabled", "Prefab"], 0.15))

    return in_the_wind(
        "", *dice.some(parts, 6), steps=dice.some(lambda: dice.of(0.5, 0.1, 0, 3), 3, 1)
    )


def crowd() -> tuple[World, float]:
    world = World()
    world.spawn_batch(500, Velocity)
    world.spawn_batch(500, Velocity, Mass(np.arange(1, 501)))
    return world, 0.5


DROP = "Velocity([1, 5, 0])"

APPLY_WIND = Exercise(
    id="apply_wind",
    lesson=LESSON,
    points=2,
    reference=reference.apply_wind,
    hints=[
        "One query can do it all. Look at the lesson's table of what you can ask a query for.",
        "You need to write `Velocity`, to read `Mass` where there is one, and to leave out "
        "`Sheltered`. The x of every row is `velocity[:, 0]`.",
        "Loop over `world.query(Write(Velocity), Maybe(Mass), without=[Sheltered])`. In the loop, "
        "`mass` is a column or `None`: test with `mass is None`, and use 1 in its place.",
    ],
    names={"Leaf": tag("Leaf"), "Disabled": Disabled, "Prefab": Prefab},
    watch=["world"],
    cases=[
        in_the_wind("an entity with no Mass", DROP),
        in_the_wind("an entity with a Mass", f"{DROP}, Mass(4)"),
        in_the_wind("a sheltered entity", f"{DROP}, Sheltered"),
        in_the_wind("two masses in one table", f"{DROP}, Mass(4)", f"{DROP}, Mass(0.5)"),
        in_the_wind("two tables, and another dt", DROP, f"{DROP}, Leaf", steps=[0.1]),
        in_the_wind("nothing that has a velocity", "Mass(1)"),
        no_loop("1,000 entities", crowd, "Change a whole column at once: `velocity[:, 0] += ...`."),
    ],
    generate=any_wind,
    rounds=60,
    slips=[
        Slip(
            "`Maybe` gives a column or `None`. Tell them apart with `mass is None`.",
            edit={"(1 if mass is None else mass)": "mass"},
        ),
        Slip(
            "A column is neither true nor false. Test it with `mass is None`.",
            edit={"mass is None": "not mass"},
        ),
        Slip(
            "A query for `Mass` skips the entities that have none. Ask for `Maybe(Mass)`.",
            edit={"Maybe(Mass)": "Mass"},
        ),
        Slip(
            "Nothing changed. Write into the column, with `velocity[:, 0] += ...`.",
            edit={"velocity[:, 0] +=": "_ ="},
        ),
        Slip("The mass is left out. Divide the push by it.", edit={"else mass": "else 1"}),
        Slip(
            "The heavier it is, the less it is pushed. Divide by the mass.",
            edit={"dt / (": "dt * ("},
        ),
        Slip(
            "Leave the sheltered tables out of the query, with `without=`.",
            edit={"[Sheltered]": "[]"},
        ),
    ],
)


def any_table(dice: Dice) -> Case:
    versions, capacity = dice.some(lambda: dice.whole(0, 4), 8), dice.of(100, 1, 7)
    count = capacity * len(versions) - dice.of(0, capacity - 1, capacity // 2) * bool(versions)
    return call(versions, dice.whole(0, 3), capacity, count)


CHANGED_RUNS = Exercise(
    id="changed_runs",
    lesson=LESSON,
    points=2,
    reference=reference.changed_runs,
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
    generate=any_table,
    slips=[
        Slip(
            "Those are chunk numbers. Multiply by `capacity` to get rows.",
            edit={"capacity * len": "len"},
        ),
        Slip(
            "As in a slice, `stop` is the row after the last one.",
            edit={"(start, stop)": "(start, stop - 1)"},
        ),
        Slip(
            "The reader has already seen a version that equals `since`. Compare with `>`.",
            edit={"> since": ">= since"},
        ),
        Slip(
            "Changed chunks that are neighbours make one run. Join them.",
            edit={"itertools.groupby(version > since": "((version > since, [version])"},
        ),
        Slip(
            "A run that is still open when the chunks end is lost. Add it after the loop.",
            edit={"if changed": "if changed and stop < count"},
        ),
        Slip(
            "The last chunk may not be full. No run may go past `count`.",
            edit={")), count)": ")), math.inf)", "import itertools": "import itertools, math"},
        ),
    ],
    draw=pictures.draw_runs,
)


def any_systems(dice: Dice) -> Case:
    """Each waits for some of those before it in a hidden order, and now and then for any at all."""
    hidden = dice.shuffled(dice.subset(["fly", "fall", "draw", "splash", "age", "f"], 0.8))
    waits = {
        name: dice.subset(hidden[:n], 0.3) + dice.subset(["gone", *hidden], 0.025)
        for n, name in enumerate(hidden)
    }
    return call({name: waits[name] for name in dice.shuffled(hidden)})


ORDER_SYSTEMS = Exercise(
    id="order_systems",
    lesson=LESSON,
    points=3,
    reference=reference.order_systems,
    off_limits=["course.ecs", "graphlib"],
    hints=[
        "Keep a list of the systems that are still waiting, and move one at a time to the result.",
        "A system is ready if none of the names in `after[name]` is still waiting. That also "
        "deals with names that are not systems. What does it mean if none is ready?",
        "`while waiting:` make a list of the ready ones, in the order of `waiting`. If it is "
        "empty, raise `ValueError`. Otherwise append its first, and remove that from `waiting`.",
    ],
    steps=50_000,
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
        call({"hen": ["egg"], "egg": ["hen"]}, about="two systems wait for each other"),
        call({"fly": ["fly"]}, about="a system waits for itself"),
        call({"a": [], "b": ["a", "d"], "c": ["b"], "d": ["c"]}, about="a circle among others"),
        call({"fly": ["fall", "fall"], "fall": []}, about="one name twice"),
    ],
    generate=any_systems,
    slips=[
        Slip(
            "Of the ready systems, take the one that was added first, not the first by name.",
            edit={"ready[:1]": "[min(ready)]"},
        ),
        Slip(
            "Placing one system can free another that was added earlier. After each one, look "
            "again from the first.",
            edit={"ready[:1]": "ready"},
        ),
        Slip(
            "A name that is not a key of `after` will never run. Do not wait for it.",
            edit={"& set(waiting)": "- set(order)"},
        ),
        Slip(
            "If systems are left and none of them is ready, raise `ValueError`.",
            edit={"if not ready:": "if not ready:\n            break"},
        ),
        Slip(
            "If none of those that are left is ready, the loop never ends. Raise `ValueError`.",
            edit={"if not ready:": "if False:"},
        ),
    ],
)
