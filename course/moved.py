"""Import paths that were released, and where their names are now."""

import importlib
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "checks": "lessons",
    "grading.build": "grading.notebooks.build",
    "grading.cases": "grading.judge.cases",
    "grading.exercise": "grading.judge.exercise",
    "grading.verdict": "grading.judge.verdict",
    "views.barrages": "lessons.l14_bullets.views",
    "views.blocks": "lessons.l16_voxel_meshing.views",
    "views.buffers": "lessons.l11_neighbors.buffers",
    "views.chunk_bytes": "lessons.l04_archetypes_and_chunks.views",
    "views.crank": "lessons.l17_async_loading.crank",
    "views.digging": "lessons.l16_voxel_meshing.digging",
    "views.fountain_exercises": (
        "lessons.l05_queries_and_systems.views lessons.l06_command_buffers.fountain"
    ),
    "views.grid": "lessons.l13_spatial_grid.views",
    "views.hits": "lessons.l15_collisions.views",
    "views.kernels": "lessons.l01_objects_and_arrays.views lessons.l02_kernels.views",
    "views.keyboard": "views.live.keyboard",
    "views.layout": "lessons.l01_objects_and_arrays.views",
    "views.loading": "lessons.l17_async_loading.views",
    "views.looks": "views.scene.looks",
    "views.neighbors": "lessons.l11_neighbors.views",
    "views.planning": "lessons.l10_jobs.views",
    "views.playback": "lessons.l06_command_buffers.views",
    "views.probing": "lessons.l09_containers.views",
    "views.rows": "lessons.l04_archetypes_and_chunks.rows",
    "views.sharing": "lessons.l07_shared_components.views",
    "views.sharks": "lessons.l03_entities_and_components.tank",
    "views.slots": "lessons.l03_entities_and_components.views",
    "views.steering": "lessons.l11_neighbors.views lessons.l12_flocking.views",
}


class Aliases:
    """Python asks this for any module that it has not found, and gets one with the same names."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        known = name.startswith("course.") and name.removeprefix("course.") in MOVED
        return ModuleSpec(name, self) if known else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """An ordinary empty module will do."""

    def exec_module(self, module: ModuleType) -> None:
        public: list[str] = []
        for place in MOVED[module.__name__.removeprefix("course.")].split():
            names = vars(importlib.import_module(f"course.{place}"))
            vars(module).update({n: value for n, value in names.items() if not n.startswith("__")})
            public += names.get("__all__", ())
        vars(module)["__all__"] = public


sys.meta_path.append(Aliases())
