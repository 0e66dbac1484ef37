"""A flat scene for a live view: layers of glowing sprites, with one draw call a layer."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from course import validate
from course.validate import Array
from course.views.picture import Picture, Svg
from course.views.scene.looks import MOST_ROWS
from course.views.view import asset, close_widgets

SCALE = 40  # pixels a unit
# The shapes of sprite_shapes.glsl, and how many radii each reaches with its glow.
REACH = {
    "ORB": 2.4,
    "BOLT": 6.0,
    "SHIP": 2.0,
    "HUNTER": 1.9,
    "WHEEL": 1.9,
    "PINWHEEL": 1.9,
    "SPARK": 2.0,
    "HOOP": 1.0,
}
_COLUMNS = {"place": 2, "radius": 1, "paint": 1, "turn": 1, "power": 1}
_STRIDE = sum(_COLUMNS.values())
_SQUARE = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], np.float32)
_TRIANGLES = np.array([0, 1, 2, 0, 2, 3], np.uint16)
_MOST_SKETCHED = 1500  # sprites of one layer in a still picture


def paint(color: str) -> int:
    """A "#rrggbb" as the one number that a shader gets."""
    return int(color[1:], 16)


class Layer:
    """Any number of sprites of one shape."""

    def __init__(self, shape: str) -> None:
        self.shape = shape
        self.changed = True
        self._parts: list[Array] = []

    @property
    def rows(self) -> Array:
        if len(self._parts) != 1:
            self._parts = [np.concatenate([np.empty((0, _STRIDE), np.float32), *self._parts])]
        return self._parts[0]

    def clear(self) -> None:
        self.changed |= any(map(len, self._parts))
        self._parts = []

    def add(
        self,
        places: Array,
        radius: ArrayLike,
        color: ArrayLike,
        turn: ArrayLike = 0,
        power: ArrayLike = 1,
    ) -> None:
        """A sprite at each place. `power`, from 0 to 1, is its brightness, charge or thrust."""
        count = len(places) + sum(map(len, self._parts))
        validate.whole("The number of things in one look", count, 0, MOST_ROWS)
        rows = np.empty((len(places), _STRIDE), np.float32)
        for index, column in enumerate((places[:, 0], places[:, 1], radius, color, turn, power)):
            rows[:, index] = column
        self._parts.append(rows)
        self.changed |= len(rows) > 0


class FlatScene:
    """Draws `layers`, the first at the back, in a window of `size` units about the origin."""

    def __init__(self, layers: Sequence[Layer], size: tuple[float, float]) -> None:
        self.layers = list(layers)
        self.size = size
        self.shake = (0.0, 0.0)
        self._width, self._height = (round(SCALE * side) for side in size)
        self._widgets: list[Any] = []

    def picture(self, alt: str) -> Picture:
        """A still, in which every sprite is a plain circle."""
        svg = Svg(self._width, self._height)
        for layer in self.layers:
            every = max(1, math.ceil(len(layer.rows) / _MOST_SKETCHED))
            for x, y, radius, code, _, _ in layer.rows[::every].tolist():
                color = f"#{int(code):06x}"
                fill, stroke = ("none", color) if layer.shape == "HOOP" else (color, None)
                at = self._width / 2 + SCALE * x, self._height / 2 - SCALE * y
                svg.circle(*at, SCALE * radius, fill, stroke=stroke)
        return svg.picture(alt)

    def build(self) -> dict[str, Any]:
        """Make the pythreejs widgets, and return the ids that the bridge needs."""
        import pythreejs as three  # Slow to import, and a grader never needs it.

        made = [self._mesh(three, layer, order) for order, layer in enumerate(self.layers)]
        meshes, buffers = zip(*made, strict=True)
        camera = self._own(three.OrthographicCamera())  # Unused: the shader places the sprites.
        scene = self._own(three.Scene(children=list(meshes), background=None))
        size = {"width": self._width, "height": self._height}
        renderer = self._own(three.Renderer(scene, camera, [], alpha=True, clearOpacity=0, **size))
        return {
            "renderer": renderer.model_id,
            "meshes": [mesh.model_id for mesh in meshes],
            "buffers": [buffer.model_id for buffer in buffers],
        }

    def uniforms(self, time: float) -> dict[str, Any]:
        return {"time": time % 1000, "shake": list(self.shake)}

    def take_changes(self) -> dict[int, bytes]:
        changes = {i: layer.rows.tobytes() for i, layer in enumerate(self.layers) if layer.changed}
        for layer in self.layers:
            layer.changed = False
        return changes

    def forget_sent(self) -> None:
        for layer in self.layers:
            layer.changed = True

    def close(self) -> None:
        close_widgets(reversed(self._widgets))
        self._widgets.clear()

    def _mesh(self, three: Any, layer: Layer, order: int) -> tuple[Any, Any]:
        row = np.zeros((1, _STRIDE), np.float32)
        buffer = self._own(three.InstancedInterleavedBuffer(row, meshPerAttribute=1, dynamic=False))
        attributes = {
            name: self._own(three.BufferAttribute(array, normalized=False))
            for name, array in (("position", _SQUARE), ("index", _TRIANGLES))
        }
        offset = 0
        for name, width in _COLUMNS.items():
            attributes[name] = self._own(three.InterleavedBufferAttribute(buffer, width, offset))
            offset += width
        geometry = three.InstancedBufferGeometry(attributes=attributes, maxInstancedCount=0)
        sizes = {"SCALE": SCALE, "WIDTH": self._width, "HEIGHT": self._height}
        constants = {layer.shape: 1, "REACH": REACH[layer.shape], **sizes}
        defines = "".join(f"#define {name} {float(value)}\n" for name, value in constants.items())
        material = three.ShaderMaterial(
            vertexShader=defines + asset("scene/shaders/sprite.glsl"),
            fragmentShader=defines + asset("scene/shaders/sprite_shapes.glsl"),
            uniforms={name: {"value": value} for name, value in self.uniforms(0).items()},
            transparent=True,
            premultipliedAlpha=True,
            depthTest=False,
        )
        parts = self._own(geometry), self._own(material)
        return self._own(three.Mesh(*parts, frustumCulled=False, renderOrder=order)), buffer

    def _own(self, widget: Any) -> Any:
        self._widgets.append(widget)
        return widget
