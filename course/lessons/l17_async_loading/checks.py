import itertools
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future
from functools import partial
from typing import Any

import numpy as np

from course.grading import Exercise, Slip, Wrong, scenario
from course.grading.judge.cases import Scenario
from course.lessons.l17_async_loading.crank import HandCrank, WouldWaitError
from course.validate import Array

LESSON = "17_async_loading"
Coord = tuple[int, ...]

WAITS = Slip(
    "`result()` waits until the task is finished, which would freeze the frame. Call it only on "
    "a future whose `done()` is true.",
    when=lambda a: isinstance(a.error, WouldWaitError),
)
CHANGES_ITS_LOOP = Slip(
    "A dict cannot lose entries while you loop over it. Loop over a copy: `list(...)`.",
    when=lambda a: "during iteration" in str(a.error),
)


def row(*xs: int) -> list[Coord]:
    return [(x, 0, 0) for x in xs]


def in_order(center: Coord, radius: int, answer: Any) -> None:
    got = answer(center, radius)
    if not isinstance(got, list | tuple) or not all(isinstance(it, tuple) for it in got):
        raise Wrong(
            "Return a list of tuples. A chunk has to be a tuple to be a dict's key.", got=got
        )
    cube = set(itertools.product(*(range(part - radius, part + radius + 1) for part in center)))
    if extra := [chunk for chunk in got if chunk not in cube]:
        raise Wrong(f"{extra[0]} is out of range. Did you add `center` to each offset?", got=got)
    if missing := sorted(cube - set(got)):
        raise Wrong(
            f"{missing[-1]} is missing. The cube goes from `-radius` to `radius` on each axis, "
            "with both ends and its corners.",
            got=got,
        )
    if len(got) > len(cube):
        raise Wrong(f"{Counter(got).most_common(1)[0][0]} comes more than once.", got=got)
    distances = np.linalg.norm(np.subtract(got, center), axis=1)
    for place in np.flatnonzero(np.diff(distances) < -1e-9)[:1]:
        raise Wrong(
            f"{got[place]} is {distances[place]:.2f} from the centre, but comes before "
            f"{got[place + 1]}, which is {distances[place + 1]:.2f} from it. Sort by the "
            "straight-line distance from `center`."
        )


NEAREST_FIRST = Exercise(
    id="nearest_first",
    lesson=LESSON,
    points=1,
    off_limits=["course.voxels.regions"],
    hints=[
        "List all the chunks first, in any order. Then sort the list.",
        "`product(range(-radius, radius + 1), repeat=3)` gives every offset from the centre, and "
        "`sorted` takes a `key` function.",
        "Sort the offsets by `dx * dx + dy * dy + dz * dz`, then add `center` to each.",
    ],
    cases=[
        scenario(f"`nearest_first({center}, {radius})`", partial(in_order, center, radius))
        for center, radius in [((0, 0, 0), 1), ((5, 0, 0), 1), ((1, 2, 3), 0), ((-9, 4, -70), 3)]
    ],
)


class Frames:
    """Reads of the chunks 0, 1, 2... of a row, and a clock that moves only when one is applied."""

    def __init__(self, ready: str, costs: Sequence[float], load: Callable[..., Any] = str) -> None:
        crank = HandCrank()
        self.pending = {chunk: crank.submit(load, chunk) for chunk in row(*range(len(ready)))}
        for mark in ready:
            future = crank.start()
            if mark == "y":
                crank.finish(future)
        self.costs, self.now = costs, 1000.0
        self.taken: list[Coord] = []

    def apply(self, chunk: Coord, result: object) -> None:
        if result != str(chunk):
            raise Wrong("Call `apply` with the chunk and `future.result()`.", got=(chunk, result))
        self.taken.append(chunk)
        self.now += self.costs[chunk[0]]

    def frame(self, answer: Any, budget: float) -> list[Coord]:
        before, self.taken = list(self.pending), []
        answer(self.pending, self.apply, lambda: self.now, budget)
        if kept := [chunk for chunk in self.taken if chunk in self.pending]:
            raise Wrong(f"{kept[0]} was applied, but is still in `pending`. Remove it.")
        if lost := [c for c in before if c not in self.pending and c not in self.taken]:
            raise Wrong(f"{lost[0]} was removed from `pending` but never applied, so it is lost.")
        self.now += 16
        return self.taken


def frames(
    about: str, ready: str, costs: Sequence[float], budget: float, takes: list[list[int]], slip: str
) -> Scenario:
    def drive(answer: Any) -> None:
        run = Frames(ready, costs)
        for number, xs in enumerate(takes, 1):
            if (taken := run.frame(answer, budget)) != row(*xs):
                message = f"Frame {number} took the wrong results. {slip}"
                raise Wrong(message, expected=row(*xs), got=taken)

    return scenario(about, drive)


def failed_read(answer: Any) -> None:
    def load(chunk: Coord) -> str:
        if chunk[0] == 0:
            raise OSError("a bad file")
        return str(chunk)

    run = Frames("yy", [1, 1], load)
    try:
        run.frame(answer, 9)
    except OSError:
        if list(run.pending) != row(1):
            raise Wrong(
                "The failed future should be gone, or it raises again in every frame, and the "
                "other should stay. Remove each from `pending` before you call `result()`.",
                pending=list(run.pending),
            ) from None
    else:
        raise Wrong("The read's error was swallowed. Let it through, so that somebody hears of it.")


TAKE_RESULTS = Exercise(
    id="take_results",
    lesson=LESSON,
    points=2,
    hints=[
        "Read the clock once at the start, and work out your deadline.",
        "Loop over `list(pending.items())`, and skip each future that is not `done()`. Where must "
        "the test of the clock go, if one result is always to be taken?",
        "For a future that is done: `del pending[chunk]`, then `apply(chunk, future.result())`, "
        "then return if `clock() >= deadline`.",
    ],
    cases=[
        frames(
            "two results are ready, with time to spare",
            *("yy", [1, 1], 9, [[0, 1], []]),
            "Take them all, in order. The clock does not start at 0: measure from your call.",
        ),
        frames(
            "the first of three reads is not done",
            *("nyy", [1, 1, 1], 9, [[1, 2]]),
            "A slow read must not hold up those behind it. Pass over it and go on.",
        ),
        frames(
            "five results of 2 ms each, and a budget of 3 ms",
            *("yyyyy", [2] * 5, 3, [[0, 1], [2, 3], [4]]),
            "Look at the clock after each result, and stop once the budget is spent.",
        ),
        frames(
            "results of 1, 1, 1, 5 and 1 ms, and a budget of 3 ms",
            *("yyyyy", [1, 1, 1, 5, 1], 3, [[0, 1, 2], [3], [4]]),
            "Go by the clock, not by a count, and stop when exactly the budget has passed too.",
        ),
        frames(
            "a budget of 0, and the first read is not done",
            *("nyy", [1, 1, 1], 0, [[1], [2]]),
            "Take at least one, or loading could stall for ever. Test the clock after `apply`.",
        ),
        frames("nothing is pending", "", [], 3, [[]], ""),
        scenario("the first of two reads has failed", failed_read),
    ],
    slips=[WAITS, CHANGES_ITS_LOOP],
)


def replan(about: str, states: dict[int, str], xs: list[int]) -> Scenario:
    """`states` has "loaded", "finished", "running" or "waiting" for chunks of a row, in order."""

    def drive(answer: Any) -> None:
        crank, wanted = HandCrank(), row(*xs)
        reads: list[Coord] = []
        pending: dict[Coord, Future[Any]] = {}
        loaded = {(x, 0, 0): np.zeros(1) for x, state in states.items() if state == "loaded"}

        def load(chunk: Coord) -> Coord:
            reads.append(chunk)
            return chunk

        for x, state in states.items():
            if state != "loaded":
                future = pending[x, 0, 0] = crank.submit(load, (x, 0, 0))
                if state != "waiting":
                    crank.start()
                if state == "finished":
                    crank.finish(future)
        begun = {c: it for c, it in pending.items() if states[c[0]] != "waiting" and c in wanted}
        stay = sorted(loaded.keys() & wanted)
        reads.clear()
        answer(crank, load, list(wanted), pending, loaded)
        if reads:
            raise Wrong("You called `load` on the main thread. Write `submit(load, chunk)`.")
        if sorted(loaded) != stay:
            message = "`loaded` should keep just its wanted chunks. Change the dict in place."
            raise Wrong(message, expected=stay, got=sorted(loaded))
        crank.turn(len(crank.waiting))
        judge_reads(reads, [c for c in wanted if c not in stay and c not in begun], wanted)
        if pending.keys() != set(wanted) - set(stay):
            message = "`pending` should hold just the wanted chunks that are not loaded."
            raise Wrong(message, expected=sorted(set(wanted) - set(stay)), got=sorted(pending))
        for chunk, future in pending.items():
            if future.cancelled() or (future is not begun.get(chunk) and future.result() != chunk):
                raise Wrong(f"`pending[{chunk}]` is not the future of that chunk's read.")

    told = ", ".join(f"{x} is {state}" for x, state in states.items()) or "nothing is loaded"
    return scenario(f"{about}. Of the chunks (x, 0, 0), {told}; now {xs} are wanted", drive)


def judge_reads(reads: list[Coord], expected: list[Coord], wanted: list[Coord]) -> None:
    if reads == expected:
        return
    if len(reads) == len(expected) > 1 and len(set(reads)) == 1:
        problem = (
            f"Every task read {reads[0]}. A `lambda` looks its variables up when it runs, and by "
            "then your loop has moved on. Write `submit(load, chunk)`."
        )
    elif unwanted := [chunk for chunk in reads if chunk not in wanted]:
        problem = f"{unwanted[0]} was read, though it is not wanted. `cancel()` its future."
    elif again := list(Counter(reads) - Counter(expected)):
        problem = (
            f"{again[0]} was read twice. Do not ask again for a chunk that is loaded, or whose "
            "future was not cancelled: `cancel()` returns False when it is too late."
        )
    elif never := [chunk for chunk in expected if chunk not in reads]:
        problem = f"{never[0]} was never read. Submit each that is missing, or that you cancelled."
    else:
        problem = "The reads ran in another order. Cancel all that wait, then follow `wanted`."
    raise Wrong(problem, expected_reads=expected, your_reads=reads)


REPLAN_LOADS = Exercise(
    id="replan_loads",
    lesson=LESSON,
    points=3,
    hints=[
        "Take three steps: clear out `loaded`, clear out `pending`, then ask for what is missing.",
        "Try to cancel every pending future, wanted or not. `cancel()` returns True if the read "
        "had not started, and False if it is too late.",
        "Delete an entry of `pending` `if future.cancel() or chunk not in wanted`. Then go through "
        "`wanted`, and submit each chunk that is in neither dict.",
    ],
    cases=[
        replan("The first plan", {}, [1, 0, 2]),
        replan("A step", {0: "loaded", 1: "loaded"}, [2, 1, 3]),
        replan("A teleport", {0: "waiting", 1: "waiting"}, [50, 51]),
        replan("A new order", {1: "waiting", 2: "waiting"}, [3, 2, 1]),
        replan("A read under way", {1: "running", 2: "waiting"}, [2, 1]),
        replan("A result not yet taken in", {1: "finished"}, [2, 1]),
        replan("Too late to cancel", {0: "finished", 1: "running"}, [50]),
        replan(
            "The worked example",
            {0: "loaded", 1: "loaded", 2: "running", 3: "waiting", 4: "waiting"},
            [1, 5, 2, 4],
        ),
        replan("Nothing is wanted", {0: "loaded", 1: "waiting"}, []),
    ],
    slips=[WAITS, CHANGES_ITS_LOOP],
)

HERE, THERE = (0, 0, 0), (1, 0, 0)


class Digger:
    """Drives a `Remesher`. Blocks are one number, their version, and a mesh says which it saw."""

    def __init__(self, answer: Any) -> None:
        self.crank = HandCrank()
        self.meshed: list[int] = []
        self.remesher = answer(self.crank, self.mesh)

    def mesh(self, blocks: Array) -> str:
        self.meshed.append(int(blocks[0]))
        return f"mesh {blocks[0]}"

    def request(self, version: int, chunk: Coord = HERE) -> Array:
        blocks, before = np.array([version]), len(self.meshed)
        self.remesher.request(chunk, blocks)
        if len(self.meshed) > before or not self.crank.waiting:
            raise Wrong("`request` should leave the work to `executor.submit(mesh, ...)`.")
        return blocks

    def start(self, version: int) -> Future[Any]:
        self.request(version)
        return self.crank.start()

    def finish(self) -> None:
        self.crank.turn(len(self.crank.waiting))

    def shows(self, expected: dict[Coord, str], problem: str, collect: bool = True) -> None:
        if collect:
            self.remesher.collect()
        if self.remesher.meshes != expected:
            raise Wrong(problem, expected=expected, got=self.remesher.meshes)


def two_chunks(answer: Any) -> None:
    game = Digger(answer)
    game.request(1)
    game.request(2, THERE)
    game.shows({}, "No task has finished yet, so there is nothing to show.")
    game.finish()
    game.shows({}, "Only `collect` may add to `meshes`. Here a worker did, in mid-frame.", False)
    game.shows({HERE: "mesh 1", THERE: "mesh 2"}, "`collect` should take in each finished mesh.")
    game.request(3)
    game.shows({HERE: "mesh 1", THERE: "mesh 2"}, "Keep the old mesh until the new one is ready.")
    game.finish()
    game.shows({HERE: "mesh 3", THERE: "mesh 2"}, "The new mesh should replace the old one.")


def overtaken(answer: Any) -> None:
    game = Digger(answer)
    first, second = game.start(1), game.start(2)
    game.crank.finish(second)
    game.shows({HERE: "mesh 2"}, "The latest request is finished, so show its mesh.")
    game.crank.finish(first)
    game.shows({HERE: "mesh 2"}, "A stale result replaced a newer one. Only the latest counts.")


def stale_first(answer: Any) -> None:
    game = Digger(answer)
    game.crank.finish(game.start(1))
    game.request(2)
    game.shows({}, "That result is stale: the chunk has been requested again since.")
    game.finish()
    game.shows({HERE: "mesh 2"}, "The latest request is finished, so show its mesh.")


def edited_meanwhile(answer: Any) -> None:
    game = Digger(answer)
    game.request(1)[0] = 99
    game.finish()
    game.shows({HERE: "mesh 1"}, "The worker saw a later edit. Copy the blocks in `request`.")


def unloaded(answer: Any) -> None:
    game = Digger(answer)
    game.remesher.forget(THERE)
    game.crank.finish(game.start(1))
    game.remesher.collect()
    running = game.start(2)
    game.remesher.forget(HERE)
    game.shows({}, "`forget` should remove the chunk's mesh.", False)
    game.crank.finish(running)
    game.shows({}, "A stale result brought an unloaded chunk back.")


def there_and_back(answer: Any) -> None:
    game = Digger(answer)
    first = game.start(1)
    game.remesher.forget(HERE)
    second = game.start(2)
    game.crank.finish(first)
    game.shows({}, "That result is from before the unload. Did a version number start again?")
    game.crank.finish(second)
    game.shows({HERE: "mesh 2"}, "A chunk that is requested again after `forget` gets its mesh.")


def quick_edits(answer: Any) -> None:
    game = Digger(answer)
    for version in range(1, 6):
        game.request(version)
    game.request(6, THERE)
    game.remesher.forget(THERE)
    game.finish()
    game.shows({HERE: "mesh 5"}, "Only the latest request counts.")
    if game.meshed != [5]:
        message = "Workers meshed blocks that were already stale. `cancel()` those tasks."
        raise Wrong(message, expected=[5], meshed=game.meshed)


REMESHER = Exercise(
    id="Remesher",
    lesson=LESSON,
    points=3,
    hints=[
        "For each chunk, only one task matters. What is the least that you need to remember?",
        "Keep a dict of `{chunk: its latest future}`. A future that is no longer in it can finish "
        "whenever it likes, since `collect` never looks at it.",
        "`request` cancels the chunk's old future, and stores `submit(self.mesh, blocks.copy())`. "
        "`forget` pops and cancels it, and pops the mesh. `collect` moves results that are done.",
    ],
    cases=[
        scenario("two chunks are meshed, then one of them again", two_chunks),
        scenario("requests 1 and 2 are running, and 2 finishes first", overtaken),
        scenario("request 1 finishes, but request 2 comes before `collect`", stale_first),
        scenario("the array is edited after `request`, before a worker starts", edited_meanwhile),
        scenario("an unknown chunk is forgotten, then one whose task is running", unloaded),
        scenario("request 1 is running; the chunk is forgotten, then requested", there_and_back),
        scenario("six requests and a `forget` come before any worker starts", quick_edits),
    ],
    slips=[
        WAITS,
        CHANGES_ITS_LOOP,
        Slip(
            "A cancelled future counts as done, but has no result. Forget it when you cancel it.",
            when=lambda a: isinstance(a.error, CancelledError),
        ),
        Slip(
            "A chunk may have no mesh yet, or no task. `pop(chunk, None)` allows for that.",
            when=lambda a: isinstance(a.error, KeyError),
        ),
    ],
)
