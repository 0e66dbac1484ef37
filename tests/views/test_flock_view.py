import numpy as np
import pytest

from course.boids import Flock, Params
from course.views.flock import FlockView


def test_the_sliders_set_the_rules_and_outlast_a_new_flock():
    view = FlockView(50, make=lambda n: Flock(n, Params(cohesion_weight=30)))
    assert view.controls["cohesion"].value == 30
    for label, value in (("separation", 1), ("alignment", 7), ("field of view", 45)):
        view.controls[label].value = value
    wanted = Params(separation_weight=1, alignment_weight=7, cohesion_weight=30, neighbor_fov=45)
    assert view.flock.params == wanted
    view.controls["fish"].value = 300
    assert (len(view.flock), view.flock.params, view.error) == (300, wanted, None)
    view.close()


def test_a_step_function_moves_the_fish_and_reset_puts_them_back():
    def drift(positions, velocities, dt):
        positions += velocities * dt

    view = FlockView(20, step=drift)
    start = view.flock.positions.copy()
    view.step()
    np.testing.assert_allclose(view.flock.positions, start + view.flock.velocities / 60, atol=1e-6)
    assert "separation" not in view.controls
    view.reset()
    np.testing.assert_array_equal(view.flock.positions, start)


def test_the_step_time_of_one_flock_is_not_shown_for_the_next():
    view = FlockView(20, step=lambda positions, velocities, dt: None)
    view.step()
    assert "step" in view._status()
    view.controls["fish"].value = 300
    assert "step" not in view._status()


def test_fish_that_turn_to_nan_are_reported():
    view = FlockView(20, step=lambda positions, velocities, dt: positions[3].fill(np.nan))
    view.step()
    assert "positions[3] is [nan, nan, nan]" in view._repr_mimebundle_()["text/plain"]


def test_each_flock_is_closed_once_it_is_replaced_and_kept_if_its_successor_fails():
    closed = []

    class Tank:
        def __init__(self, count):
            if count > 300:
                raise MemoryError("too many")
            self.count = count

        def close(self):
            closed.append(self.count)

    view = FlockView(100, make=Tank)
    view.controls["fish"].value = 300
    view.controls["fish"].value = 1000
    assert (closed, view.flock.count, str(view.error)) == ([100], 300, "too many")
    view.close()
    assert closed == [100, 300]


def test_under_a_grader_no_flock_is_made(monkeypatch):
    monkeypatch.setenv("COURSE_GRADING", "1")
    made = []
    assert list(FlockView(10_000, make=made.append)._repr_mimebundle_()) == ["text/plain"]
    assert made == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": -1}, "count must be 0 or more"),
        ({"count": 10**9}, "count must be at most"),
        ({"make": Flock, "step": print}, "not both"),
        ({"step": 3}, "step must be a function"),
        ({"step": print, "box_size": float("nan")}, "box_size must be a finite"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        FlockView(**options)
