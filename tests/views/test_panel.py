import pytest

from course.lessons.l01_objects_and_arrays.views import layout_panel, stride_plot
from course.views.card.view import WIDGET
from course.views.controls import button, choice, slider, steps, switch
from course.views.panel import Panel
from course.views.picture import Svg
from tests.views.front_end import card_of, widgets_alive


def shown(panel):
    """The widget that holds a panel's picture."""
    return next(w for w in card_of(panel).children if "course-panel" in w._dom_classes)


def test_each_kind_of_control_acts_and_redraws():
    clicks = []
    size, count = slider("size", 0, 1, 0.5), steps("count", [10, 1000], 50)
    lit, kind = switch("lit"), choice("kind", {"one": 1, "two": 2})
    add = button("Add", lambda: clicks.append(1))

    def draw():
        return f"{size.value} {count.value} {lit.value} {kind.value} {len(clicks)}"

    output = shown(Panel(draw, [size, count, lit, kind, add]))
    assert ">0.5 50 False 1 0<" in output.value
    size.value, count.value, lit.value, kind.value = 0.25, 1000, True, 2
    assert ">0.25 1000 True 2 0<" in output.value
    add.click()
    assert ">0.25 1000 True 2 1<" in output.value


@pytest.mark.parametrize(
    ("controls_first", "rows"),
    [(False, ["panel", "buttons", "controls"]), (True, ["buttons", "controls", "panel"])],
)
def test_the_controls_go_under_the_picture_or_above_it(controls_first, rows):
    panel = Panel(str, [switch("lit"), button("Add", list)], controls_first=controls_first)
    classes = [row._dom_classes[0] for row in card_of(panel).children[1:]]
    assert classes == [f"course-{row}" for row in rows]


def test_an_error_shows_as_text_under_the_last_picture_until_the_next_action():
    def fail():
        raise ValueError("<b>full</b>")

    panel = Panel(lambda: "picture", [button("Fail", fail), button("Fine", list)])
    output = shown(panel)
    panel.controls["Fail"].click()
    assert output.value.startswith('<div class="course-picture">picture')
    assert "ValueError: &lt;b&gt;full&lt;/b&gt;" in output.value
    panel.controls["Fine"].click()
    assert "ValueError" not in output.value


def test_a_first_draw_that_fails_shows_in_the_widget_and_in_the_still():
    panel = Panel(lambda: None)
    assert "a Picture or a string" in panel._repr_mimebundle_()["text/plain"]
    assert "a Picture or a string" in shown(panel).value


def test_it_carries_a_still_and_frees_its_widgets():
    before = widgets_alive()
    panel = Panel(lambda: Svg().picture("Nothing."), [switch("lit")])
    assert {WIDGET, "image/svg+xml", "text/html"} <= set(panel._repr_mimebundle_())
    panel.close()
    assert widgets_alive() == before


def test_bad_controls_are_refused():
    with pytest.raises(ValueError, match="same label"):
        Panel(str, [switch("lit"), switch("lit")])
    with pytest.raises(ValueError, match="'size' must be at most 9"):
        slider("size", 0, 9, 10)


@pytest.mark.parametrize(
    ("fields", "visit", "records", "columns"),
    [
        ("hunger", range(16), "16 lines fetched, 6%", "1 line fetched, 100%"),
        ("position velocity", range(16), "16 lines fetched, 38%", "6 lines fetched, 100%"),
        ("position velocity hunger age name", [6], "1 line fetched, 100%", "5 lines fetched, 20%"),
        ("", range(16), "0 lines fetched.", "0 lines fetched."),
    ],
)
def test_the_layout_panel_counts_the_lines_fetched(fields, visit, records, columns):
    panel = layout_panel()
    for label, control in panel.controls.items():
        control.value = visit if label == "visit" else label.removeprefix("read ") in fields.split()
    told = panel._repr_mimebundle_()["text/plain"]
    assert f"Records: {records}" in told
    assert f"Columns: {columns}" in told


def test_the_stride_plot_tells_its_times():
    assert "4 ms at 4, 3 ms at 64" in stride_plot({64: 0.003, 4: 0.004}).alt
    with pytest.raises(ValueError, match="stride in bytes"):
        stride_plot({})
