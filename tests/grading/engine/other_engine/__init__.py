"""A small archetype ECS, and three games that run on it.

| Workshop | Files                            |
|----------|----------------------------------|
| 04b      | entities, tables, world          |
| 06b      | queries, systems, commands       |
| 07b      | sharing, prefabs                 |
| 10b      | memory, jobs                     |
| 13b      | flock                            |
| 15b      | shooter                          |
| 17b      | loader                           |
"""

from .world import World

__all__ = ["World"]
