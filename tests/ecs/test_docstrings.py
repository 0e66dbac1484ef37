import ast
from pathlib import Path

import pytest

import course.ecs


def undocumented(scope):
    for node in scope.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not node.name.startswith("_"):
            if not ast.get_docstring(node) and "overload" not in map(
                ast.unparse, node.decorator_list
            ):
                yield node.name
            # A protocol only lists methods that are documented where they are written.
            if isinstance(node, ast.ClassDef) and "Protocol" not in map(ast.unparse, node.bases):
                yield from (f"{node.name}.{name}" for name in undocumented(node))


@pytest.mark.parametrize(
    "path", sorted(Path(course.ecs.__file__).parent.glob("*.py")), ids=lambda path: path.name
)
def test_every_public_definition_has_a_docstring(path):
    assert list(undocumented(ast.parse(path.read_bytes()))) == []
