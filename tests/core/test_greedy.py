from itertools import combinations

import numpy as np
import pytest

from subopt_integrations import select_vectors

from .pools import NAMED, formula, plain_greedy, scattered

CASES = [("facility_location", 0), *((name, queries) for name in NAMED for queries in (1, 3))]
each_formula = pytest.mark.parametrize(("objective", "query_count"), CASES)


def queries_for(seed, count):
    return scattered(seed + 100, count) if count else None


@each_formula
@pytest.mark.parametrize("seen_count", [0, 2])
@pytest.mark.parametrize("size", [30, 250])  # the larger pool is refreshed in several batches
def test_lazy_equals_plain_greedy(objective, query_count, seen_count, size):
    vectors, queries, seen = scattered(1, size), queries_for(1, query_count), scattered(2, seen_count)
    picks, gains = plain_greedy(formula(objective, vectors, queries, seen), size, 8)
    result = select_vectors(vectors, queries, objective=objective, top_n=8, saturation=None, seen=seen)
    assert list(result.indices) == picks
    assert result.gains == pytest.approx(gains, rel=1e-3, abs=1e-5)


@each_formula
def test_coverage_is_the_share_of_the_value_of_every_item(objective, query_count):
    vectors, queries = scattered(3, 20), queries_for(3, query_count)
    value = formula(objective, vectors, queries)
    result = select_vectors(vectors, queries, objective=objective, top_n=2, saturation=None)
    assert result.coverage == pytest.approx(value(result.indices) / value(range(20)), rel=1e-4)


@pytest.mark.parametrize("objective", ["default", *NAMED])
def test_ties_go_to_the_earlier_input(objective):
    result = select_vectors(np.eye(40), np.ones(40), objective=objective, saturation=None)
    assert result.indices == tuple(range(40))


@each_formula
def test_a_count_limit_reaches_one_minus_one_over_e_of_the_optimum(objective, query_count):
    for seed in range(5):
        vectors, queries = scattered(seed, 10), queries_for(seed, query_count)
        value = formula(objective, vectors, queries)
        result = select_vectors(vectors, queries, objective=objective, top_n=3, saturation=None)
        assert value(result.indices) >= (1 - 1 / np.e) * max(map(value, combinations(range(10), 3)))


@each_formula
def test_a_budget_holds_and_reaches_half_that_bound(objective, query_count):
    for seed in range(4):
        vectors, queries = scattered(seed, 8), queries_for(seed, query_count)
        costs, value = np.random.default_rng(seed).integers(1, 12, 8), formula(objective, vectors, queries)
        sets = [list(picks) for size in range(1, 9) for picks in combinations(range(8), size)]
        best = max(value(picks) for picks in sets if costs[picks].sum() <= 12)
        result = select_vectors(
            vectors, queries, objective=objective, costs=costs, budget=12, saturation=None
        )
        assert result.tokens == costs[list(result.indices)].sum() <= 12
        assert value(result.indices) >= (1 - 1 / np.e) / 2 * best


@pytest.mark.parametrize(
    ("worth", "costs", "expected"),
    [
        pytest.param([10, 0.2], [10, 0.1], {0}, id="one dear item beats a bargain that shuts it out"),
        pytest.param([3, 2, 2, 2], [10, 3, 3, 3], {1, 2, 3}, id="bargains beat one dear item"),
        pytest.param([3, 1, 1], [10, 0, 0], {0, 1, 2}, id="free items fit a spent budget"),
    ],
)
def test_a_budget_weighs_gain_against_cost(worth, costs, expected):
    result = select_vectors(np.eye(len(worth)), worth, objective="relevance", costs=costs, budget=10)
    assert set(result.indices) == expected


@pytest.mark.parametrize(("objective", "query_count"), [*CASES, ("default", 0), ("default", 2)])
def test_the_picks_for_k_are_a_prefix_of_those_for_more(objective, query_count):
    vectors, queries = scattered(4, 60), queries_for(4, query_count)
    longest = select_vectors(vectors, queries, objective=objective, saturation=None).indices
    for k in range(1, 8):
        assert (
            select_vectors(vectors, queries, objective=objective, top_n=k, saturation=None).indices
            == longest[:k]
        )


@pytest.mark.filterwarnings("ignore")
def test_facility_location_agrees_with_submodlib():
    submodlib = pytest.importorskip("submodlib")
    vectors = scattered(5, 120, width=12)
    peer = submodlib.FacilityLocationFunction(
        n=120, mode="dense", sijs=(vectors @ vectors.T).clip(0), separate_rep=False
    )
    picks, gains = zip(*peer.maximize(12, optimizer="NaiveGreedy", show_progress=False), strict=True)
    result = select_vectors(vectors, objective="facility_location", top_n=12, saturation=None)
    assert result.indices == picks
    assert result.gains == pytest.approx(gains, rel=1e-3)


def test_similarity_vectors_give_s_while_vectors_give_r():
    vectors, others, query = scattered(6, 25), scattered(7, 25, width=9), scattered(8, 1)[0]
    offers = (others @ others.T).clip(0) * (vectors @ query).clip(0)
    picks, _ = plain_greedy(lambda chosen: offers[:, chosen].max(axis=1, initial=0).sum(), 25, 5)
    result = select_vectors(
        vectors, query, similarity_vectors=others, objective="facility_location", top_n=5, saturation=None
    )
    assert list(result.indices) == picks


def test_above_ten_thousand_items_the_result_says_that_it_is_not_exact():
    rng = np.random.default_rng(0)
    topics = rng.integers(0, 4, 10_001)
    vectors = np.eye(4)[topics] + 0.05 * rng.standard_normal((10_001, 4))
    assert select_vectors(vectors[:10_000], objective="facility_location", top_n=1).exact
    result = select_vectors(vectors, objective="facility_location", top_n=4, saturation=None)
    assert not result.exact
    assert sorted(topics[list(result.indices)]) == [0, 1, 2, 3]


@pytest.mark.parametrize("seed", range(3))
def test_bounds_that_are_lowered_after_each_pick_lose_no_winner(seed):
    vectors = scattered(seed, 600, width=24)[[*range(600), *range(100)]]
    similarity, cover, picks = (vectors @ vectors.T).clip(0), np.zeros(700), []
    for _ in range(120):
        gains = (similarity - cover).clip(0).sum(axis=1)
        picks.append(int((gains >= gains.max() * (1 - 2e-6)).argmax()))
        cover = np.maximum(cover, similarity[picks[-1]])
    result = select_vectors(vectors, objective="facility_location", saturation=None)
    assert list(result.indices[:120]) == picks
    assert (sorted(result.indices), result.stop_reason) == (list(range(600)), "exhausted")
