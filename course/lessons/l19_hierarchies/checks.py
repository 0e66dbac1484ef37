from collections.abc import Callable
from typing import Any

from course.grading import (
    Case,
    Dice,
    Exercise,
    Slip,
    Wasteful,
    call,
    expect,
    lines_run,
    program,
    scenario,
)
from course.lessons.l19_hierarchies import reference

LESSON = "19_hierarchies"
LONG = 300


def forest(dice: Dice) -> list[int]:
    order = dice.shuffled(range(dice.whole(0, 8)))
    parents = {row: dice.of(-1, *order[:place]) for place, row in enumerate(order)}
    return [parents[row] for row in range(len(order))]


def tangle(dice: Dice) -> Case:
    count = dice.whole(1, 8)
    return call([dice.whole(-1, count - 1) for _ in range(count)])


def each_row_once(parents: list[int], wanted: list[int]) -> Callable[[Any], None]:
    def drive(answer: Any) -> None:
        got: list[Any] = []
        if (lines := lines_run(lambda: got.append(answer([*parents])))) > 60 * LONG:
            raise Wasteful(
                f"It ran {lines:,} lines for {LONG} rows. Remember what a walk has found."
            )
        expect(got[0], wanted, "result")

    return drive


def family(about: str, child: str, parent: str, *locals_: tuple[float, ...]) -> Case:
    """A ship with a turret, whose barrel is the fourth entity, and a station apart."""
    names = {"ship": "", "turret": ", Parent(ship)", "station": "", "barrel": ", Parent(turret)"}
    spawns = [
        f"{name} = world.spawn(Local(transform{local}), Placed{above})"
        for (name, above), local in zip(names.items(), locals_, strict=True)
    ]
    place = "world.propagate(Local, Placed)"
    return program(
        "world = World()", *spawns, place, f"reparent(world, {child}, {parent})", place, about=about
    )


def any_family(dice: Dice) -> Case:
    moves = [
        ("turret", "station"),
        ("barrel", "ship"),
        ("station", "barrel"),
        ("ship", "0"),
        ("barrel", "0"),
        ("turret", "ship"),
    ]
    locals_ = [
        (dice.around(4), dice.around(4), dice.of(0, 90, 30), dice.of(1, 2)) for _ in range(4)
    ]
    return family("", *dice.of(*moves), *locals_)


ALL_DEPTHS = Exercise(
    id="all_depths",
    lesson=LESSON,
    points=2,
    reference=reference.all_depths,
    hints=[
        "A loop can climb from a row to its root. The waste is in climbing the same way twice.",
        "Climb only until you meet a root, or a row whose depth you know. Keep the rows that you "
        "passed in a list.",
        "Then go back down that list, `reversed(path)`, and give each row one more than the last.",
    ],
    cases=[
        call([-1, 0], about="a ship and its turret"),
        call([2, -1, 1, 1], about="the worked example"),
        call([-1, -1, 1, 0, 3], about="two families"),
        call([], about="nobody"),
        scenario(
            "a chain, with each parent after its child",
            each_row_once([*range(1, LONG), -1], [*range(LONG)][::-1]),
        ),
        scenario(
            "a chain, with each parent before its child",
            each_row_once([*range(-1, LONG - 1)], [*range(LONG)]),
        ),
        scenario(
            "a chain too long for recursion",
            lambda answer: expect(answer([*range(1, 20_000), -1])[0], 19_999, "result[0]"),
            large=True,
        ),
    ],
    generate=lambda dice: call(forest(dice)),
    slips=[
        Slip("A root has depth 0.", edit={"[len(ancestors(": "[1 + len(ancestors("}),
        Slip("Row 0 can be a parent. Only -1 means none.", edit={"!= -1": "> 0"}),
    ],
)

ROWS_ON_CYCLES = Exercise(
    id="rows_on_cycles",
    lesson=LESSON,
    points=2,
    reference=reference.rows_on_cycles,
    normalize=sorted,
    hints=[
        "Climb from each row in turn, and stop at any row that has been visited before.",
        "If you stop at a row of an earlier climb, there is no new cycle. If you stop at a row of "
        "this climb, there is.",
        "Keep this climb's rows in a list, `path`. The cycle is `path[path.index(row):]`.",
    ],
    cases=[
        call([1, 0], about="two that are each other's parent"),
        call([1, 2, 1, -1], about="the worked example"),
        call([-1, 0, 0, 2], about="a sound family"),
        call([0, 0], about="its own parent"),
        call([1, 0, 3, 4, 2, 4], about="two cycles"),
        scenario(
            "a long tail on a short cycle", each_row_once([*range(1, LONG), LONG - 1], [LONG - 1])
        ),
    ],
    generate=tangle,
    slips=[
        Slip(
            "A row that only hangs from a cycle is not on it: it never comes back to itself.",
            edit={"row in ancestors(parents, row)": "len(ancestors(parents, row)) == len(parents)"},
        ),
        Slip("Row 0 can be a parent. Only -1 means none.", edit={"!= -1": "> 0"}),
    ],
)

REPARENT = Exercise(
    id="reparent",
    lesson=LESSON,
    points=2,
    reference=reference.reparent,
    watch=["world"],
    hints=[
        "Afterwards, `parent's Placed @ child's Local` must be the child's `Placed` of now.",
        "To undo a matrix, multiply by its inverse, `np.linalg.inv`, on the same side.",
        "The new `Local` is `inv(parent's Placed) @ child's Placed`. With no parent it is the "
        "child's `Placed`, and `Parent` goes if it is there.",
    ],
    cases=[
        family("the worked example", "turret", "station", (3, 0), (1, 0), (0, 2), (1, 0)),
        family(
            "a parent that is turned", "turret", "station", (3, 0, 90), (1, 0), (0, 2, 30), (1, 0)
        ),
        family("a root joins a child", "station", "turret", (3, 0, 90, 2), (1, 0), (0, 2), (1, 0)),
        family("the turret falls off", "turret", "0", (3, 0, 90), (1, 0), (0, 2), (1, 0)),
        family("it has no parent already", "ship", "0", (3, 0, 90), (1, 0), (0, 2), (1, 0)),
    ],
    generate=any_family,
    slips=[
        Slip(
            "The order matters. The parent's matrix stands on the left, so its inverse must too.",
            edit={"above @ world.get(child, Placed)": "world.get(child, Placed) @ above"},
        ),
        Slip(
            "The parent may have a parent too. Undo its `Placed`, not its `Local`.",
            edit={"get(parent, Placed)": "get(parent, Local)"},
        ),
    ],
)
