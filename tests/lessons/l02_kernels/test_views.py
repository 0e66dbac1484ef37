import numpy as np
import pytest

from course.lessons.l01_objects_and_arrays.views import whirlpool
from course.lessons.l02_kernels.views import bouncing_tank, ladder_view


def test_the_whirlpool_runs_the_learners_clamp_or_else_the_courses():
    for clamp, low, high in ((None, 2, 5), (lambda v, low, high: np.zeros_like(v), 0, 0)):
        view = whirlpool(clamp)
        view.step()
        speeds = np.linalg.norm(view.flock.velocities, axis=1)
        view.close()
        assert low - 1e-5 <= speeds.min() <= speeds.max() <= high + 1e-5


def test_the_tank_runs_the_learners_bounce_or_else_the_courses():
    for bounce, escapes in ((None, False), (lambda p, v, size: None, True)):
        view = bouncing_tank(bounce)
        for _ in range(30):
            view.step()
        assert (np.abs(view.flock.positions).max() > 5) == escapes
        view.close()


def test_the_ladder_starts_with_its_first_mover():
    shapes = []
    view = ladder_view({"first": lambda p, v, dt: shapes.append(p.shape), "second": print})
    view.step()
    view.close()
    assert shapes == [(1000, 3)]
    with pytest.raises(ValueError, match="dict of functions"):
        ladder_view({})
