"""What a run left behind: the gains that it passed up, and why each item was dropped."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple, Self

import numpy as np

from .arrays import TINY, Floats, Ints
from .greedy import NATURAL_STOPS, Run, SetFunction, look_past
from .similarity import Candidates, floor_of, nearest

Reason = Literal["covered", "seen", "irrelevant", "did_not_fit", "blank"]

SEEN = -1
STEPS_PAST_THE_STOP = 10
NEGLIGIBLE = 0.05  # items whose gains sum to less than this share would not have been missed


@dataclass(frozen=True)
class Dropped:
    """An input that did not come back."""

    index: int
    reason: Reason
    covered_by: int | None = None
    """The kept input that says the same, when the reason is "covered"."""


class Progress(NamedTuple):
    """A run's gains, as shares of the whole."""

    seen_share: float
    steps: tuple[float, ...]
    uncovered: tuple[float, ...]
    """Before each step."""
    coverage: float

    @classmethod
    def of(cls, function: SetFunction, run: Run) -> Self:
        whole = max(function.total, TINY)
        steps = tuple([gain / whole for gain in run.gains])
        covered = [min(share, 1.0) for share in accumulate(steps, initial=function.held / whole)]
        coverage = 1.0 if run.stop == "exhausted" else covered[-1]
        return cls(covered[0], steps, tuple([1 - share for share in covered[:-1]]), coverage)


def passed_up(function: SetFunction, run: Run) -> tuple[Floats, tuple[float, ...]]:
    """As shares of the whole: what each item would still add, and what the next few steps would."""
    whole = max(function.total, TINY)
    open_gains, next_gains = look_past(function, run.picks, STEPS_PAST_THE_STOP)
    return open_gains / whole, tuple(gain / whole for gain in next_gains)


class Overlap(NamedTuple):
    """For each input: how far it is covered (0 to 1), and by which kept input, or by `SEEN`."""

    share: Floats
    by: Ints


def overlap_by_cosine(pool: Candidates, picks: list[int]) -> Overlap:
    which, cosines = nearest(pool.vectors, np.concatenate([pool.vectors[picks], pool.seen]))
    floor = floor_of(pool.vectors @ pool.vectors[cosines.argmin()])
    coverers = np.array([*picks, *[SEEN] * (len(pool.seen) + 1)])
    return Overlap(((cosines - floor) / (1 - floor)).clip(0), coverers[which])


def explain(
    inputs: Iterable[int], run: Run, open_shares: Floats, overlap: Overlap, has_query: bool
) -> list[Dropped]:
    """`open_shares` holds the share of the whole that each input would still add."""
    order = open_shares.argsort()
    missed = np.zeros(len(order), bool)
    if run.stop not in NATURAL_STOPS:
        missed[order] = open_shares[order].cumsum() > NEGLIGIBLE
    dropped = []
    for index in inputs:
        share, by = overlap.share[index], int(overlap.by[index])
        if share < 0.9 and missed[index]:
            dropped.append(Dropped(index, "did_not_fit"))
        elif share >= 0.5 or (share > 0 and not has_query):
            dropped.append(Dropped(index, "seen") if by == SEEN else Dropped(index, "covered", by))
        else:
            dropped.append(
                Dropped(index, "irrelevant" if has_query or not open_shares[index] else "did_not_fit")
            )
    return dropped
