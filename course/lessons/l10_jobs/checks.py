import itertools
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from course.grading import Attempt, Exercise, Slip, Wrong, call, scenario
from course.grading.judge.cases import Scenario
from course.grading.judge.steps import OutOfSteps
from course.lessons.l10_jobs.views import Uses, conflicts
from course.views import theme
from course.views.picture import Picture, Svg

LESSON = "10_jobs"
OFF_LIMITS = ["course.jobs", "course.ecs"]
Range = tuple[int, int]


def split_range(count: int, pieces: int, batch: int) -> list[Range]:
    shares = np.array_split(np.arange(0, count, batch), pieces)
    return [(int(s[0]), min(int(s[-1]) + batch, count)) for s in shares if len(s)]


def extras_at_the_end(count: int, pieces: int, batch: int) -> list[Range]:
    batches = -(-count // batch)
    edges = [i * (batches // min(pieces, batches)) * batch for i in range(min(pieces, batches))]
    return list(itertools.pairwise([*edges, count]))


def all_rounded_up(count: int, pieces: int, batch: int) -> list[Range]:
    size = batch * max(1, -(-count // (batch * pieces)))
    return list(itertools.pairwise([*range(0, count, size), count]))


def draw_pieces(attempt: Attempt) -> Picture | None:
    count, _, batch = attempt.args
    if count == 0 or count > 40 * batch:
        return None
    svg = Svg(height=140)
    scale = 600 / max(count, *(stop for _, stop in [*attempt.got, (0, 0)]))
    for edge in (*range(0, count, batch), count):
        svg.line(96 + edge * scale, 12, 96 + edge * scale, 104, theme.MUTED, width=1, dashed=True)
    for y, name, pieces in (22, "expected", attempt.expected), (64, "yours", attempt.got):
        svg.text(84, y + 15, name, anchor="end", bold=True)
        for start, stop in pieces:
            colour = theme.SKY if (start, stop) in attempt.expected else theme.ORANGE
            x, width = 96 + start * scale, (stop - start) * scale
            svg.rect(x + 1, y, max(width - 2, 1), 30, colour)
            if width > 60:
                label = f"{start} to {stop}"
                svg.text(x + width / 2, y + 15, label, theme.NAVY, size=12, anchor="middle")
    note = "Each box is a piece. The dashed lines are the edges of the batches."
    svg.text(360, 122, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(f"The expected pieces and yours. {note}")


SPLIT_RANGE = Exercise(
    id="split_range",
    lesson=LESSON,
    points=1,
    reference=split_range,
    off_limits=OFF_LIMITS,
    hints=[
        "Think in batches, not indices. How many batches are there, counting a short last one?",
        "`divmod(batches, pieces)` gives the batches that every piece gets, and how many pieces "
        "get one more. Walk along with `start`, and let each `stop` be the next `start`.",
        "`batches = (count + batch - 1) // batch`. Piece `i` takes `each + (i < extra)` batches, "
        "and stops at `min(start + taken * batch, count)`. Leave it out if it takes none.",
    ],
    cases=[
        call(8, 2, 1, about="an even split"),
        call(7, 3, 1, about="one index left over"),
        call(11, 4, 1, about="three left over"),
        call(12, 2, 4, about="three batches for two pieces"),
        call(10, 2, 4, about="a short last batch"),
        call(8, 5, 4, about="more pieces than batches"),
        call(3, 2, 64, about="less than one batch"),
        call(0, 4, 8, about="nothing to do"),
        call(100, 3, 16, about="the worked example"),
    ],
    slips=[
        Slip(
            "Leave out the pieces that have nothing in them.",
            when=lambda a: any(start >= stop for start, stop in a.got),
        ),
        Slip(
            "The last piece runs past `count`, and a kernel would write outside its array.",
            when=lambda a: a.got[-1][1] > a.args[0],
        ),
        Slip(
            "`stop` is one past a piece's last index, as in `range`, so it is the next `start`.",
            like=lambda *args: [(start, stop - 1) for start, stop in split_range(*args)],
        ),
        Slip(
            "The indices at the end are in no piece. `//` drops what is left over.",
            when=lambda a: max((stop for _, stop in a.got), default=0) < a.args[0],
        ),
        Slip(
            "A piece starts in the middle of a batch. Share out whole batches.",
            when=lambda a: any(start % a.args[2] for start, _ in a.got),
        ),
        Slip(
            "What is left over goes to the first pieces, one batch each, not to the last.",
            like=extras_at_the_end,
        ),
        Slip(
            "Rounding every piece up leaves too little for the last. Only the first few get more.",
            like=all_rounded_up,
        ),
    ],
    draw=draw_pieces,
)


def draw_graph(
    labels: Sequence[Sequence[str]], after: Sequence[Iterable[int]], lit: Sequence[int], note: str
) -> Picture | None:
    """Jobs as boxes in a row, with a bridge from each job to those that wait for it."""
    if not 0 < len(labels) <= 7:
        return None
    pitch = min(170, 690 / len(labels))
    middles = [360 + (job - (len(labels) - 1) / 2) * pitch for job in range(len(labels))]
    waits = sorted((job - other, other) for job, others in enumerate(after) for other in others)
    top = 24 + 16 * max((span for span, _ in waits), default=0)
    bottom = top + 28 + 17 * len(labels[0])
    svg = Svg(height=bottom + 40)
    for span, earlier in waits:
        start, end = middles[earlier] + 38 - 5 * span, middles[earlier + span] - 38 + 5 * span
        y = top - 4 - 16 * span
        colour = (
            theme.YELLOW if (earlier, earlier + span) in itertools.pairwise(lit) else theme.MUTED
        )
        svg.polyline([(start, top), (start, y), (end, y)], colour)
        svg.arrow(end, y, end, top, colour)
    for job, (x, lines) in enumerate(zip(middles, labels, strict=True)):
        outline = theme.YELLOW if job in lit else theme.GRID
        svg.rect(x - pitch / 2 + 5, top, pitch - 10, bottom - top, stroke=outline, stroke_width=2)
        for row, line in enumerate([f"job {job}", *lines]):
            svg.text(x, top + 14 + 17 * row, line, size=12, anchor="middle", bold=row == 0)
    svg.text(360, bottom + 22, note, theme.MUTED, size=13, anchor="middle")
    return svg.picture(f"{len(labels)} jobs and their dependencies. {note}")


def job_numbers(value: Any, below: int, name: str) -> list[int]:
    """`value` as a list of job numbers, each from 0 to `below - 1`."""
    numbers = list(value) if isinstance(value, Iterable) else [None]
    if not all(isinstance(number, Integral) for number in numbers):
        raise Wrong(f"`{name}` should hold job numbers.", got=value)
    whole = [int(number) for number in numbers if number is not None]
    for number in whole:
        if not 0 <= number < below:
            raise Wrong(f"`{name}` holds {number}, but may only name jobs before job {below}.")
    return whole


def ancestors(after: Sequence[Iterable[int]]) -> list[set[int]]:
    """All the jobs that each job waits for, directly or not."""
    found: list[set[int]] = []
    for others in after:
        found.append(set(others).union(*(found[other] for other in others)))
    return found


def judge_dependencies(answer: Any, jobs: list[Uses]) -> Picture | None:
    result = answer([(set(reads), set(writes)) for reads, writes in jobs])
    if not isinstance(result, list | tuple) or len(result) != len(jobs):
        raise Wrong("It should return a list with one set for each job.", jobs=jobs, got=result)
    after = [set(job_numbers(others, job, f"result[{job}]")) for job, others in enumerate(result)]
    labels = [
        [
            f"{verb} {' '.join(sorted(names)) or '-'}"
            for verb, names in (("reads", r), ("writes", w))
        ]
        for r, w in jobs
    ]
    note = "Your dependencies. An arrow leads to a job that waits."
    needed, waited = conflicts(jobs), ancestors(after)
    for job, allowed in enumerate(ancestors(needed)):
        reads, writes = jobs[job]
        for other in sorted(needed[job] - waited[job]):
            read, written = jobs[other]
            name = min(written & (reads | writes) | read & writes)
            message = (
                f"A race: job {job} {'writes' if name in writes else 'reads'} {name}, which job "
                f"{other} {'writes' if name in written else 'reads'}, but does not wait for it."
            )
            raise Wrong(
                message, draw_graph(labels, after, [other, job], note), jobs=jobs, got=after
            )
        for other in sorted(after[job] - allowed):
            why = "Two readers never conflict." if reads & jobs[other][0] else "They share nothing."
            message = f"Job {job} waits for job {other}, but they could overlap. {why}"
            raise Wrong(
                message, draw_graph(labels, after, [other, job], note), jobs=jobs, got=after
            )
    return draw_graph(labels, after, [], note)


def ordering(about: str, *jobs: str) -> Scenario:
    """Each job is written as "AB>C": it reads A and B, and writes C."""
    uses = [(set(reads), set(writes)) for reads, writes in (job.split(">") for job in jobs)]
    return scenario(about, lambda answer: judge_dependencies(answer, uses))


def random_frames(answer: Any) -> None:
    random = np.random.default_rng(10)
    for _ in range(30):
        picks = [
            [set(itertools.compress("ABCD", random.random(4) < odds)) for odds in (0.4, 0.25)]
            for _ in range(6)
        ]
        judge_dependencies(answer, [(reads, writes) for reads, writes in picks])


JOB_DEPENDENCIES = Exercise(
    id="job_dependencies",
    lesson=LESSON,
    points=2,
    off_limits=OFF_LIMITS,
    hints=[
        "Compare each job with all before it. The lesson's table has three kinds of conflict.",
        "`a & b` is what two sets share, and an empty set counts as false. A pair conflicts if "
        "what either one writes is among the things that the other reads or writes.",
        "Job `j` waits for an earlier job `i` if `writes_i & (reads_j | writes_j)` or "
        "`reads_i & writes_j` has anything in it.",
    ],
    cases=[
        ordering("one job", "A>B"),
        ordering("a writer, then a reader", ">A", "A>"),
        ordering("two writers", ">A", ">A"),
        ordering("a reader, then a writer", "A>", ">A"),
        ordering("two readers", "A>B", "A>C"),
        ordering("nothing shared", ">A", ">B"),
        ordering("the conflict is not with the job just before", ">A", ">B", "A>"),
        ordering("two readers, then a writer", "A>", "A>", ">A"),
        ordering("a job reads and writes the same thing", "A>A", "A>A"),
        ordering("no jobs"),
        scenario("frames of six jobs", random_frames),
        ordering("the worked example", "P>V", "P>S", ">H", "V>P"),
    ],
)


def judge_path(answer: Any, times: list[int], after: list[list[int]]) -> Picture | None:
    result = answer(list(times), [set(others) for others in after])
    path = job_numbers(result, len(times), "result")
    note = "Your path is in yellow. An arrow leads to a job that waits."
    picture = draw_graph([[f"{time} ms"] for time in times], after, path, note)
    rows = {"times": times, "after": [set(others) for others in after], "got": path}

    for earlier, later in itertools.pairwise(path):
        if earlier not in after[later]:
            message = f"Job {later} does not wait for job {earlier}, so this is not a chain."
            if later in after[earlier]:
                message = "The path is backwards. Put the job that runs first at the front."
            raise Wrong(message, picture, **rows)
    chains: list[tuple[int, list[int]]] = []
    for job, others in enumerate(after):
        before, chain = max((chains[other] for other in others), default=(0, []))
        chains.append((before + times[job], [*chain, job]))
    longest, best = max(chains, default=(0, []))
    if (length := sum(times[job] for job in path)) < longest:
        message = f"That chain takes {length} ms, but {best} takes {longest} ms."
        if path and path[-1] == len(times) - 1 != best[-1]:
            message += " The critical path need not end at the last job."
        elif path and path[-1] == best[-1]:
            message += " Go back to the job that finishes last, which may not be the longest."
        elif len(path) > len(best):
            message += " It is the time that counts, not the number of jobs."
        raise Wrong(message, picture, **rows)
    return picture


def longest(about: str, times: list[int], after: list[list[int]]) -> Scenario:
    return scenario(about, lambda answer: judge_path(answer, times, after))


def ladder(answer: Any) -> None:
    """Each pair of jobs waits for both of the pair before, which makes 2**30 chains."""
    after = [[] if job < 2 else [job // 2 * 2 - 2, job // 2 * 2 - 1] for job in range(60)]
    judge_path(answer, np.random.default_rng(10).integers(1, 20, 60).tolist(), after)


CRITICAL_PATH = Exercise(
    id="critical_path",
    lesson=LESSON,
    points=3,
    off_limits=OFF_LIMITS,
    hints=[
        "Suppose that there are workers to spare. What is the earliest that each job can finish?",
        "A job finishes its own time after the latest finish among those it waits for. They all "
        "have lower numbers, so one pass in order fills in a list of finish times.",
        "Start at the job with the latest finish. Step back to whichever job in its `after` "
        "finishes last, until `after` is empty. Then reverse the jobs that you visited.",
    ],
    cases=[
        longest("one job", [5], [[]]),
        longest("a chain of two", [5, 3], [[], [0]]),
        longest("two jobs that wait for nothing", [5, 3], [[], []]),
        longest("a fork that joins again", [2, 3, 9, 1], [[], [0], [0], [1, 2]]),
        longest("one long job beside a chain of short ones", [9, 2, 2, 2], [[], [], [1], [2]]),
        longest("two short jobs outlast a longer one", [4, 4, 6, 1], [[], [0], [], [1, 2]]),
        longest("a tie", [3, 3, 1], [[], [], [0, 1]]),
        longest("no jobs", [], []),
        scenario("60 jobs, with a billion chains through them", ladder),
        longest("the worked example", [4, 5, 7, 2, 3], [[], [0], [], [1, 2], [0]]),
    ],
    slips=[
        Slip(
            "There are too many chains to try them all. Work out each job's finish time once, "
            "and keep it in a list.",
            when=lambda a: isinstance(a.error, OutOfSteps) and "billion" in a.case.description,
        ),
        Slip(
            "`max` needs something to choose from. Give it a `default=`, or test for empty first.",
            when=lambda a: isinstance(a.error, ValueError) and "empty" in str(a.error),
        ),
    ],
)
