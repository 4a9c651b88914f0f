"""The default objective on bare vectors."""

import numpy as np

from .arrays import Floats, Ints
from .functions import Coverage, FacilityLocation
from .greedy import SetFunction
from .similarity import Candidates, floor_of, nearest, ramp, rows_for

# Cosines, on the scale from the model's floor to 1.
DUPLICATE = 0.99  # two copies of one item
OVERLAP = (0.55, 0.95)  # between these, one item goes from not covering another to covering it
TEMPERATURE = 0.06  # an item this much less relevant weighs 1/e as much
OFF_TOPIC = 0.23  # a pool whose best item is this relevant holds half of what the query needs,
OFF_TOPIC_STEP = 0.04  # and the odds change e-fold with each step of this size

HEAVY_ROWS = 48  # at least this many rows are compared with every item,
HEAVY_SHARE = 0.05  # as is any row with this share of the top weight


def default_objective(pool: Candidates) -> SetFunction:
    """A row for each item, weighted by a softmax of its relevance. With no query, all weigh the same."""
    vectors, relevance = pool.vectors, pool.relevance
    if relevance is None:
        return flat_cover(pool)

    sample = vectors @ vectors[relevance[0].argmin()]
    floor = floor_of(relevance, sample) if pool.one_space else floor_of(sample)
    unrelated = floor if pool.one_space else floor_of(relevance)
    scaled = (relevance.astype(np.float64) - unrelated) / (1 - unrelated)
    best = scaled.max(axis=1, keepdims=True)
    weights = np.exp((scaled - best) / TEMPERATURE) * (relevance > 0)
    weights = (weights / np.maximum(weights.sum(axis=1, keepdims=True), 1)).mean(axis=0)
    function = weighted_cover(pool, weights, floor)
    function.out_of_reach = out_of_reach(best.max())
    return function


def out_of_reach(best: float) -> float:
    """The weight of the item that the pool lacks, given the relevance of the best that it has."""
    return float(np.exp((OFF_TOPIC - best) / OFF_TOPIC_STEP))


def flat_cover(pool: Candidates, weights: Floats | None = None) -> SetFunction:
    """Plain facility location. An item's weight, up to 1, scales both its row and what it offers."""
    vectors = pool.vectors
    offers = vectors if weights is None else vectors * weights[:, None]
    coverage = FacilityLocation(offers, rows_for(vectors, weights), pool.seen)
    return _Distinct(coverage, np.zeros(len(vectors)), pool, floor_of(vectors[:HEAVY_ROWS] @ vectors.T))


def weighted_cover(pool: Candidates, weights: Floats, floor: float) -> SetFunction:
    """Each item has a row of this weight, which only items that are much like it cover."""
    vectors, weights = pool.vectors, weights.copy()
    heavy = heavy_rows(weights)
    rows = rows_for(vectors[heavy], weights[heavy], len(vectors))
    seen = ramp(nearest(rows.vectors, pool.seen)[1], *OVERLAP, floor) if len(pool.seen) else None
    soft = Coverage(ramp(vectors @ rows.vectors.T, *OVERLAP, floor), rows.weights, seen)
    soft.exact = rows.cluster is None
    weights[heavy] *= 1e-3
    function = _Distinct(soft, weights, pool, floor)
    function.noise = 0
    return function


def heavy_rows(weights: Floats) -> Ints:
    """The rows worth comparing with every item, heaviest first. Only its own item covers a light row."""
    count = max(np.count_nonzero(weights >= HEAVY_SHARE * weights.max()), HEAVY_ROWS)
    return np.argsort(-weights, kind="stable")[:count]


class _Distinct(SetFunction):
    """Coverage, plus a weight of each item's own. A copy of what is picked or seen adds nothing."""

    def __init__(self, coverage: Coverage, own: Floats, pool: Candidates, floor: float) -> None:
        self.coverage, self.own, self.vectors = coverage, own, pool.vectors
        self.copy_cosine = floor + DUPLICATE * (1 - floor)
        self.unseen = nearest(pool.vectors, pool.seen)[1] < self.copy_cosine
        self.size, self.batch, self.noise = coverage.size, coverage.batch, coverage.noise
        self.exact, self.has_baseline = coverage.exact, coverage.has_baseline
        self.total = coverage.total + float(own.sum())
        self.held = coverage.held + float(own @ ~self.unseen)

    def reset(self) -> None:
        self.coverage.reset()
        self.allowed = self.unseen.copy()

    def gains(self, items: Ints) -> Floats:
        gains: Floats = (self.coverage.gains(items) + self.own[items]) * self.allowed[items]
        return gains

    def add(self, item: int) -> None:
        self.coverage.add(item)
        self.allowed &= self.vectors @ self.vectors[item] < self.copy_cosine
