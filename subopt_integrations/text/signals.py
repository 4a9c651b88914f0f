"""Signs that a sentence is evidence for a query. Each is a number for every candidate sentence."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import TINY, Flags, Floats, Ints
from ..embedders.base import Tokens
from . import terms
from .meaning import Meaning, Question
from .pool import Pool, distinct
from .terms import DATE, NUMBER, STOP

Signals = dict[str, Floats | Flags]

ASKS_DATE = re.compile(r"\bwhen\b|\b(what|which) (year|date|day|month)\b|什么时候|何时|哪一?年|いつ", re.I)
ASKS_NUMBER = re.compile(r"\bhow (many|much|long|old|far|big|tall|high|large)\b|多少|几", re.I)
ASKS_NAME = re.compile(r"\b(who|whom|whose|where)\b", re.I)
LIKELY = 8  # this many of the likeliest sentences may point to other passages


class Asked(NamedTuple):
    """A query's terms, as far as the pool has them."""

    text: str
    words: Ints
    """The term of each word that is no stop word, in order, or -1."""
    terms: Ints
    weights: Floats
    """For each of `terms`, its share of the query."""
    in_sentence: Flags
    """A row for each candidate sentence and a column for each of `terms`."""
    in_heading: Flags
    unasked: Floats
    """The rarity of each of the pool's terms, but 0 for those of the query."""

    @classmethod
    def of(cls, text: str, pool: Pool) -> "Asked":
        codes = terms.decode(terms.encode(text))
        words = pool.find(codes[codes & STOP == 0])
        found = distinct(words[words >= 0])
        columns = np.full(len(pool.vocabulary), -1)
        columns[found] = np.arange(len(found))
        weights = pool.rarity[found] / (pool.rarity[found].sum() + 0.5 * (words < 0).sum() + TINY)
        in_sentence = pool.sentences.table(columns, len(found))[: pool.size]
        in_heading = pool.headings.table(columns, len(found))[pool.heading[: pool.size]]
        return cls(text, words, found, weights, in_sentence, in_heading, pool.rarity * (columns < 0))


def form_signals(pool: Pool) -> Signals:
    """Those that do not depend on the query."""
    owner = pool.owner[: pool.size]
    position = np.arange(pool.size) - pool.starts[owner]
    asks = [
        p.text[end - 1] in "?？" for p in pool.passages[: pool.candidates] for _, end in p.layout.sentences
    ]
    return {
        "length": np.log(pool.lengths[: pool.size].clip(1, 40)),
        "opens": (position == 0) & (pool.heading[: pool.size] > 0),
        "crowd": np.log(np.diff(pool.starts))[owner],
        "question": np.array(asks),
    }


def term_signals(pool: Pool, asked: Asked) -> Signals:
    size, owner, heading = pool.size, pool.owner[: pool.size], pool.heading[: pool.size]
    own = asked.in_sentence @ asked.weights
    present = asked.in_sentence | asked.in_heading
    phrases = _phrases(pool, asked)
    named = 1 - (pool.headings.total(asked.unasked) + TINY) / (pool.headings.total(pool.rarity) + TINY)
    kinds = DATE * bool(ASKS_DATE.search(asked.text)) | NUMBER * bool(ASKS_NUMBER.search(asked.text))
    new = asked.unasked > 0
    names = np.log1p(pool.sentences.total(new & pool.is_name)[:size].clip(0, 6))
    before, after = _neighbours(own, owner)
    return {
        "terms": own,
        "terms_with_heading": present @ asked.weights,
        "passage_terms": (pool.by_passage(present) @ asked.weights)[owner],
        "terms_before": before,
        "terms_after": after,
        "phrases": phrases,
        "passage_phrases": pool.by_passage(phrases)[owner],
        "heading_asked": named[heading] ** 2,
        "answer_kind": pool.sentences.total(new & (pool.flags & kinds > 0))[:size] > 0,
        "names": names,
        "names_asked": names * bool(ASKS_NAME.search(asked.text)),
        "numbers": pool.sentences.total(new & (pool.flags & NUMBER > 0))[:size] > 0,
    }


def _phrases(pool: Pool, asked: Asked) -> Floats:
    """The share of the query's pairs of adjacent terms that each sentence has."""
    width = len(pool.vocabulary)
    left, right = asked.words[:-1], asked.words[1:]
    wanted = np.append(distinct((left * width + right)[(left >= 0) & (right >= 0)]), width * width)
    content = pool.word_flags & STOP == 0
    words, sentence = pool.word_term[content], pool.word_sentence[content]
    pairs = words[:-1] * width + words[1:]
    at = wanted.searchsorted(pairs)
    hits = np.flatnonzero((wanted[at] == pairs) & (sentence[:-1] == sentence[1:]))
    holders = distinct(sentence[hits] * len(wanted) + at[hits]) // len(wanted)
    return np.bincount(holders, minlength=pool.size)[: pool.size] / max(len(left), 2)


def _neighbours(values: Floats, owner: Ints) -> tuple[Floats, Floats]:
    together = owner[:-1] == owner[1:]
    return np.append(0, values[:-1] * together), np.append(values[1:] * together, 0)


def vector_signals(pool: Pool, meaning: Meaning, question: Question) -> Signals:
    if question.encoding is None:
        return {}
    floor, query = meaning.floor, question.encoding
    whole = (meaning.passages[: pool.candidates] @ query.vector - floor) / (1 - floor)
    signals: Signals = {"passage_cosine": whole[pool.owner[: pool.size]]}
    if meaning.sentences is not None:
        signals["cosine"] = own = (meaning.sentences[: pool.size] @ query.vector - floor) / (1 - floor)
        signals["best_cosine"] = pool.by_passage(own)[pool.owner[: pool.size]]
    if query.tokens:
        signals |= _token_signals(pool, query.tokens, meaning.tokens[: pool.candidates], floor)
    return signals


def _token_signals(pool: Pool, query: Tokens, passages: Sequence[Tokens | None], floor: float) -> Signals:
    """How well each sentence, and each passage, matches each of the query's tokens."""
    rows, wholes = [], []
    for passage, tokens in zip(pool.passages, passages, strict=False):
        cosines = np.zeros((len(query.vectors), len(tokens.vectors) + 1 if tokens else 1), np.float32)
        firsts = np.zeros(len(passage.sentences), np.intp)
        if tokens:
            np.matmul(query.vectors, tokens.vectors.T, out=cosines[:, :-1])
            firsts = tokens.spans[:, 1].searchsorted(
                [start for start, _ in passage.layout.sentences], "right"
            )
        rows.append(np.maximum.reduceat(cosines, firsts, axis=1))
        wholes.append(cosines.max(axis=1))
    best = (np.concatenate(rows, axis=1).T - floor) / (1 - floor)
    whole = (np.array(wholes) - floor) / (1 - floor)
    weights = query.weights / (query.weights.sum() + TINY)
    # A token that every sentence matches tells them apart no better than a stop word.
    telling = weights * (best.max(axis=0) - best.mean(axis=0) + 0.05)
    telling /= telling.sum() + TINY
    owner = pool.owner[: pool.size]
    return {
        "tokens": best @ weights,
        "telling_tokens": best @ telling,
        "passage_tokens": (whole @ telling)[owner],
    }


def bridge_signals(pool: Pool, asked: Asked, chances: Floats) -> Signals:
    """What the likeliest sentences point to: the next hop of a question that needs several."""
    size, owner, heading = pool.size, pool.owner[: pool.size], pool.heading[: pool.size]
    holders, words, _ = pool.sentences
    likely = np.argsort(-chances, kind="stable")[:LIKELY]
    heading_weight = pool.headings.total(asked.unasked) + 0.2
    named, shared = np.zeros(size), np.zeros(size)
    for sentence, (start, end) in zip(likely, holders.searchsorted(np.c_[likely, likely + 1]), strict=True):
        pointed = np.zeros(len(pool.vocabulary))
        pointed[words[start:end]] = asked.unasked[words[start:end]]
        elsewhere = chances[sentence] * (
            (owner != owner[sentence]) & ((heading != heading[sentence]) | (heading == 0))
        )
        named += elsewhere * ((pool.headings.total(pointed) / heading_weight) ** 2)[heading]
        shared += elsewhere * pool.sentences.total(pointed**2 * pool.is_name)[:size].clip(0, 1)
    unmet = asked.weights * (1 - chances @ (asked.in_sentence | asked.in_heading))
    title_share = np.zeros(len(pool.vocabulary))
    title_share[pool.headings.terms] = (
        asked.unasked[pool.headings.terms] / heading_weight[pool.headings.holders]
    )
    own_title = np.isin(
        heading[holders[holders < size]] * len(title_share) + words[holders < size],
        pool.headings.holders * len(title_share) + pool.headings.terms,
    )
    points = (
        np.bincount(holders[holders < size], title_share[words[holders < size]] * ~own_title, size).clip(0, 1)
        ** 2
    )
    return {
        "named": np.sqrt(named),
        "shared": np.sqrt(shared),
        "passage_shared": pool.by_passage(np.sqrt(shared))[owner],
        "unmet_terms": (asked.in_sentence | asked.in_heading) @ unmet,
        "named_unmet": np.sqrt(named) * (asked.in_sentence @ unmet),
        "points": points,
        "points_likely": points * np.sqrt(np.bincount(owner, chances))[owner],
    }
