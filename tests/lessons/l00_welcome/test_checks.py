from tests.lessons.harness import Proof, prove

test_proofs = prove(
    Proof(
        "frame_budget",
        right=[lambda fps, count: (fps * count) ** -1 * 1e6],
        wrong=[
            (lambda fps, count: fps / count, "More frames a second"),
            (lambda fps, count: 1 / (fps * count), "in seconds"),
            (lambda fps, count: 1000 / fps / count, "in milliseconds"),
            (lambda fps, count: 1e6 / fps, "whole frame"),
            (lambda fps, count: 1e6 / fps * count, "less time for each"),
            (lambda fps, count: int(1e6 / fps / count), "cut off"),
            (lambda fps, count: round(1e6 / fps / count, 2), "rounded"),
            (lambda fps, count: print(1e6 / fps / count), "Printing is not returning"),
            (lambda fps, count: 1e6 // fps / count, "cut the fraction off"),
        ],
    )
)
