"""The default objective on vectors, and a user's own."""

import numpy as np
import pytest

from subopt_integrations import select_vectors

from .pools import scattered, topical

QUERIES = pytest.mark.parametrize("queries", [None, scattered(9, 1), scattered(9, 3)], ids=["0", "1", "3"])


@QUERIES
def test_the_default_has_positive_gains_that_diminish(queries):
    for seed in range(5):
        result = select_vectors(scattered(seed, 80), queries, saturation=None)
        gains = np.array(result.gains)
        assert len(gains) > 10
        assert gains.min() > 0
        assert (gains[1:] <= gains[:-1] * 1.0001).all()
        assert list(result.scores) == sorted(result.scores, reverse=True)


@QUERIES
def test_the_default_never_picks_a_duplicate(queries):
    vectors = scattered(0, 70, width=6)
    copies = np.vstack([vectors, 3 * vectors, vectors + 1e-4])
    originals = [index % 70 for index in select_vectors(copies, queries, saturation=None).indices]
    assert len(originals) == len(set(originals)) > 10


@QUERIES
def test_the_default_never_picks_what_was_seen(queries):
    vectors = scattered(0, 40)
    first = select_vectors(vectors, queries, top_n=3).indices
    again = select_vectors(vectors, queries, seen=vectors[list(first)], saturation=None)
    assert again.indices
    assert not set(first) & set(again.indices)
    assert select_vectors(vectors, queries, seen=vectors).indices == ()


def test_each_of_several_queries_is_served():
    vectors, _ = topical(0, 0, 30)
    assert set(select_vectors(vectors, vectors[[4, 11, 23]]).indices) == {4, 11, 23}


@pytest.mark.parametrize(
    "scale", [lambda x: x, lambda x: 40 * x - 90, lambda x: x / 1e6, lambda x: x * 1e200]
)
def test_scores_of_any_scale_stand_in_for_queries(scale):
    result = select_vectors(np.eye(6), scores=scale(np.array([1, 2, 9, 0, 8.5, 3])), top_n=2)
    assert result.indices == (2, 4)
    assert result.used_scores


def test_zero_vectors_break_nothing_and_are_not_picked():
    vectors, query = topical(0, 3, 5)
    result = select_vectors(np.vstack([0 * query, vectors]), query)
    assert set(result.indices) == {1, 2, 3}
    assert np.isfinite([*result.gains, *result.scores, result.coverage]).all()


@pytest.mark.parametrize("objective", ["default", "facility_location", "saturated_coverage", "relevance"])
@pytest.mark.parametrize("vectors", [np.zeros((3, 2)), [[-1, 0], [-1, -1]]], ids=["zero", "opposed"])
def test_one_item_comes_back_though_none_has_any_value(objective, vectors):
    assert len(select_vectors(vectors, [1, 0], objective=objective).indices) == 1


class Tags:
    """The number of distinct tags held."""

    held = ({"a"}, {"a", "b", "c"}, {"c", "d"}, {"d", "e"}, {"b"})

    def __init__(self, candidates):
        self.covered = set()

    def gains(self, items):
        return [len(self.held[item] - self.covered) for item in items]

    def add(self, item):
        self.covered |= self.held[item]


def test_a_users_own_objective_runs_on_the_same_greedy():
    result = select_vectors(np.eye(5), objective=Tags)
    assert (result.indices, result.gains, result.coverage) == ((1, 3), (3, 2), 1)
    assert select_vectors(np.eye(5), objective=Tags, top_n=1).coverage == pytest.approx(3 / 5)
    assert select_vectors(np.eye(5), objective=Tags, costs=[1, 9, 1, 1, 1], budget=3).indices == (2, 0, 3)


def test_a_users_objective_is_given_unit_vectors_relevance_and_seen():
    given = []
    select_vectors(
        2 * np.eye(5), [3, -4, 0, 0, 0], seen=np.eye(5)[4], objective=lambda c: given.append(c) or Tags(c)
    )
    np.testing.assert_allclose(given[0].vectors, np.eye(5))
    np.testing.assert_allclose(given[0].relevance, [[0.6, 0, 0, 0, 0]], rtol=1e-6)
    np.testing.assert_allclose(given[0].seen, np.eye(5)[4:])


@pytest.mark.parametrize("gains", [lambda items: [1, 2], lambda items: [np.nan] * len(items)])
def test_bad_gains_from_a_users_objective_are_named(gains):
    broken = type("Broken", (Tags,), {"gains": staticmethod(gains)})
    with pytest.raises(ValueError, match="objective's gains"):
        select_vectors(np.eye(5), objective=broken)
