from types import SimpleNamespace

import numpy as np
import pytest

from course.boids import Flock
from course.lessons.l11_neighbors.buffers import buffer_panel, lengths_plot
from course.lessons.l11_neighbors.views import cone_view, cone_wires
from course.views.pond import snapshots
from course.views.stand_in import whose_each


def text(view):
    bundle = view._repr_mimebundle_()
    assert view.error is None
    return bundle["text/plain"]


@pytest.mark.parametrize("velocity", [(3, 0, 1), (0, -2, 0), (0, 0, 0)])
@pytest.mark.parametrize("half_angle", [0, 40, 180])
def test_the_cones_wires_reach_just_as_far_round_as_the_fish_sees(velocity, half_angle):
    heading = np.array(velocity if any(velocity) else (0, 0, 1), float)
    ends = cone_wires(np.array(velocity, float), half_angle)[:, 1]
    np.testing.assert_allclose(np.linalg.norm(ends, axis=1), 1)
    cosines = ends @ heading / np.linalg.norm(heading)
    assert cosines.min() == pytest.approx(np.cos(np.radians(half_angle)))


def test_lines_lead_to_just_the_fish_in_the_drawn_cone():
    view = cone_view()
    for label, value in (("watch fish", 7), ("reach", 2.0), ("half-angle", 120)):
        view.controls[label].value = value
    for _ in range(20):
        view.step()
        text(view)
        offsets = view.fish.rows[:, :3] - view.fish.rows[7, :3]
        distances, velocity = np.linalg.norm(offsets, axis=1), view.fish.rows[7, 3:6]
        seen = (distances < 2) & (offsets @ velocity > -0.5 * distances * np.linalg.norm(velocity))
        assert seen.any()
        np.testing.assert_array_equal(view.links.rows[:, 3:6], view.fish.rows[seen, :3])
    view.close()


def test_buffers_stay_spilled_until_a_reset():
    view = cone_view()
    view.controls["reach"].value = 2.0
    view.controls["reach"].value = 0.2
    text(view)
    (table,) = view.flock.world.tables()
    (spilled,) = table.spilled.values()
    assert spilled.any()
    assert f"{spilled.sum()} short again" in view._frame.picture.inline()
    view.reset()
    text(view)
    assert "0 of 100 buffers have spilled" in view._frame.picture.alt
    view.close()


@pytest.mark.parametrize("verdict", [True, False])
def test_a_learners_test_picks_the_fish(verdict):
    view = cone_view(lambda offset, velocity, angle: verdict and any(offset), exercise=True)
    view.controls["reach"].value = 2.0
    text(view)
    assert bool(len(view.links.rows)) == verdict
    assert "running your in_field_of_view" in view._frame.status
    view.close()


def test_the_status_says_whose_code_runs():
    assert whose_each({"a": len, "b": None}) == "running your a; the course stands in for b"


def test_the_buffer_buttons_act_on_the_chosen_row():
    lengths, rooms, starts = np.zeros((3, 2), int)
    inline, heap = np.zeros((2, 4), int), np.zeros(1000, int)
    lists = SimpleNamespace(lengths=lengths, rooms=rooms, starts=starts, inline=inline, heap=heap)
    panel = buffer_panel(lists, lambda lists, row, item: lists.lengths.put(row, item))
    panel.controls["row"].value = 1
    for _ in range(3):
        panel.controls["Append"].click()
    assert "[0, 3]" in text(panel)
    panel.controls["Clear"].click()
    assert "[0, 0]" in text(panel)


def test_the_lengths_plot_counts_the_long_lists():
    assert "2 of 4 hold more than 8" in lengths_plot([0, 8, 9, 30]).alt


@pytest.mark.parametrize("lengths", [[], [1.5], [-1], [[1]]])
def test_the_lengths_plot_refuses_what_is_not_a_count(lengths):
    with pytest.raises(ValueError, match="one whole number"):
        lengths_plot(lengths)


def test_snapshots_draw_every_fish_and_keep_titles_as_text():
    data = snapshots({"a < b": Flock(7), "empty": Flock(0)}).data
    assert (data.count(b"<polygon"), b"a &lt; b" in data) == (7, True)
    with pytest.raises(ValueError, match="1 to 4 flocks"):
        snapshots({})
