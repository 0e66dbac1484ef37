import numpy as np
import pytest

from course.ecs import Disabled, Prefab, World, Write, system, tag
from course.lessons.l05_queries_and_systems.views import (
    Life,
    Mass,
    Sheltered,
    windy_fountain,
)
from course.lessons.l06_command_buffers.fountain import spark_fountain
from course.views.fountain import FountainView, Position


@system(writes=[Position])
def rise(world, dt):
    for (position,) in world.query(Write(Position)):
        position[:, 1] += dt


def make():
    world = World()
    world.spawn(Position([1, 0, 0]))
    world.spawn(Position([2, 0, 0]), tag("<Wet>"))
    world.spawn(Position, Prefab)
    world.spawn(Position, Disabled)
    world.spawn()
    world.systems.add(rise)
    return world


def heights(view):
    return view.world.get(view.world.query(Position).entities(), Position)[:, 1].tolist()


def test_a_switch_stops_its_system_and_outlasts_a_reset():
    view = FountainView(make)
    before = heights(view)
    view.step()
    assert heights(view) == pytest.approx([height + 1 / 60 for height in before])
    view.controls["rise"].value = False
    view.reset()
    view.step()
    assert (heights(view), view.error) == ([0, 0], None)


def test_it_draws_what_queries_see_with_a_colour_for_each_table():
    view = FountainView(make)
    frame = view._show()
    assert view._balls.rows[:, 0].tolist() == [1, 2]
    assert len(set(view._balls.rows[:, 4])) == 2
    assert frame.status == "2 entities"
    assert "&lt;Wet&gt;" in frame.picture.inline()


def test_an_empty_world_draws_nothing():
    assert FountainView(World)._show().status == "0 entities"


def test_a_system_that_raises_shows_in_the_view():
    @system
    def divide(world, dt):
        return 1 / 0

    def broken():
        world = World()
        world.systems.add(divide)
        return world

    assert isinstance(FountainView(broken).error, ZeroDivisionError)


@pytest.mark.parametrize(("given", "mend"), [(World(), "not FountainView"), (dict, "return world")])
def test_it_needs_a_function_that_returns_a_world(given, mend):
    with pytest.raises(TypeError, match=mend):
        FountainView(given)


def test_under_a_grader_no_world_is_made(monkeypatch):
    monkeypatch.setenv("COURSE_GRADING", "1")
    assert list(FountainView(lambda: 1 / 0)._repr_mimebundle_()) == ["text/plain"]


def test_the_wind_sorts_the_drops_by_mass():
    world = windy_fountain(None).world
    queries = (
        world.query(Position, Sheltered),
        world.query(Position, Mass),
        world.query(Position, without=[Mass, Sheltered]),
    )
    sheltered, heavy, light = (world.get(q.entities(), Position)[:, 0].mean() for q in queries)
    assert abs(sheltered) < 0.1
    assert light == pytest.approx(2 * heavy, rel=0.2)
    assert light > 1


def test_the_learners_answer_drives_each_fountain():
    calm = windy_fountain(lambda world, dt: None)
    assert abs(calm.world.get(calm.world.query(Position).entities(), Position)[:, 0].mean()) < 0.1
    assert "your apply_wind" in calm._show().status
    ours, immortal = spark_fountain(None), spark_fountain(lambda world, commands, dt: None)
    assert len(ours.world) < len(immortal.world)
    assert np.all(ours.world.get(ours.world.query(Life).entities(), Life) > 0)
