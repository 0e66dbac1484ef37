"""What the package offers, as data. At a release, record it with that release's own code:

python tests/release/interface.py > tests/release/COMMIT/interface.json
"""

import importlib
import inspect
import json
import pkgutil
import re
from pathlib import Path

import typer

import course
from course.cli.commands import app
from course.learner import CATALOG

PROTOCOLS = "init call enter exit iter len getitem setitem delitem contains bool".split()  # noqa: SIM905
NOT_MODULES = ("course.json",)


def parameters(thing):
    """Each parameter as `name`, `name=`, `*name` or `**name`, with `*` before the keyword-only."""
    try:
        signature = inspect.signature(getattr(thing, "py_func", thing))
    except (TypeError, ValueError):
        return None
    words = []
    for p in signature.parameters.values():
        stars = {p.VAR_POSITIONAL: "*", p.VAR_KEYWORD: "**"}.get(p.kind, "")
        if p.kind is p.KEYWORD_ONLY and not any(word.startswith("*") for word in words):
            words.append("*")
        words.append(stars + p.name + "=" * (p.default is not p.empty))
    return " ".join(words)


def members(owner):
    """The public methods, properties and fields that the package gave a class."""
    for base in owner.__mro__:
        if base.__module__.startswith("course"):
            names = [*vars(base), *vars(base).get("__annotations__", ())]
            yield from (n for n in names if not n.startswith("_") or n.strip("_") in PROTOCOLS)


def describe(path):
    """`path` and its members, each with its parameters, or None if it takes none."""
    thing = pkgutil.resolve_name(path)
    found = {
        path: parameters(thing) if inspect.isroutine(getattr(thing, "py_func", thing)) else None
    }
    for name in members(thing) if inspect.isclass(thing) else ():
        member = getattr(thing, name, None)
        found[f"{path}.{name}"] = parameters(member) if inspect.isroutine(member) else None
    return found


def public_paths():
    modules = [m.name for m in pkgutil.walk_packages(course.__path__, "course.")]
    for module in ["course", *(name for name in modules if not name.endswith("__main__"))]:
        names = getattr(importlib.import_module(module), "__all__", ())
        yield from (f"{module}.{name}" for name in names)


def mentioned_paths():
    """Every dotted path that the notebooks and docs import, or pass to `show_source`."""
    root = Path(course.__file__).parents[1]
    texts = [path.read_text("utf-8") for path in [*root.glob("*.md"), *root.glob("docs/*.md")]]
    for path in root.glob("*/*.ipynb"):
        texts += ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    for text in texts:
        yield from (p for p in re.findall(r"\bcourse(?:\.\w+)+", text) if p not in NOT_MODULES)
        for module, names in re.findall(r"from (course[\w.]*) import (\([^)]*\)|.*)", text):
            names = re.sub(r"#.*| as \w+", "", names)
            yield from (f"{module}.{name}" for name in re.findall(r"\w+", names))


def commands():
    return {
        name: [p.opts + p.secondary_opts if p.opts[0][0] == "-" else ["ARG"] for p in c.params]
        for name, c in typer.main.get_command(app).commands.items()
    }


def exercises():
    return {exercise.id: exercise.lesson for exercise in CATALOG.exercises()}


if __name__ == "__main__":
    public = sorted(public_paths())
    paths = sorted({*public, *mentioned_paths()})
    names = {name: taken for path in paths for name, taken in describe(path).items()}
    offered = {"public": public, "names": names, "commands": commands(), "exercises": exercises()}
    print(json.dumps(offered, indent=1))
