from collections.abc import Callable
from typing import Any

import numpy as np

from course.ecs import World, component

Boats = component("Boats", np.int64, 2)
Score = component("Score", np.int64, 2)
Last = component("Last", np.int64)
Luck = component("Luck", np.int64)
Me = component("Me", np.int64)
REACH = 12


class SnapshotRing:
    def __init__(self, size: int) -> None:
        self._size, self._slots = size, dict[int, tuple[int, Any]]()

    def save(self, frame: int, snapshot: Any) -> None:
        self._slots[frame % self._size] = frame, snapshot

    def load(self, frame: int) -> Any:
        held, snapshot = self._slots.get(frame % self._size, (frame, None))
        return snapshot if held == frame else None


def resimulate(
    world: World, saved: list[Any], used: list[int], real: list[int], advance: Callable[..., Any]
) -> int:
    now = world.frame
    best = real + [real[-1] if real else 0] * now
    first = next((frame for frame in range(now) if used[frame] != best[frame]), now)
    if first < now:
        world.restore(saved[first])
    for frame in range(first, now):
        saved[frame] = world.snapshot()
        used[frame] = best[frame]
        advance(world, best[frame])
    return now - first


def award_pearl(world: World, x: int) -> None:
    gaps, score = abs(world.resource(Boats) - x), world.resource(Score)
    winner = int(gaps.argmin())
    if gaps[winner] <= REACH:
        points = 2 if world.resource(Last) == winner else 1
        score[winner] += points * (3 if world.resource(Luck) % 4 == 0 else 1)
        world.set_resource(Score(score))
        world.set_resource(Last(winner))
