"""One call, from its inputs to its Selection. Only the waiting for the model lies outside."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..core.arrays import TINY, Floats, check_size, softmax
from ..core.default import default_objective, weighted_cover
from ..core.greedy import Limits, Run, SetFunction, StopReason, maximise
from ..core.objectives import build
from ..core.outcome import SEEN, Dropped, Overlap, Progress, explain, overlap_by_cosine, passed_up
from ..core.scores import as_relevance
from ..core.similarity import MOST_ITEMS, Candidates
from ..embedders.base import Embedder, Encoding, Request, Span
from ..selection import Explanation, Selection
from .budget import Meter, cut, unit_costs
from .inputs import Inputs
from .likeness import candidates
from .meaning import DOUBTFUL, MOST_WITH_TOKENS, Meaning, Plan
from .objective import TextObjective
from .options import Options
from .passages import analyse, clean, name_codes
from .pool import Pool
from .relevance import upstream
from .relevance.by_terms import Asked
from .relevance.model import View, judge
from .tokens import count_tokens
from .units import Units, render

Kept = dict[int, tuple[tuple[Span, ...], str]]


class Job:
    def __init__(self, options: Options, embedder: Embedder | None, inputs: Inputs) -> None:
        self.options, self.inputs = options, inputs
        # The published objectives count every copy of a text; ours reads it once.
        copies: dict[object, list[int]] = defaultdict(list)
        for index, text in enumerate(inputs.texts):
            if text.strip():
                copies[text if options.objective == "default" else index].append(index)
        self.copies = list(copies.values())
        self.first = [group[0] for group in self.copies]
        self.sources = [inputs.texts[index] for index in self.first]
        self.requests: list[Request] = []
        if not self.sources:
            return
        if options.unit == "token":
            check_size(sum(map(len, self.sources + inputs.seen)), 2 * MOST_WITH_TOKENS, "characters by token")
        titles = [name_codes(clean(inputs.titles[index])) for index in self.first] + [b""] * len(inputs.seen)
        self.pool = Pool([analyse(text) for text in self.sources + inputs.seen], len(self.sources), titles)
        check_size(len(self.pool.owner), MOST_ITEMS, "sentences")
        self.units = Units.of(options.unit, self.pool)
        check_size(len(self.units.spans), MOST_ITEMS, "units")
        given = [inputs.vectors[index] for index in self.first]
        self.plan = Plan(embedder, options.unit, self.pool, inputs.queries, given)
        self.requests = self.plan.requests
        wrap = inputs.prompt_text
        self.meter = Meter(
            options.token_counter or count_tokens, wrap and (lambda i, text: wrap(self.first[i], text))
        )

    def finish(self, replies: Mapping[Request, Encoding]) -> Selection:
        inputs, options = self.inputs, self.options
        blank = [Dropped(index, "blank") for index, text in enumerate(inputs.texts) if not text.strip()]
        base = Selection(queries=tuple(inputs.queries), sources=tuple(inputs.texts))
        if not self.sources:
            return replace(base, _explain=Explanation(dropped=tuple(blank)))
        function = self._function(self.plan.meaning(replies))
        units = self.units
        costs = None if options.max_tokens is None else unit_costs(units, self.sources, self.meter)
        groups = None if units.kind == "chunk" else units.owner[: units.size]
        limits = Limits(
            options.saturation, options.top_n, options.max_units, groups, costs, options.max_tokens
        )
        run, kept, tokens = self._within_budget(function, maximise(function, limits))
        progress = Progress.of(function, run)
        gains: dict[int, float] = defaultdict(float)
        scores: dict[int, float] = {}
        for item, gain, score in zip(run.picks, run.gains, progress.uncovered, strict=True):
            gains[int(units.owner[item])] += gain
            scores.setdefault(int(units.owner[item]), score)
        stop: StopReason = "max_tokens" if run.stop == "budget" else run.stop
        return replace(
            base,
            indices=tuple([self.first[passage] for passage in kept]),
            texts=tuple([text for _, text in kept.values()]),
            spans=tuple([spans for spans, _ in kept.values()]),
            gains=tuple(gains.values()),
            scores=tuple(scores.values()),
            tokens=tokens,
            coverage=progress.coverage,
            stop_reason=stop,
            exact=function.exact,
            used_scores=self.used_scores,
            _explain=self._explain(function, run, progress, blank),
        )

    def _function(self, meaning: Meaning) -> SetFunction:
        pool, units, options = self.pool, self.units, self.options
        self.vectors: Candidates | None = None
        self.relevance: Floats | None = None
        self.worth = np.zeros(pool.size)
        owner = pool.owner[: pool.size]
        views = [judge(pool, meaning, question) for question in meaning.questions]
        own = pool.by_passage(np.max([view.logits for view in views], axis=0)) if views else None
        scores = upstream.usable_scores(self.inputs.scores, options.use_scores, self.copies, own)
        scored = None
        if options.scorer and views:
            asked = Units.of("sentence", pool) if units.kind == "token" else units
            scored = [
                upstream.unit_scores(options.scorer, query, pool, asked) for query in self.inputs.queries
            ]
            item = owner if units.kind == "chunk" else np.arange(pool.size)
            views = [upstream.blend(view, row, item) for view, row in zip(views, scored, strict=True)]
            scores = None
        elif scores is not None:
            views = views or [View(Asked.of("", pool), np.zeros(pool.size), np.ones(pool.size))]
            views = [upstream.blend(view, scores, owner) for view in views]
        self.used_scores = scores is not None
        if views:
            self.worth = np.mean([softmax(view.logits) for view in views], axis=0)
            self.relevance = np.bincount(owner, self.worth)
        if options.objective == "default" and units.kind != "token":
            return TextObjective(pool, units, meaning, views)
        self.vectors = vectors = candidates(
            pool, units, meaning, 1 if options.objective == "default" else DOUBTFUL
        )
        if options.objective == "default":
            if not views:
                return default_objective(vectors)
            return weighted_cover(vectors, self.worth[self._sentence_of()], meaning.pair_floor)
        if scores is not None:
            vectors = replace(
                vectors, relevance=as_relevance(scores[units.owner[: units.size]]), seen_relevance=None
            )
        if scored is not None:
            at = self._sentence_of() if units.kind == "token" else slice(None)
            vectors = replace(
                vectors, relevance=np.vstack([as_relevance(row[at]) for row in scored]), seen_relevance=None
            )
        return build(options.objective, vectors)

    def _sentence_of(self) -> np.ndarray:
        pool, units = self.pool, self.units
        big = max(map(len, self.sources)) + 1
        ends = (
            np.array([end for p in pool.passages[: pool.candidates] for _, end in p.layout.sentences])
            + big * pool.owner[: pool.size]
        )
        return ends.searchsorted(
            np.array(units.spans[: units.size])[:, 0] + big * units.owner[: units.size], "right"
        )

    def _within_budget(self, function: SetFunction, run: Run) -> tuple[Run, Kept, int]:
        units, budget = self.units, self.options.max_tokens
        while True:
            items: dict[int, list[int]] = defaultdict(list)
            for item in run.picks:
                items[int(units.owner[item])].append(item)
            kept: Kept = {}
            for passage, own in items.items():
                spans = units.stretches(own, self.sources[passage])
                kept[passage] = spans, render(self.sources[passage], spans)
            tokens = sum(self.meter.in_prompt(passage, text) for passage, (_, text) in kept.items())
            if budget is None or tokens <= budget:
                break
            count = min(len(run.picks) - 1, len(run.picks) * budget // tokens + 1)
            run = Run(run.picks[:count], run.gains[:count], "budget")
        if kept or run.stop != "budget" or budget is None:
            return run, kept, tokens
        best = maximise(function, Limits(max_units=1))
        passage = int(units.owner[best.picks[0]])
        source = self.sources[passage]
        spans, text = cut(
            self.pool,
            passage,
            source,
            self.worth,
            lambda text: self.meter.in_prompt(passage, text) <= budget,
            units.kind == "chunk",
        )
        if not spans:
            return run, {}, 0
        share = sum(end - start for start, end in spans) / (
            units.spans[best.picks[0]][1] - units.spans[best.picks[0]][0]
        )
        return (
            Run(best.picks, [best.gains[0] * min(share, 1)], "budget"),
            {passage: (spans, text)},
            self.meter.in_prompt(passage, text),
        )

    def _explain(
        self, function: SetFunction, run: Run, progress: Progress, blank: list[Dropped]
    ) -> Explanation:
        units, pool = self.units, self.pool
        open_shares, next_steps = passed_up(function, run)
        if isinstance(function, TextObjective):
            (share, by), owner = function.overlap(run.picks), pool.owner[: pool.size]
            weights = self.worth + TINY
        else:
            assert self.vectors is not None
            (share, by), owner = overlap_by_cosine(self.vectors, run.picks), units.owner[: units.size]
            weights = np.ones(units.size)
        order = np.lexsort((share * weights, owner))
        by = by[order[np.bincount(owner).cumsum() - 1]]
        overlap = Overlap(
            np.bincount(owner, share * weights) / np.bincount(owner, weights),
            np.where(by == SEEN, SEEN, np.array(self.first)[units.owner[by] * (by >= 0)]),
        )
        kept = set(units.owner[run.picks].tolist())
        left_out = [passage for passage in range(pool.candidates) if passage not in kept]
        dropped = list(blank)
        for item in explain(
            left_out,
            run,
            np.bincount(units.owner[: units.size], open_shares),
            overlap,
            self.relevance is not None,
        ):
            dropped += [replace(item, index=index) for index in self.copies[item.index]]
        for passage in kept:
            dropped += [Dropped(index, "covered", self.first[passage]) for index in self.copies[passage][1:]]
        relevance = []
        if self.relevance is not None:
            relevance = [0.0] * len(self.inputs.texts)
            for value, group in zip(self.relevance.tolist(), self.copies, strict=True):
                for index in group:
                    relevance[index] = value
        return Explanation(
            tuple(sorted(dropped, key=lambda item: item.index)),
            tuple(relevance),
            progress.steps,
            next_steps,
            progress.seen_share,
        )
