import graphlib

import numpy as np

from course.ecs import Maybe, Write, component, tag
from tests.lessons.harness import Proof, prove

Velocity = component("Velocity", np.float32, 3)
Mass = component("Mass", np.float32)
Sheltered = tag("Sheltered")


def name_by_name(archetypes, required, without):
    for position, has in enumerate(archetypes):
        asleep = "Disabled" in has and "Disabled" not in required
        if all(n in has for n in required) and not any(n in has for n in without) and not asleep:
            yield position


def not_all_excluded(archetypes, required, without):
    return [i for i, a in enumerate(archetypes) if required <= a and not (without and without <= a)]


def forgets_disabled(archetypes, required, without):
    return [i for i, a in enumerate(archetypes) if required <= a and not without & a]


def spoils_without(archetypes, required, without):
    without |= {"Disabled"} - required
    return forgets_disabled(archetypes, required, without)


def two_queries(world, dt):
    for (velocity,) in world.query(Write(Velocity), without=[Sheltered, Mass]):
        velocity += [2 * dt, 0, 0]
    for velocity, mass in world.query(Write(Velocity), Mass, without=[Sheltered]):
        velocity += np.outer(1 / mass, [2 * dt, 0, 0])


def wind(*terms, without=(Sheltered,), mass_of=lambda mass: 1 if mass is None else mass):
    def answer(world, dt):
        for velocity, mass in world.query(*terms, without=without):
            velocity[:, 0] += 2 * dt / mass_of(mass)

    return answer


def row_by_row(world, dt):
    for velocity, mass in world.query(Write(Velocity), Maybe(Mass), without=[Sheltered]):
        for row in range(len(velocity)):
            velocity[row, 0] += 2 * dt / (1 if mass is None else mass[row])


def by_edges(versions, since, capacity, count):
    edges = np.flatnonzero(np.diff(np.array(versions) > since, prepend=False, append=False))
    return np.minimum(edges * capacity, count).reshape(-1, 2)


def unjoined(versions, since, capacity, count):
    return [(c * capacity, (c + 1) * capacity) for c, v in enumerate(versions) if v > since]


def by_counting(after):
    waits = {name: {other for other in after[name] if other in after} for name in after}
    order = []
    for _ in after:
        name = [len(others) for others in waits.values()].index(0)  # ValueError in a circle.
        order.append(list(waits)[name])
        waits = {k: others - {order[-1]} for k, others in waits.items() if k != order[-1]}
    return order


def all_ready_at_once(after):
    order = []
    while len(order) < len(after):
        order += [n for n in after if n not in order and set(after[n]) <= set(order)]
    return order


def first_ready(after, known_only):
    order = []
    while len(order) < len(after):
        for name in after:
            needs = set(after[name]) & set(after) if known_only else set(after[name])
            if name not in order and needs <= set(order):
                order.append(name)
                break
    return order


def depth_first(after):
    def visit(name):
        return [earlier for other in after[name] for earlier in visit(other)] + [name]

    return list(dict.fromkeys(earlier for name in after for earlier in visit(name)))


test_proofs = prove(
    Proof(
        "matching_tables",
        right=[name_by_name],
        wrong=[
            (not_all_excluded, "One excluded component is enough"),
            (forgets_disabled, "A table with `Disabled` is left out"),
            (lambda a, r, w: forgets_disabled(a, r, w | {"Disabled"}), "does get the disabled"),
            (
                lambda tables, r, w: [i for i, has in enumerate(tables) if r < has],
                "has 0 items, but it should have 1",
            ),
            (spoils_without, "changed `without`"),
            (lambda a, r, w: name_by_name(a, r, w - r), "both required and excluded"),
        ],
    ),
    Proof(
        "apply_wind",
        right=[two_queries],
        wrong=[
            (wind(Velocity, Maybe(Mass)), "needs `Write(...)`"),
            (wind(Write(Velocity), Mass), "skips the entities that have none"),
            (wind(Write(Velocity), Maybe(Mass), without=()), "Leave the sheltered"),
            (wind(Write(Velocity), Maybe(Mass), mass_of=lambda m: m or 1), "`mass is None`"),
            (wind(Write(Velocity), Maybe(Mass), mass_of=lambda m: 1), "The mass is left out"),
            (row_by_row, "a whole column at once"),
        ],
    ),
    Proof(
        "changed_runs",
        right=[by_edges],
        wrong=[
            (unjoined, "Join them"),
            (lambda v, since, *sizes: by_edges(v, since - 1, *sizes), "Compare with `>`"),
            (lambda v, since, capacity, _: by_edges(v, since, capacity, 10**6), "past `count`"),
            (lambda v, since, *_: by_edges(v, since, 1, 10**6), "chunk numbers"),
        ],
    ),
    Proof(
        "order_systems",
        right=[by_counting],
        wrong=[
            (
                lambda after: sorted(after, key=lambda n: len(after[n])),
                "is 'splash', but it should be 'fly'",
            ),
            (all_ready_at_once, "is 'draw', but it should be 'fly'"),
            (depth_first, "is 'fall', but it should be 'draw'"),
            (lambda after: first_ready(after, known_only=False), "Do not wait for it"),
            (lambda after: first_ready(after, known_only=True), "Raise `ValueError`"),
            (lambda after: graphlib.TopologicalSorter(after).static_order(), "off limits"),
        ],
    ),
)
