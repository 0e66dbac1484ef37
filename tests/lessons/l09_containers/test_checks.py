from functools import partial

from numba import njit

from course.memory import map_remove, multimap_add, queue_push
from tests.lessons.harness import Proof, prove


@njit
def by_subtracting(ring, item):
    items, head, length = ring
    if length[0] >= items.size:
        raise OverflowError
    items[head[0] + length[0] - items.size] = item
    length += 1


@njit
def assigns_the_length(ring, item):
    ring.items[0] = item
    ring.length += 1


def never_full(table, key, value):
    heads, links, keys, values, length = table
    n, bucket = length[0], key % heads.size
    links[n], heads[bucket], keys[n], values[n] = heads[bucket], n, key, value
    length += 1


def push_at(slot):
    def push(ring, item):
        ring.items[slot(ring)] = item
        ring.length[0] += 1

    return push


@njit
def by_swapping(table, key, value):
    heads, links, keys, values, length = table
    if length[0] >= links.size:
        raise OverflowError
    n, bucket = length[0], key % heads.size
    links[n], heads[bucket], keys[n], values[n] = heads[bucket], n, key, value
    length += 1


def linking_to(link):
    def add(table, key, value):
        by_swapping.py_func(table, key, value)
        table.links[table.length[0] - 1] = link(table.length[0] - 1)

    return add


def shift_back(table, key, moves=lambda home, gap, slot, n: (slot - home) % n >= (slot - gap) % n):
    keys, values, used, length = table
    n = len(keys)
    gap = key % n
    while used[gap] and keys[gap] != key:
        gap = (gap + 1) % n
    if not used[gap]:
        return False
    slot = (gap + 1) % n
    while used[slot]:
        if moves(keys[slot] % n, gap, slot, n):
            keys[gap], values[gap], gap = keys[slot], values[slot], slot
        slot = (slot + 1) % n
    used[gap] = False
    length[0] -= 1
    return True


compiled_shift = njit(shift_back)


@njit
def gap_is_on_the_way(home, gap, slot, n):
    return (slot - home) % n >= (slot - gap) % n


@njit
def by_shifting(table, key):
    return compiled_shift(table, key, gap_is_on_the_way)


def leaves_the_values(table, key):
    return shift_back(table._replace(values=table.values.copy()), key)


def rebuilds(table, key):
    keys, values, used, length = table
    kept = [(k, v) for k, v in zip(keys[used], values[used], strict=True) if k != key]
    found, used[:], length[0] = len(kept) < length[0], False, len(kept)
    for k, v in kept:
        slot = k % len(keys)
        while used[slot]:
            slot = (slot + 1) % len(keys)
        keys[slot], values[slot], used[slot] = k, v, True
    return found


@njit
def count_used(used):
    count = 0
    for flag in used:
        count += flag
    return count


@njit
def recounts_in_a_helper(table, key):
    found = by_shifting(table, key)
    table.length[0] = count_used(table.used)
    return found


test_proofs = prove(
    Proof(
        "ring_push",
        right=[by_subtracting],
        wrong=[
            (push_at(lambda r: r.length[0]), "`ring.items[1]` is 99"),
            (push_at(lambda r: r.head[0] + r.length[0]), "comes slot 0"),
            (push_at(lambda r: (r.head[0] + r.length[0]) % len(r.items)), "OverflowError"),
            (assigns_the_length, "change `length[0]`"),
            (lambda ring, item: queue_push(ring, item), "off limits"),
        ],
    ),
    Proof(
        "chain_add",
        right=[by_swapping],
        wrong=[
            (linking_to(lambda entry: entry), "links to itself"),
            (linking_to(lambda entry: -1), "rest of the chain is lost"),
            (never_full, "Test for a full multi-map first"),
            (lambda *args: multimap_add(*args), "off limits"),
        ],
    ),
    Proof(
        "remove_key",
        right=[by_shifting],
        wrong=[
            (partial(shift_back, moves=lambda *_: False), "stops at the gap in slot 3"),
            (partial(shift_back, moves=lambda *_: True), "starts at its home"),
            (partial(shift_back, moves=lambda home, gap, *_: home <= gap), "can no longer"),
            (leaves_the_values, "each value with its key"),
            (rebuilds, "up to the next empty slot"),
            (recounts_in_a_helper, "up to the next empty slot"),
            (lambda *args: map_remove(*args), "off limits"),
        ],
    ),
)
