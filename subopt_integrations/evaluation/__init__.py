"""Measure how much labelled evidence a method keeps, and in how many tokens."""

from .cases import Case, load_cases
from .methods import built_in_methods, fill
from .results import Results, Score
from .runner import BUDGETS, Method, evaluate
from .scoring import recall

__all__ = [
    "BUDGETS",
    "Case",
    "Method",
    "Results",
    "Score",
    "built_in_methods",
    "evaluate",
    "fill",
    "load_cases",
    "recall",
]
