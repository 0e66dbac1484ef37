import numpy as np
import pytest

from course.ecs import component, tag
from course.lessons.l06_command_buffers.views import playback_panel

Life = component("Life", np.float32)
Wet = tag("Wet")
START = {"a": [Life(3)], "<b>": [Life(0)]}
SCRIPT = [
    (3, "set", "a", Life(9)),
    (1, "destroy", "<b>"),
    (1, "spawn", "puff", Life(1)),
    (2, "add", "<b>", Wet),
    (0, "set", "a", Life(4)),
]


def press(panel, label, times=1):
    for _ in range(times):
        panel.controls[label].click()
    assert panel.error is None
    return panel._still()


def test_it_steps_forward_and_back_and_stops_at_both_ends():
    panel = playback_panel(START, SCRIPT)
    assert "0 applied, 0 skipped, 5 to go" in press(panel, "Back").alt
    assert "puff was placeholder 1. From now on that means 1v2" in press(panel, "Next", 3).alt
    assert "Skipped: <b> (1v1) is dead. Its slot now belongs to puff" in press(panel, "Next").alt
    assert "4 applied, 1 skipped, 0 to go" in press(panel, "Next", 9).alt
    assert "1 to go" in press(panel, "Back").alt
    assert "5 to go" in press(panel, "Restart").alt


def test_the_order_decides_which_set_wins():
    panel = playback_panel(START, SCRIPT)
    assert ">9<" in press(panel, "Next", 5).inline()
    panel.controls["sort by key"].value = False
    picture = panel._still().inline()
    assert ">4<" in picture
    assert ">9<" not in picture
    assert "<b>" not in picture


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([], "number of commands"),
        ([(0, "destroy", "a")] * 17, "at most 16"),
        ([("destroy", "a")], "is not a command"),
        ([(0, "explode", "a")], "one of the verbs"),
        ([(0, "destroy", "z")], "before any entity is called 'z'"),
        ([(2, "spawn", "z"), (1, "destroy", "z")], "sort key that is no greater"),
        ([(0, "spawn", "a")], "name that is taken"),
    ],
)
def test_a_bad_script_is_refused(script, message):
    with pytest.raises(ValueError, match=message):
        playback_panel(START, script)
