"""The default objective on text: facility location with a row for each distinct sentence and query term."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.arrays import TINY, Floats, Ints, softmax
from ..core.default import heavy_rows, out_of_reach
from ..core.functions import Coverage, FacilityLocation, SetCover
from ..core.greedy import SetFunction
from ..core.outcome import SEEN, Overlap
from ..core.similarity import rows_for
from .duplicates import Duplicates, find_duplicates
from .likeness import candidates
from .meaning import Meaning
from .paraphrase import paraphrases
from .pool import Pool, distinct
from .relevance.model import View
from .units import Units

TERM_SHARE = 0.15  # of the weight goes to the query's terms
OWN_SHARE = 0.02  # of a sentence's weight is met by its own words only, never by a paraphrase
LEAST_WEIGHT = 1e-9
MOST_CELLS = 10_000_000  # pairs of sentences that are compared
LINKED = 0.1  # a chunk's twin is owed if the twinned sentence has this share of the top weight,
MOSTLY = 0.7  # or if twins and copies make up this much of the chunk
DENSITY = 0.5
SHARP = 1.0


class Holdings(NamedTuple):
    """Which unit says all that which row does. Distinct pairs, sorted by unit."""

    items: Ints
    rows: Ints
    seen: Ints
    """The rows that seen text holds."""


class TextObjective(SetFunction):
    """For chunks and sentences. A unit that holds no new sentence adds nothing."""

    def __init__(self, pool: Pool, units: Units, meaning: Meaning, views: Sequence[View]) -> None:
        self.pool, self.size = pool, units.size
        self.duplicates = find_duplicates(pool)
        self.item = pool.owner if units.kind == "chunk" else np.arange(len(pool.owner))
        """Each sentence's unit."""
        self.holdings = holdings = _holdings(self.duplicates, self.item, pool.size)
        self.heavy = np.arange(0)
        self.soft: Coverage
        if views:
            self.weights = self._weights(views)
            self.soft, own = self._weighted(units, meaning)
            self.out_of_reach = out_of_reach(max(view.match.max() for view in views))
        else:
            self.weights = (self.duplicates.row == np.arange(len(self.item)))[: pool.size].astype(float)
            vectors = candidates(pool, units, meaning, least_trust=1)
            self.soft = FacilityLocation(vectors.vectors, rows_for(vectors.vectors), vectors.seen)
            self.has_baseline, own = True, self.weights * (OWN_SHARE * units.size / self.weights.sum())
        self.own = SetCover(self.size, holdings.items, holdings.rows, own, holdings.seen)
        self.parts: list[SetFunction] = [self.own, self.soft]
        if any(len(view.asked.terms) for view in views):
            self.parts.append(self._term_cover(views))
        self.total, self.held = sum(part.total for part in self.parts), sum(part.held for part in self.parts)
        self.batch, self.exact = self.soft.batch, self.soft.exact
        self.noise = 1e-15
        self._twins = self._linked(units, views)

    def reset(self) -> None:
        for part in self.parts:
            part.reset()

    def gains(self, items: Ints) -> Floats:
        gains = self.own.gains(items)
        is_new = gains > 0
        for part in self.parts[1:]:
            gains += part.gains(items)
        gains *= is_new
        return gains

    def add(self, item: int) -> None:
        for part in self.parts:
            part.add(item)

    def twins(self, item: int | None) -> Iterable[int]:
        return self._twins.get(item, ())

    def overlap(self, picks: list[int]) -> Overlap:
        """For each candidate sentence: how far the picks and seen text cover it, and by which unit."""
        share, by = np.zeros(self.pool.size), np.full(self.pool.size, SEEN)
        if len(self.heavy):
            offers = np.vstack([self.soft.seen, self.soft.matrix[picks]])
            share[self.heavy], by[self.heavy] = (
                offers.max(axis=0),
                np.array([SEEN, *picks])[offers.argmax(axis=0)],
            )
        items, rows, seen = self.holdings
        kept = np.isin(items, picks, kind="table") if picks else items < 0
        share[rows[kept]], by[rows[kept]] = 1, items[kept]
        share[seen], by[seen] = 1, SEEN
        row = self.duplicates.row[: self.pool.size]
        return Overlap(share[row], by[row])

    def _weights(self, views: Sequence[View]) -> Floats:
        """Copies of a sentence share one row, which weighs as much as the likeliest of them."""
        row, weights = self.duplicates.row[: self.pool.size], np.zeros(self.pool.size)
        for view in views:
            logits = np.full(self.pool.size, -np.inf)
            np.maximum.at(logits, row, view.logits)
            weights += softmax(logits * SHARP) / len(views)
        weights[row] = weights[row].clip(LEAST_WEIGHT)
        return weights

    def _weighted(self, units: Units, meaning: Meaning) -> tuple[Coverage, Floats]:
        """The heavy rows, which paraphrases cover too, and the weight that is left to each row's own words."""
        pool, (items, rows, seen) = self.pool, self.holdings
        heavy = heavy_rows(self.weights)[: max(MOST_CELLS // len(pool.owner), 16)]
        self.heavy = heavy = heavy[self.weights[heavy] > 0]
        alike = paraphrases(pool, meaning, self.duplicates, heavy, units.kind)
        matrix = pool.by_passage(alike[: pool.size]) if units.kind == "chunk" else alike[: pool.size]
        column = np.full(pool.size, -1)
        column[heavy] = np.arange(len(heavy))
        matrix[items[column[rows] >= 0], column[rows][column[rows] >= 0]] = 1
        covered = alike[pool.size :].max(axis=0, initial=0)
        covered[column[seen][column[seen] >= 0]] = 1

        # Saying a thing many times does not make it many things.
        self.weights[heavy] /= (1 + alike[heavy].sum(axis=0)) ** DENSITY
        self.weights /= self.weights.sum()
        own = self.weights.copy()
        own[heavy] *= OWN_SHARE
        return Coverage(matrix, self.weights[heavy] - own[heavy], covered), own

    def _term_cover(self, views: Sequence[View]) -> SetCover:
        pool, width = self.pool, len(self.pool.vocabulary)
        weights = np.zeros(width)
        for view in views:
            weights[view.asked.terms] += view.asked.weights * TERM_SHARE / len(views)
        holders, words, *_ = pool.sentences
        asked = weights[words] > 0
        items, words = np.divmod(distinct(self.item[holders[asked]] * width + words[asked]), width)
        return SetCover(
            self.size, items[items < self.size], words[items < self.size], weights, words[items >= self.size]
        )

    def _linked(self, units: Units, views: Sequence[View]) -> dict[int | None, list[int]]:
        """For each unit, and under None for what was seen, the units that hold a twin of it."""
        twins, (items, rows, seen), pool = self.duplicates.twins, self.holdings, self.pool
        linked: dict[int | None, list[int]] = defaultdict(list)
        if not len(twins):
            return linked
        holders: dict[int, list[int | None]] = defaultdict(list)
        involved = set(twins.ravel().tolist())
        for row, item in zip(self.duplicates.row.tolist(), self.item.tolist(), strict=True):
            if row in involved:
                holders[row].append(item if item < self.size else None)
        lengths = pool.lengths[: pool.size]
        repeats = np.bincount(self.duplicates.row)[self.duplicates.row[: pool.size]] > 1
        repeats[twins[twins < pool.size]] = True
        mostly = np.bincount(self.item[: pool.size], lengths * repeats) >= MOSTLY * np.bincount(
            self.item[: pool.size], lengths
        )
        matters = np.append(
            self.weights >= LINKED * self.weights.max(), np.zeros(len(self.item) - pool.size, bool)
        )
        for row, twin in twins[twins[:, 1] < pool.size].tolist():
            owed = int(self.item[twin])
            if mostly[owed] or (views and (matters[row] or matters[twin])):
                for holder in holders[row]:
                    linked[holder].append(owed)
        return linked


def _holdings(duplicates: Duplicates, item: Ints, size: int) -> Holdings:
    """`item` gives each sentence's unit, and the first `size` sentences are the candidates'."""
    sentences, rows = np.arange(len(item)), duplicates.row
    if len(duplicates.holds):
        order = rows.argsort(kind="stable")
        holder, held = duplicates.holds.T
        first, last = rows[order].searchsorted(holder), rows[order].searchsorted(holder, "right")
        from .pool import ranges

        sentences = np.append(sentences, order[ranges(first, last - first)])
        rows = np.append(rows, np.repeat(held, last - first))
    sentences, rows = sentences[rows < size], rows[rows < size]
    own = sentences < size
    return Holdings(*np.divmod(distinct(item[sentences[own]] * size + rows[own]), size), rows[~own])
