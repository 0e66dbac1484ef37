from collections import deque, namedtuple
from dataclasses import make_dataclass

import numpy as np
import pytest

from course.grading.judge.values import difference, show

Pair = namedtuple("Pair", "keys values")
RECORD = np.dtype([("id", "i8"), ("x", "f4")])


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        (np.array([1.0, 2.0]), (1, np.float32(2.00001))),
        (np.zeros((0, 3)), []),
        ([1, 2], np.array([1, 2], np.uint8)),
        ([1, 2], deque([1, 2])),
        ({1, 2}, [2, 1]),
        (True, np.True_),
        (2**63 + 1, np.uint64(2**63 + 1)),
        (1.0, np.array(1.0)),
        (float("nan"), np.nan),
        (np.zeros(2, RECORD), np.zeros(2, RECORD)),
        (np.array(["a"]), ["a"]),
        (None, None),
    ],
)
def test_equal_values_in_other_forms_agree(expected, got):
    assert difference(expected, got, "r") is None


@pytest.mark.parametrize(
    ("expected", "got", "message"),
    [
        (np.array([1 << 40]), np.array([(1 << 40) + 1]), "`r[0]` is 1099511627777"),
        (np.ones((2, 3)), np.ones(3), "has shape (3,)"),
        (np.ones(2), [1, np.nan], "`r[1]` is nan"),
        (np.ones(2), 1.0, "the number 1"),
        (np.ones(2), None, "is None"),
        (np.ones((2, 2)), [[1], [1, 1]], "different lengths"),
        (1, "1", "the text '1'"),
        (1.0, np.ones(2), "an array of shape (2,)"),
        (1.0, 1 + 1j, "should be 1"),
        (1.0, 10**400, "should be 1"),
        ({1: 2}, {}, "lacks the key 1"),
        ({1}, [1, 1], "twice"),
        (Pair([1], [2]), ([1], [3]), "`r.values[0]` is 3"),
        (np.zeros(1, RECORD), np.ones(1, RECORD), "`r['id'][0]` is 1"),
        ("a", np.ones(2), "an array"),
    ],
    ids=range(15),
)
def test_the_first_difference_is_named(expected, got, message):
    assert message in difference(expected, got, "r")


def test_dtypes_count_only_on_request():
    assert "dtype float64" in difference(np.ones(1, "f4"), np.ones(1), "r", dtypes=True)


def test_long_values_are_cut_short():
    for value in (
        np.ones((1000, 3)),
        list(range(10**5)),
        "x" * 10**5,
        [np.ones(40)] * 99,
        10**9999,
    ):
        assert len(show(value)) < 800


def test_a_dict_is_shown_in_its_own_order_and_a_record_with_plain_numbers():
    fish = make_dataclass("Fish", ["x"])(np.float64(4))
    assert show({"b": fish, "a": {}}) == "{'b': Fish(x=4.0), 'a': {}}"
    assert show(dict.fromkeys(range(17), 0)).endswith("15: 0, ...}")
