"""An endless voxel world, loaded and meshed off the main thread."""

from course.voxels.blocks import KINDS, SIDES, SIZE, locate
from course.voxels.chunk_file import ChunkFileError
from course.voxels.loaders import Task
from course.voxels.meshing import mesh_chunk, quads
from course.voxels.store import ChunkStore
from course.voxels.terrain import generate, ground_height
from course.voxels.textures import ROTATIONS, atlas
from course.voxels.world import VoxelWorld

__all__ = [
    "KINDS",
    "ROTATIONS",
    "SIDES",
    "SIZE",
    "ChunkFileError",
    "ChunkStore",
    "Task",
    "VoxelWorld",
    "atlas",
    "generate",
    "ground_height",
    "locate",
    "mesh_chunk",
    "quads",
]
