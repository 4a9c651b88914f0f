"""The one greedy: lazy, vectorised, and stopped by a count, a budget or saturation."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .arrays import TINY, Flags, Floats, Ints

StopReason = Literal["saturation", "exhausted", "top_n", "max_units", "budget", "max_tokens"]
NATURAL_STOPS = ("saturation", "exhausted")

SATURATION = 0.07  # the default share that may be left ungained; see docs/results.md
TIE = 1 - 2e-6  # gains this close are equal to float32, and the earlier input wins


class SetFunction(ABC):
    """A monotone submodular function of the items picked so far."""

    size: int
    total: float
    """Its value with every item picked."""
    held = 0.0
    """Its value before any pick: what was seen earlier."""
    out_of_reach = 0.0
    """Need that no item meets. The more there is, the less these items matter, and the sooner the stop."""
    has_baseline = False
    """Any first pick earns part of `total` for nothing, as raw cosines are seldom near 0."""
    noise = 1e-12
    """A gain below this share of `total` is rounding error."""
    batch = 16
    """How many gains cost about as little to refresh as one."""
    exact = True

    @abstractmethod
    def reset(self) -> None:
        """Forget all picks."""

    @abstractmethod
    def gains(self, items: Ints) -> Floats:
        """What each of these items would add now."""

    @abstractmethod
    def add(self, item: int) -> None: ...

    def twins(self, item: int | None) -> Iterable[int]:
        """Items that saturation may not part from this one or, given None, from what was seen."""
        return ()


class Costs:
    """What each item costs now. Subclasses let a pick change the price of others."""

    def __init__(self, prices: Floats) -> None:
        self.prices = prices

    def reset(self) -> None:
        """Forget all picks."""

    def add(self, item: int) -> None:
        """Note a pick."""


@dataclass(frozen=True)
class Limits:
    saturation: float | None = None
    top_n: int | None = None
    """At most this many groups."""
    max_units: int | None = None
    groups: Ints | None = None
    """Each item's group; by default each item is its own."""
    costs: Costs | None = None
    budget: float | None = None


@dataclass(frozen=True)
class Run:
    picks: list[int]
    gains: list[float]
    stop: StopReason
    squeezed: bool = False
    """The budget shut out an item that had something to add."""


def maximise(function: SetFunction, limits: Limits) -> Run:
    """Greedy by gain and, under a budget that binds, by gain per cost too; the better run wins.

    The run by gain opens with the best single item that fits, which the knapsack bound needs.
    """
    run = _Greedy(function, limits, per_cost=False).run()
    if run.squeezed and run.stop not in NATURAL_STOPS:
        other = _Greedy(function, limits, per_cost=True).run()
        if sum(other.gains) * TIE > sum(run.gains):
            return other
    return run


def look_past(function: SetFunction, picks: list[int], steps: int) -> tuple[Floats, list[float]]:
    """What each item would add to these picks, and the gains of a few more steps with no limit."""
    greedy = _Greedy(function, Limits(max_units=len(picks) + steps), per_cost=False, start=picks)
    open_gains = greedy.bounds.copy()
    return open_gains, greedy.run().gains[len(picks) :]


class _Greedy:
    def __init__(
        self, function: SetFunction, limits: Limits, per_cost: bool, start: Iterable[int] = ()
    ) -> None:
        self.function, self.limits, self.per_cost = function, limits, per_cost
        function.reset()
        if limits.costs:
            limits.costs.reset()
        self.picks = list(start)
        self.gains = [0.0] * len(self.picks)
        for item in self.picks:
            function.add(item)
        self.noise = function.noise * function.total
        # Stale gains: by submodularity, upper bounds on the true ones.
        self.bounds = function.gains(np.arange(function.size)).astype(np.float64)
        self.bounds[self.picks] = 0
        self.fresh = True
        self.left = function.total - function.held
        self.spent = 0.0
        self.opened: set[int] = set()
        self.owed = set(function.twins(None))
        self.at_stake = function.total
        if function.has_baseline and limits.saturation:
            self.at_stake -= function.held or self.bounds.min(
                initial=self.left, where=self.bounds > self.noise
            )

    def run(self) -> Run:
        while True:
            allowed, limit = self._allowed()
            saturated = self._negligible(self.left)
            if saturated or self._only_filler(allowed):
                owed = np.zeros(self.function.size, bool)
                owed[list(self.owed)] = True
                allowed = owed if allowed is None else owed & allowed
            item = self._best(allowed)
            if item is None and not self.picks and self.function.total <= TINY:
                item = self._first(allowed)
            if item is None:
                return self._finish(limit, saturated)
            self._pick(item)

    def _allowed(self) -> tuple[Flags | None, StopReason | None]:
        """Which items the limits still admit (None for all), and the limit that bars the rest."""
        limits, allowed = self.limits, None
        reason: StopReason | None = None
        if limits.budget is not None and limits.costs:
            fits = limits.costs.prices + self.spent <= limits.budget
            fits[self.picks] = True
            if not fits.all():
                allowed, reason = fits, "budget"
        if len(self.picks) == limits.max_units:
            return np.zeros(self.function.size, bool), "max_units"
        if len(self.opened) == limits.top_n:
            if limits.groups is None:
                return np.zeros(self.function.size, bool), "top_n"
            inside = np.isin(limits.groups, list(self.opened))
            if allowed is None or not (self.bounds[inside & ~allowed] > self.noise).any():
                reason = "top_n"
            allowed = inside if allowed is None else inside & allowed
        return allowed, reason

    def _negligible(self, gain: float) -> bool:
        if not self.limits.saturation or not (self.picks or self.function.held):
            return False
        whole = self.at_stake + (self.function.out_of_reach if self.picks else 0.0)
        return gain < self.limits.saturation * whole * TIE

    def _only_filler(self, allowed: Flags | None) -> bool:
        """Whether all that the limits still admit is negligible, though what they bar is not."""
        if allowed is None or not self.picks or not self._negligible(self.left - self.bounds[~allowed].sum()):
            return False
        items = np.flatnonzero(allowed & (self.bounds > self.noise))
        self.bounds[items] = self.function.gains(items)
        return self._negligible(self.bounds[items].sum())

    def _best(self, allowed: Flags | None) -> int | None:
        """Refresh stale gains from the top down, until none that is left could win."""
        bounds, batch = self.bounds, self.function.batch
        worth = self._worth(allowed)
        if not self.fresh:
            live = worth.nonzero()[0]
            if len(live) > batch:
                live = live[worth[live].argsort()[::-1]]
            done, best = 0, 0.0
            while done < len(live) and worth[live[done]] >= best * TIE:
                items = live[done : done + batch]
                gains = self.function.gains(items)
                gains[gains <= self.noise] = 0
                worth[items] = scores = gains * (worth[items] / bounds[items]) if self.per_cost else gains
                bounds[items] = gains
                best = max(best, scores.max())
                done += batch
                batch += batch // 2
        top = worth[worth.argmax()] if len(worth) else 0
        return int((worth >= top * TIE).argmax()) if top > 0 else None

    def _worth(self, allowed: Flags | None) -> Floats:
        live = self.bounds > self.noise
        worth: Floats = self.bounds * (live if allowed is None else live & allowed)
        if self.per_cost and self.limits.costs:
            worth /= np.maximum(self.limits.costs.prices, TINY)
        return worth

    def _first(self, allowed: Flags | None) -> int | None:
        """When nothing has any value, one item is still a better answer than none."""
        items = range(self.function.size) if allowed is None else np.flatnonzero(allowed)
        return int(items[0]) if len(items) else None

    def _pick(self, item: int) -> None:
        limits, gain = self.limits, float(self.bounds[item])
        self.picks.append(item)
        self.gains.append(gain)
        self.left -= gain
        self.bounds[item], self.fresh = 0, False
        self.function.add(item)
        self.owed.update(self.function.twins(item))
        self.opened.add(item if limits.groups is None else int(limits.groups[item]))
        if limits.costs:
            self.spent += float(limits.costs.prices[item])
            limits.costs.add(item)

    def _finish(self, limit: StopReason | None, saturated: bool) -> Run:
        limits, useful = self.limits, self.bounds > self.noise
        if not useful.any() or (self.picks and self.left <= self.noise and self.function.exact):
            return Run(self.picks, self.gains, "exhausted")
        if limit is None or (saturated and not useful[list(self.owed)].any()):
            return Run(self.picks, self.gains, "saturation")
        squeezed = False
        if limits.budget is not None and limits.costs:
            squeezed = bool((limits.costs.prices[useful] + self.spent > limits.budget).any())
        return Run(self.picks, self.gains, limit, squeezed)
