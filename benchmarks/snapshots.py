"""A snapshot and a restore, against a plain copy of the same columns."""

import numpy as np
from harness import race

from course.ecs import Entity, World, component

Position, Velocity = (component(name, np.float32, 3) for name in ("Position", "Velocity"))
world = World()
world.spawn_batch(100_000, Position([1, 2, 3]), Velocity([4, 5, 6]))
saved, columns = world.snapshot(), world.query(Entity, Position, Velocity).gather()
times = race(
    {
        "copy": lambda: lambda: [column.copy() for column in columns],
        "snapshot": lambda: world.snapshot,
        "restore": lambda: lambda: world.restore(saved),
    },
    rounds=101,
)
for name, seconds in times.items():
    print(f"{name}: {seconds * 1e3:.2f} ms, {seconds / times['copy']:.2f} times the copy")
