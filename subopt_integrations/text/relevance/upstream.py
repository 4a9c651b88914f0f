"""Other people's judgement of relevance: scores that come with the texts, and a scorer that we call."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from ...core.arrays import Floats, one_each
from ...core.scores import agree, standardise
from ..pool import Pool
from ..units import Units
from .model import View


def usable_scores(
    scores: Sequence[Any] | None, use: bool | Literal["auto"], kept: list[list[int]], own: Floats | None
) -> Floats | None:
    """A score for each passage, or None. `kept` lists each passage's inputs, and `own` is our relevance."""
    if use is False:
        return None
    if scores is None or any(scores[index] is None for group in kept for index in group):
        if use is True:
            raise ValueError("use_scores=True needs a score for every text")
        return None
    values = one_each([0 if score is None else score for score in scores], "scores", len(scores))
    best = np.array([values[group].max() for group in kept])
    return best if use is True or own is None or agree(best, own) else None


def unit_scores(scorer: Callable[[str, list[str]], Any], query: str, pool: Pool, units: Units) -> Floats:
    """Each unit is scored with its heading."""
    texts = [
        "\n".join(pool.passages[owner].text[start:end] for start, end in (*leads, span))
        for owner, leads, span in zip(units.owner[: units.size], units.leads, units.spans, strict=False)
    ]
    return one_each(scorer(query, texts), "the scorer's result", len(texts))


def blend(view: View, scores: Floats, item: np.ndarray) -> View:
    """`item` gives each sentence's place in `scores`."""
    return view._replace(logits=0.7 * view.logits + standardise(scores)[item])
