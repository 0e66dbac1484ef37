from course.grading import Exercise, Slip, call


def frame_budget(frames_per_second: float, fish_count: int) -> float:
    return 1_000_000 / frames_per_second / fish_count


FRAME_BUDGET = Exercise(
    id="frame_budget",
    lesson="00_welcome",
    points=1,
    reference=frame_budget,
    hints=[
        "Start with one whole frame. A second has 1,000,000 microseconds, and the frames share it.",
        "One frame lasts `1_000_000 / frames_per_second` microseconds. The fish share that.",
        "Divide twice with `/`, first by the frames and then by the fish, and `return` the result.",
    ],
    cases=[
        call(50, 100, about="the worked example"),
        call(1, 1, about="one fish has a whole second"),
        call(60, 1000, about="a share that is not a whole number"),
        call(144, 100_000, about="less than a microsecond each"),
    ],
    slips=[
        Slip(
            "More frames a second should mean less time for each. "
            "Start from the microseconds in a second, and share those out.",
            like=lambda fps, count: fps / count,
        ),
        Slip(
            "That is in seconds. A second has 1,000,000 microseconds.",
            like=lambda fps, count: 1 / fps / count,
        ),
        Slip(
            "That is in milliseconds. A millisecond has 1,000 microseconds.",
            like=lambda fps, count: 1e3 / fps / count,
        ),
        Slip(
            "That is the whole frame. The fish have to share it.",
            like=lambda fps, count: 1e6 / fps,
        ),
        Slip(
            "More fish should mean less time for each. Python reads `a / b * c` as `(a / b) * c`.",
            like=lambda fps, count: 1e6 / fps * count,
        ),
        Slip(
            "The fraction was cut off. `//` and `int()` round down; `/` keeps it.",
            like=lambda fps, count: 1_000_000 // fps // count,
        ),
        Slip(
            "The result was rounded. Return it with all its digits.",
            when=lambda a: a.got in [round(a.expected, digits) for digits in range(5)],
        ),
    ],
)
