from types import SimpleNamespace

import numpy as np
import pytest

from course.lessons.l22_sparse_sets.stores import SparseStore, TableStore
from course.lessons.l22_sparse_sets.views import churn_race, set_picture, toggling, unit_costs


@pytest.mark.parametrize("count", [1, 2, 40])
@pytest.mark.parametrize("make", [TableStore, SparseStore, lambda *a: SparseStore(*a, True)])
def test_each_store_moves_the_fish_as_a_plain_array_does(make, count):
    store, rng = make(count, 3), np.random.default_rng(count)
    burning, expected = np.zeros(count, bool), np.ones((count, 3))
    for _ in range(30):
        slots = rng.integers(0, count, rng.integers(0, 12))
        store.toggle(store.ids[slots])
        store.loop()
        np.logical_xor.at(burning, slots, True)
        expected += 1 + burning[:, None]
        np.testing.assert_array_equal(store.positions(), expected)


@pytest.mark.parametrize("make", [TableStore, SparseStore])
def test_a_stranger_is_refused(make):
    store = make(5, 2)
    for stranger in 3, store.ids[-1] + 1:
        with pytest.raises(ValueError, match="not all fish"):
            store.toggle([stranger])


def test_toggling_picks_other_fish_each_time():
    store = SparseStore(100, 2)
    toggle = toggling(store, 30)
    toggle(), toggle(), store.loop()
    assert (store.positions()[:, 0] == 3).sum() == 60


def test_the_race_runs_at_the_ends_of_its_sliders():
    view = churn_race()
    for label, value in ("churn", 0), ("components", 2), ("shuffled", True), ("churn", 30_000):
        view.controls[label].value = value
        view.step()
        assert "as fast" in view._still().alt
        assert view.error is None


def test_a_set_is_drawn_with_an_arrow_for_each_member():
    members = SimpleNamespace(sparse=[-1, 1, 0], dense=[1 << 32 | 2, 1 << 32 | 1], values="ab")
    picture = set_picture(members)
    assert "[2v1, 1v1]" in picture.alt
    assert picture.inline().count("<polygon") == 2


def test_every_cost_is_measured():
    assert unit_costs().keys() == {"copy", "walk", "change", "lookup"}
