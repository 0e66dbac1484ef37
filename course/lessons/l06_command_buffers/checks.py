import heapq
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, groupby
from typing import Any

import numpy as np

from course.ecs import Commands, Entity, World, component, tag
from course.grading import Attempt, Exercise, Slip, Wrong, call, expect, lines_run, scenario
from course.grading.judge.cases import Answer, Case
from course.views import theme
from course.views.picture import Picture, Svg

LESSON = "06_command_buffers"
Life = component("Life", np.float32)
Follows = component("Follows", Entity)
Wet = tag("Wet")
Command = tuple[int, str, int]
Batches = list[tuple[str, list[int]]]


def expiry(about: str, dry: list[float], wet: Iterable[float] = (), dt: float = 0.5) -> Case:
    def drive(answer: Answer) -> None:
        world, lives = World(), [*dry, *wet]
        stone = world.spawn()
        sparks = [world.spawn(Life(life)) for life in dry]
        sparks += [world.spawn(Life(life), Wet) for life in wet]
        commands = world.commands()
        answer(world, commands, dt)
        given = {"lives": lives, "step": dt}
        if not all(map(world.alive, [stone, *sparks])):
            raise Wrong("An entity was destroyed before the check played back.", None, **given)
        got, aged = [world.get(spark, Life) for spark in sparks], [life - dt for life in lives]
        if not np.allclose(got, aged, atol=1e-5):
            raise Wrong("Each life should go down by `dt`.", None, **given, expected=aged, got=got)
        if "played back" in repr(commands):
            raise Wrong("The buffer was played back before the check could do it.", None, **given)
        commands.playback()
        for spark, life in zip(sparks, aged, strict=True):
            if world.alive(spark) != (life > 0):
                fate = "was destroyed" if life > 0 else "is still alive"
                message = f"After playback, the entity whose life went down to {life:g} {fate}."
                raise Wrong(message, None, **given)
        if not world.alive(stone):
            raise Wrong("An entity with no `Life` was destroyed. It should last for ever.")

    return scenario(about, drive)


def a_crowd_expires(answer: Answer) -> None:
    world = World()
    for number in range(400):
        world.spawn(Life(number % 2))
    commands = world.commands()
    lines = lines_run(answer, world, commands, 0.5)
    if len(commands) > 1 or lines > 100:
        raise Wrong(
            "One table of 400 entities needs one command, and no loop over its rows. "
            "Give `commands.destroy` an array, picked with a mask.",
            commands=len(commands),
            lines_run=lines,
        )


RECORD_EXPIRED = Exercise(
    id="record_expired",
    lesson=LESSON,
    points=1,
    hints=[
        "You need two columns from each table: the ids to read, and the lives to write.",
        "Loop over `world.query(Entity, Write(Life))`. `life -= dt` ages a whole table, and "
        "`life <= 0` is then a mask of its spent rows.",
        "After `life -= dt`, call `commands.destroy(entities[life <= 0])`.",
    ],
    cases=[
        expiry("a spark with time left", [2]),
        expiry("a spark whose time runs out", [0.25]),
        expiry("the worked example", [2, 0.25, 0.5]),
        expiry("a spark that has a little left after this step", [0.75]),
        expiry("two tables, and another dt", [0.125, 3, -1], [1, 0.25, 0.375], dt=0.25),
        expiry("no sparks", []),
        scenario("a crowd", a_crowd_expires),
    ],
    slips=[
        Slip(
            "`world.destroy` acts at once, and moves rows. Record with `commands.destroy`.",
            when=lambda a: "changed shape" in str(a.error),
        ),
        Slip(
            "Only record, with `commands.destroy`. Playing back is the caller's job.",
            when=lambda a: "before the check" in a.message,
        ),
        Slip(
            "A query's columns are read-only. Ask for `Write(Life)`.",
            when=lambda a: "read-only" in str(a.error),
        ),
        Slip(
            "`life -= dt` writes into the column, but `life = life - dt` only makes a new array.",
            when=lambda a: "go down by" in a.message,
        ),
        Slip(
            "A life of exactly 0 is over too. Compare with `<=`.",
            when=lambda a: "down to 0 is still" in a.message,
        ),
        Slip(
            "Take `dt` off first, and then record the end of those with no life left.",
            when=lambda a: "is still alive" in a.message,
        ),
    ],
)


def batched(commands: Iterable[Command]) -> Batches:
    groups = groupby(commands, lambda command: command[1])
    return [(verb, [entity for *_, entity in group]) for verb, group in groups]


def in_order(buffers: Iterable[list[Command]]) -> list[Command]:
    return sorted(chain(*buffers), key=lambda command: command[0])


def merge_buffers(buffers: list[list[Command]]) -> Batches:
    return batched(in_order(buffers))


def one_batch_a_verb(buffers: list[list[Command]]) -> Batches:
    batches: dict[str, list[int]] = {}
    for _, verb, entity in in_order(buffers):
        batches.setdefault(verb, []).append(entity)
    return list(batches.items())


def batches_within_keys(buffers: list[list[Command]]) -> Batches:
    groups = groupby(in_order(buffers), lambda command: command[0])
    return [batch for _, group in groups for batch in batched(group)]


def draw_batches(attempt: Attempt) -> Picture | None:
    if not attempt.expected:
        return None
    svg = Svg(height=140)
    colors = {"add": theme.SKY, "remove": theme.PURPLE, "destroy": theme.ORANGE}
    for y, label, batches in ((16, "expected", attempt.expected), (62, "yours", attempt.got)):
        svg.text(16, y + 17, label, bold=True)
        x = 100.0
        for verb, entities in list(batches)[:8]:
            text = f"{verb} {', '.join(map(str, entities))}"
            width = 16 + 8 * len(text)
            svg.rect(x, y, width, 34, colors[verb], radius=6)
            svg.text(x + width / 2, y + 17, text, theme.NAVY, size=13, anchor="middle", mono=True)
            x += width + 6
    note = "Each box is one batch. Playback goes from left to right."
    svg.text(360, 120, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(f"The expected batches and yours. {note}")


MERGE_BUFFERS = Exercise(
    id="merge_buffers",
    lesson=LESSON,
    points=2,
    reference=merge_buffers,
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
    slips=[
        Slip(
            "The commands are still in the order of the buffers. Sort them all by their keys.",
            like=lambda buffers: batched(chain(*buffers)),
        ),
        Slip(
            "Even one buffer's keys can be in any order. Sort the commands: merging is not enough.",
            like=lambda buffers: batched(heapq.merge(*buffers, key=lambda command: command[0])),
        ),
        Slip(
            "Neighbours with the same verb belong in one batch.",
            like=lambda buffers: [(verb, [entity]) for _, verb, entity in in_order(buffers)],
        ),
        Slip("Neighbours join even if their keys differ.", like=batches_within_keys),
        Slip(
            "Sorting whole tuples breaks ties by the verb and the entity. Sort by the key alone.",
            like=lambda buffers: batched(sorted(chain(*buffers))),
        ),
        Slip(
            "Only neighbours may join. This carries a command past one that should come before it.",
            like=one_batch_a_verb,
        ),
    ],
    draw=draw_batches,
)


def play(
    world: World,
    commands: list[tuple[Any, ...]],
    *,
    leaders: bool = True,
    alive: Callable[[World, int, int], bool] = lambda world, _, entity: world.alive(entity),
) -> dict[int, Entity]:
    """A right answer, with a way to leave `leaders` unresolved or to get `alive` wrong."""
    spawned: dict[int, Entity] = {}
    for verb, target, *rest in commands:
        entity = spawned.get(target, target)
        if verb == "spawn":
            spawned[target] = world.spawn()
        elif not alive(world, target, entity):
            continue
        elif verb == "follow":
            world.add(entity, Follows(spawned.get(rest[0], rest[0]) if leaders else rest[0]))
        else:
            world.destroy(entity)
    return spawned


def two_entities() -> World:
    world = World()
    world.spawn()
    world.spawn()
    return world


def state(world: World) -> dict[Entity, str]:
    entities = sorted(map(Entity, world.query().entities().tolist()))
    leaders = {entity: world.components(entity).get(Follows) for entity in entities}
    return {e: "follows nobody" if to is None else f"follows {to!r}" for e, to in leaders.items()}


def played(about: str, *commands: tuple[Any, ...]) -> Case:
    def drive(answer: Answer) -> None:
        right, world = two_entities(), two_entities()
        expected, got = play(right, list(commands)), answer(world, list(commands))
        should, does = state(right), state(world)
        for entity in should | does:
            if should.get(entity) != does.get(entity):
                raise Wrong(
                    f"Afterwards, {entity!r} {does.get(entity, 'is not alive')}. "
                    f"In a right playback, it {should.get(entity, 'is not alive')}.",
                    at_the_start=[A, B],
                    commands=list(commands),
                )
        try:
            expect(got, expected, "result")
        except Wrong as wrong:
            raise Wrong(str(wrong), commands=list(commands), expected=expected, got=got) from None

    return scenario(about, drive)


A, B = Entity(1 << 32), Entity(1 << 32 | 1)

PLAY_PLACEHOLDERS = Exercise(
    id="play_placeholders",
    lesson=LESSON,
    points=3,
    off_limits=[Commands, ".commands"],
    hints=[
        "Keep a dict as you go. Each spawn adds to it: the placeholder, and what `world.spawn()` "
        "returned. That dict is also your result.",
        "Write a helper that turns any id into a real one: it looks a negative id up in the dict, "
        "and returns any other as it is. Use it on the leader too.",
        "For `follow` and `destroy`, resolve the entity first, and only then test "
        "`world.alive(entity)`. To follow, call `world.add(entity, Follows(resolve(leader)))`.",
    ],
    cases=[
        played("one spawn", ("spawn", -1)),
        played("real entities only", ("follow", A, B), ("destroy", B)),
        played("a new entity follows an old one", ("spawn", -1), ("follow", -1, A)),
        played("an old entity follows a new one", ("spawn", -1), ("follow", A, -1)),
        played("two new entities", ("spawn", -1), ("spawn", -2), ("follow", -2, -1)),
        played("placeholders out of order", ("spawn", -3), ("spawn", -1), ("follow", -1, -3)),
        played("destroyed twice", ("destroy", A), ("destroy", A)),
        played("a new entity is destroyed", ("spawn", -1), ("destroy", -1), ("follow", -1, A)),
        played("a dead leader", ("destroy", B), ("follow", A, B)),
        played("a second leader", ("spawn", -1), ("follow", A, B), ("follow", A, -1)),
        played(
            "a slot is used again, and the playback goes on after a skip",
            *[("destroy", A), ("spawn", -1), ("follow", A, B), ("destroy", A), ("follow", B, -1)],
        ),
        played("no commands"),
    ],
    slips=[
        Slip(
            "A placeholder is never alive. Turn it into its entity before you test `world.alive`.",
            like=partial(play, alive=lambda world, given, _: world.alive(given)),
        ),
        Slip(
            "The leader can be a placeholder too. Look it up before you store it.",
            like=partial(play, leaders=False),
        ),
        Slip(
            "Only a dead `entity` skips a command. A dead `leader` is stored like any other.",
            when=lambda a: a.case.description == "a dead leader" and "follows nobody." in a.message,
        ),
        Slip(
            "The world knows nothing of placeholders. Look each one up before you pass it on.",
            when=lambda a: "This is placeholder" in str(a.error),
        ),
        Slip(
            "An earlier command destroyed this entity. Test `world.alive`, and skip the command.",
            when=lambda a: "was destroyed" in str(a.error),
        ),
        Slip(
            "The entity may not have `Follows` yet. Use `world.add`, not `world.set`.",
            when=lambda a: "has no Follows" in str(a.error),
        ),
        Slip(
            "Only placeholders are in your dict. A real entity is used as it is.",
            when=lambda a: isinstance(a.error, KeyError) and a.error.args[0] > 0,
        ),
        Slip(
            "Return the dict of what each placeholder became.",
            when=lambda a: "`result` is None" in a.message,
        ),
    ],
)
