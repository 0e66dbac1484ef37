def frame_budget(frames_per_second: float, fish_count: int) -> float:
    return 1_000_000 / frames_per_second / fish_count
