"""Voxel meshes in a live view. The browser's half, with the pool of meshes, is ground.js."""

import itertools
import math
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import ipywidgets
import numpy as np

from course.validate import Array
from course.views import theme
from course.views.flight.sketch import PLAIN, Point, sketch
from course.views.live import LiveView
from course.views.live.bridge import Bridge
from course.views.picture import Picture
from course.views.scene.looks import MOST_ROWS
from course.views.view import asset, close_widgets
from course.voxels import SIZE, atlas
from course.voxels.textures import ATLAS_TILES, CORNERS

WIDEST = 512  # blocks that one mesh may span
_WHOLE_SCREEN = np.array([[-1, -1, 0], [3, -1, 0], [-1, 3, 0]], np.float32)

Placed = tuple[Point, Array]  # a mesh's origin and its faces


def as_faces(faces: Any, name: str = "A mesh") -> Array:
    """A learner's rows of x, y, z, side and perhaps tile and turns, as the package has them."""
    rows = np.asarray(faces)
    if rows.size == 0:
        return np.empty((0, 6), np.int16)
    if rows.ndim != 2 or not 4 <= rows.shape[1] <= 6 or rows.dtype.kind not in "iu":
        raise ValueError(
            f"{name} needs a row of whole numbers for each face: x, y, z, side, and perhaps tile "
            f"and turns. This has shape {rows.shape} and dtype {rows.dtype}."
        )
    if len(rows) > MOST_ROWS or rows[:, :3].min() < -WIDEST / 2 or rows[:, :3].max() > WIDEST / 2:
        raise ValueError(
            f"{name} may have {MOST_ROWS:,} faces, within {WIDEST // 2} blocks of its origin. "
            "Cut it into several."
        )
    if rows[:, 3:].min() < 0 or rows[:, 3].max() > 5:
        raise ValueError(f"{name} needs sides from 0 to 5, and no tile or turn below 0.")
    full = np.tile(np.array([0, 0, 0, 0, PLAIN, 0], np.int16), (len(rows), 1))
    full[:, : rows.shape[1]] = rows
    full[:, 4] = np.minimum(full[:, 4], PLAIN)
    return full


class Ground:
    """Draws meshes. With a `rim`, it is outdoors and the kernel moves the camera; else it orbits.

    The browser gets every place relative to `anchor`, a point near the camera, so that its float32
    numbers stay small however far out the camera is.
    """

    def __init__(self, eye: Point, width: int = theme.WIDTH, height: int = 420, rim: float = 0):
        self.eye, self.rim = eye, rim
        self.yaw = math.atan2(eye[0], eye[2])
        self.pitch = -math.atan2(eye[1], math.hypot(eye[0], eye[2]))
        self.gloom = 0.0
        self.target: Point | None = None
        self.on_pointer: Callable[[dict[str, Any]], object] = lambda pointer: None
        self.meshes: dict[Hashable, Placed] = {}
        self._size = width, height
        self._field_of_view = 65 if rim else 30
        self._sent: dict[Hashable, tuple[int, Array]] = {}  # Each mesh's slot, and what it holds.
        self._widgets: list[Any] = []

    def show(self, meshes: Mapping[Any, Placed]) -> None:
        """Draw these from now on. Faces are sent again only if they are another array."""
        self.meshes = {key: mesh for key, mesh in meshes.items() if len(mesh[1])}

    def picture(self, alt: str) -> Picture:
        pose = self.eye, self.yaw, self.pitch, self._field_of_view
        return sketch(list(self.meshes.values()), *pose, self._size, self.rim, alt)

    def build(self) -> dict[str, Any]:
        """Make the pythreejs widgets, and return the ids that the bridge needs."""
        import pythreejs as three  # Slow to import, and a grader never needs it.

        filters = {"magFilter": "NearestFilter", "minFilter": "NearestMipMapLinearFilter"}
        texture = self._own(three.DataTexture(atlas(), **filters))
        side = "FrontSide" if self.rim else "DoubleSide"
        meshes = [self._mesh(three, "ground", side, visible=False)]
        if self.rim:
            meshes.append(self._mesh(three, "sky", frustumCulled=False, renderOrder=1))
        width, height = self._size
        lens = {"fov": self._field_of_view, "aspect": width / height, "far": 2000}
        lens["near"] = 0.1 if self.rim else 2
        position = (0, 0, 0) if self.rim else self.eye
        camera = self._own(three.PerspectiveCamera(position=position, **lens))
        controls = [] if self.rim else [self._own(three.OrbitControls(camera, maxDistance=1000))]
        scene = self._own(three.Scene(children=[*meshes, camera], background=None))
        options = {"antialias": True, "alpha": True, "clearOpacity": 0}
        renderer = three.Renderer(scene, camera, controls, width=width, height=height, **options)
        self._own(renderer).on_msg(self._hear)
        return {
            "renderer": renderer.model_id,
            "meshes": [mesh.model_id for mesh in meshes],
            "buffers": [],
            "atlas": texture.model_id,
            "corners": CORNERS.tolist(),
        }

    def uniforms(self, time: float) -> dict[str, Any]:
        anchor = [part // SIZE * SIZE if self.rim else 0 for part in self.eye]

        def near(point: Point) -> list[float]:
            return [part - start for part, start in zip(point, anchor, strict=True)]

        slots = ((slot, self.meshes.get(key)) for key, (slot, _) in self._sent.items())
        return {
            "places": [[slot, *near(mesh[0])] for slot, mesh in slots if mesh],
            "pose": [*near(self.eye), self.yaw, self.pitch] if self.rim else None,
            "target": [0, 0, 0, 0] if self.target is None else [*near(self.target), 1],
            "gloom": self.gloom,
            "rim": self.rim,
        }

    def take_changes(self) -> dict[int, bytes]:
        """The faces of each slot that has a new mesh. The slots of meshes that went are reused."""
        self._sent = {key: sent for key, sent in self._sent.items() if key in self.meshes}
        taken = {slot for slot, _ in self._sent.values()}
        free = (slot for slot in itertools.count() if slot not in taken)
        changes = {}
        for key, (_, faces) in self.meshes.items():
            slot, held = self._sent.get(key) or (next(free), None)
            if held is not faces:
                self._sent[key] = slot, faces
                changes[slot] = faces.tobytes()
        return changes

    def forget_sent(self) -> None:
        self._sent.clear()

    def close(self) -> None:
        close_widgets(reversed(self._widgets))
        self._widgets.clear()

    def _hear(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        if "pointer" in message:
            self.on_pointer(message["pointer"])

    def _mesh(self, three: Any, shader: str, side: str = "FrontSide", **options: Any) -> Any:
        source = f"#define TILES {ATLAS_TILES}.0\n"
        source += asset("scene/shaders/air.glsl") + asset(f"scene/shaders/{shader}.glsl")
        values = {"atlas": None, "target": [0, 0, 0, 0], "gloom": 0, "rim": 0}
        material = three.ShaderMaterial(
            vertexShader="#define VERTEX\n" + source,
            fragmentShader=source,
            uniforms={name: {"value": value} for name, value in values.items()},
            side=side,
        )
        position = self._own(three.BufferAttribute(_WHOLE_SCREEN, normalized=False))
        geometry = self._own(three.BufferGeometry(attributes={"position": position}))
        return self._own(three.Mesh(geometry, self._own(material), **options))

    def _own(self, widget: Any) -> Any:
        self._widgets.append(widget)
        return widget


class _GroundBridge(Bridge):
    _esm = asset("live/bridge.js") + asset("flight/ground.js")


class GroundView(LiveView):
    """A live view whose scene is a `Ground`."""

    scene: Ground

    def point(self, pointer: dict[str, Any]) -> None:
        """Act on a click, with "eye", "toward" and "shift", or on a "drag" in pixels."""

    def _build(self) -> list[Any]:
        self.scene.on_pointer = lambda it: self._on_loop(lambda: self._act(lambda: self.point(it)))
        keyboard = {} if self.keyboard is None else {"hint": self.keyboard.hint}
        scene, orbit = self.scene.build(), not self.scene.rim
        self._bridge = _GroundBridge(alt=self.alt, scene=scene, orbit=orbit, keyboard=keyboard)
        self._bridge.on_msg(lambda _, message, __: self._on_loop(lambda: self._hear(message)))
        sheet = ipywidgets.HTML(f"<style>{asset('flight/ground.css')}</style>")
        self._bridge.add_class("course-ground")
        return [self._own(sheet, "course-sheet"), self._own(self._bridge, "course-bridge")]
