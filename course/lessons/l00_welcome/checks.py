from course.grading import Exercise, Slip, call
from course.lessons.l00_welcome import reference

FRAME_BUDGET = Exercise(
    id="frame_budget",
    lesson="00_welcome",
    points=1,
    reference=reference.frame_budget,
    hints=[
        "Start with one whole frame. A second has 1,000,000 microseconds, and the frames share it.",
        "One frame lasts `1_000_000 / frames_per_second` microseconds. The fish share that.",
        "Divide twice with `/`, first by the frames and then by the fish, and `return` the result.",
    ],
    tolerance=1e-9,
    cases=[
        call(50, 100, about="the worked example"),
        call(1, 1, about="one fish has a whole second"),
        call(60, 1000, about="a share that is not a whole number"),
        call(144, 100_000, about="less than a microsecond each"),
    ],
    generate=lambda dice: call(dice.of(60, 1, 29.97, 144, 7), dice.whole(1, dice.of(9, 10**7))),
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
            "`//` cut the fraction off the frame. `/` keeps it.", edit={"0 / frames": "0 // frames"}
        ),
        *(
            Slip(
                "The result was rounded. Return it with all its digits.",
                edit={"return ": "return round(", "/ fish_count": f"/ fish_count, {digits})"},
            )
            for digits in range(5)
        ),
    ],
)
