"""All that a release offered is still there, and can be called as it was."""

import importlib
import json
import pkgutil
from pathlib import Path

import pytest

from tests.release import interface

RELEASES = sorted(Path(__file__).parent.glob("*/interface.json"))


@pytest.fixture(params=RELEASES, ids=lambda path: path.parent.name)
def released(request):
    return json.loads(request.param.read_bytes())


def takes_every_call(new, old):
    """Whether each call that fitted the parameters `old` fits `new`."""

    def split(parameters):
        words = parameters.split()
        star = next((i for i, word in enumerate(words) if word.startswith("*")), len(words))
        return words[:star], words[star:]

    (new_places, _), (old_places, old_rest) = split(new), split(old)
    old_words, new_words = old.split(), new.split()
    kept = [word.rstrip("=") for word in new_places[: len(old_places)]]
    in_place = kept == [word.rstrip("=") for word in old_places]
    swallowed = any(word[0] == "*" and word[1:2].isalpha() for word in old_rest)
    still_taken = all(
        word in new_words or f"{word}=" in new_words for word in old_words if word != "*"
    )
    optional = all(word in old_words or word[-1] == "=" or word[0] == "*" for word in new_words)
    return in_place and still_taken and optional and not (swallowed and new_places != old_places)


@pytest.mark.parametrize(
    ("new", "old", "fits"),
    [
        ("a b= c=", "a b", True),
        ("a * b= c=", "a * b=", True),
        ("a b=", "a * b=", True),
        ("b a", "a b", False),
        ("a b", "a b=", False),
        ("a b c", "a b", False),
        ("a c=", "a b=", False),
        ("a * b=", "a b=", False),
        ("a b= *rest", "a *rest", False),
        ("a", "a **more", False),
    ],
)
def test_the_comparison_of_parameters(new, old, fits):
    assert takes_every_call(new, old) == fits


def test_each_name_is_there_and_takes_what_it_took(released):
    today = {}
    for path in released["names"]:
        if path not in today:
            today |= interface.describe(path)
    changed = {
        path: (old, today[path])
        for path, old in released["names"].items()
        if old is not None and not takes_every_call(today[path] or "", old)
    }
    assert changed == {}


def test_each_public_name_is_still_in_its_modules_all(released):
    places = [path.rpartition(".") for path in released["public"]]
    assert [(m, n) for m, _, n in places if n not in importlib.import_module(m).__all__] == []


def test_each_command_keeps_its_arguments_and_flags(released):
    today = interface.commands()
    for name, parameters in released["commands"].items():
        assert today[name].count(["ARG"]) >= parameters.count(["ARG"]), name
        assert set().union(*today[name]) >= set().union(*parameters), name


def test_each_exercise_keeps_its_id_and_lesson(released):
    assert released["exercises"].items() <= interface.exercises().items()


def test_an_old_path_gives_the_very_same_things():
    from course.views.looks import Fish

    assert Fish is pkgutil.resolve_name("course.views.scene.Fish")
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("course.views.never_was")
