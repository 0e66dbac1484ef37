import numpy as np
import pytest

pytestmark = pytest.mark.browser

FLIGHT = """
from course.views.flight import FlightView

view = FlightView(far_shells=0)
view.position[:], view.scene.pitch = (-14.5, 15.5, 14.5), -1.2
view.voxels.move_to(view.position)
view.voxels.wait()
view
"""


def test_ground_is_drawn_a_dig_changes_it_and_a_key_flies(scratch):
    notebook = scratch(FLIGHT)
    notebook.run(0)
    view, keys = notebook.view(0), notebook.page.keyboard

    def middle():
        return view.pixels()[190:250, 230:290, :3].astype(int)

    notebook.wait_for(lambda: (middle().argmax(axis=2) == 1).mean() > 0.5, "green grass")
    before, block = middle(), notebook.value("view.scene.target")
    view.card.locator(".course-stage").focus()
    keys.press("f")
    notebook.wait_for(lambda: np.abs(middle() - before).mean() > 8, "a hole")
    assert notebook.value(f"view.voxels.get_block({block})") == 0

    cells = notebook.sources()
    view.card.get_by_role("checkbox", name="fly through rock").click()
    keys.type("dd")
    keys.down("Space")
    notebook.wait_for(lambda: notebook.value("float(view.position[1])") > 17, "the camera to rise")
    keys.up("Space")
    assert notebook.value("view.error is None and view.controls['fly through rock'].value")
    assert notebook.sources() == cells

    view.press("Pause")
    view.wait_for_text("paused")
    keys.type("gggg")
    keys.down("KeyB")
    notebook.wait_for(lambda: notebook.value("'KeyB' in view.keyboard.held"), "the keys to arrive")
    keys.up("KeyB")
    assert notebook.value("view.keyboard.take_presses()") == []  # No bricks are saved up.
    yaw, box = notebook.value("view.scene.yaw"), view.card.locator("canvas").bounding_box()
    notebook.page.mouse.move(box["x"] + 100, box["y"] + 200)
    notebook.page.mouse.down()
    notebook.page.mouse.move(box["x"] + 200, box["y"] + 200)
    notebook.page.mouse.up()
    notebook.wait_for(lambda: notebook.value("view.scene.yaw") < yaw, "the drag to turn the camera")
