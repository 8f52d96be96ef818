"""Partial orders, and exact dominance between distributions on them."""

from posets.dominance.distributions import compare, dominates
from posets.dominance.samples import compare_samples
from posets.dominance.verdict import Comparison, Verdict
from posets.families import is_determining, is_strongly_separating
from posets.pareto import pareto_ranks
from posets.poset import Poset
from posets.tables.groups import compare_columns, compare_groups
from posets.tables.ranks import rank_rows
from posets.tables.results import GroupComparison, Pair

__all__ = [
    "Comparison",
    "GroupComparison",
    "Pair",
    "Poset",
    "Verdict",
    "compare",
    "compare_columns",
    "compare_groups",
    "compare_samples",
    "dominates",
    "is_determining",
    "is_strongly_separating",
    "pareto_ranks",
    "rank_rows",
]
