"""Random frames of systems that use jobs, command buffers and change filters, against dicts."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course.ecs import Entity, World, Write, component, system
from tests.ecs.kinds import Enemy, Wide

# With one row to a chunk a filter must be exact. With four, it may show a row's neighbours too.
Huge = component("Huge", np.int32, 3000)

steps = st.tuples(
    st.sampled_from(["look", "bump", "spawn", "set", "tag", "destroy"]),
    st.sampled_from(["directly", "buffer", "job"]),
    st.integers(0, 20),
)
scripts = st.lists(steps, max_size=4)
turns = st.tuples(st.sampled_from([0, 1, 2, None]), scripts, st.sampled_from([False] * 7 + [True]))


class Model:
    def __init__(self, kind, threads):
        self.kind, self.world = kind, World(threads)
        self.values = dict.fromkeys(self.world.spawn_batch(9, kind).tolist(), 0)
        self.systems, self.due, self.allowed, self.shown = {}, {}, {}, []
        for name in range(3):
            self.replace(name)

    def replace(self, name):
        def run(world, script):
            due, self.due[name] = self.due[name], set()
            allowed, self.allowed[name] = self.allowed[name], set()
            for verb, how, pick in script:
                if verb == "look":
                    self.look(how, due | self.due[name], allowed | self.allowed[name] | own)
                else:
                    own.update(self.act(name, verb, how, pick))
            own.clear()

        own, run.__name__ = set(), f"system_{name}"
        self.systems[name] = system(writes=[self.kind])(run)
        self.world.systems.add(self.systems[name])
        self.due[name], self.allowed[name] = set(self.values), set(self.values)

    def look(self, how, due, allowed):
        shown, query = [], self.world.query(Entity, self.kind, changed=[self.kind])

        def note(ids, values):
            shown.extend(zip(ids.tolist(), values[:, -1].tolist(), strict=True))

        if how == "job":
            query.schedule(note, after=self.world.scheduler.pending)
        else:
            for columns in query:
                note(*columns)
        self.shown.append((shown, dict(self.values), due & self.values.keys(), allowed))

    def changed(self, entities, but=None):
        for name in self.systems.keys() - {but}:
            self.due[name].update(entities)
            self.allowed[name].update(entities)
        return entities

    def act(self, name, verb, how, pick):
        """Take one step in both the world and the model. Give the rows that it changed."""
        world, kind, earlier = self.world, self.kind, self.world.scheduler.pending
        if verb == "bump":
            if how == "job":
                world.query(Write(kind)).schedule(lambda a: np.add(a, 1, out=a), after=earlier)
            else:
                for (values,) in world.query(Write(kind)):
                    values += 1
            self.values = {entity: value + 1 for entity, value in self.values.items()}
            return self.changed(list(self.values), but=name)
        if not self.values:
            verb, how = "spawn", "directly"
        entity = sorted(self.values)[pick % len(self.values)] if self.values else None
        value, made = kind(np.full(kind.shape, pick)), []
        change = {
            "spawn": lambda target: made.append(target.spawn(value)),
            "set": lambda target: target.set(entity if pick % 2 else [entity], value),
            "tag": lambda target: target.add(entity, Enemy),
            "destroy": lambda target: target.destroy(entity if pick % 2 else [entity]),
        }[verb]
        rows = {other: world.locate(other) for other in self.values}
        commands = world.commands()
        if how == "job":
            record = lambda ids, _: entity in ids and change(commands)  # noqa: E731
            world.query(Entity, kind).schedule(record, after=earlier)
        else:
            change(world if how == "directly" else commands)
        if how != "directly":
            made[:] = map(commands.playback().resolve, made)
        if verb == "destroy":
            del self.values[entity]
        elif verb != "tag":
            self.values[int(made[0]) if made else entity] = pick
        arrived = self.changed([e for e in self.values if rows.get(e) != world.locate(e)])
        if verb == "set":
            return self.changed([entity], but=name if how == "directly" else None)
        return arrived


@pytest.mark.parametrize(("kind", "threads"), [(Huge, 1), (Huge, 3), (Wide, 2)])
@settings(max_examples=max(150, settings().max_examples))
@given(st.lists(turns, min_size=4, max_size=12))
def test_every_change_is_shown_with_its_value_and_nothing_else_is(kind, threads, frames):
    model = Model(kind, threads)
    for name, script, replaced in frames:
        if name is None:  # Outside any system.
            model.world.scheduler.complete_all()
            for step in script:
                if step[0] != "look":
                    model.act(None, *step)
            continue
        if replaced:
            model.replace(name)
        model.systems[name](model.world, [("look", "job", 0), *script])
    model.world.scheduler.complete_all()
    for shown, values, due, allowed in model.shown:
        assert len(dict(shown)) == len(shown) and dict(shown).items() <= values.items()
        assert due <= dict(shown).keys()
        assert kind is Wide or dict(shown).keys() <= allowed
    ids, values = model.world.query(Entity, kind).gather()
    assert dict(zip(ids.tolist(), values[:, -1].tolist(), strict=True)) == model.values
