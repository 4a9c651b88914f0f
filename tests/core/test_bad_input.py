import numpy as np
import pytest

from subopt_integrations import select_vectors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vectors": [[1, 0], [np.nan, 0]]}, r"vectors\[1\].*NaN"),
        ({"vectors": [[np.inf, 0]]}, r"vectors\[0\].*infinity"),
        ({"vectors": [[1, 0], [1]]}, "one width"),
        ({"vectors": ["a text"]}, "only numbers"),
        ({"vectors": [1, 2]}, "matrix"),
        ({"vectors": None}, "matrix"),
        ({"queries": [1, 0]}, "queries.*width 3.*got 2"),
        ({"queries": [np.nan, 0, 0]}, r"queries\[0\].*NaN"),
        ({"queries": "a text"}, "queries.*only numbers"),
        ({"seen": [[1, 0]]}, "seen.*width 3.*got 2"),
        ({"similarity_vectors": np.eye(2)}, "3 rows.*got 2"),
        ({"scores": [1, 2]}, r"scores.*expected \(3,\), got \(2,\)"),
        ({"scores": [1, 2, np.nan]}, r"scores\[2\]"),
        ({"costs": [1, 2]}, r"costs.*expected \(3,\)"),
        ({"costs": [1, -1, 1]}, r"costs\[1\] is negative"),
        ({"objective": "facility-location"}, "facility_location"),
        ({"objective": "relevance"}, "needs a query"),
        ({"objective": "saturated_coverage"}, "needs a query"),
        *[({"top_n": value}, "top_n") for value in (0, -1, 1.5, True, "2")],
        *[({"budget": value}, "budget") for value in (-1, np.nan, "2")],
        *[({"saturation": value}, "saturation") for value in (1, -0.1, np.nan, False, "0.1")],
    ],
    ids=str,
)
def test_the_error_names_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        select_vectors(**{"vectors": np.eye(3), **arguments})


def test_too_many_items_are_refused_before_they_are_read():
    with pytest.raises(ValueError, match="vectors is over the limit"):
        select_vectors(np.broadcast_to(np.float32("nan"), (5_000_000, 2)))


def test_too_many_queries_are_refused():
    with pytest.raises(ValueError, match="queries is over the limit"):
        select_vectors(np.eye(2), np.ones((100_000, 2)))


def test_numpy_numbers_serve_as_options():
    result = select_vectors(np.eye(3), top_n=np.int64(2), budget=np.float32(5), saturation=np.float32(0.1))
    assert result.indices == (0, 1)
