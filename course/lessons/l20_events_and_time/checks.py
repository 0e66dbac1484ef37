import gc
import weakref
from typing import Any

from course.grading import Case, Dice, Exercise, Slip, Wasteful, call, program, scenario
from course.lessons.l20_events_and_time import reference

LESSON = "20_events_and_time"
FIELD = (
    "world = World(); world.set_resource(Score(4))",
    "a, b = world.spawn(Life(10)), world.spawn(Life(3), Boss)",
    "wall = world.spawn()",
)


def ring(about: str, capacity: int, *calls: int | str | None) -> Case:
    """A number is an event to send, and a name is a reader."""
    lines = [f"ring.{'read' if isinstance(one, str) else 'send'}({one!r})" for one in calls]
    return program(f"ring = EventRing({capacity})", *lines, about=about)


def any_ring(dice: Dice) -> Case:
    options: list[int | str] = [*range(6), "sound", "score"]
    return ring("", dice.whole(1, 4), *dice.some(lambda: dice.of(*options), 20), "sound")


def old_events_are_let_go(answer: Any) -> None:
    class Splash: ...

    log, watchers = answer(4), []
    log.read("sleeper")
    for _ in range(100):
        log.send(splash := Splash())
        watchers.append(weakref.ref(splash))
    gc.collect()
    if (kept := sum(watcher() is not None for watcher in watchers)) > 4:
        raise Wasteful(f"A ring with room for 4 still holds {kept} events. Let the oldest go.")


def battle(about: str, *frames: list[tuple[str, int]]) -> Case:
    sends = ["[" + ", ".join(f"({who}, {damage})" for who, damage in hits) + "]" for hits in frames]
    lines = [line for hits in sends for line in (f"world.send(Hit({hits}))", "apply_hits(world)")]
    return program(*FIELD, *lines, about=about)


def any_battle(dice: Dice) -> Case:
    def hit() -> tuple[str, int]:
        return dice.of("a", "b", "wall", "0"), dice.of(1, 3, 5, 0, 10)

    return battle("", *dice.some(lambda: dice.some(hit, 4), 3, 1))


STEPS_DUE = Exercise(
    id="steps_due",
    lesson=LESSON,
    points=1,
    reference=reference.steps_due,
    hints=[
        "First add this frame's time to what was owed.",
        "`divmod` gives the whole steps and what is left over, in one go.",
        "Cap the steps, and leave the remainder alone: the dropped steps must not stay owed.",
    ],
    cases=[
        call(5, 20, 10, 8, about="the worked example"),
        call(4, 6, 10, 8, about="exactly one step"),
        call(0, 3, 10, 8, about="not yet a step"),
        call(0, 1003, 10, 8, about="a long stall"),
        call(0, 10**17 + 3, 10, 3, about="a very long stall"),
    ],
    generate=lambda dice: call(
        dice.whole(0, 4), dice.whole(0, 60), dice.of(5, 10), dice.whole(1, 6)
    ),
    slips=[
        Slip(
            "The steps that were cut off stay owed, so the next frame is as bad. Drop them.",
            edit={"most), left": "most), owed + dt - min(steps, most) * step"},
        ),
        Slip("There may be no more than `most` steps.", edit={"min(steps, most)": "steps"}),
        Slip("What was owed before counts too.", edit={"(owed + dt, ": "(dt, "}),
    ],
)

BLEND_HEADING = Exercise(
    id="blend_heading",
    lesson=LESSON,
    points=1,
    reference=reference.blend_heading,
    hints=[
        "Work out the turn from `before` to `after` first, as a number between -180 and 180.",
        "In Python, `x % 360` lies from 0 up to 360 even if `x` is negative.",
        "`turn = (after - before + 180) % 360 - 180`. Add `alpha` of it, and wrap again.",
    ],
    cases=[
        call(10, 50, 0.25, about="a small turn"),
        call(350, 30, 0.5, about="the worked example"),
        call(20, 300, 0.5, about="backwards through 0"),
        call(0, 179.5, 0.5, about="nearly half a turn"),
        call(0, 180.5, 0.5, about="just over half a turn"),
    ],
    generate=lambda dice: call(
        10 * dice.whole(0, 35) + 1, 10 * dice.whole(0, 35) + 4, dice.of(0.5, 0, 1, 0.25)
    ),
    slips=[
        Slip(
            "That goes the long way round. From 350 to 30 is a turn of 40, not of -320.",
            edit={"(after - before + 180) % 360 - 180.0": "float(after - before)"},
        ),
        Slip("The result must be wrapped too.", edit={"turn) % 360": "turn)"}),
    ],
)

EVENT_RING = Exercise(
    id="EventRing",
    lesson=LESSON,
    points=2,
    reference=reference.EventRing,
    hints=[
        "Let a cursor count all the events that were ever sent, and not places in a list.",
        "A `deque(maxlen=capacity)` drops the oldest by itself. Count what you send beside it.",
        "`unread = self.sent - cursor`. The reader gets the last `min(unread, capacity)` events, "
        "and missed the rest. Mind that `events[-0:]` is all of them.",
    ],
    cases=[
        ring("two events, read twice", 3, 7, 8, "sound", "sound"),
        ring("two readers", 3, 7, "sound", 8, "score", "sound"),
        ring("the worked example", 2, 1, "sound", 2, 3, 4, "sound", "sound", "score"),
        ring("exactly full, with events that count as false", 2, 0, None, "sound"),
        scenario("a reader that sleeps for 100 events", old_events_are_let_go),
    ],
    generate=any_ring,
    slips=[
        Slip(
            "A reader who comes for the first time starts at the very first event.",
            edit={"get(reader, 0)": "get(reader, len(self.events))"},
        ),
        Slip(
            "Each reader needs a cursor of its own.",
            edit={"get(reader, 0)": "get('', 0)", "cursors[reader]": "cursors['']"},
        ),
    ],
)

APPLY_HITS = Exercise(
    id="apply_hits",
    lesson=LESSON,
    points=2,
    reference=reference.apply_hits,
    watch=["world", "world.resource(Score)"],
    hints=[
        "An event is news from the past. Its target may have died since, even in this very loop.",
        "`world.events(Hit).tolist()` gives `(target, damage)` pairs. Ask `alive` before `has`.",
        "For each hit that counts, set the new life. At 0 or less, destroy the target, and set the "
        "resource to one more than it is.",
    ],
    cases=[
        battle("one hit", [("a", 4)]),
        battle("two hits on one target", [("a", 4), ("a", 5)]),
        battle("the worked example", [("b", 3), ("a", 4), ("b", 5)]),
        battle(
            "a wall, nobody, and one who died in an earlier frame",
            [("wall", 1), ("b", 9)],
            [("0", 1), ("b", 1), ("a", 9)],
        ),
        battle("no events", []),
        program(
            *FIELD,
            "world.set(a, Life(0)); world.send(Hit((a, 0)))",
            "apply_hits(world)",
            about="no life left to take",
        ),
    ],
    generate=any_battle,
    slips=[
        Slip("A life of exactly 0 is the end too.", edit={"life <= 0": "life < 0"}),
        Slip("Add to the score that is there.", edit={"world.resource(Score) + 1": "1"}),
        Slip("A target may have no `Life`.", edit={" and world.has(target, Life)": ""}),
    ],
)
