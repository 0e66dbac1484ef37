import asyncio
import functools
import threading

import numpy as np
import pytest

from course.views.card.view import WIDGET
from course.views.controls import slider
from course.views.live import Frame, LiveView, bridge
from course.views.live.bridge import Window
from course.views.picture import Svg
from course.views.scene import Particles, Scene
from tests.views.front_end import FrontEnd, until, widgets_alive


def in_a_loop(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


class Counter:
    """A simulation whose step n draws n particles."""

    def __init__(self, **options):
        self.count = 0
        self.dots = Particles()
        options = {"alt": "Dots.", "scene": Scene([self.dots]), "reset": self.reset, **options}
        self.view = LiveView(lambda dt: self.step(), lambda: self.draw(), **options)

    def step(self):
        self.count += 1

    def reset(self):
        self.count = 0

    def draw(self):
        self.dots.show(np.zeros((self.count, 3)))
        return Frame(f"count {self.count}")


async def watch(view, **options):
    front = FrontEnd(view, **options)
    front.say("hello")
    await front.frame_where(bool)
    return front


@in_a_loop
async def test_with_no_front_end_it_never_steps():
    counter = Counter()
    front = FrontEnd(counter.view)
    await front.parked()
    assert (counter.count, front.frames) == (0, [])


@in_a_loop
async def test_it_shows_the_start_before_the_first_step_and_then_one_message_a_step():
    front = await watch(Counter().view)
    await front.frame_where(lambda frame: frame["number"] > 5)
    assert "compile" in front.frames[0]["status"]
    for count, frame in enumerate(front.frames):
        assert frame["status"].startswith(f"count {count} · ")
    assert len(front.rows[0]) == 5 * (len(front.frames) - 1)


@in_a_loop
async def test_only_what_changed_is_sent_until_a_new_browser_says_hello():
    counter = Counter()
    draw = counter.draw
    counter.draw = lambda: Frame(draw().status, "<p>same</p>")
    front = await watch(counter.view)
    await front.frame_where(lambda frame: frame["number"] > 1)
    assert (front.frames[0]["looks"], front.frames[0]["html"]) == ([0, 1], "<p>same</p>")
    assert (front.frames[1]["looks"], front.frames[1]["html"]) == ([0], None)
    seen = len(front.frames)
    front.say("hello")
    await until(lambda: len(front.frames) > seen)
    assert (front.frames[seen]["looks"], front.frames[seen]["html"]) == ([0, 1], "<p>same</p>")


@in_a_loop
async def test_it_parks_when_nothing_is_confirmed_and_goes_on_when_something_is():
    front = await watch(Counter().view, confirms=False)
    await front.parked()
    sent = len(front.frames)
    assert sent <= 60 * bridge.LONGEST_LAG + 4
    front.say("drawn", number=sent)
    await until(lambda: len(front.frames) > sent)


def test_the_window_closes_on_age_or_on_bytes():
    window = Window()
    assert not window.is_open(0)
    window.hello()
    first = window.sent(10, now=0)
    assert window.is_open(0.9 * bridge.LONGEST_LAG)
    assert not window.is_open(1.1 * bridge.LONGEST_LAG)
    window.drawn(first)
    assert window.is_open(100)
    window.sent(bridge.MOST_BYTES, now=100)
    assert not window.is_open(100)
    window.hello()
    assert window.is_open(100)


@in_a_loop
async def test_pause_step_reset_and_play():
    counter = Counter()
    front = await watch(counter.view)
    buttons = counter.view.controls
    await until(lambda: counter.count > 2)
    buttons["Play"].click()
    paused_at = counter.count
    await front.frame_where(lambda frame: not frame["playing"])
    await front.parked()
    assert (counter.count, buttons["Play"].label) == (paused_at, "Play")
    buttons["Step"].click()
    await front.frame_where(lambda frame: frame["status"].startswith(f"count {paused_at + 1} "))
    buttons["Reset"].click()
    await front.frame_where(lambda frame: frame["status"] == "count 0")
    assert len(front.rows[0]) == 0
    buttons["Play"].click()
    await until(lambda: counter.count > 2)
    assert buttons["Play"].label == "Pause"


@in_a_loop
async def test_a_control_does_not_hurry_a_slow_view():
    control = slider("size", 0, 9, 0)
    counter = Counter(controls=[control], rate=0.01)
    front = await watch(counter.view)
    await until(lambda: counter.count == 1)
    for value in range(1, 5):
        control.value = value
        await front.frame_where(lambda frame, value=value: frame["number"] == 2 + value)
    assert counter.count == 1


@in_a_loop
async def test_a_control_used_on_another_thread_acts_on_the_loop_and_redraws_a_paused_view():
    calls = []
    control = slider("size", 0, 9, 1, lambda value: calls.append((value, threading.get_ident())))
    front = await watch(Counter(controls=[control], playing=False).view)
    await asyncio.to_thread(setattr, control, "value", 7)
    await until(lambda: len(front.frames) == 2)
    assert calls == [(7, threading.get_ident())]


@pytest.mark.parametrize("where", ["step", "draw"])
@pytest.mark.parametrize("kind", [ValueError, SystemExit])
@in_a_loop
async def test_an_exception_pauses_the_view_and_shows_until_it_plays_again(where, kind):
    def fail():
        raise kind("no water")

    counter = Counter()
    front = await watch(counter.view)
    setattr(counter, where, fail)
    frame = await front.frame_where(lambda frame: frame["error"])
    await front.parked()
    assert not frame["playing"]
    assert frame["error"].startswith(f"{kind.__name__}: no water\nin fail, line ")
    delattr(counter, where)
    counter.view.controls["Play"].click()
    await front.frame_where(lambda frame: frame["playing"] and not frame["error"])


@in_a_loop
async def test_a_draw_that_returns_the_wrong_thing_is_told_so():
    front = await watch(LiveView(lambda dt: None, lambda: "text", alt="Text."))
    assert "Return Frame(status, picture)" in front.frames[0]["error"]


@in_a_loop
async def test_a_step_can_pause_or_close_its_own_view():
    for verb in ("pause", "close"):
        counter = Counter()
        counter.step = getattr(counter.view, verb)
        front = await watch(counter.view)
        await front.parked()
        assert (counter.view.steps, counter.view.playing, counter.view.error) == (1, False, None)


@in_a_loop
async def test_closing_stops_it_frees_every_widget_and_cleans_up_once():
    before, closes = widgets_alive(), []
    counter = Counter(controls=[slider("size", 0, 9, 1)], on_close=lambda: closes.append(1))
    front = await watch(counter.view)
    counter.view.close()
    counter.view.close()
    front.say("hello")
    await front.parked()
    assert widgets_alive() == before
    assert closes == [1]
    assert "closed" in counter.view._repr_mimebundle_()["text/plain"]
    with pytest.raises(RuntimeError, match="closed"):
        counter.view.step()


def test_its_output_carries_a_still_picture():
    counter = Counter()
    counter.count = 3
    bundle = counter.view._repr_mimebundle_()
    assert bundle["image/svg+xml"].count("<circle") == 3
    assert bundle["text/plain"] == "Dots."
    assert bundle[WIDGET] == counter.view._repr_mimebundle_()[WIDGET]

    flat = LiveView(lambda dt: None, lambda: Frame("", Svg().picture("Empty.")), alt="Flat.")
    assert "<svg" in flat._repr_mimebundle_()["image/svg+xml"]


def test_under_a_grader_showing_it_builds_and_draws_nothing(monkeypatch):
    monkeypatch.setenv("COURSE_GRADING", "1")
    counter = Counter()
    counter.draw = None
    before = widgets_alive()
    assert counter.view._repr_mimebundle_() == {"text/plain": "Dots."}
    assert widgets_alive() == before
    assert counter.view.error is None
