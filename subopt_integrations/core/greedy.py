"""The one greedy: lazy, vectorised, and stopped by a count, a budget or saturation."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from .arrays import TINY, Flags, Floats, Ints

Items = Ints | slice
ALL = slice(None)

StopReason = Literal["saturation", "exhausted", "top_n", "max_units", "budget", "max_tokens"]
NATURAL_STOPS = ("saturation", "exhausted")

SATURATION = 0.07  # the default share that may be left ungained; see docs/evidence.md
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
    def gains(self, items: Items) -> Floats:
        """A new array: what each of these items would add now. A picked item adds 0."""

    @abstractmethod
    def add(self, item: int) -> None: ...

    def tighten(self, bounds: Floats, item: int) -> None:
        """Before `item` is added: lower these upper bounds on the gains, if that beats refreshing them."""
        return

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


class Limits(NamedTuple):
    saturation: float | None = None
    top_n: int | None = None
    """At most this many groups."""
    max_units: int | None = None
    groups: Ints | None = None
    """Each item's group; by default each item is its own."""
    costs: Costs | None = None
    budget: float | None = None


class Run(NamedTuple):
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
    if run.squeezed:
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
        self.function, self.limits = function, limits
        self.per_cost = limits.costs if per_cost else None
        function.reset()
        if limits.costs:
            limits.costs.reset()
        self.picks = list(start)
        self.gains = [0.0] * len(self.picks)
        for item in self.picks:
            function.add(item)
        self.noise = function.noise * function.total
        # Stale gains: by submodularity, upper bounds on the true ones.
        self.bounds, self.fresh = function.gains(ALL), True
        self.eager = function.size <= function.batch
        self.left = function.total - function.held
        self.spent = 0.0
        self.opened: set[int] = set()
        self.owed = set(function.twins(None))
        self.at_stake = function.total
        if function.has_baseline and limits.saturation:
            useful = self.bounds > self.noise
            self.at_stake -= function.held or float(self.bounds.min(initial=self.left, where=useful))

    def run(self) -> Run:
        limits = self.limits
        while len(self.picks) != limits.max_units:
            if limits.groups is None and len(self.picks) == limits.top_n:
                return self._finish("top_n")
            allowed, limit = self._allowed()
            if limits.saturation and (self._negligible(self.left) or self._only_filler(allowed)):
                owed = np.zeros(self.function.size, bool)
                owed[list(self.owed)] = True
                allowed = owed if allowed is None else owed & allowed
            item = self._best(allowed)
            if item is None and not self.picks and self.function.total <= TINY:
                item = self._first(allowed)
                if item is None and limit:
                    return Run([], [], limit)
            if item is None:
                return self._finish(limit)
            self._pick(item)
        return self._finish("max_units")

    def _allowed(self) -> tuple[Flags | None, StopReason | None]:
        """The items that the limits still admit (None for all), and the limit that bars the rest."""
        limits, allowed = self.limits, None
        reason: StopReason | None = None
        if limits.budget is not None and limits.costs:
            fits = limits.costs.prices <= limits.budget - self.spent
            if not fits.all():
                allowed, reason = fits, "budget"
        if limits.groups is not None and len(self.opened) == limits.top_n:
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
        if allowed is None or not self.picks:
            return False
        if not self._negligible(self.left - self.bounds[~allowed].sum()):
            return False
        items = np.flatnonzero(allowed & (self.bounds > self.noise))
        self.bounds[items] = self.function.gains(items)
        return self._negligible(self.bounds[items].sum())

    def _best(self, allowed: Flags | None) -> int | None:
        """The item with the greatest worth: its gain, or its gain per cost."""
        if self.eager and not self.fresh:
            self.bounds, self.fresh = self.function.gains(ALL), True
        rates: Floats | Flags | None = allowed
        if self.per_cost:
            rates = (self.bounds > self.noise) / np.maximum(self.per_cost.prices, TINY)
            rates = rates if allowed is None else rates * allowed
        worth = self.bounds if rates is None else self.bounds * rates
        if not self.fresh:
            self._refresh(worth, rates)
        top = worth.item(worth.argmax())
        item = int((worth >= top * TIE).argmax())
        return item if top > 0 and self.bounds.item(item) > self.noise else None

    def _refresh(self, worth: Floats, rates: Floats | Flags | None) -> None:
        """Refresh stale gains from the top down, until none that is left could win."""

        def refresh(items: Items) -> float:
            self.bounds[items] = gains = self.function.gains(items)
            if rates is not None:
                worth[items] = gains = gains * (gains > self.noise) * rates[items]
            return float(gains.item(gains.argmax()))

        leader, batch = int(worth.argmax()), self.function.batch
        best = refresh(slice(leader, leader + 1))
        rivals = (worth > best * TIE).nonzero()[0]
        if len(rivals) > batch:
            rivals = rivals[worth[rivals].argsort()[::-1]]
        elif len(rivals) == 1 and rivals[0] == leader:
            return
        while len(rivals) and worth.item(rivals[0]) > best * TIE:
            best = max(best, refresh(rivals[:batch]))
            rivals, batch = rivals[batch:], batch + batch // 2

    def _first(self, allowed: Flags | None) -> int | None:
        """When nothing has any value, one item is still a better answer than none."""
        items = range(self.function.size) if allowed is None else np.flatnonzero(allowed)
        return int(items[0]) if len(items) else None

    def _pick(self, item: int) -> None:
        limits, gain = self.limits, self.bounds.item(item)
        self.picks.append(item)
        self.gains.append(gain)
        self.left -= gain
        if not self.eager:
            self.function.tighten(self.bounds, item)
        self.bounds[item], self.fresh = 0, False
        self.function.add(item)
        self.owed.update(self.function.twins(item))
        if limits.groups is not None:
            self.opened.add(limits.groups.item(item))
        if limits.costs:
            self.spent += limits.costs.prices.item(item)
            limits.costs.add(item)

    def _finish(self, limit: StopReason | None) -> Run:
        limits, useful = self.limits, self.bounds > self.noise
        if not np.count_nonzero(useful) or (self.picks and self.left <= self.noise and self.function.exact):
            return Run(self.picks, self.gains, "exhausted")
        if limit is None or (self._negligible(self.left) and not useful[list(self.owed)].any()):
            return Run(self.picks, self.gains, "saturation")
        squeezed = False
        if limits.budget is not None and limits.costs:
            squeezed = bool((limits.costs.prices[useful] + self.spent > limits.budget).any())
        return Run(self.picks, self.gains, limit, squeezed)
