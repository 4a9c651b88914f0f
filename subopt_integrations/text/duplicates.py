"""Which sentences repeat one another word for word, and which look alike but change a fact."""

from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from ..core.arrays import Ints
from . import terms
from .pool import Pool, distinct, ranges
from .terms import CAPITAL, CASELESS, FACT, FLAG_BITS, NEGATION, PRONOUN, STOP

ALIKE = 0.7  # the share of its words that a sentence must have in common with another
PROBES = 3  # a sentence is compared with those that share one of its rarest terms,
NEIGHBOURS = 8  # up to this many on each side of it for each term


class Duplicates(NamedTuple):
    holds: Ints
    """Pairs of rows: the first says all that the second does."""
    twins: Ints
    """Pairs of rows, each both ways round, that differ in a number, date, name or negation."""


class _Statement(NamedTuple):
    words: frozenset[int]
    content: frozenset[int]
    facts: list[int]
    """In order. Every capitalised word counts, as a sentence may open with a name."""
    caseless: frozenset[int]
    negations: int
    subject: frozenset[int]
    """The terms of its heading that say what it is about."""
    cut_words: frozenset[int]
    """At the edge of its passage, where a chunker may have cut a word in two."""


def find_duplicates(pool: Pool) -> Duplicates:
    statement = cache(lambda sentence: _statement(pool, sentence))
    found: dict[str | None, list[tuple[int, int]]] = {"holds": [], "twins": []}
    for a, b in _similar_pairs(pool):
        if relation := _relation(
            statement(a), statement(b), quoted=b >= pool.size and pool.codes[a] in pool.codes[b]
        ):
            found[relation].append((b, a))
    holds, twins = (np.array(pairs, np.intp).reshape(-1, 2) for pairs in found.values())
    return Duplicates(holds, np.concatenate([twins, twins[:, ::-1]]))


def _similar_pairs(pool: Pool) -> Iterator[tuple[int, int]]:
    """Pairs of rows where the second has most of the first's words, found without comparing all pairs."""
    holders, words, count, _ = pool.sentences
    own = pool.is_first[holders]
    holders, words = holders[own], words[own]
    spread = np.bincount(words, minlength=len(pool.vocabulary))
    sizes = np.bincount(holders, minlength=count)
    needed = np.maximum(np.minimum(np.ceil(ALIKE * sizes), sizes - 1), 1)
    shared = spread[words] > 1
    hopeful = np.bincount(holders, shared, count) >= needed

    by_term = words.argsort(kind="stable")
    place = np.empty_like(by_term)
    place[by_term] = np.arange(len(by_term))
    probes = np.flatnonzero(shared & hopeful[holders])
    probes = probes[np.lexsort((spread[words[probes]], holders[probes]))]
    probes = probes[np.arange(len(probes)) - holders[probes].searchsorted(holders[probes]) < PROBES]
    ends = spread.cumsum()[words[probes]]
    first = np.maximum(ends - spread[words[probes]], place[probes] - NEIGHBOURS)
    counts = np.minimum(ends, place[probes] + NEIGHBOURS + 1) - first
    pairs = np.repeat(holders[probes], counts) * count + holders[by_term[ranges(first, counts)]]
    a, b = np.divmod(distinct(pairs), count)
    a, b = a[a != b], b[a != b]

    width = len(pool.vocabulary)
    keys, starts = np.append(holders * width + words, -1), sizes.cumsum() - sizes
    for at in range(0, len(a), 1 << 16):
        left, right = a[at : at + (1 << 16)], b[at : at + (1 << 16)]
        pair = np.repeat(np.arange(len(left)), sizes[left])
        wanted = right[pair] * width + words[ranges(starts[left], sizes[left])]
        alike = np.bincount(pair, keys[keys[:-1].searchsorted(wanted)] == wanted) >= needed[left]
        yield from zip(left[alike].tolist(), right[alike].tolist(), strict=True)


def _statement(pool: Pool, sentence: int) -> _Statement:
    codes = terms.decode(pool.codes[sentence]).tolist()
    content = [code for code in codes if not code & STOP]
    heading = terms.decode(pool.heading_codes[pool.heading[sentence]]).tolist()
    named = not codes[0] & PRONOUN and any(code & (CAPITAL | STOP) == CAPITAL for code in codes[1:])
    owner, text = pool.owner[sentence], pool.text(sentence)
    cut_words = codes[:1] if sentence == pool.starts[owner] and text[0].islower() else []
    if sentence + 1 == pool.starts[owner + 1] and text[-1].isalpha():
        cut_words.append(codes[-1])
    return _Statement(
        words=_terms(codes),
        content=_terms(content),
        facts=[code >> FLAG_BITS for code in content if code & (FACT | CAPITAL)],
        caseless=_terms([code for code in content if code & CASELESS]),
        negations=len([code for code in codes if code & NEGATION]),
        subject=_terms([code for code in heading if not code & STOP and (code & FACT or not named)]),
        cut_words=_terms([code for code in cut_words if not code & (FACT | CAPITAL | CASELESS)]),
    )


def _terms(codes: list[int]) -> frozenset[int]:
    return frozenset([code >> FLAG_BITS for code in codes])


def _relation(a: _Statement, b: _Statement, quoted: bool) -> Literal["holds", "twins"] | None:
    """What `b`, which has most of the words of `a`, is to it. `quoted`: seen text has `a` word for word."""
    missing = a.content - b.words
    same_facts = (
        a.negations == b.negations
        and missing.isdisjoint(a.facts)
        and _in_order(a.facts, b.facts)
        and (missing.isdisjoint(a.caseless) or b.caseless <= a.words)
        and not (a.subject - b.subject and b.subject - a.subject)
    )
    if not same_facts:
        return "twins" if len(b.words - a.words) <= max((1 - ALIKE) * len(b.words), 2) else None
    long_enough = len(a.content) >= (1 if quoted else 4)
    if a.words == b.words or (long_enough and missing <= a.cut_words):
        return "holds"
    return None


def _in_order(facts: list[int], others: list[int]) -> bool:
    """ "From 3 to 5" is not "from 5 to 3"."""
    common = set(facts).intersection(others)
    remaining = iter(others)
    return all(fact in remaining for fact in facts if fact in common)
