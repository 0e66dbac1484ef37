"""The capstone's systems are judged by what the animals do, so these cases hold no formula."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from course.ecs import Entity, Prefab, World, component, shared, tag
from course.grading import Exercise, Slip, Wrong, scenario
from course.grading.judge.cases import Answer, Case
from course.validate import Array
from course.views import theme
from course.views.picture import Picture, Svg
from course.views.pond import Pond

LESSON = "18_capstone"
Position = component("Position", np.float32, 3)
Velocity = component("Velocity", np.float32, 3)
Steering = component("Steering", np.float32, 3)
Energy = component("Energy", np.float32)
Target = component("Target", Entity)
Input = component("Input", np.float32, 3)
Template = component("Template", Entity)
Quota = component("Quota", np.int32)
Cooldown = component("Cooldown", np.float32)
Look, Speed, Sight = shared("Look"), shared("Speed", 0.0), shared("Sight", 0.0)
Food, Prey, Predator, Glowing = tag("Food"), tag("Prey"), tag("Predator"), tag("Glowing")

HALF = np.array([12.0, 7.0, 0.0])
DT, FULL, BITE, MEAL, WAVE, SAFE = 1 / 60, 15.0, 0.5, 1.0, 10, 3.0
FISH_SPEED, SHARK_SPEED = 3.0, 3.6
EARLIER = np.array([0.25, -0.5, 0.0])  # A force that another system has added already.
Spot = tuple[float, float]


def animal(world: World, spot: Spot, energy: float, *parts: Any) -> Entity:
    return world.spawn(Position([*spot, 0]), Velocity, Steering, Energy(energy), *parts)


def fish(world: World, spot: Spot, *extra: Any, sight: float = 2.5) -> Entity:
    return animal(world, spot, 8, Prey, Look("fish"), Speed(FISH_SPEED), Sight(sight), *extra)


def shark(world: World, spot: Spot, *extra: Any, sight: float = 5, energy: float = 5) -> Entity:
    kind = Predator, Target, Look("shark"), Speed(SHARK_SPEED), Sight(sight)
    return animal(world, spot, energy, *kind, *extra)


def plankton(world: World, spot: Spot) -> Entity:
    return world.spawn(Position([*spot, 0]), Velocity, Steering, Food, Look("plankton"), Speed(0.6))


def apart(number: int) -> list[Any]:
    """The tags that put every second animal in another table."""
    return [Glowing] * (number % 2)


def places(world: World, kind: Any) -> Array:
    found: Array = world.get(world.query(kind).entities(), Position)
    return found


def spots(points: Array) -> list[Spot]:
    return [(round(x, 2), round(y, 2)) for x, y, _ in points.tolist()]


def who(world: World) -> dict[str, list[Spot]]:
    return {"fish_at": spots(places(world, Prey)), "sharks_at": spots(places(world, Predator))}


def steer(answer: Answer, world: World, entity: Entity) -> Array:
    """The force that the answer adds to `entity`, in one frame."""
    everyone = world.query(Steering).entities()
    world.set(everyone, Steering(EARLIER))
    answer(world, DT)
    steering = world.get(entity, Steering)
    if not np.isfinite(steering).all():
        raise Wrong("The steering is not a finite number.", None, **who(world), got=steering)
    if not steering.any():
        raise Wrong("The force that an earlier system had added is gone.", None, **who(world))
    force: Array = np.round(steering - EARLIER, 5)
    return force


def points_along(force: Array, direction: Sequence[float]) -> bool:
    lengths = np.linalg.norm(force) * np.linalg.norm(direction)
    return bool(lengths > 0 and force @ [*direction, 0] > 0.95 * lengths)


def swim(world: World, entities: Any, top_speed: float) -> None:
    """The lesson's `swim`, in a sea with no edge."""
    velocity = world.get(entities, Velocity) + world.get(entities, Steering) * DT
    velocity *= top_speed / np.maximum(np.linalg.norm(velocity, axis=-1, keepdims=True), top_speed)
    position = world.get(entities, Position) + velocity * DT
    world.set(entities, Position(position), Velocity(velocity))
    world.set(world.query(Steering).entities(), Steering([0, 0, 0]))


def trails(paths: Iterable[tuple[Array, str]], note: str) -> Picture:
    """Where each animal swam, with the animal at the end of its line."""
    paths = list(paths)
    points = np.concatenate([path for path, _ in paths])[:, :2]
    low, high = points.min(axis=0), points.max(axis=0)
    scale = float(np.min([640, 190] / np.maximum(high - low, 1)))
    x, y = (low + high) / 2 * scale
    svg = Svg(height=270)
    pond = Pond(svg, 360 - x, 120 + y, scale)
    for path, color in paths:
        svg.polyline(map(pond.at, path[::3]), color, width=1)
        pond.fish(path[-1], path[-1] - path[-2], color, 34 if color == theme.ORANGE else 16)
    svg.text(360, 250, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(note)


def system_slips(steering: bool = False) -> list[Slip]:
    """The slips that any of the four systems can make."""
    errors = {
        "read-only": "A query's columns are read-only. Wrap the one that you change in `Write`.",
        "changed shape": "Record into `world.commands()`, and play it back after the loop.",
        "empty sequence": "There may be nothing to choose from. Test for that before `argmin`.",
        "values to unpack (expected 1": "A query gives a tuple for each table, and there may be "
        "several tables or none. Its `gather()` joins them.",
    }
    messages = {
        "earlier system": "Add to the steering with `+=`. Other systems have a say too.",
        "finite": "A distance of 0 makes 0 / 0. Divide by `np.maximum(distance, 1e-6)`.",
    }

    def on_error(words: str, advice: str) -> Slip:
        return Slip(advice, when=lambda a: words in str(a.error))

    slips = [on_error(*pair) for pair in errors.items()]
    return slips + [on_message(*pair) for pair in messages.items() if steering]


def on_message(words: str, advice: str) -> Slip:
    return Slip(advice, when=lambda a: words in a.message)


def fright(answer: Answer, *sharks: Spot, sight: float = 2.5, split: bool = False) -> Array:
    """The force on a fish at (1, 2), with sharks at these offsets from it."""
    world = World()
    if split:
        fish(world, (-9, -5), Glowing)
    me = fish(world, (1, 2), sight=sight)
    for number, (x, y) in enumerate(sharks):
        shark(world, (1 + x, 2 + y), *apart(number if split else 0))
    return steer(answer, world, me)


def flees_from_one(answer: Answer) -> None:
    for x, y in (-1, 0), (0.9, 1.2), (0, -2.3):
        force = fright(answer, (x, y))
        if not points_along(force, (-x, -y)):
            fault = "is not pushed straight away from the shark"
            if points_along(force, (x, y)):
                fault = "is pulled towards the shark"
            elif not force.any():
                fault = "sees a shark, but is not pushed at all"
            raise Wrong(f"The fish {fault}.", fish_at=(1, 2), shark_at=(1 + x, 2 + y), added=force)


def flees_only_what_it_sees(answer: Answer) -> None:
    fright(answer)
    for sight, distance in (2.5, 2.6), (1, 1.5), (6, 4):
        force = fright(answer, (-distance, 0), sight=sight)
        if force.any() != (distance < sight):
            fault = "is pushed by a shark beyond" if force.any() else "ignores a shark within"
            raise Wrong(f"The fish {fault} its sight.", sight=sight, distance=distance, added=force)


def fears_the_near_more(answer: Answer) -> None:
    near, far = (float(np.linalg.norm(fright(answer, (-x, 0)))) for x in (0.8, 2))
    if near <= far * 1.001:
        raise Wrong("A near shark should push harder than a far one.", from_near=near, from_far=far)


def flees_from_all(answer: Answer) -> None:
    for split in False, True:
        force = fright(answer, (-1, 0), (0, -2), (6, 0), split=split)
        if not force[0] > force[1] > 0:
            tables = " The fish are in two tables, and so are the sharks." if split else ""
            raise Wrong(
                f"Both near sharks should count: more to the right than up, but both.{tables}",
                offsets_to_the_sharks=[(-1, 0), (0, -2), (6, 0)],
                added=force,
            )


def only_wild_prey_flees(answer: Answer) -> None:
    world = World()
    shark(world, (0, 0))
    others = {
        "The player": fish(world, (1, 0), Input),
        "Plankton": plankton(world, (0, 1)),
        "Another shark": shark(world, (-1, 0)),
    }
    for name, entity in others.items():
        if (force := steer(answer, world, entity)).any():
            raise Wrong(f"{name} was pushed, and should be left alone.", added=force)


def shares_a_spot(answer: Answer) -> None:
    fright(answer, (0, 0))


def escapes_a_charge(answer: Answer) -> Picture:
    world = World()
    sides = [-0.45, -0.3, 0.3, 0.45]
    school = np.array([fish(world, (x * 0.7, y + x * 0.01)) for x in range(5) for y in sides])
    hunter = shark(world, (-3, 0))
    world.set(hunter, Velocity([SHARK_SPEED, 0, 0]))
    frames = []
    for _ in range(150):
        answer(world, DT)
        swim(world, school, FISH_SPEED)
        swim(world, hunter, SHARK_SPEED)
        frames.append(world.get(np.append(school, hunter), Position))
    *paths, charge = np.swapaxes(frames, 0, 1)
    bitten = [np.linalg.norm(path - charge, axis=1).min() < BITE for path in paths]
    colors = [theme.PURPLE if hit else theme.SKY for hit in bitten]
    note = f"{sum(bitten)} of {len(school)} fish came within the shark's bite."
    picture = trails([*zip(paths, colors, strict=True), (charge, theme.ORANGE)], note)
    if sum(bitten) > 2:
        raise Wrong(f"{note} At most 2 may.", picture)
    return picture


FLEE_PREDATORS = Exercise(
    id="flee_predators",
    lesson=LESSON,
    points=2,
    hints=[
        "Gather the predators first. `nearest` will not do, since every one in sight counts.",
        "Loop over `world.query(Position, Sight, Write(Steering), Prey, without=[Input])`, and "
        "inside that over the predators' positions. `position - predator` points away from one.",
        "Divide those offsets by their lengths (at least 1e-6), and multiply by a strength that "
        "fades with distance, such as `12 * np.maximum(sight - distance, 0)`. Add with `+=`.",
    ],
    cases=[
        scenario("one fish and one shark", flees_from_one),
        scenario("no shark, and sharks near the edge of sight", flees_only_what_it_sees),
        scenario("a shark 0.8 away, then one 2 away", fears_the_near_more),
        scenario("three sharks, as in the worked example", flees_from_all),
        scenario("the player, plankton and a second shark", only_wild_prey_flees),
        scenario("a shark at the very same spot", shares_a_spot),
        scenario("a shark charges at a school", escapes_a_charge),
    ],
    slips=[
        *system_slips(steering=True),
        on_message("towards the shark", "Away from it is the fish's position minus the shark's."),
        on_message(
            "not pushed at all",
            "Write into the query's column. `gather()` and `world.get` give only copies.",
        ),
        on_message(
            "straight away", "Add the push with `+=`, along the line from the shark to the fish."
        ),
        on_message("its sight", "Compare each distance with the `Sight` of the fish's own table."),
        on_message(
            "push harder",
            "An offset grows with distance. Scale it to length 1, then by something that shrinks.",
        ),
        on_message("two tables", "Loop over every table of fish, and `gather` the sharks."),
        on_message("Both near", "Add a push for every shark in sight, not only for the nearest."),
        on_message("The player was", "Leave the player out with `without=[Input]`."),
        on_message("left alone", "Only `Prey` flees. Put that tag in the query."),
        on_message(
            "At most 2", "The directions are right, but the fish are too calm. Push harder."
        ),
    ],
)


def expect_chase(answer: Answer, world: World, hunter: Entity, prey: int, why: str) -> None:
    """After one frame, the resting `hunter` is after the resting `prey`, or nobody for 0."""

    def name(entity: int) -> str:
        if entity == 0:
            return "nobody"
        if not world.alive(entity):
            return f"{int(entity)}, which is no living entity"
        return f"{Entity(entity)!r} at {spots(world.get([entity], Position))[0]}"

    force, target = steer(answer, world, hunter), world.get(hunter, Target)
    rows = {"this_shark": name(hunter), "its_sight": world.get(hunter, Sight), **who(world)}
    if target != prey:
        raise Wrong(why, None, **rows, expected_target=name(prey), got=name(target))
    if prey == 0 and force.any():
        raise Wrong("A shark with no target should not be pushed.", None, **rows, added=force)
    if prey != 0:
        offset = (world.get(prey, Position) - world.get(hunter, Position))[:2]
        if offset.any() and not points_along(force, offset):
            raise Wrong("The shark does not set off towards its target.", None, **rows, added=force)


def picks_the_nearest(answer: Answer) -> None:
    world = World()
    hunter = shark(world, (0, 1))
    fish(world, (-3, 1))
    plankton(world, (0, 2))
    expect_chase(answer, world, hunter, fish(world, (2, 1)), "It should pick the nearest prey.")


def hunts_only_what_it_sees(answer: Answer) -> None:
    world = World()
    hunter = shark(world, (0, 0))
    expect_chase(answer, world, hunter, 0, "With no prey in sight, the target should be 0.")
    prey = fish(world, (6, 0))
    expect_chase(answer, world, hunter, 0, "With no prey in sight, the target should be 0.")
    keen = shark(world, (-1, 0), sight=8)
    expect_chase(answer, world, keen, prey, "This shark has a longer sight, and sees the fish.")


def mid_chase(answer: Answer) -> tuple[World, Entity, Entity, Entity]:
    """A shark that has picked the first of two fish, though the second has since come nearer."""
    world = World()
    hunter, first, second = shark(world, (0, 0)), fish(world, (2, 0)), fish(world, (-3, 0))
    expect_chase(answer, world, hunter, first, "It should pick the nearest prey.")
    world.set(second, Position([-1, 0, 0]))
    return world, hunter, first, second


def keeps_its_target(answer: Answer) -> None:
    world, hunter, first, _ = mid_chase(answer)
    expect_chase(answer, world, hunter, first, "It should keep a target that it can still see.")
    world.add(first, Glowing)
    world.set(first, Position([0, 3, 0]))
    expect_chase(answer, world, hunter, first, "It should keep a target that has changed table.")


def outlives_its_target(answer: Answer) -> None:
    world, hunter, first, second = mid_chase(answer)
    world.destroy(first)
    fish(world, (2, 0))
    expect_chase(answer, world, hunter, second, "Its target is dead, so it should pick another.")
    world.destroy(world.query(Prey).entities())
    expect_chase(answer, world, hunter, 0, "Its target is dead, and no prey is left.")


def loses_its_target(answer: Answer) -> None:
    world, hunter, first, second = mid_chase(answer)
    world.set(first, Position([7, 0, 0]))
    expect_chase(answer, world, hunter, second, "It should give up a target that is out of sight.")
    world.remove(second, Prey)
    expect_chase(answer, world, hunter, 0, "It should give up a target that is no longer `Prey`.")


def hunts_across_tables(answer: Answer) -> None:
    world = World()
    hunters = [shark(world, (x, 0), *apart(n)) for n, x in enumerate((0, 4, 8))]
    prey = [fish(world, (0, 1)), fish(world, (4, -1), Input), fish(world, (8, 0), Glowing)]
    for hunter, its in zip(hunters, prey, strict=True):
        expect_chase(answer, world, hunter, its, "It should pick the nearest from all the tables.")


def catches_a_fish(answer: Answer) -> Picture:
    world = World()
    hunter, prey = shark(world, (-2, 0)), fish(world, (2, 0))
    world.set(hunter, Velocity([0, -SHARK_SPEED, 0]))
    frames, caught = [world.get([prey, hunter], Position)], False
    while not caught and len(frames) <= 6 / DT:
        outward = np.array([np.cos(len(frames) * DT), np.sin(len(frames) * DT), 0])
        world.set(prey, Position(2 * outward), Velocity(np.cross([0, 0, 2], outward)))
        answer(world, DT)
        swim(world, hunter, SHARK_SPEED)
        frames.append(world.get([prey, hunter], Position))
        caught = bool(np.linalg.norm(frames[-1][0] - frames[-1][1]) < BITE)
    note = f"The shark {'caught' if caught else 'had not caught'} the fish"
    note += f" after {(len(frames) - 1) * DT:.1f} seconds."
    picture = trails(zip(np.swapaxes(frames, 0, 1), (theme.SKY, theme.ORANGE), strict=True), note)
    if not caught:
        raise Wrong(note, picture)
    return picture


HUNT_PREY = Exercise(
    id="hunt_prey",
    lesson=LESSON,
    points=3,
    hints=[
        "Gather the prey's ids and positions once. There are few sharks, so a Python loop over "
        "the rows of each table of predators is fine.",
        "For one shark, work out the distance to every prey, and keep the rows that are in sight. "
        "If its target is among those ids, stay with that row. If not, take the nearest.",
        "Store `ids[row]` in `target[i]`, or 0 if no row is in sight. Then add something like "
        "`12 * direction - 2 * velocity[i]`, where `direction` has length 1.",
    ],
    cases=[
        scenario("two fish and some plankton", picks_the_nearest),
        scenario("no fish, and a fish far away", hunts_only_what_it_sees),
        scenario("another fish comes nearer than the target", keeps_its_target),
        scenario("the target dies, and a new fish takes its slot", outlives_its_target),
        scenario("the target gets away", loses_its_target),
        scenario("several tables, the player, and a fish on the spot", hunts_across_tables),
        scenario("a fish swims in a circle", catches_a_fish),
    ],
    slips=[
        *system_slips(steering=True),
        Slip(
            "A target can be dead, or 0. Test it before you ask the world about it.",
            when=lambda a: type(a.error).__name__ == "DeadEntityError",
        ),
        on_message(
            "the nearest prey",
            "Write the prey's id, not its row, into the column: `target[i] = ids[row]`.",
        ),
        on_message("in sight, the", "Prey counts only if it is nearer than the shark's `Sight`."),
        on_message("longer sight", "Read `Sight` from the query. Each table has its own."),
        on_message("should keep", "Look for a new target only when the old one is lost."),
        on_message("give up", "Test the old target in every frame: is it among the prey in sight?"),
        on_message("all the tables", "`gather` all the prey, the player too, before you search."),
        on_message(
            "set off", "Add a force along the target's position minus the shark's, with `+=`."
        ),
        on_message(
            "had not caught",
            "It turns too wide. Pull harder, or take off some of the shark's own velocity.",
        ),
    ],
)


def meal(
    about: str,
    sharks: list[float],
    prey: list[float],
    left: list[float],
    *outcomes: list[float],
    energy: float = 5,
    split: bool = False,
) -> Case:
    """Animals along a line. `outcomes` lists the right energies for the sharks."""

    def drive(answer: Answer) -> None:
        world = World()
        hunters = [
            shark(world, (x, 1), *apart(n * split), energy=energy) for n, x in enumerate(sharks)
        ]
        school = [fish(world, (x, 1), *[Input] * (n * split % 2)) for n, x in enumerate(prey)]
        bystanders = [*hunters, plankton(world, (0, 1))]
        answer(world, DT)
        given = {"sharks_at_x": sharks, "fish_at_x": prey, "energy_before": energy}
        if not all(map(world.alive, bystanders)):
            raise Wrong("Something that is not `Prey` was destroyed.", None, **given)
        alive = [x for x, entity in zip(prey, school, strict=True) if world.alive(entity)]
        if alive != left:
            fault = "The wrong fish was eaten."
            if len(alive) != len(left):
                fault = f"Too {'few' if len(alive) > len(left) else 'many'} fish were eaten."
            raise Wrong(fault, None, **given, should_be_left=left, left=alive)
        got = [float(world.get(hunter, Energy)) for hunter in hunters]
        if not any(np.allclose(got, outcome) for outcome in outcomes):
            fault = "The sharks' energies are wrong."
            if max(got) > FULL:
                fault = "A shark has more energy than `FULL`."
            elif np.allclose(got, energy):
                fault = "A fish was eaten, but no shark was fed."
            elif np.isclose(sum(got), (energy + MEAL) * len(got)) and len(outcomes) > 1:
                fault = "One fish fed more than one shark."
            raise Wrong(fault, None, **given, expected=outcomes[0], got=got)

    return scenario(about, drive)


EAT_PREY = Exercise(
    id="eat_prey",
    lesson=LESSON,
    points=3,
    hints=[
        "Gather both kinds, and ask `nearest` which fish each shark snaps at. Decide who gets "
        "what before you change anything.",
        "Several sharks may name the same row. Keep one claim for each: with a dict from the row "
        "to a shark, or with `np.unique(rows, return_index=True)`.",
        "With the winners' ids in `fed`, call `world.set(fed, Energy(...))` with the new energies, "
        "capped by `np.minimum`. Then `world.destroy` the caught fish.",
    ],
    cases=[
        meal("a fish within reach", [0], [0.3], [], [6]),
        meal("a fish just out of reach", [0], [0.6], [0.6], [5]),
        meal("two fish within reach", [0], [0.4, -0.2], [0.4], [6]),
        meal("a shark that is nearly full", [0], [0.3], [], [FULL], energy=FULL - 0.25),
        meal("the worked example", [-0.2, 0.3], [0], [], [6, 5], [5, 6]),
        meal("two sharks in different tables", [-0.2, 0.3], [0], [], [6, 5], [5, 6], split=True),
        meal("the player is nearer than a fish", [0], [0.4, -0.2], [0.4], [6], split=True),
        meal("no fish", [0], [], [], [5]),
        meal("no sharks", [], [0], [0], []),
        meal(
            "a busy sea",
            [9, 0, 4, 4.2, -6],
            [-6, 2, 4.1, 0.1, 7],
            [2, 7],
            [5, 6, 6, 5, 6],
            [5, 6, 5, 6, 6],
            split=True,
        ),
    ],
    slips=[
        *system_slips(),
        Slip(
            "Two sharks have claimed one fish. Keep one claim for each fish, and then destroy.",
            when=lambda a: "more than once" in str(a.error) or "was destroyed" in str(a.error),
        ),
        on_message("Too few", "If you record into a command buffer, remember to play it back."),
        on_message(
            "Too many",
            "A shark gets one fish at most: the nearest from all the tables, if within `BITE`.",
        ),
        on_message("wrong fish", "It takes the nearest prey from all the tables, the player too."),
        on_message("no shark was fed", "`gather()` and `get` give copies. Write with `world.set`."),
        on_message("than `FULL`", "Cap the new energy with `np.minimum`."),
        on_message(
            "more than one shark",
            "A second destroy is skipped, but a second meal is not. Keep one claim for each fish, "
            "across all the tables of sharks.",
        ),
    ],
)


def nursery(world: World, quota: int, cooldown: float = 0, look: str = "fish") -> Entity:
    """Add a prefab and its spawner."""
    body = Position, Velocity, Steering, Energy(FULL), Speed(FISH_SPEED), Sight(2.5)
    prefab = world.spawn(Prefab, Prey, Look(look), *body)
    return world.spawn(Template(prefab), Quota(quota), Cooldown(cooldown))


def count(world: World, look: str = "fish") -> int:
    return world.query(where=[Look(look)]).count()


def wave(about: str, living: int, quota: int, split: bool = False) -> Case:
    def drive(answer: Answer) -> None:
        world = World()
        nursery(world, quota)
        old = [fish(world, (n, 0), *apart(n * split)) for n in range(living)]
        plankton(world, (0, 0))
        answer(world, DT)
        expected, got = min(max(quota - living, 0), WAVE), count(world) - living
        if got != expected:
            size = "empty" if got == 0 else "too small" if got < expected else "too large"
            given = {"fish_before": living, "quota": quota}
            raise Wrong(f"The wave is {size}.", None, **given, expected=expected, got=got)
        new = np.setdiff1d(world.query(Prey, Energy, Velocity, Sight).entities(), old)
        if len(new) != expected or (world.get(new, Energy) != FULL).any():
            raise Wrong("The new fish are not copies of the prefab.")

    return scenario(about, drive)


def waves_keep_time(answer: Answer) -> None:
    world = World()
    nursery(world, 25, cooldown=0.75)
    nursery(world, 3, cooldown=0.25, look="eel")
    got = []
    for _ in range(8):
        answer(world, 0.5)
        got.append((count(world), count(world, "eel")))
    expected = [(number, 3) for number in (0, 10, 10, 20, 20, 25, 25, 25)]
    if got != expected:
        raise Wrong(
            "The counts of (fish, eels) after each step of 0.5 seconds are wrong.",
            quotas=(25, 3),
            first_cooldowns=(0.75, 0.25),
            expected=expected,
            got=got,
        )


def sea_map(born: Array, sharks: Array) -> Picture:
    svg = Svg(height=270)
    pond = Pond(svg, 360, 122, 15)
    svg.rect(180, 17, 360, 210, stroke=theme.GRID)
    for point in sharks:
        svg.circle(*pond.at(point), SAFE * pond.scale, theme.ORANGE, opacity=0.2)
        pond.fish(point, (1, 0), theme.ORANGE, 26)
    for point in born:
        svg.circle(*pond.at(point), 2.5, theme.SKY)
    note = "Each dot is a new fish. The discs round the sharks should be empty."
    svg.text(360, 250, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(note)


def births_are_scattered_and_safe(answer: Answer) -> Picture:
    world = World()
    nursery(world, 150)
    for number, spot in enumerate([(-7, 3), (0, -3), (7, 3)]):
        shark(world, spot, *apart(number))
    for _ in range(40):
        answer(world, 1.0)
    born, sharks = places(world, Prey), places(world, Predator)
    picture = sea_map(born, sharks)
    if len(born) != 150:
        raise Wrong("After 40 waves, the quota should be met.", picture, quota=150, fish=len(born))
    if (outside := born[~(np.abs(born) <= HALF).all(axis=1)]).size:
        raise Wrong("A fish was put outside the sea.", picture, at=outside[0])
    quarters = np.unique(born[:, :2] > 0, axis=0)
    if len(np.unique(born, axis=0)) < len(born) or len(quarters) < 4:
        raise Wrong("The fish should be scattered over the whole sea, each by itself.", picture)
    if (gap := np.linalg.norm(born[:, None] - sharks, axis=2).min()) < SAFE - 1e-4:
        raise Wrong("A fish was put too near a shark.", picture, distance=round(float(gap), 2))
    return picture


def nowhere_is_safe(answer: Answer) -> None:
    world = World()
    nursery(world, 5)
    for x in range(-12, 13, 4):
        for y in range(-6, 7, 4):
            shark(world, (x, y))
    answer(world, DT)
    if count(world):
        raise Wrong("A fish was put too near a shark. No place is safe, so none should come.")


RESPAWN_MISSING = Exercise(
    id="respawn_missing",
    lesson=LESSON,
    points=3,
    hints=[
        "Loop over `world.query(Template, Quota, Write(Cooldown))`, and then over the rows that "
        "are due. That loop is open while you spawn, so you need a command buffer.",
        "`world.get(template[i], Look)` is the prefab's look, and "
        "`world.query(where=[Look(look)]).count()` counts its kind. Keep the shortfall between 0 "
        "and `WAVE`.",
        "Draw `rng.uniform(-HALF, HALF, (wanted, 3))`, keep the rows that `nearest` puts at least "
        "`SAFE` from the predators, and record "
        "`commands.instantiate(template[i], len(places), Position(places))`.",
    ],
    cases=[
        wave("one fish is missing", living=0, quota=1),
        wave("some fish are there, in two tables", living=4, quota=7, split=True),
        wave("more are missing than one wave holds", living=2, quota=25),
        wave("the quota is met", living=3, quota=3),
        wave("there are more than the quota", living=5, quota=3),
        scenario("two spawners, for four seconds", waves_keep_time),
        scenario("where the new fish appear", births_are_scattered_and_safe),
        scenario("a sea full of sharks", nowhere_is_safe),
    ],
    slips=[
        *system_slips(),
        Slip(
            "With more than the quota, the shortfall is below 0. Make it 0.",
            when=lambda a: "negative dimensions" in str(a.error) or "count must" in str(a.error),
        ),
        Slip(
            "If no place is safe, drawing until one is never ends. Leave out the unsafe places.",
            when=lambda a: a.error is not None and a.case.description == "a sea full of sharks",
        ),
        on_message(
            "is empty", "Count only the prefab's `Look`, and play your command buffer back."
        ),
        on_message("The wave is", "A wave is the quota minus the living, and at most `WAVE`."),
        on_message("not copies", "`instantiate` copies every component of the prefab."),
        on_message(
            "(fish, eels)",
            "Each spawner counts its own look, and has its own cooldown: take `dt` off in the "
            "column, test with `<= 0`, and then set it to 1.",
        ),
        on_message("outside the sea", "Draw from `-HALF` to `HALF`, which also keeps z at 0."),
        on_message("scattered", "Draw a new place for every copy, from `-HALF` to `HALF`."),
        on_message("too near", "Test each place against the predators of all the tables."),
    ],
)
