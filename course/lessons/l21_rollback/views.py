"""What each of the two players sees."""

from collections.abc import Callable, Sequence

from course.ecs import World
from course.lessons.l21_rollback.game import Award, Pearl, make_game, make_sticks
from course.lessons.l21_rollback.netcode import Match
from course.lessons.l21_rollback.reference import REACH, Boats, Score
from course.views import theme
from course.views.controls import slider, switch
from course.views.live import Frame, Keyboard, LiveView
from course.views.picture import Picture, Svg

__all__ = ["desync_report", "rollback_view", "screens"]

_COLORS = theme.SKY, theme.ORANGE


def screens(worlds: Sequence[World]) -> Picture:
    """The worlds of player 0 and player 1, side by side."""
    svg = Svg(height=240)
    return svg.picture(_draw(svg, worlds))


def _draw(svg: Svg, worlds: Sequence[World]) -> str:
    told = []
    for me, world in enumerate(worlds):
        left, score = 16 + 352 * me, "{} : {}".format(*world.resource(Score))
        svg.text(left, 22, f"Player {me}'s screen", _COLORS[me], bold=True)
        svg.text(left + 336, 22, f"frame {world.frame}, score {score}", anchor="end")
        svg.rect(left, 40, 336, 184, radius=8)
        for x, height in (pearl for (pearls,) in world.query(Pearl) for pearl in pearls):
            svg.circle(left + 38 + 2.6 * x, 184 - 3.3 * height, 5, theme.TEXT)
        for player, x in enumerate(boats := world.resource(Boats).tolist()):
            x, y = left + 38 + 2.6 * x, 190 + 15 * player
            svg.rect(x - 2.6 * REACH, y, 5.2 * REACH, 14, _COLORS[player], radius=7)
            svg.text(x, y + 7, player, theme.NAVY, size=12, anchor="middle", bold=True)
        told.append(f"Player {me} sees boats at {boats} and the score {score}.")
    return " ".join(told)


def rollback_view(make: Callable[[], World] = make_game) -> LiveView:
    """A match over a link that the sliders spoil. The arrow keys take over player 0."""
    delay, jitter = slider("delay", 0, 20, 6), slider("jitter", 0, 10, 2)
    loss, limit = slider("loss %", 0, 90, 10), slider("limit", 1, 30, 20)
    whistle, keys = switch("time out"), Keyboard(hint="Click, then steer with the arrow keys")
    script, sticks, match = make_sticks(3_000).tolist(), list[list[int]](), Match(make=make)
    steering = False

    def reset() -> None:
        nonlocal match, steering
        match, steering, sticks[:] = Match(make=make), False, []

    def step(dt: float) -> None:
        nonlocal steering
        match.delay, match.jitter, match.limit = delay.value, jitter.value, limit.value
        match.loss, stick = loss.value / 100, int(keys.axis("ArrowLeft", "ArrowRight"))
        steering = keys.focused and (steering or stick != 0)
        if not whistle.value and any(len(peer.mine) == len(sticks) for peer in match.peers):
            sticks.append([*script[len(sticks) % len(script)]])
        if steering and (frame := len(match.peers[0].mine)) < len(sticks):
            sticks[frame][0] = stick
        match.tick(sticks)

    def draw() -> Frame:
        svg, both = Svg(height=286), min(peer.safe.frame for peer in match.peers)
        for peer in match.peers:
            left, guessed = 16 + 352 * peer.me, peer.world.frame - peer.safe.frame
            for age in range(min(30, peer.world.frame)):
                color = theme.YELLOW if age < guessed else theme.BLUE
                svg.rect(left + 327 - 11.27 * age, 234, 9, 16, color, radius=2)
            svg.text(left, 268, f"checksum {peer.checksums[both]}", size=13, mono=True)
            svg.text(left + 336, 268, f"{guessed} guessed", theme.YELLOW, size=13, anchor="end")
        wrong = match.desync()
        status = f"in sync for {both} frames" if wrong is None else f"desync in frame {wrong}"
        return Frame(status, svg.picture(_draw(svg, [peer.world for peer in match.peers])))

    controls, alt = [delay, jitter, loss, limit, whistle], "One game on two players' screens."
    return LiveView(step, draw, reset=reset, controls=controls, keyboard=keys, rate=30, alt=alt)


def desync_report(award_pearl: Award) -> Picture | None:
    """The end of a match in which both peers use this function. It has many ties."""
    sticks = [[1, -1]] * 10 + make_sticks(200)[:, [0, 0]].tolist() + make_sticks(150).tolist()
    match, svg = (
        Match(delay=0, jitter=4, loss=0.3, make=lambda: make_game(award_pearl)),
        Svg(height=264),
    )
    try:
        match.play(sticks)
    except NotImplementedError:
        print("Delete the line `raise NotImplementedError`, and run both cells again.")
        return None
    wrong = match.desync()
    note = "In sync to the end." if wrong is None else f"The checksums part in frame {wrong}."
    svg.text(360, 244, note, anchor="middle", bold=True)
    return svg.picture(f"{_draw(svg, [peer.world for peer in match.peers])} {note}")
