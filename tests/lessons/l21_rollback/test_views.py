import itertools

import pytest

from course.lessons.l21_rollback import reference
from course.lessons.l21_rollback.game import Score, advance, checksum, make_game, make_sticks
from course.lessons.l21_rollback.netcode import Match
from course.lessons.l21_rollback.views import desync_report, rollback_view
from tests.lessons.l21_rollback.test_checks import referee

LINKS = [(0, 0, 0, 20), (6, 0, 0, 20), (3, 8, 0.3, 20), (2, 2, 0.8, 8), (3, 1, 0.2, 1)]


@pytest.mark.parametrize(("link", "seed"), list(itertools.product(LINKS, [1, 2])))
def test_both_peers_confirm_the_game_that_one_machine_would_play(link, seed):
    sticks, world = make_sticks(100, seed), make_game()
    expected = [checksum(world)]
    for row in sticks:
        advance(world, row)
        expected.append(checksum(world))
    match = Match(*link, seed=seed)
    assert match.play(sticks) == [expected[-1]] * 2
    assert [peer.checksums for peer in match.peers] == [expected] * 2
    assert [checksum(peer.world) for peer in match.peers] == [expected[-1]] * 2
    assert world.resource(Score).any()


def test_a_peer_guesses_no_further_than_its_limit():
    match, sticks = Match(delay=30, limit=5), make_sticks(50)
    for _ in range(20):
        match.tick(sticks)
    assert [peer.world.frame for peer in match.peers] == [5, 5]


@pytest.mark.parametrize("setting", [{"loss": 1}, {"delay": -1}, {"limit": 0}])
def test_a_link_that_cannot_work_is_refused(setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        Match(**setting)


def test_a_time_out_brings_the_screens_together():
    view = rollback_view()
    view.keyboard.update({"ArrowLeft"}, [], True)
    for steps in 50, 25:
        for _ in range(steps):
            view.step()
        view.controls["time out"].value = True
    picture = view._still()
    assert view.error is None
    assert picture.inline().count(">0 guessed<") == 2
    assert picture.alt.count("boats at [0, ") == 2
    assert view._frame.status == "in sync for 50 frames"
    view.reset()
    assert "frame 0" in view._still().inline()


def test_the_report_finds_each_bug_of_the_hunt_alone():
    assert "In sync" in desync_report(reference.award_pearl).alt
    calls = itertools.count()
    for bug in (
        {"tie": lambda world: world.resource(reference.Me)},
        {"memory": {}},
        {"golden": lambda world: next(calls) % 4 == 0},
    ):
        assert "checksums part" in desync_report(referee(**bug)).alt, bug
