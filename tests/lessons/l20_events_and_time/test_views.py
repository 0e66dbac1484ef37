import numpy as np

from course.lessons.l20_events_and_time.views import two_machines
from tests.lessons.harness import code_cells


def test_the_lessons_two_machines_drift_apart_unless_the_step_is_fixed():
    cells, names = code_cells("notebooks", "20_events_and_time"), {"np": np}
    for cell in cells:
        if "from course.ecs" in cell or "def make_box" in cell:
            exec(cell, names)
    view = two_machines(names["make_box"], names["Position"])
    for fixed, words in (False, "apart"), (True, "exactly together"):
        view.controls["fixed step"].value = fixed
        for _ in range(240):
            view.step()
        assert words in view._draw().status
