import pytest

from course.ecs import Prefab, World, Write
from course.lessons.l07_shared_components.views import (
    Distance,
    Speed,
    chunk_race,
    index_panel,
    race_view,
)
from tests.views.front_end import card_of


def after(panel, school, depth):
    panel.controls[f"school {school}"].value = depth
    assert panel.error is None
    return panel._still()


def test_the_panel_shows_indices_being_reused():
    panel = index_panel()
    for school, depth, live in [
        ("a", 1, {1: 1}),
        ("a", 16, {1: 16}),
        ("a", 1023, {1: 1023}),
        ("b", 1, {1: 1023, 2: 1}),
        ("b", 1023, {1: 1023}),
    ]:
        assert f"The live indices are {live}." in after(panel, school, depth)
    assert ">1,000<" in panel._still()
    assert ">a, b<" in panel._still()


def test_prefabs_hold_the_indices_until_they_are_switched_off():
    panel = index_panel()
    after(panel, "a", 16)
    panel.controls["pin the values with prefabs"].value = True
    assert "{1: 16, 2: 1, 3: 1023}" in after(panel, "a", 1023)
    panel.controls["pin the values with prefabs"].value = False
    assert "{3: 1023}" in panel._still()


def test_the_menus_come_before_the_picture():
    classes = [child._dom_classes[0] for child in card_of(index_panel()).children]
    assert classes.index("course-controls") < classes.index("course-panel")


def test_the_race_measures_each_lane_and_marks_the_wrong_one():
    world = World()
    world.spawn(Prefab, Distance, Speed(7.0))
    world.spawn(Distance(19.99), Speed(2.0))
    world.spawn(Distance, Speed(0.5))

    def all_at_two(world, dt):
        for (distances,) in world.query(Write(Distance)):
            distances += 2 * dt

    assert race_view(world, all_at_two)._still().alt == (
        "A race. Speed(2.0) at index 2 swims at 2.0. Speed(0.5) at index 3 swims at 2.0: wrong."
    )


def test_a_race_whose_function_raises_stays_paused():
    view = race_view(World(), lambda world, dt: 1 / 0)
    assert isinstance(view.error, ZeroDivisionError)
    assert not view.playing
    with pytest.raises(TypeError, match="a world and a function"):
        race_view(World(), None)


def test_in_the_chunk_race_only_the_unpinned_school_stands_still():
    alt = chunk_race(None)._still().alt
    assert alt.count("swims at") == 3
    assert "wrong" not in alt
    assert "Speed(5.0) at index 4 stands still" in alt
    assert chunk_race(lambda *args: 0)._still().alt.count("stands still") == 4
