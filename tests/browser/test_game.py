import pytest

pytestmark = pytest.mark.browser

KEYS = """
from course.views.live import Keyboard
from course.views.live import Frame, LiveView
from course.views.scene import Scene

changes, presses = [], []

def hear():
    changes.append(sorted(keyboard.held))
    presses.extend(keyboard.take_presses())

keyboard = Keyboard(hear)
LiveView(
    lambda dt: None,
    lambda: Frame(f"{keyboard.focused} {sorted(keyboard.held)}"),
    scene=Scene([], width=240, height=160),
    keyboard=keyboard,
    playing=False,
    alt="An empty box.",
)
"""


def test_keys_go_to_the_view_alone_and_never_stick(scratch):
    notebook = scratch(KEYS, "6 * 7")
    notebook.run(0)
    view, keys, cells = notebook.view(0), notebook.page.keyboard, notebook.sources()
    view.card.locator(".course-scene").click()
    view.wait_for_text("True []")
    for _ in range(5):  # The last four are auto-repeats.
        keys.down("w")
    notebook.page.mouse.move(5, 5)
    view.wait_for_text("True ['KeyW']")
    keys.up("w")
    view.wait_for_text("True []")
    assert notebook.value("changes") == [[], ["KeyW"], []]

    keys.type("ddax")
    keys.down("ArrowDown")
    view.wait_for_text("True ['ArrowDown']")
    keys.press("Escape")
    view.wait_for_text("False []")
    keys.up("ArrowDown")
    presses = "KeyW KeyD KeyD KeyA KeyX ArrowDown"
    assert notebook.value("presses") == presses.split()
    assert notebook.sources() == cells

    keys.press("b")  # The lab has its shortcuts back.
    notebook.wait_for(lambda: len(notebook.sources()) == 3, "a new cell")


GAME = """
from course.shooter import Cooldown, Enemy, Game, Look, Position, Radius, Scores, Settings
from course.views.game import GameView

def gallery(seed):
    game = Game(Settings(max_enemies=0, life=10, hit_damage=10), seed)
    game.world.spawn(Enemy, Position([3.6, 0]), Cooldown, Look("RingBarrage"), Radius(0.45))
    return game

view = GameView({"gallery": gallery}, scores=Scores("gallery-scores.json"))
view
"""
SHOT_AT_THE_SHIP = """
from course.shooter import fire
commands = view.game.world.commands()
ship = view.game.world.get(view.game.player, Position)
fire(view.game.world, commands, [ship + (0, 1)], [(0, -1)], speed=5, lifespan=1)
commands.playback()
"""


def ship_column(view):
    """Where the brightest part of the foot of the field is, from 0 on the left to 1."""
    foot = view.pixels()[-110:, :, 3]
    return (foot == 255).sum(axis=0).argmax() / foot.shape[1]


def test_a_game_is_played_with_real_keys_and_the_cells_are_untouched(lab, scratch):
    notebook = scratch(GAME, SHOT_AT_THE_SHIP)
    notebook.run(0)
    view, keys, cells = notebook.view(0), notebook.page.keyboard, notebook.sources()
    stage = view.card.locator(".course-stage")
    view.wait_for_text("Click here to play")
    stage.click()
    view.wait_for_text("to start")
    keys.press("Enter")
    view.wait_for_text("bronze at 30 s")
    assert ship_column(view) == pytest.approx(0.5, abs=0.05)

    view.card.get_by_role("checkbox").click()  # The keys go on steering after it.
    keys.type("ddax")
    keys.down("ArrowRight")
    notebook.wait_for(lambda: ship_column(view) > 0.95, "the ship to reach the right edge")
    assert notebook.value("(view.game.kills, view.controls['hit circles'].value)") == (0, True)
    keys.down("Space")
    kills = view.card.locator(".game-kills b")
    notebook.wait_for(lambda: kills.all_inner_texts() == ["1"], "a bullet to hit the enemy")

    notebook.page.locator(".jp-Cell").last.locator(".cm-content").focus()
    view.wait_for_text("Paused")
    assert notebook.value("(len(view.keyboard.held), view.playing)") == (0, False)
    keys.up("ArrowRight")
    keys.up("Space")
    assert notebook.sources() == cells

    notebook.run(1)
    notebook.view(0)
    stage.click()
    keys.press("p")
    view.wait_for_text("A new best!")
    assert "gallery" in (lab.folder / "gallery-scores.json").read_text(encoding="utf-8")
    keys.press("r")
    notebook.wait_for(lambda: kills.all_inner_texts() == ["0"], "a new game")
    assert notebook.value("view.arcade.phase") == "playing"
    assert notebook.sources() == cells
