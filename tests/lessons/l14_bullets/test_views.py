import numpy as np
import pytest

from course.ecs import World
from course.lessons.l14_bullets.views import BarrageDesigner, access_picture, field_picture
from course.lessons.l15_collisions.views import governor_picture, shot_panel
from course.shooter import Game, Ring, RingBarrage


def test_the_designers_sliders_change_the_shared_value():
    view = BarrageDesigner(RingBarrage(Ring(count=5)), sliders={"count": (1, 9), "speed": (1, 4)})
    view.controls["count"].value = 7
    for _ in range(2):
        for _ in range(20):
            view.step()
        assert (view.game.bullet_count, view.error) == (7, None)
        assert "enemies: 1 · bullets: 7" in field_picture(view.game.world).alt
        view.reset()
    view.close()


def test_the_designer_refuses_what_it_cannot_tune():
    with pytest.raises(ValueError, match="no field 'arms'"):
        BarrageDesigner(RingBarrage(Ring()), sliders={"arms": (1, 9)})
    with pytest.raises(TypeError, match="shared value"):
        BarrageDesigner(Ring())


def test_the_access_table_tells_what_systems_declare():
    assert "damage_tint reads nothing and writes Tint." in access_picture(Game().world).alt
    with pytest.raises(ValueError, match="no systems"):
        access_picture(World())


def test_the_shot_panel_shows_tunnelling_by_the_learners_test():
    panel = shot_panel({"mine": lambda start, end, center, radius: np.hypot(*end) <= radius})
    assert "mine: a hit" in panel._still().alt
    panel.controls["speed"].value = 110
    assert "straight through" in panel._still().alt
    panel.controls["aim"].value = 0.6
    assert "a miss" in panel._still().alt
    panel.close()


def test_the_governor_picture_counts_changes():
    gates = {"plain": [True, False, True], "steady": [True, True, False]}
    assert "plain: 2 changes. steady: 1 change." in governor_picture([1, 2, 1], gates).alt
    with pytest.raises(ValueError, match="one True or False for each"):
        governor_picture([1], gates)
