"""What a notebook tells the learner to do must work when it is done to the letter."""

import re

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from tests.notebooks.reading import NOTEBOOKS, cells, read

EXERCISES = [name for name in NOTEBOOKS if name.startswith("exercises/")]


@pytest.mark.parametrize("name", EXERCISES)
def test_taking_only_the_hash_off_gives_a_hint(name, capsys):
    sources = [cell.source for cell in cells(read(name), "code")]
    (imports,) = {line for s in sources for line in re.findall(r"^from course import .*", s, re.M)}
    assert "progress" in imports
    commented = [source for source in sources if "# hint(" in source]
    assert len(commented) == sum(source.count("check(") for source in sources)
    for source in commented:
        # A function of the exercise's name stands in for the answer.
        answer = re.search(r"hint\(\W?(\w+)", source)[1]
        code = TransformerManager().transform_cell(source.replace("#", "", 1))
        exec(f"{imports}\ndef {answer}(): pass\n{code}", {})
        assert "Hint 1 of 3" in capsys.readouterr().out
