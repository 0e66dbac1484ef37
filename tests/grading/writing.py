"""Small notebooks for the grader's own tests."""

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

CATALOG = "tests.grading.catalog"
DOUBLE = "def double(x):\n    return x + x"
SQUARE = "def square(x):\n    return x**2"
NEGATE = "def negate(x):\n    return 0 - x"
HALVE = "def halve(x):\n    return x / 2"


def save(path, *cells):
    """Write a notebook. A string is a code cell."""
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells), path)
    return path
