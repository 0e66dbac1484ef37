import pytest

from course.lessons.l17_async_loading.crank import HandCrank, WouldWaitError
from course.lessons.l17_async_loading.views import StreamingMap, forest_picture, race_picture
from course.views import theme


def test_the_crank_runs_tasks_in_order_and_skips_the_cancelled():
    crank, ran = HandCrank(), []
    futures = [crank.submit(ran.append, n) for n in range(4)]
    assert crank.start() is futures[0]
    assert [futures[0].cancel(), futures[2].cancel()] == [False, True]
    with pytest.raises(WouldWaitError):
        futures[0].result()
    crank.turn(9)
    crank.finish(futures[0])
    assert ran == [1, 3, 0]
    with pytest.raises(RuntimeError, match="not running"):
        crank.finish(futures[0])


def test_the_race_tells_each_loaders_time_and_marks_long_frames():
    picture = race_picture({"a": [(5, 0.3, 9)], "b": [(1, 0.001, 0), (2, 0.002, 9)]})
    assert "a: 300 ms in 1 frame; the longest took 300 ms. b: 1 s in 2 frames" in picture.alt
    assert picture.data.count(theme.RED.encode()) == 2  # One frame, and the legend.
    with pytest.raises(ValueError, match="none empty"):
        race_picture({"a": []})


def test_the_forest_counts_the_chunks_that_differ():
    first = {(0, 0): [(1, 2)], (-1, 0): [(3, 4)]}
    alt = forest_picture({"a": first, "b": first | {(0, 0): [(2, 1)]}, "c": first}).alt
    assert "b: 1 of 2 chunks differ; c: the same" in alt


@pytest.mark.parametrize(("take", "loaded"), [(None, 49), (lambda *_: None, 0)])
def test_the_map_loads_with_the_learners_function_or_else_the_courses(take, loaded):
    view = StreamingMap(take=take)
    for speed in [20] * 10 + [0] * 20:
        view.controls["speed"].value = speed
        view.step()
    assert view.error is None
    assert view._show().status.startswith(f"{loaded} loaded, {49 - loaded} pending")
