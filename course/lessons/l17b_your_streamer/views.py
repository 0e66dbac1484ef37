"""The milestones: a flight on the learner's engine and loader, and the scoreboard."""

from functools import partial
from typing import Any

from course.ecs import World
from course.grading.engine.objects import ObjectWorld
from course.grading.engine.steps import ready
from course.lessons.l17b_your_streamer.checks import THREE_GAMES
from course.lessons.l17b_your_streamer.games import GAMES, timed
from course.views import theme
from course.views.flight import FlightView
from course.views.picture import Picture, Svg
from course.views.timing import duration
from course.voxels import VoxelWorld

__all__ = ["my_flight", "scoreboard"]

LEFT, BAR = 140, 390  # pixels
NAMED = 3  # of a game's systems


def my_flight() -> FlightView | None:
    """The endless world of lesson 17. Nothing that is dug here is kept."""
    if (engine := ready(THREE_GAMES)) is None:
        return None

    def make(*args: Any, **options: Any) -> VoxelWorld:
        return VoxelWorld(*args, **options, loader=engine("loader").Loader, world=engine().World())

    return FlightView(seed=1, make=make)


def scoreboard() -> Picture | None:
    """The package's three games on three engines, and the systems that take the time."""
    if (engine := ready(THREE_GAMES)) is None:
        return None
    svg, y, told = Svg(), 26, []
    for name, game in GAMES.items():
        game(World())  # Compile before the clock runs.
        best = partial(min, key=lambda run: run[0])
        runs = {
            "Python objects": timed(game, ObjectWorld()),
            "your engine": best(timed(game, engine().World()) for _ in range(2)),
            "the package": best(timed(game, World()) for _ in range(2)),
        }
        svg.text(20, y, f"The {name}", bold=True)
        ranked = [system for system, _ in runs["your engine"][1].most_common(NAMED)]
        colours = dict(zip(ranked, theme.PALETTE, strict=False))
        svg.legend(LEFT, y, colours | {"all else": theme.GRID})
        full = 1.5 * max(runs["your engine"][0], runs["the package"][0])
        for who, (seconds, spent) in runs.items():
            y += 26
            x, scale = float(LEFT), BAR / max(full, seconds)
            svg.text(20, y, who, size=13)
            svg.rect(x, y - 9, seconds * scale, 18, theme.GRID)
            for system, colour in colours.items():
                svg.rect(x, y - 9, spent[system] * scale, 18, colour, radius=0)
                x += spent[system] * scale
            said = f"{duration(seconds)}, {seconds / runs['the package'][0]:.1f} ×"
            svg.text(
                LEFT + seconds * scale + 8, y, said + " (cut short)" * (seconds > full), size=13
            )
            told.append(f"The {name} on {who}: {said}.")
        y += 42
    svg.height = y - 16
    return svg.picture(" ".join(told))
