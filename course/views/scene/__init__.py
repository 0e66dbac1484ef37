"""3D scenes, and the things that they can draw."""

from course.views.scene.looks import Fish, Lines, Particles
from course.views.scene.space import Scene

__all__ = ["Fish", "Lines", "Particles", "Scene"]
