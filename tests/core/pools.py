"""Pools of vectors, and the design's formulas written out plainly."""

import numpy as np

WIDTH = 96
NAMED = ["facility_location", "saturated_coverage", "relevance"]


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def scattered(seed, count, width=6):
    """Cosines of both signs, most of them positive."""
    return unit(np.random.default_rng(seed).standard_normal((count, width)) + 0.4)


def topical(seed, relevant, irrelevant):
    """Items that each hold a different part of the answer, then unrelated items; and the query."""
    rng = np.random.default_rng(seed)
    query = np.eye(WIDTH)[0]
    rest = rng.standard_normal((relevant + irrelevant, WIDTH))
    rest[:, [0, -1]] = 0
    cosines = np.append(rng.uniform(0.55, 0.62, relevant), rng.uniform(0, 0.12, irrelevant))[:, None]
    return cosines * query + np.sqrt(1 - cosines**2) * unit(rest), query


def narrowed(vectors, floor=0.75):
    """As a model would give them whose cosines start at `floor`."""
    return np.sqrt(1 - floor) * vectors + np.sqrt(floor) * np.eye(WIDTH)[-1]


def formula(objective, vectors, queries=None, seen=()):
    """f(S), for a list of indices."""
    offers = np.vstack([vectors, *seen])
    s = (vectors @ offers.T).clip(0)
    r = None if queries is None else (queries @ offers.T).clip(0)

    def value(picks):
        chosen = [*picks, *range(len(vectors), len(offers))]
        if not chosen:
            return 0.0
        if r is None:
            return s[:, chosen].max(axis=1).sum()
        if objective == "facility_location":
            return sum((s[:, chosen] * row[chosen]).max(axis=1).sum() for row in r)
        if objective == "saturated_coverage":
            return sum(np.minimum(row[: len(vectors)], s[:, chosen].max(axis=1)).sum() for row in r)
        return r[:, list(picks)].sum()

    return value


def plain_greedy(value, size, steps):
    """Picks and gains. Ties go to the earlier input, and nothing is filler."""
    picks, gains = [], []
    while len(picks) < steps:
        base = value(picks)
        offered = np.array([0 if item in picks else value([*picks, item]) - base for item in range(size)])
        if offered.max() < 1e-9:
            break
        picks.append(int((offered >= offered.max() * (1 - 1e-9)).argmax()))
        gains.append(offered.max())
    return picks, gains
