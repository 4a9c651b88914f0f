"""The default objective on words."""

import numpy as np

from ...core.default import flat_cover, weighted_cover
from ...core.greedy import SetFunction
from ...core.similarity import Candidates
from .. import terms
from ..pool import Pool
from ..relevance.judgement import Judgement
from ..terms import NEGATION
from ..units import Units
from .vectors import unit_codes

FUNCTION_WORD = 0.05  # what a stop word or a mark counts for, where a word that occurs once counts 1


def word_objective(
    pool: Pool, units: Units, vectors: Candidates, judged: Judgement, floor: float
) -> SetFunction:
    """A word weighs as much as it tells, times the relevance of its sentence."""
    codes = unit_codes(pool, units)[: units.size]
    words = terms.decode(b"".join(codes))
    # Rare words answer a query, but it is the frequent ones that represent a document.
    telling = np.sqrt(pool.rarity) if judged.views else pool.rarity > 0
    tells = np.where(words & NEGATION, 1, np.append(telling, 0)[pool.find(words)])
    weights = np.full(units.size, FUNCTION_WORD)
    np.maximum.at(weights, np.repeat(np.arange(units.size), [len(code) // 8 for code in codes]), tells)
    if not judged.views:
        return flat_cover(vectors, weights.astype(np.float32))
    weights *= judged.worth(pool)[units.sentences(pool)]
    return weighted_cover(vectors, weights / weights.sum(), floor)
