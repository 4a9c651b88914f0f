"""Signs, in a model's vectors, that a sentence is evidence. Cosines are scaled to run from its floor to 1."""

import re
from typing import NamedTuple

import numpy as np

from ...core.arrays import TINY, Floats
from ...embedders.base import Tokens
from ..meaning import Meaning, Question
from ..pool import Pool
from .by_terms import Signals

ON_TOPIC = 0.25  # below this cosine, a little less says a lot more
QUESTION_WORD = re.compile(r"(who|whom|whose|when|where|what|which|how|why)\b", re.I)


class TokenMatches(NamedTuple):
    """A row for each candidate sentence and a column for each of the query's tokens: its best match there."""

    own: Floats
    with_heading: Floats
    weights: Floats
    """Each token's share of the query."""
    asking: Floats
    """The same over its question words alone, which the model matches to words of the kind asked for."""

    @classmethod
    def of(cls, pool: Pool, meaning: Meaning, text: str, query: Tokens) -> "TokenMatches":
        passages = meaning.tokens[: pool.candidates]
        best = np.zeros((pool.size + len(passages), len(query.vectors)), np.float32)
        for index, (passage, tokens) in enumerate(zip(pool.passages, passages, strict=False)):
            if tokens and len(tokens.vectors):
                # One row for whatever precedes the first sentence, then one for each sentence.
                starts = [0, *[start for start, _ in passage.layout.sentences]]
                firsts = tokens.spans[:, 1].searchsorted(starts, "right").clip(0, len(tokens.vectors) - 1)
                rows = best[pool.starts[index] + index : pool.starts[index + 1] + index + 1]
                np.maximum.reduceat(tokens.vectors @ query.vectors.T, firsts, out=rows)
                rows[0] *= firsts[1] > 0
        best = ((best - meaning.floor) / (1 - meaning.floor)).clip(0)
        owner = pool.owner[: pool.size]
        own = best[np.arange(pool.size) + owner + 1]
        asking = np.array([bool(QUESTION_WORD.match(text, start)) for start in query.spans[:, 0].tolist()])
        weights = query.weights / (query.weights.sum() + TINY)
        return cls(
            own, np.maximum(own, best[pool.starts[owner] + owner]), weights, asking / (asking.sum() or 1)
        )


def cosine_signals(pool: Pool, meaning: Meaning, question: Question) -> Signals:
    if question.encoding is None:
        return {}
    floor, query = meaning.floor, question.encoding.vector
    whole = (meaning.passages[: pool.candidates] @ query - floor) / (1 - floor)
    signals: Signals = {"passage_cosine": whole[pool.owner[: pool.size]]}
    signals["on_topic"] = np.minimum(signals["passage_cosine"], ON_TOPIC)
    if meaning.sentences is not None:
        signals["cosine"] = (meaning.sentences[: pool.size] @ query - floor) / (1 - floor)
        signals["cosine_before"] = pool.before(signals["cosine"] - signals["passage_cosine"])
    return signals


def token_signals(pool: Pool, matches: TokenMatches) -> Signals:
    own, with_heading, weights, asking = matches
    # A token that every sentence matches alike tells them apart no better than a stop word.
    standing = ((own - own.mean(axis=0)) / (own.std(axis=0) + 0.05)) @ weights
    return {
        "tokens": standing,
        "tokens_before": pool.before(standing),
        "weakest_tokens": -np.log(np.exp(-5 * with_heading) @ weights + TINY) / 5,
        "passage_tokens": (pool.by_passage(with_heading) @ weights)[pool.owner[: pool.size]],
        "answer_tokens": own @ asking,
    }
