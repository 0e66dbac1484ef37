from course.ecs import World, system
from course.views.live import Frame, LiveView
from course.views.scene import Particles, Scene
from course.views.switches import SystemSwitches


@system
def drift(world, dt):
    pass


def test_a_switch_acts_at_once_and_carries_over_to_a_new_world():
    worlds = [World(), World()]
    for world in worlds:
        world.systems.add(drift)
    switches = SystemSwitches(lambda: worlds[0])
    view = LiveView(lambda dt: None, lambda: Frame(""), controls=list(switches), alt="Nothing.")
    view.controls["drift"].value = False
    assert not worlds.pop(0).systems.enabled(drift)
    switches.apply()
    assert not worlds[0].systems.enabled(drift)


def test_a_flat_scene_is_as_large_as_its_longer_side_needs():
    sizes = [Scene.flat([Particles()], *size).box_size for size in [(24, 14), (10, 14), (48, 14)]]
    assert sizes == [14, 14, 28]
