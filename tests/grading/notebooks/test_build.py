import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from course.grading.notebooks.build import STUB, build, without_answers
from tests.grading.writing import save

ANSWER = "def f():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
STARTER = """
    ### BEGIN STARTER
    # raise NotImplementedError
    #
    # if True:  # a bug
    #     return 2
    ### END STARTER"""


def test_a_solution_becomes_a_stub():
    assert without_answers(ANSWER) == f"def f():\n    {STUB}"


@pytest.mark.parametrize("gap", ["", "\n\n"])
def test_a_starter_takes_the_place_of_its_solution(gap):
    assert without_answers(ANSWER + gap + STARTER) == (
        "def f():\n    raise NotImplementedError\n\n    if True:  # a bug\n        return 2"
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("### BEGIN SOLUTION\n1", "never closed"),
        ("### END SOLUTION", "out of place"),
        ("## BEGIN SOLUTION\n1\n## END SOLUTION", "misspelt"),
        ("### BEGIN STARTER\n# 1\n### END STARTER", "needs a `raise"),
        ("### BEGIN STARTER\nraise NotImplementedError\n### END STARTER", "Comment it out"),
    ],
)
def test_a_faulty_marker_stops_the_build_before_it_writes(tmp_path, source, message):
    save(tmp_path / "solutions" / "01_good.ipynb", ANSWER)
    save(tmp_path / "solutions" / "02_bad.ipynb", "1", source)
    with pytest.raises(ValueError, match=f"02_bad.ipynb, cell 2: .*{message}"):
        build(tmp_path)
    assert not (tmp_path / "exercises").exists()


def test_build_writes_what_differs_and_check_only_reports_it(tmp_path):
    why = new_markdown_cell("Why it works", metadata={"tags": ["solution"]})
    save(tmp_path / "solutions" / "01_a.ipynb", ANSWER, why)
    target = tmp_path / "exercises" / "01_a.ipynb"
    assert build(tmp_path, check=True) == [target]
    assert not target.exists()
    assert build(tmp_path) == [target]
    assert [cell.source for cell in nbformat.read(target, 4).cells] == [f"def f():\n    {STUB}"]
    target.write_bytes(target.read_bytes().replace(b"\n", b"\r\n"))
    assert build(tmp_path) == []


def test_a_folder_without_its_solutions_is_refused(tmp_path):
    with pytest.raises(ValueError, match="has no notebooks"):
        build(tmp_path)
    save(tmp_path / "solutions" / "01_a.ipynb", ANSWER)
    save(tmp_path / "exercises" / "02_b.ipynb", "1")
    with pytest.raises(ValueError, match="has no solution notebook"):
        build(tmp_path)
