import heapq

import numpy as np

from course.ecs import Entity, Write, component
from tests.lessons.harness import Proof, prove

Life = component("Life", np.float32)
Follows = component("Follows", Entity)


def by_get_and_set(world, commands, dt):
    sparks = world.query(Life).entities()
    left = world.get(sparks, Life) - dt
    world.set(sparks, Life(left))
    commands.destroy(sparks[left <= 0])


def ageing(then):
    def answer(world, commands, dt):
        for entities, life in world.query(Entity, Write(Life)):
            life -= dt
            then(world, commands, entities, life)

    return answer


def plays_back(world, commands, dt):
    by_get_and_set(world, commands, dt)
    commands.playback()


def looks_first(world, commands, dt):
    for entities, life in world.query(Entity, Write(Life)):
        commands.destroy(entities[life <= 0])
        life -= dt


def join(commands):
    batches = []
    for *_, verb, entity in commands:
        if batches and batches[-1][0] == verb:
            batches[-1] = [verb, (*batches[-1][1], entity)]
        else:
            batches.append([verb, (entity,)])
    return batches


def numbered(buffers):
    return sorted(
        (key, b, n, verb, entity)
        for b, buffer in enumerate(buffers)
        for n, (key, verb, entity) in enumerate(buffer)
    )


def by_verb(buffers):
    batches = {}
    for *_, verb, entity in numbered(buffers):
        batches.setdefault(verb, []).append(entity)
    return list(batches.items())


def player(leaders=True, test=lambda world, given, real: world.alive(real), put="add"):
    def answer(world, commands):
        notes = {}
        for verb, *ids in commands:
            real = [notes.get(each, each) for each in ids]
            if verb == "spawn":
                notes[ids[0]] = world.spawn_batch(1)[0]
            elif verb == "destroy" and test(world, ids[0], real[0]):
                world.destroy(real[0])
            elif test(world, ids[0], real[0]):
                getattr(world, put)(real[0], Follows(real[1] if leaders else ids[1]))
        return notes

    return answer


def needs_a_living_leader(world, commands):
    notes = {}
    for verb, *ids in commands:
        real = [notes.get(each, each) for each in ids]
        if verb == "spawn" or all(map(world.alive, real)):
            notes |= player()(world, [(verb, *real)])
    return notes


def stops_at_zero(world, commands, entities, life):
    life[life < 0] = 0
    commands.destroy(entities[life == 0])


test_proofs = prove(
    Proof(
        "record_expired",
        right=[by_get_and_set],
        wrong=[
            (ageing(lambda w, c, e, life: w.destroy(e[life <= 0])), "acts at once"),
            (ageing(lambda w, c, e, life: c.destroy(e[life < 0])), "exactly 0"),
            (ageing(lambda w, c, e, life: [c.destroy(x) for x in e[life <= 0]]), "one command"),
            (plays_back, "the caller's job"),
            (looks_first, "Take `dt` off first"),
            (ageing(stops_at_zero), "Let a life go below 0"),
        ],
        slow=True,
    ),
    Proof(
        "merge_buffers",
        right=[lambda buffers: join(numbered(buffers))],
        wrong=[
            (lambda buffers: join(sorted(c for b in buffers for c in b)), "by the key alone"),
            (lambda buffers: join(c for b in buffers for c in b), "Sort them all"),
            (lambda buffers: join(heapq.merge(*buffers, key=lambda c: c[0])), "one buffer's keys"),
            (by_verb, "Only neighbours"),
        ],
    ),
    Proof(
        "play_placeholders",
        right=[player()],
        wrong=[
            (player(leaders=False), "The leader can be a placeholder"),
            (player(test=lambda world, given, real: world.alive(given)), "never alive"),
            (player(test=lambda *_: True), "skip the command"),
            (needs_a_living_leader, "stored like any other"),
            (player(put="set"), "Use `world.add`"),
            (lambda world, commands: world.commands(), "off limits"),
        ],
        slow=True,
    ),
)
