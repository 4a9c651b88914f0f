"""Upstream relevance scores, whose scale is unknown."""

import numpy as np

from .arrays import Floats

AGREEMENT = 0.15  # the least rank correlation with our own relevance; distances come out negative


def ranks(values: Floats) -> Floats:
    """From 0 up. Equal values share the mean of their ranks."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right") - 1) / 2


def standardise(values: Floats) -> Floats:
    centred: Floats = values - values.mean()
    spread = np.abs(centred).max()
    if spread <= 1e-9 * np.abs(values).max():
        return np.zeros_like(centred)
    centred /= spread  # so that squares cannot overflow
    centred /= centred.std()
    return centred


def agreement(scores: Floats, own: Floats) -> float:
    """Their rank correlation."""
    return float(standardise(ranks(scores)) @ standardise(ranks(own)) / len(own))


def as_relevance(scores: Floats) -> Floats:
    """Scores of any scale as one row of relevance, in the range that cosines to a query have."""
    z = standardise(scores)
    row: Floats = 0.01 + 0.1 * (z - z.min()) / max(np.ptp(z) / 9, 1)
    return row.astype(np.float32)[None]
