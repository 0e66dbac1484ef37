import numpy as np
import pytest

from tests.browser.lab import PANEL

pytestmark = pytest.mark.browser

SETUP = """
import numpy as np
from course.views.controls import button, slider
from course.views.live import Frame, LiveView
from course.views.scene import Particles
from course.views.panel import Panel
from course.views.picture import Svg
from course.views.scene import Scene

views = []

def dots(step=lambda dt: None):
    look, count = Particles(), slider("count", 0, 3, 1)

    def draw():
        look.show(np.eye(3)[: count.value] * 3, "#ff0000", radius=1)
        svg = Svg(200, 40)
        svg.text(10, 20, f"drawing {count.value}")
        return Frame(f"<b>{count.value} dots</b>", svg.picture("A number."))

    scene = Scene([look], width=240, height=160)
    views.append(LiveView(step, draw, scene=scene, controls=[count], alt="Red dots."))
    return views[-1]
"""


def red(view):
    pixels = view.pixels()
    return int(((pixels[..., 0] > 100) & (pixels[..., 1] < 60)).sum())


def wait_for_steps(notebook, view="views[-1]"):
    start = notebook.value(f"{view}.steps")
    # More than a view can take before it needs to hear from the browser.
    notebook.wait_for(lambda: notebook.value(f"{view}.steps") > start + 30, "the view to play")


def test_controls_act_while_it_plays_and_so_do_other_cells(scratch):
    notebook = scratch(SETUP, "dots()", "6 * 7")
    notebook.run(0)
    notebook.run(1)
    view = notebook.view(1)
    view.wait_for_text("frames a second")
    one = red(view)
    assert one > 0

    view.slide("count", "End")
    view.wait_for_text("<b>3 dots</b>")
    assert "drawing 3" in view.card.inner_text()
    assert red(view) > 2 * one
    view.slide("count", "Home")
    view.wait_for_text("0 dots")
    assert red(view) == 0

    notebook.run(2)
    assert notebook.text(2) == "42"
    notebook.view(1)
    wait_for_steps(notebook)

    view.press("Pause")
    view.wait_for_text("paused")
    steps = notebook.value("views[0].steps")
    view.slide("count", "ArrowRight")
    view.wait_for_text("1 dots")
    assert red(view) == one
    assert notebook.value("views[0].steps") == steps

    before = view.pixels()
    box = view.card.locator("canvas").bounding_box()
    mouse = notebook.page.mouse
    mouse.move(box["x"] + 100, box["y"] + 60)
    mouse.down()
    mouse.move(box["x"] + 130, box["y"] + 60)
    mouse.up()
    notebook.wait_for(lambda: not np.array_equal(view.pixels(), before), "the camera to orbit")


def test_it_survives_a_reload_and_running_its_cell_again_closes_it(scratch):
    notebook = scratch(SETUP, "dots()")
    notebook.run_all()
    notebook.view(1).slide("count", "End")
    notebook.view(1).wait_for_text("3 dots")
    notebook.command("docmanager:save")
    notebook.page.reload()
    notebook.wait_until_ready()
    view = notebook.view(1)
    view.wait_for_text("3 dots")
    assert red(view) > 0
    wait_for_steps(notebook)

    notebook.value("views[0]._window.__init__() or 0")  # As if the hello had been lost.
    wait_for_steps(notebook)

    widgets = "len(__import__('ipywidgets').widgets.widget._instances)"
    count = notebook.value(widgets)
    notebook.run(1)
    notebook.run(1)
    notebook.view(1).wait_for_text("1 dots")
    assert notebook.value("[view.closed for view in views]") == [True, True, False]
    assert notebook.value(widgets) == count
    wait_for_steps(notebook)


def test_of_ten_views_only_those_in_sight_run(scratch):
    notebook = scratch(SETUP, *["dots()"] * 10)
    notebook.run_all()
    for seen, unseen in ((0, slice(4, None)), (9, slice(None, 6)), (0, slice(4, None))):
        view = notebook.view(1 + seen)
        wait_for_steps(notebook, f"views[{seen}]")
        before = notebook.value("tuple(view.steps for view in views)")
        wait_for_steps(notebook, f"views[{seen}]")
        assert notebook.value("tuple(view.steps for view in views)")[unseen] == before[unseen]
        assert red(view) > 0  # There are more views than pythreejs has WebGL contexts.


def test_an_exception_or_an_interrupt_pauses_the_view_and_shows_there(lab, scratch):
    failing = "def sink(dt):\n    raise ValueError('<i>no water</i>')\ndots(sink)"
    endless = "def spin(dt):\n    open('spinning', 'w').close()\n    while True: pass\ndots(spin)"
    notebook = scratch(SETUP, failing, endless)
    notebook.run(0)
    notebook.run(1)
    view = notebook.view(1)
    view.wait_for_text("ValueError: <i>no water</i>\nin sink, line 2")
    view.wait_for_text("Play")

    notebook.run(2)
    view = notebook.view(2)
    notebook.wait_for((lab.folder / "spinning").exists, "the endless step")
    notebook.command("notebook:interrupt-kernel")
    view.wait_for_text("You interrupted the view. Press Play to go on.")
    assert notebook.value("[view.playing for view in views]") == [False, False]


def test_a_panel_redraws_and_a_front_end_without_widgets_shows_stills(scratch):
    panel = """
clicks = []
def draw():
    svg = Svg(200, 40)
    svg.text(10, 20, f"{len(clicks)} clicks")
    return svg.picture("A count.")
Panel(draw, [button("Add", lambda: clicks.append(1))])
"""
    notebook = scratch(SETUP, panel, "dots()")
    notebook.run_all()
    view = notebook.view(1)
    view.card.get_by_role("button", name="Add").click()
    view.wait_for_text("1 clicks")

    widget = "application/vnd.jupyter.widget-view+json"
    notebook.page.evaluate(f"{PANEL}.content.rendermime.removeMimeType('{widget}')")
    notebook.run(1)
    notebook.run(2)
    for alt in ("A count.", "Red dots."):
        image = notebook.page.locator(f'img[alt="{alt}"]')
        assert image.evaluate("image => image.decode().then(() => image.naturalWidth)") >= 200
    assert notebook.value("views[-1].steps") == 0
