"""What units cost, and the cut that is made when none fits."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from numbers import Integral

import numpy as np

from ..core.arrays import Floats
from ..core.greedy import Costs
from ..embedders.base import Span
from .pool import Pool
from .terms import UNSPACED
from .units import GAP, Units, render

CUT_POINT = re.compile(rf"[^\s{UNSPACED}]{{1,40}}|\S")
CUT_TRIES = 64  # sentences that may fail to fit before a cut is taken as full


class Meter:
    """Counts tokens as the prompt will hold them."""

    def __init__(self, counter: Callable[[str], int], wrap: Callable[[int, str], str] | None) -> None:
        self.counter, self.wrap = counter, wrap

    def count(self, text: str) -> int:
        count = self.counter(text)
        if not (type(count) is int or isinstance(count, Integral)) or count < 0:
            raise ValueError(f"token_counter must return a whole number of at least 0, got {count!r:.40}")
        return int(count)

    def in_prompt(self, passage: int, text: str) -> int:
        return self.count(self.wrap(passage, text) if self.wrap else text)


def unit_costs(units: Units, sources: Sequence[str], meter: Meter) -> Costs:
    if units.kind == "chunk":
        return Costs(np.array([meter.in_prompt(*source) for source in enumerate(sources)], float))
    return _SharedCosts(units, sources, meter)


class _SharedCosts(Costs):
    """A lead, and a passage's wrapping, are paid for once. A gap mark is saved beside a kept unit.

    These are estimates, as counts do not add up exactly. The kept text is counted again at the end.
    """

    def __init__(self, units: Units, sources: Sequence[str], meter: Meter) -> None:
        self.units, self.owner = units, units.owner[: units.size].tolist()
        self.gap = meter.count(f" {GAP}")
        self.sharers: dict[tuple[int, Span | None], list[int]] = defaultdict(list)
        own = []
        for item, owner in enumerate(self.owner):
            start, end = units.spans[item]
            own.append(meter.count(sources[owner][start - sources[owner][start - 1 : start].isspace() : end]))
            for lead in (None, *units.leads[item]):
                self.sharers[owner, lead].append(item)
        self.fees = {
            (owner, lead): meter.count(sources[owner][lead[0] : lead[1]] + "\n")
            if lead
            else max(meter.in_prompt(owner, GAP) - meter.count(GAP), 0)
            for owner, lead in self.sharers
        }
        self.full: Floats = np.array(own, float) + self.gap
        for key, items in self.sharers.items():
            self.full[items] += self.fees[key]
        self.reset()

    def reset(self) -> None:
        self.prices, self.paid = self.full.copy(), set[tuple[int, Span | None]]()
        self.joins = set[int]()

    def add(self, item: int) -> None:
        owner = self.owner[item]
        for key in {(owner, lead) for lead in (None, *self.units.leads[item])} - self.paid:
            self.paid.add(key)
            self.prices[self.sharers[key]] -= self.fees[key]
        for beside in {item - 1, item + 1} - self.joins:
            if 0 <= beside < len(self.owner) and self.owner[beside] == owner:
                self.joins.add(beside)
                self.prices[beside] -= self.gap


def cut(
    pool: Pool, passage: int, source: str, worth: Floats, fits: Callable[[str], bool], marked: bool
) -> tuple[tuple[Span, ...], str]:
    """The best of a passage that fits: whole sentences by `worth`, or else the start of the best one."""
    sentences, first = Units.of("sentence", pool), int(pool.starts[passage])
    ranked = (first + np.argsort(-worth[first : pool.starts[passage + 1]], kind="stable")).tolist()
    kept: list[int] = []
    for tried, sentence in enumerate(ranked):
        if fits(render(source, sentences.stretches([*kept, sentence], source), marked)):
            kept.append(sentence)
        elif tried - len(kept) > CUT_TRIES:
            break
    if kept:
        spans = sentences.stretches(kept, source)
        return spans, render(source, spans, marked)
    start, end = sentences.spans[ranked[0]]
    ends = [word.end() for word in CUT_POINT.finditer(source, start, end)]

    def opening(stop: int) -> str:
        return render(source[start:], ((0, stop - start),), mark_ends=True)

    count = bisect_right(ends, False, key=lambda stop: not fits(opening(stop)))
    return (((start, ends[count - 1]),), opening(ends[count - 1])) if count else ((), "")
