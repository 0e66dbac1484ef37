from collections.abc import Sequence
from typing import Any

import numpy as np

from course.ecs import Commands, World, tag
from course.grading import Case, Dice, Exercise, Slip, Wasteful, call, lines_run, program, scenario
from course.lessons.l06_command_buffers import pictures, reference
from course.lessons.l06_command_buffers.reference import Life

LESSON = "06_command_buffers"


def expiry(about: str, *parts: str, steps: Sequence[float] = (0.5,)) -> Case:
    lines = [f"{name} = world.spawn({each})" for name, each in zip("abcdef", parts, strict=False)]
    for dt in steps:
        lines += [
            "commands = world.commands()",
            f"record_expired(world, commands, {dt})",
            "result = commands.playback()",
        ]
    return program("world = World()", *lines, about=about)


def any_sparks(dice: Dice) -> Case:
    def parts() -> str:
        life = dice.of(1, 0.5, 0.25, 0, -1, 0.5 + 2**-20)
        return ", ".join(dice.subset([f"Life({life})"], 0.85) + dice.subset(["Wet"], 0.3))

    return expiry("", *dice.some(parts, 6), steps=dice.some(lambda: dice.of(0.5, 0.25, 0), 3, 1))


def a_crowd_expires(answer: Any) -> None:
    world = World()
    world.spawn_batch(400, Life(np.arange(400) % 2))
    commands = world.commands()
    lines = lines_run(answer, world, commands, 0.5)
    if len(commands) > 1 or lines > 100:
        raise Wasteful(
            "One table of 400 entities needs one command, and no loop over its rows. "
            "Give `commands.destroy` an array, picked with a mask.",
            commands=len(commands),
            lines_run=lines,
        )


RECORD_EXPIRED = Exercise(
    id="record_expired",
    lesson=LESSON,
    points=1,
    reference=reference.record_expired,
    hints=[
        "You need two columns from each table: the ids to read, and the lives to write.",
        "Loop over `world.query(Entity, Write(Life))`. `life -= dt` ages a whole table, and "
        "`life <= 0` is then a mask of its spent rows.",
        "After `life -= dt`, call `commands.destroy(entities[life <= 0])`.",
    ],
    names={"Wet": tag("Wet")},
    watch=["world"],
    cases=[
        expiry("a spark with time left", "Life(2)"),
        expiry("a spark whose time runs out", "Life(0.25)"),
        expiry("the worked example", "Life(2)", "Life(0.25)", "Life(0.5)"),
        expiry("a spark that lasts for two steps", "Life(0.75)", steps=[0.5, 0.5]),
        expiry(
            "two tables, and another dt", "Life(3)", "Life(0.25), Wet", "Life(-1)", steps=[0.25]
        ),
        expiry("something that has no Life", "Wet"),
        scenario("a crowd", a_crowd_expires),
    ],
    generate=any_sparks,
    rounds=60,
    slips=[
        Slip(
            "`world.destroy` acts at once, and moves rows. Record with `commands.destroy`.",
            edit={"commands.destroy": "world.destroy"},
        ),
        Slip(
            "Only record. Playing back is the caller's job.",
            edit={"<= 0])": "<= 0])\n    commands.playback()"},
        ),
        Slip(
            "`life -= dt` writes into the column, but `life = life - dt` only makes a new array.",
            edit={"life -= dt": "life = life - dt"},
        ),
        Slip(
            "Let a life go below 0. It is taken down by all of `dt`.",
            edit={"life -= dt": "life[:] = np.maximum(life - dt, 0)"},
        ),
        Slip("A life of exactly 0 is over too. Compare with `<=`.", edit={"life <= 0": "life < 0"}),
        Slip(
            "Take `dt` off first, and then record the end of those with no life left.",
            edit={"life <= 0": "life <= -dt"},
        ),
    ],
)


def one_batch_a_verb(buffers: list[Any]) -> Any:
    batches: dict[str, list[int]] = {}
    for verb, entities in reference.merge_buffers(buffers):
        batches.setdefault(verb, []).extend(entities)
    return list(batches.items())


def any_buffers(dice: Dice) -> Case:
    def command() -> tuple[int, str, int]:
        return dice.of(0, 1, 2, -1, 10), dice.of("add", "remove", "destroy"), dice.whole(0, 5)

    return call(dice.some(lambda: dice.some(command, 4), 3))


MERGE_BUFFERS = Exercise(
    id="merge_buffers",
    lesson=LESSON,
    points=2,
    reference=reference.merge_buffers,
    off_limits=[Commands, ".commands"],
    hints=[
        "Do it in three steps: make one list of all the commands, sort it, then walk along it.",
        "`sorted` keeps ties in the order in which it found them, if you give it a `key=` that "
        "looks at the sort key alone.",
        "For each sorted command: if there is no batch yet, or the last batch has another verb, "
        "append `(verb, [])`. Then append the entity to `batches[-1][1]`.",
    ],
    cases=[
        call([[(0, "add", 7)]], about="one command"),
        call([[(1, "destroy", 4)], [(0, "add", 7)]], about="the later buffer has the lower key"),
        call([[(0, "add", 3), (0, "add", 7)]], about="two commands that are alike"),
        call([[(0, "add", 7)], [(1, "add", 3)]], about="like neighbours with different keys"),
        call([[(0, "remove", 7), (0, "add", 7)]], about="equal keys in one buffer"),
        call([[(0, "add", 9)], [(0, "add", 2)]], about="equal keys in two buffers"),
        call(
            [[(0, "add", 7), (2, "add", 5)], [(1, "add", 3), (1, "destroy", 5)]],
            about="the worked example",
        ),
        call([[(5, "add", 1), (-2, "destroy", 2)]], about="a buffer whose keys are out of order"),
        call([[(0, "add", 4), (0, "add", 4)]], about="the same command twice"),
        call([[], []], about="empty buffers"),
        call([], about="no buffers"),
        call(
            [
                [(10, "destroy", 1), (2, "remove", 6), (2, "add", 6)],
                [],
                [(2, "add", 4), (0, "remove", 8), (9, "destroy", 3), (10, "add", 1)],
            ],
            about="three workers",
        ),
    ],
    generate=any_buffers,
    slips=[
        Slip(
            "The commands are still in the order of the buffers. Sort them all by their keys.",
            edit={"command: command[0]": "command: 0"},
        ),
        Slip(
            "Even one buffer's keys can be in any order. Sort the commands: merging is not enough.",
            edit={
                "sorted(itertools.chain(*buffers)": "heapq.merge(*buffers",
                "import itertools": "import heapq, itertools",
            },
        ),
        Slip(
            "Neighbours with the same verb belong in one batch.",
            edit={"command[1]": "(command[1], object())", "verb, group in": "(verb, _), group in"},
        ),
        Slip(
            "Neighbours join even if their keys differ.",
            edit={"command[1]": "command[:2]", "verb, group in": "(_, verb), group in"},
        ),
        Slip(
            "Sorting whole tuples breaks ties by the verb and the entity. Sort by the key alone.",
            edit={"command: command[0]": "command: command"},
        ),
        Slip(
            "Only neighbours may join. This carries a command past one that should come before it.",
            like=one_batch_a_verb,
        ),
    ],
    draw=pictures.draw_batches,
)


def played(about: str, *commands: str) -> Case:
    """Each command is written as "follow -1 a". The world starts with `a` and `b`."""
    tuples = (f"({verb!r}, {', '.join(ids)})" for verb, *ids in map(str.split, commands))
    start = "world = World()", "a, b = world.spawn(), world.spawn()"
    return program(
        *start,
        f"commands = [{', '.join(tuples)}]",
        "play_placeholders(world, commands)",
        about=about,
    )


def any_playback(dice: Dice) -> Case:
    known, unused = ["a", "b"], dice.shuffled(["-1", "-2", "-3", "-40"])

    def command() -> str:
        if unused and dice.chance(0.3):
            known.append(unused.pop())
            return f"spawn {known[-1]}"
        return (
            f"destroy {dice.of(*known)}"
            if dice.chance(0.3)
            else f"follow {dice.of(*known)} {dice.of(*known)}"
        )

    return played("", *dice.some(command, 9))


PLAY_PLACEHOLDERS = Exercise(
    id="play_placeholders",
    lesson=LESSON,
    points=3,
    reference=reference.play_placeholders,
    off_limits=[Commands, ".commands"],
    hints=[
        "Keep a dict as you go. Each spawn adds to it: the placeholder, and what `world.spawn()` "
        "returned. That dict is also your result.",
        "Write a helper that turns any id into a real one: it looks a negative id up in the dict, "
        "and returns any other as it is. Use it on the leader too.",
        "For `follow` and `destroy`, resolve the entity first, and only then test "
        "`world.alive(entity)`. To follow, call `world.add(entity, Follows(resolve(leader)))`.",
    ],
    watch=["world"],
    cases=[
        played("one spawn", "spawn -1"),
        played("real entities only", "follow a b", "destroy b"),
        played("a new entity follows an old one", "spawn -1", "follow -1 a"),
        played("an old entity follows a new one", "spawn -1", "follow a -1"),
        played("placeholders out of order", "spawn -3", "spawn -1", "follow -1 -3"),
        played("destroyed twice, and the playback goes on", "destroy a", "destroy a", "destroy b"),
        played("a new entity is destroyed", "spawn -1", "destroy -1", "follow -1 a"),
        played("a dead leader", "destroy b", "follow a b"),
        played("a second leader", "spawn -1", "follow a b", "follow a -1"),
        played("a slot is used again", "destroy a", "spawn -1", "follow a b", "follow b -1"),
        played("no commands"),
    ],
    generate=any_playback,
    slips=[
        Slip(
            "A placeholder is never alive. Turn it into its entity before you test `world.alive`.",
            edit={"alive(entity)": "alive(given[0])"},
        ),
        Slip(
            "The leader can be a placeholder too. Look it up before you store it.",
            edit={"leaders[0]": "given[1]"},
        ),
        Slip(
            "Only a dead `entity` skips a command. A dead `leader` is stored like any other.",
            edit={"world.alive(entity)": "all(map(world.alive, [entity, *leaders]))"},
        ),
        Slip(
            "An earlier command destroyed this entity. Test `world.alive`, and skip the command.",
            edit={"not world.alive(entity)": "False"},
        ),
        Slip(
            "The entity may not have `Follows` yet. Use `world.add`, not `world.set`.",
            edit={"world.add": "world.set"},
        ),
        Slip(
            "The commands after a skipped one still play. Use `continue`.",
            edit={"continue": "break"},
        ),
        Slip("Return the dict of what each placeholder became.", edit={"return spawned": "return"}),
    ],
)
