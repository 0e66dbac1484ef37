import asyncio

import numpy as np
import pytest

from course.shooter import Enemy, Game, Position, Scores, Settings, fire
from course.views.game import GameView
from course.views.game import arcade as rules
from course.views.game.arcade import Arcade, controls_of
from course.views.game.battlefield import Battlefield
from course.views.game.hud import hud
from tests.views.front_end import FrontEnd, widgets_alive

EMPTY = Settings(max_enemies=0, life=10, hit_damage=10)


class Clock:
    """Stands still, but for `creep` seconds at each reading."""

    now = creep = 0.0

    def __call__(self):
        self.now += self.creep
        return self.now


def started(settings=EMPTY, **options):
    clock = Clock()
    arcade = Arcade(lambda: Game(settings, 1), "fair", clock=clock, **options)
    tap(arcade, "Space")
    return arcade, clock


def tap(arcade, key):
    arcade.keys(set(), [key], True)


def steps(arcade, count):
    for _ in range(count):
        arcade.step()


def shoot_the_ship(game):
    commands = game.world.commands()
    fire(game.world, commands, [game.world.get(game.player, Position)], [(0, 1)], 1, 1)
    commands.playback()


def die_after(arcade, seconds):
    steps(arcade, round(60 * seconds) - 1)
    shoot_the_ship(arcade.game)
    arcade.step()


@pytest.mark.parametrize("rate", [2, 7, 30, 60, 144])
def test_game_time_follows_the_wall_clock_at_any_frame_rate(rate):
    arcade, clock = started()
    arcade.advance()
    for _ in range(2 * rate):
        clock.now += 1 / rate
        arcade.advance()
    assert arcade.game.score == pytest.approx(2 + rules.DT)


def test_frames_that_jitter_take_one_step_each():
    arcade, clock = started()
    for frame in range(1, 50):
        clock.now = frame / 60 + 0.002 * (-1) ** frame
        arcade.advance()
        assert arcade.game.score == pytest.approx(frame / 60)


def test_a_stall_is_skipped_and_slow_steps_do_not_pile_up():
    arcade, clock = started()
    arcade.advance()
    clock.now += 30
    arcade.advance()
    assert arcade.game.score == pytest.approx(2 / 60)
    clock.now, clock.creep = clock.now + 0.9, 0.02
    arcade.advance()
    assert arcade.game.score == pytest.approx(4 / 60)


def test_losing_the_focus_pauses_and_the_pause_is_not_played():
    arcade, clock = started()
    arcade.advance()
    arcade.keys(set(), [], False)
    clock.now += 0.5
    arcade.keys(set(), [], True)
    assert arcade.phase == "paused"
    tap(arcade, "KeyN")
    assert (arcade.phase, arcade.game.score) == ("paused", pytest.approx(2 / 60))
    tap(arcade, "KeyP")
    arcade.advance()
    assert (arcade.phase, arcade.game.score) == ("playing", pytest.approx(3 / 60))


def test_keys_steer_and_shift_creeps_at_one_speed_in_every_direction():
    assert controls_of({"KeyW", "ArrowLeft", "KeyA"}).move == (-1, 1)
    assert controls_of({"KeyA", "KeyD", "KeyZ"}).fire
    for keys in {"KeyD"}, {"KeyD", "KeyS"}:
        assert np.hypot(*controls_of({*keys, "ShiftLeft"}).move) == pytest.approx(rules.CREEP)


def test_a_tap_between_two_steps_fires_once():
    arcade, _ = started()
    tap(arcade, "Space")
    steps(arcade, 40)
    assert arcade.game.bullet_count == 1


def test_the_fire_key_does_not_skip_the_end_of_a_game():
    arcade, _ = started()
    die_after(arcade, 0.1)
    tap(arcade, "Space")
    assert arcade.phase == "over"
    steps(arcade, 60)
    assert "A new best!" in hud(arcade, True)
    tap(arcade, "Space")
    assert (arcade.phase, arcade.game.score) == ("playing", 0)
    assert arcade.record == pytest.approx(0.1)


def test_each_game_is_scored_once_and_the_bots_never(tmp_path):
    scores = Scores(tmp_path / "scores.json")
    demo = Arcade(lambda: Game(EMPTY), "fair", scores)
    die_after(demo, 0.1)
    steps(demo, 130)
    assert (demo.phase, demo.game.over, scores.best()) == ("title", False, [])
    arcade, _ = started(scores=scores)
    for seconds in 1, 0.5:
        tap(arcade, "KeyR")
        die_after(arcade, seconds)
        steps(arcade, 60)
    assert [score.seconds for score in scores.best()] == arcade.best == [1, 0.5]
    assert arcade.place == 2
    assert "0.5 s short of your best" in hud(arcade, True)


@pytest.mark.parametrize(("text", "trouble"), [("{", "damaged"), ('{"format": 9}', "newer")])
def test_a_bad_score_file_is_reported_and_the_game_goes_on(tmp_path, text, trouble):
    (tmp_path / "scores.json").write_text(text, encoding="utf-8")
    arcade, _ = started(scores=Scores(tmp_path / "scores.json"))
    assert trouble in arcade.trouble
    die_after(arcade, 0.5)
    assert arcade.best == [pytest.approx(0.5)]
    assert text in [file.read_text(encoding="utf-8") for file in tmp_path.iterdir()]


def test_one_slow_frame_does_not_stop_the_enemies_but_many_do():
    arcade, _ = started(Settings())
    steps(arcade, 5)
    arcade.draw_cost = 5.0
    steps(arcade, 2)
    assert arcade.spawning
    steps(arcade, 100)
    assert not arcade.spawning
    assert arcade.game.world.query(Enemy).count() == 0


@pytest.mark.parametrize("allowed", [True, False])
def test_a_learners_governor_decides(allowed):
    class Fixed:
        def __init__(self, budget):
            assert budget == 1 / 60

        def update(self, cost):
            return allowed

    arcade, _ = started(Settings(spawn_interval=0.1), governor=Fixed)
    steps(arcade, 10)
    assert arcade.game.world.query(Enemy).count() == allowed


def test_a_hit_tints_the_field_and_a_modes_name_stays_text():
    arcade = Arcade(lambda: Game(Settings(max_enemies=0)), "<b>mine</b>")
    assert "game-tint" not in hud(arcade, True)
    shoot_the_ship(arcade.game)
    arcade.step()
    assert "game-tint" in hud(arcade, True)
    assert "&lt;b&gt;mine" in hud(arcade, True)


def test_the_field_draws_what_is_in_sight_with_true_hit_circles():
    game, field = Game(Settings(max_enemies=0)), Battlefield()
    commands = game.world.commands()
    fire(game.world, commands, [(1, 2), (50, 0)], [(0, 1), (0, 1)], 1, 1)
    commands.playback()
    field.show(game, 0)
    assert field.looks["EnemyBullet"].rows[:, :2].tolist() == [[1, 2]]
    assert len(field.circles.rows) == 0
    field.show(game, 0, circles=True)
    radii = game.settings.bullet_radius, game.settings.player_radius
    assert sorted(field.circles.rows[:, 2]) == pytest.approx(sorted(radii))


def test_the_view_starts_pauses_changes_mode_and_frees_its_widgets():
    async def main():
        before = widgets_alive()
        view = GameView({"empty": EMPTY, "long": Settings(max_enemies=0, life=777)})
        browser = FrontEnd(view)
        browser.say("hello")
        browser.say("keys", keys={"held": [], "pressed": ["Enter", "KeyH"], "focused": True})
        await browser.frame_where(lambda frame: "bronze at" in (frame["html"] or ""))
        assert view.controls["hit circles"].value
        browser.say("keys", keys={"held": [], "pressed": [], "focused": False})
        await browser.frame_where(lambda frame: "Paused" in (frame["html"] or ""))
        await browser.parked()
        view.controls["mode"].value = "long"
        await browser.frame_where(lambda frame: frame["playing"])
        assert (view.arcade.phase, view.game.life, view.error) == ("title", 777, None)
        view.close()
        assert widgets_alive() <= before

    asyncio.run(main())


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"modes": Settings()}, "must be a dict"),
        ({"modes": {"mine": 3}}, "Give each mode"),
        ({"scores": "scores.json"}, "must be Scores"),
        ({"governor": object()}, "must be a class"),
    ],
)
def test_bad_arguments_are_refused(options, words):
    with pytest.raises(TypeError, match=words):
        GameView(**options)


def test_a_mode_that_returns_no_game_says_so_in_the_view():
    view = GameView({"mine": lambda seed: None})
    view.step()
    assert "Return the Game" in str(view.error)
    view.close()
