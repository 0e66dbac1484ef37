import numpy as np
import pytest

from course.boids import Flock, Params
from course.lessons.l11_neighbors.views import walled_tank
from course.lessons.l12_flocking.views import (
    alignment_and_gap,
    arrow_wires,
    rules_view,
)

RULES = ("cohesion", "alignment", "separation")


@pytest.mark.parametrize("rule", RULES)
def test_one_switch_gives_one_rule_and_the_arrows_are_its_force(rule):
    view = rules_view(on=[])
    view.controls[rule].value = True
    view.step()
    view._repr_mimebundle_()
    assert view.error is None

    def after_a_step(**changes):
        weights = {f"{name}_weight": 0 for name in RULES if name != rule}
        flock = Flock(100, Params(**weights | changes), method="objects")
        flock.step(1 / 60)
        return flock.velocities

    np.testing.assert_allclose(view.flock.velocities, after_a_step(), atol=1e-4)
    free = after_a_step(min_speed=0) - after_a_step(min_speed=0, **{f"{rule}_weight": 0})
    inside = np.abs(view.flock.positions).max(axis=1) < 2.4  # The others may have bounced.
    np.testing.assert_allclose(view.forces[rule][inside], 60 * free[inside], atol=1e-3)
    assert len(view.arrows.rows) == 5 * view.forces[rule][:12].any(axis=1).sum() > 0
    view.controls["force arrows"].value = False
    view._repr_mimebundle_()
    assert len(view.arrows.rows) == 0
    view.close()


def test_a_rule_switched_on_in_a_pause_draws_its_arrows_and_moves_no_fish():
    view = rules_view(on=[])
    view.step()
    places = view.flock.positions.copy()
    view.controls["separation"].value = True
    view._repr_mimebundle_()
    assert view.forces["separation"].any()
    assert len(view.arrows.rows) > 0
    np.testing.assert_array_equal(view.flock.positions, places)
    view.close()


def test_a_learners_rule_steers_and_the_status_says_so():
    def rise(position, neighbors, acceleration, positions, weight):
        acceleration[:, 1] += 1000

    view = rules_view(cohesion=rise, alignment=None)
    view.step()
    view._repr_mimebundle_()
    assert np.median(view.flock.velocities[:, 1]) > 4
    assert view._frame.status == "running your cohesion; the course stands in for alignment"
    view.close()


def test_a_learners_walls_push_the_flock():
    view = walled_tank(lambda position, acceleration, *_: acceleration[:, 0].fill(1000))
    view.step()
    assert np.median(view.flock.velocities[:, 0]) > 4
    view.close()


def test_an_unknown_rule_is_refused():
    with pytest.raises(ValueError, match="no rule 'cohesian'"):
        rules_view(cohesian=None)
    with pytest.raises(ValueError, match="no rule 'walls'"):
        rules_view(on=["walls"])


def test_alignment_counts_only_fish_that_are_near_each_other():
    positions = np.array([[0, 0, 0], [0.5, 0, 0], [9, 0, 0.0]])
    velocities = np.array([[2, 0, 0], [3, 4, 0], [-1, 0, 0.0]])
    assert alignment_and_gap(positions, velocities) == pytest.approx((0.6, 0.5))
    assert alignment_and_gap(positions * 10, velocities) == (0, 5)


def test_an_arrows_wires_meet_at_its_tip_and_no_force_has_none():
    wires = arrow_wires(np.ones((2, 3)), np.array([[0, 2, 0], [0, 0, 0.0]]))
    assert wires[:, 1].tolist() == [[1, 3, 1]] * 5
