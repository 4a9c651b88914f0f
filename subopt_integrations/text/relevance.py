"""How likely each sentence is to be evidence: a softmax over a weighted sum of signals."""

import json
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from ..core.arrays import Floats, softmax
from .meaning import Meaning, Question, Tier
from .pool import Pool
from .signals import Asked, Signals, bridge_signals, form_signals, term_signals, vector_signals

Weights = dict[str, float]

WEIGHTS: dict[Tier, dict[str, Weights]] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
"""For each tier, the weights of a first look and of a second that adds bridges. See benchmarks/fit.py."""


class Relevance(NamedTuple):
    """One query's view of the candidate sentences."""

    asked: Asked
    logits: Floats
    best_match: float
    """From 0 to 1, on an absolute scale: how well the pool's best passage fits the query."""
    flatness: float


def first_signals(pool: Pool, meaning: Meaning, question: Question, asked: Asked) -> Signals:
    return form_signals(pool) | term_signals(pool, asked) | vector_signals(pool, meaning, question)


def judge(pool: Pool, meaning: Meaning, question: Question) -> Relevance:
    asked = Asked.of(question.text, pool)
    signals = first_signals(pool, meaning, question, asked)
    trust = np.minimum(meaning.sentence_trust[: pool.size], question.trust)
    first = _logits(signals, meaning.tier, "first", trust)
    signals |= bridge_signals(pool, asked, softmax(first))
    match = np.maximum(signals["passage_terms"], signals.get("passage_cosine", 0) * (trust > 0))
    return Relevance(asked, _logits(signals, meaning.tier, "second", trust), float(match.max()), 0.0)


def _logits(signals: Signals, tier: Tier, look: str, trust: Floats) -> Floats:
    """Where the model is not trusted, terms take its place, shifted onto its scale."""
    if not trust.any():
        return weigh(signals, WEIGHTS["terms"][look])
    by_model = weigh(signals, WEIGHTS[tier][look])
    if trust.min() == 1:
        return by_model
    by_terms = weigh(signals, WEIGHTS["terms"][look])
    by_terms += np.average(by_model - by_terms, weights=trust)
    return trust * by_model + (1 - trust) * by_terms


def weigh(signals: Signals, weights: Weights) -> Floats:
    logits: Floats = np.array(list(weights.values())) @ np.array([signals[name] for name in weights], float)
    return logits
