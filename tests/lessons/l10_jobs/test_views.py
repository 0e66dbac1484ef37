import pytest

from course.jobs import SafetyError
from course.lessons.l10_jobs.views import plan_panel, run_plan

PLAN = {"steer": (1, ["P"], ["V"]), "eat": (1, [], ["H"]), "move": (1, ["V", "P"], ["P"])}


def test_only_jobs_that_conflict_wait():
    ran = {record.name: record for record in run_plan(PLAN, 2).records}
    assert ran["move"].after == (ran["steer"].job,)
    assert ran["eat"].after == ()
    assert ran["move"].start >= ran["steer"].end


def test_the_safety_system_checks_a_learners_planner():
    with pytest.raises(SafetyError, match="Job 'move'"):
        run_plan(PLAN, 2, lambda jobs: [set() for _ in jobs])


def test_the_slider_sets_the_workers():
    panel = plan_panel(PLAN, note="a note")
    panel.controls["workers"].value = 4
    bundle = panel._repr_mimebundle_()
    assert "One frame on 4 workers, a note" in bundle["text/plain"]
    assert "worker 4" in bundle["image/svg+xml"]


@pytest.mark.parametrize(
    ("plan", "words"),
    [
        ({}, "number of jobs"),
        ({"a": (5, "P", [])}, "milliseconds, reads, writes"),
        ({"a": 5}, "milliseconds, reads, writes"),
        ({"a": (10_000, [], [])}, "at most 100"),
    ],
)
def test_a_bad_plan_is_refused(plan, words):
    with pytest.raises((TypeError, ValueError), match=words):
        plan_panel(plan)
