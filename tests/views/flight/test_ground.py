import asyncio

import numpy as np
import pytest

from course.lessons.l16_voxel_meshing.digging import DigView, faces_inside
from course.lessons.l16_voxel_meshing.reference import build_halo
from course.lessons.l16_voxel_meshing.views import MeshView, atlas_picture, slice_picture
from course.views.flight.ground import Ground, as_faces
from course.voxels import generate, mesh_chunk
from course.voxels.blocks import around
from tests.views.front_end import FrontEnd, widgets_alive


def face(x=0):
    return np.array([[x, 0, 0, 3, 1, 0]], np.int16)


def rows(view):
    return {chunk: sorted(faces[:, :5].tolist()) for chunk, faces in view.meshes.items()}


def fresh(view):
    view.meshes.clear()
    view.edit([], 0)
    return rows(view)


def test_only_new_meshes_are_sent_and_slots_are_reused():
    ground, kept = Ground((9, 9, 9)), ((0, 0, 0), face())
    ground.show({"a": ((0, 0, 0), face(1)), "b": kept, "empty": ((0, 0, 0), face()[:0])})
    assert list(ground.take_changes()) == [0, 1]
    assert ground.take_changes() == {}
    ground.show({"b": kept, "c": ((16, 0, 0), face(2))})
    assert ground.take_changes() == {0: face(2).tobytes()}
    assert sorted(ground.uniforms(0)["places"]) == [[0, 16, 0, 0], [1, 0, 0, 0]]
    ground.forget_sent()
    assert len(ground.take_changes()) == 2


def test_the_browser_gets_the_same_numbers_however_far_out():
    def sent(x):
        ground = Ground((x + 3.25, 1, -2), rim=50)
        ground.yaw = ground.pitch = 0
        ground.target = x + 5, 0, 0
        ground.show({"a": ((x - 16, 0, 0), face())})
        return ground.take_changes(), ground.uniforms(0)

    assert sent(0) == sent(16 * 10**9) == sent(-(16 * 10**6))


@pytest.mark.parametrize(
    ("faces", "message"),
    [
        ([[0, 0, 0]], "a row of whole numbers"),
        ([[0.5, 0, 0, 1]], "a row of whole numbers"),
        (None, "a row of whole numbers"),
        ([[0, 0, 0, 6]], "sides from 0 to 5"),
        ([[70_000, 0, 0, 1]], "within 256 blocks"),
    ],
)
def test_a_bad_mesh_is_refused(faces, message):
    with pytest.raises(ValueError, match=message):
        as_faces(faces)


def test_a_mesh_view_sends_its_faces_and_frees_its_widgets():
    async def scenario():
        before = widgets_alive()
        view = MeshView([[1, 2, 3, 4]], "a note")
        front = FrontEnd(view)
        front.say("hello")
        frame = await front.frame_where(lambda frame: frame["looks"])
        assert "a note" in frame["status"]
        assert front.rows[0].view(np.int16).tolist() == [1, 2, 3, 4, 16, 0]
        view.close()
        assert widgets_alive() == before

    asyncio.run(scenario())


def test_the_pictures_show_what_they_are_given():
    picture = slice_picture(np.ones((2, 2, 2), int), {"<a>": [[0, 0, 1, 3], [0, 0, 0, 3]]}, z=1)
    assert picture.data.count(b"<polyline") == 1
    assert b"&lt;a&gt;: 2 faces" in picture.data
    assert atlas_picture().data.startswith(b"\x89PNG")
    assert MeshView([])._still().data != MeshView(face())._still().data


def test_the_views_own_mesher_agrees_with_the_packages():
    blocks, others = generate(1, (0, -1, 0)), [generate(1, at) for at in around((0, -1, 0))]
    ours = faces_inside(build_halo(blocks[..., 0], [other[..., 0] for other in others]))
    assert sorted(ours.tolist()) == sorted(mesh_chunk(blocks, others)[:, :5].tolist())


@pytest.mark.parametrize("thorough", [True, False])
def test_a_pit_at_a_border_leaves_holes_unless_the_neighbours_are_meshed(thorough):
    view = DigView()
    before = fresh(view)
    view.controls["mesh neighbours after an edit"].value = thorough
    view.controls["Dig at a border"].click()
    assert view.error is None
    assert rows(view) != before
    assert (rows(view) == fresh(view)) == thorough
    view.controls["Reset"].click()
    assert "click to dig" in view._show().status
    assert rows(view) == before


@pytest.mark.parametrize("gap", [0, 5])
def test_a_click_digs_or_builds_where_it_points(gap):
    view = DigView()
    view.controls["spade size"].value, view.controls["pull apart"].value = 1, gap
    fresh(view)
    column = view.kinds[-1, 0, 0][1, :, 14]
    top = np.flatnonzero(column).max()
    click = {"eye": (-14.5 - gap / 2, 60, 14.5 + gap / 2), "toward": (0, -1, 0)}
    view.point({**click, "shift": False})
    assert np.flatnonzero(column).max() == top - 1
    view.point({**click, "shift": True})
    assert column[top] == 8


def test_the_learners_functions_are_the_ones_that_run():
    view = DigView(halo=lambda kinds, others: np.pad(kinds, 1), merge=lambda meshes, at: face())
    guessing = DigView()
    guessing.controls["the halo holds"].value = "all air"
    assert fresh(view) == fresh(guessing) != fresh(DigView())
    assert "1 faces in 1 mesh" in view._show().status
    with pytest.raises(TypeError, match="takes functions"):
        DigView(face())
