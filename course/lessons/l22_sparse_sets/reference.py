from typing import Any

from course.ecs import Component, Entity, World


def sparse_remove(
    sparse: list[int], dense: list[Entity], values: list[Any], entity: Entity
) -> bool:
    row = sparse[entity.index]
    if row == -1 or dense[row] != entity:
        return False
    last = dense[-1]
    sparse[last.index] = row
    sparse[entity.index] = -1
    dense[row], values[row] = last, values[-1]
    del dense[-1], values[-1]
    return True


def join_sets(required: list[Any], without: list[Any]) -> list[int]:
    found = list(min(required, key=len))
    found = [entity for entity in found if all(entity in each for each in required)]
    return [entity for entity in found if not any(entity in each for each in without)]


def frame_costs(
    world: World, kind: Component, changes: int, loops: int, cost: dict[str, float]
) -> dict[str, float]:
    widths = [
        1 + sum(each.kind != "tag" for each in table.types)
        for table in world.tables()
        if kind in table.types
        for _ in range(table.count)
    ]
    width = sum(widths) / len(widths) if widths else 0
    return {
        "tables": changes * width * cost["copy"] + loops * len(widths) * cost["walk"],
        "sparse": changes * cost["change"] + loops * len(widths) * cost["lookup"],
    }
