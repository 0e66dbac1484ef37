from typing import Any

import numpy as np

from course.ecs import DeadEntityError, Entity, World
from course.grading import Attempt, Exercise, Slip, Wrong, call, lines_run, scenario
from course.grading.judge.cases import Scenario
from course.lessons.l03_entities_and_components.tank import Energy, Target
from course.lessons.l03_entities_and_components.views import bits_picture
from course.validate import Array
from course.views.picture import Picture

LESSON = "03_entities_and_components"
LOW_32 = 0xFFFF_FFFF


def pack_id(index: int, generation: int, index_bits: int) -> int:
    return generation << index_bits | index


def packed_bits(attempt: Attempt) -> Picture | None:
    if not 0 <= attempt.got < 2**64:
        return None
    return bits_picture({"expected": attempt.expected, "yours": int(attempt.got)}, attempt.args[2])


PACK_ID = Exercise(
    id="pack_id",
    lesson=LESSON,
    points=1,
    reference=pack_id,
    off_limits=[Entity],
    hints=[
        "The index stays where it is, in the low bits. The generation has to get out of its way.",
        "`x << n` slides the bits of `x` up by `n` places, and leaves `n` zeros below them.",
        "Slide the generation up by `index_bits`, then join the index to it with `|`.",
    ],
    cases=[
        call(5, 3, 4, about="the example"),
        call(0, 1, 4, about="the first id of all"),
        call(15, 2, 4, about="the last slot that four bits can name"),
        call(1, 9, 2, about="a generation with more bits than the index"),
        call(1_000_000, 700, 20, about="20 bits of index"),
        call(LOW_32, 2**31 - 1, 32, about="the largest id in the package"),
        call(3, 1, 32, about="the package's 3v1"),
    ],
    slips=[
        Slip(
            "The two have changed places. The index goes in the low bits.",
            like=lambda index, generation, bits: index << bits | generation,
        ),
        Slip(
            "`+` is done before `<<`, so the index was added to the shift. Use brackets, or `|`.",
            like=lambda index, generation, bits: generation << min(bits + index, 4096),
        ),
        Slip(
            "The index has `index_bits` bits, which is not always 32.",
            like=lambda index, generation, bits: generation << 32 | index,
        ),
        Slip(
            "`&` keeps only the bits that are in both numbers. `|` joins them.",
            like=lambda index, generation, bits: generation << bits & index,
        ),
        Slip(
            "`>>` slides bits down and drops them. `<<` slides them up.",
            like=lambda index, generation, bits: generation >> bits | index,
        ),
        Slip(
            "Making room for `n` bits multiplies by `2 ** n`, not by `n`.",
            like=lambda index, generation, bits: generation * bits + index,
        ),
    ],
    draw=packed_bits,
)


def unpack_id(entity: int, index_bits: int) -> tuple[int, int]:
    return entity & ((1 << index_bits) - 1), entity >> index_bits


UNPACK_ID = Exercise(
    id="unpack_id",
    lesson=LESSON,
    points=1,
    reference=unpack_id,
    off_limits=[Entity],
    hints=[
        "One part is what is left when the low bits slide off the end. The other is those bits.",
        "`entity & mask` keeps the bits that are 1 in `mask`. You need `index_bits` ones.",
        "`1 << index_bits` is a one followed by that many zeros. One less than that is all ones.",
    ],
    cases=[
        call(53, 4, about="the example"),
        call(47, 4, about="the last slot that four bits can name"),
        call(37, 2, about="a generation with more bits than the index"),
        call(0, 8, about="no entity"),
        call(pack_id(LOW_32, 2**31 - 1, 32), 32, about="the largest id in the package"),
        call(pack_id(1_000_000, 700, 20), 20, about="20 bits of index"),
    ],
    slips=[
        Slip(
            "Return the index first, then the generation.",
            like=lambda entity, bits: unpack_id(entity, bits)[::-1],
        ),
        Slip(
            "`1 << index_bits` is a single 1, just above the index. One less is the mask.",
            like=lambda entity, bits: (entity & 1 << bits, entity >> bits),
        ),
        Slip(
            "`-` is done before `<<`. The mask needs brackets: `(1 << index_bits) - 1`.",
            like=lambda entity, bits: (entity & 1 << bits - 1, entity >> bits),
        ),
        Slip(
            "`index_bits` says how many ones the mask has. It is not the mask itself.",
            like=lambda entity, bits: (entity & bits, entity >> bits),
        ),
        Slip(
            "The index has `index_bits` bits, which is not always 32.",
            when=lambda a: a.got[0] == a.args[0] and a.args[1] != 32,
        ),
        Slip(
            "The generation is still up in the high bits. Slide it down with `>>`.",
            like=lambda entity, bits: (entity % 2**bits, entity >> bits << bits),
        ),
        Slip(
            "`/` gives a float, which has too few digits for an id. Use `>>` or `//`.",
            when=lambda a: isinstance(a.got[1], float) or a.got[1] == a.expected[1] + 1 > 2**30,
        ),
    ],
    draw=lambda a: bits_picture({"entity": a.args[0]}, a.args[1]),
)


def alive_mask(entities: Array, generations: Array, in_use: Array) -> Array:
    living = np.flatnonzero(in_use)
    return np.isin(entities, generations[living].astype(np.int64) << 32 | living)


def asked(ids: str, generations: list[int], in_use: list[int], about: str) -> Any:
    """A case whose ids are written as in the lesson, since packed ones are hard to read."""
    pairs = [name.split("v") for name in ids.split()]
    entities = np.array([pack_id(int(i), int(g), 32) for i, g in pairs], np.int64)
    about += f" (the ids are {', '.join(ids.split())})" if len(pairs) > 1 else ""
    return call(entities, np.array(generations, np.int32), np.array(in_use, bool), about=about)


def mask_has_no_loop(answer: Any) -> None:
    entities = np.arange(1000, dtype=np.int64) + (1 << 32)
    args = entities, np.ones(900, np.int32), np.arange(900) % 2 == 0
    if np.asarray(answer(*args)).dtype != bool:
        raise Wrong("The values are right, but a mask has dtype `bool`: numbers would pick rows.")
    if (lines := lines_run(answer, *args)) > 200:
        raise Wrong(
            f"The values are right, but it ran {lines:,} lines of Python for 1,000 ids. "
            "Work on whole arrays, or make it a kernel with `@njit`."
        )


def current(entities: Array, generations: Array) -> Array:
    return np.asarray(generations[entities & LOW_32] == entities >> 32)


ALIVE_MASK = Exercise(
    id="alive_mask",
    lesson=LESSON,
    points=2,
    reference=alive_mask,
    off_limits=["course.ecs"],
    hints=[
        "`&` and `>>` work on a whole array, so two lines give you every index and generation.",
        "`generations[indices]` looks up many slots at once, but fails if any index is too large. "
        "Make a mask of the ids whose slot exists, and look up only those.",
        "Start with `result = indices < len(generations)`. For `slots = indices[result]`, compare "
        "the generations, `&` that with `in_use[slots]`, and store it in `result[result]`.",
    ],
    cases=[
        asked("0v1", [1], [1], "0v1, which is alive"),
        asked("0v1", [2], [1], "0v1, whose slot has a new owner"),
        asked("2v1 0v3 1v1 2v1", [3, 2, 1], [1, 0, 1], "ids in any order, and one of them twice"),
        asked("1v2", [1, 2], [1, 0], "1v2, whose slot is still free"),
        asked("0v5", [2], [1], "0v5, from a generation that has not come"),
        asked("0v0", [1], [1], "0, which is no entity"),
        asked("1v1 2v1 65536v1", [1, 1], [1, 1], "slots that do not exist"),
        asked("", [1], [1], "no ids"),
        asked("0v1", [], [], "0v1, and a pool with no slots"),
        scenario("1,000 ids, with no Python loop", mask_has_no_loop),
    ],
    slips=[
        Slip(
            "The slot is in use, but by another entity. Compare the generations too.",
            like=lambda entities, generations, in_use: in_use[entities & LOW_32],
        ),
        Slip(
            "A free slot already holds the generation of its next owner. Test `in_use` too.",
            like=lambda entities, generations, in_use: current(entities, generations),
        ),
        Slip(
            "Only the slot's own generation is alive: not an earlier one, and not a later one.",
            like=lambda e, g, in_use: in_use[e & LOW_32] & (g[e & LOW_32] <= e >> 32),
        ),
        Slip(
            "A whole id is far too large to be an index. Take its low 32 bits first.",
            when=lambda a: isinstance(a.error, IndexError) and "4294967296" in str(a.error),
        ),
        Slip(
            "An id can name a slot that this pool does not have. Look up only the indices below "
            "`len(generations)`. `&` does not stop early, as `and` does.",
            when=lambda a: (
                isinstance(a.error, IndexError) and (a.args[0] & LOW_32).max() >= len(a.args[1])
            ),
        ),
        Slip(
            "The index is all of the low 32 bits. Its mask is `(1 << 32) - 1`, or `0xFFFF_FFFF`.",
            like=lambda entities, *pool: alive_mask(entities & ~0xFFFF_0000, *pool),
        ),
        Slip(
            "This id is alive: its low 32 bits are the index, and the rest are the generation. If "
            "you slide `generations` up, make it `int64` first, or its bits drop off the top.",
            when=lambda a: list(a.expected) == [True] and list(a.got) == [False],
        ),
        Slip(
            "An index that is too large was moved to a slot that exists, and took its answer. "
            "Such an id is not alive.",
            when=lambda a: np.asarray(a.got)[(a.args[0] & LOW_32) >= len(a.args[1])].any(),
        ),
        Slip(
            "`and` asks one question of a whole array. Join masks with `&`, with brackets round "
            "each comparison.",
            when=lambda a: "truth value" in str(a.error),
        ),
    ],
)

Tank = dict[str, tuple[int, str | None]]  # Each animal's energy and target, by name.


def energies_after(tank: Tank, sharks: list[str], gone: str) -> dict[str, int]:
    energies = {name: energy for name, (energy, _) in tank.items() if name != gone}
    for shark in sharks:
        prey = tank[shark][1]
        if shark in energies and prey in energies:
            energies[shark] += energies.pop(prey)
    return energies


def hunt(about: str, tank: Tank, gone: str = "") -> Scenario:
    """Those with a target hunt, in order. A newborn has taken the slot of `gone`."""
    sharks = [name for name, (_, prey) in tank.items() if prey is not None]

    def drive(answer: Any) -> None:
        world = World()
        ids = {name: world.spawn(Energy(energy)) for name, (energy, _) in tank.items()}
        for name in sharks:
            world.add(ids[name], Target(ids.get(tank[name][1] or "", 0)))
        hunters = [ids[name] for name in sharks]
        expected = energies_after(tank, sharks, gone)
        if gone:
            world.destroy(ids[gone])
            ids["newborn"], expected["newborn"] = world.spawn(Energy(1)), 1

        def energies() -> dict[str, int]:
            return {name: int(world.get(e, Energy)) for name, e in ids.items() if world.alive(e)}

        before = energies()
        answer(world, hunters)
        if (got := energies()) != expected:
            name = next(name for name in ids if got.get(name) != expected.get(name))
            now, right = (
                f"alive with energy {state[name]}" if name in state else "destroyed"
                for state in (got, expected)
            )
            message = f"`{name}` is {now}, but should be {right}."
            raise Wrong(message, energy_before=before, expected=expected, got=got)

    return scenario(about, drive)


ONE_MEAL = hunt("Fang is after Pip", {"Fang": (10, "Pip"), "Pip": (3, None)})
NO_TARGET = hunt("Fang's target is 0, no entity", {"Pip": (3, None), "Fang": (10, "")})
OLD_TARGET = hunt(
    "Fang is after Pip, who was destroyed earlier, and a newborn has Pip's slot",
    {"Fang": (10, "Pip"), "Pip": (3, None)},
    gone="Pip",
)
RIVALS = hunt(
    "Fang and Gnash are both after Pip, and Snap is after Dot",
    {
        "Fang": (10, "Pip"),
        "Gnash": (20, "Pip"),
        "Snap": (40, "Dot"),
        "Pip": (3, None),
        "Dot": (5, None),
    },
)
EATEN_FIRST = hunt(
    "Fang is after Gnash, who is after Pip but comes second",
    {"Fang": (10, "Gnash"), "Gnash": (20, "Pip"), "Pip": (3, None)},
)
EATEN_LATER = hunt(
    "Gnash eats Pip, and then Fang eats Gnash",
    {"Gnash": (20, "Pip"), "Fang": (10, "Gnash"), "Pip": (3, None)},
)
OLD_SHARK = hunt(
    "Gnash is on the list but was destroyed earlier, and Fang is after Pip",
    {"Gnash": (20, "Pip"), "Fang": (10, "Pip"), "Pip": (3, None)},
    gone="Gnash",
)


def stale(attempt: Attempt, *cases: Scenario) -> bool:
    return attempt.case in cases and isinstance(attempt.error, DeadEntityError)


FEED_SHARKS = Exercise(
    id="feed_sharks",
    lesson=LESSON,
    points=3,
    hints=[
        "At each line that uses an id, ask: when did I last know that it was alive, and has "
        "anything been destroyed since?",
        "Two kinds of id can be stale, the prey's and the shark's own. Either can go stale in the "
        "middle of the loop, so a list of the living that is made beforehand is soon out of date.",
        "Use one loop. Skip a shark that is not alive. Get its target, and skip it if that is not "
        "alive. Move the energy, and destroy the prey last.",
    ],
    cases=[ONE_MEAL, NO_TARGET, OLD_TARGET, RIVALS, EATEN_FIRST, EATEN_LATER, OLD_SHARK],
    slips=[
        Slip(
            "An id is stale from the moment of `destroy`. Read what you need from the prey first.",
            when=lambda a: stale(a, ONE_MEAL),
        ),
        Slip(
            "A stored target may be 0, or long gone. Test `world.alive(prey)` before you use it.",
            when=lambda a: stale(a, NO_TARGET, OLD_TARGET),
        ),
        Slip(
            "Pip was alive when the function began, but not by Gnash's turn. "
            "Test an id just before you use it.",
            when=lambda a: stale(a, RIVALS),
        ),
        Slip(
            "The ids in `sharks` are stored ids too. Gnash is gone before its turn comes.",
            when=lambda a: stale(a, EATEN_FIRST, OLD_SHARK),
        ),
        Slip(
            "One shark's miss must not end the others' turns. Use `continue`, not `return`.",
            when=lambda a: (
                (a.case is RIVALS and a.message.startswith("`Snap`"))
                or (a.case is OLD_SHARK and a.message.startswith("`Fang` is alive with energy 10,"))
            ),
        ),
        Slip(
            "Pip can be eaten only once. It has to be gone by the time that Gnash looks.",
            when=lambda a: a.case is RIVALS and a.message.startswith("`Gnash`"),
        ),
        Slip(
            "A shark that has been eaten does not get its turn.",
            when=lambda a: a.case is EATEN_FIRST and a.message.startswith("`Pip`"),
        ),
        Slip(
            "Gnash's energy had grown by the time that it was eaten. Read it at that moment.",
            when=lambda a: a.case is EATEN_LATER and "energy 30," in a.message,
        ),
    ],
)
