import numpy as np

from tests.lessons.harness import Proof, prove


def remover(repoint=True, whole_id=True, search=False):
    def answer(sparse, dense, values, entity):
        row = sparse[entity.index]
        if row < 0 or (search and entity not in dense) or (whole_id and dense[row] != entity):
            return False
        sparse[entity.index] = -1
        last, value = dense.pop(), values.pop()
        if row < len(dense):
            dense[row], values[row] = last, value
            if repoint:
                sparse[last.index] = row
        return True

    return answer


def narrowing(order):
    def answer(required, without):
        first, *others = order(required)
        found = set(first)
        for each in others:
            found = {entity for entity in found if entity in each}
        for each in without:
            found = {entity for entity in found if entity not in each}
        return list(found)

    return answer


def by_size(required):
    return sorted(required, key=len)


def estimator(ids=1, tags=False, weighted=True):
    def answer(world, kind, changes, loops, cost):
        tables = [table for table in world.tables() if kind in table.types]
        counts = [table.count for table in tables]
        widths = [ids + sum(tags or t.kind == "data" for t in table.types) for table in tables]
        width = np.average(widths, weights=counts if weighted else None) if tables else 0
        return {
            "sparse": cost["lookup"] * sum(counts) * loops + cost["change"] * changes,
            "tables": cost["walk"] * sum(counts) * loops + cost["copy"] * changes * width,
        }

    return answer


test_proofs = prove(
    Proof(
        "sparse_remove",
        right=[remover()],
        wrong=[
            (remover(repoint=False), "has moved"),
            (remover(whole_id=False), "another generation"),
            (remover(search=True), "Do not search"),
        ],
    ),
    Proof(
        "join_sets",
        right=[narrowing(by_size)],
        wrong=[
            (narrowing(list), "smallest required set"),
            (lambda required, without: narrowing(by_size)(required, []), "Leave out"),
        ],
    ),
    Proof(
        "frame_costs",
        right=[estimator()],
        wrong=[
            (estimator(ids=0), "The id is a column"),
            (estimator(tags=True), "A tag has no column"),
            (estimator(weighted=False), "should be 160"),
        ],
        slow=True,
    ),
)
