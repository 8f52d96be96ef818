"""The same answers from OR-Tools, fed by its array interface."""

import math
from fractions import Fraction

import numpy as np
from ortools.graph.python.max_flow import SimpleMaxFlow


def closure_gap(lower: np.ndarray, upper: np.ndarray, p: np.ndarray, q: np.ndarray) -> Fraction:
    """The strong gap of integer counts on a graph, by one maximum flow."""
    p_total, q_total = int(p.sum()), int(q.sum())
    common = math.lcm(p_total, q_total)
    weights = q * (common // q_total) - p * (common // p_total)
    supplies, deficits = np.flatnonzero(weights > 0), np.flatnonzero(weights < 0)
    source, sink, total = len(p), len(p) + 1, int(weights[supplies].sum())
    network = SimpleMaxFlow()
    network.add_arcs_with_capacity(lower, upper, np.full(len(lower), total))
    network.add_arcs_with_capacity(np.full(len(supplies), source), supplies, weights[supplies])
    network.add_arcs_with_capacity(deficits, np.full(len(deficits), sink), -weights[deficits])
    if network.solve(source, sink) != network.OPTIMAL:
        raise RuntimeError("OR-Tools found no maximum flow")
    return Fraction(total - network.optimal_flow(), common)


def cloud_gap(x: np.ndarray, y: np.ndarray) -> Fraction:
    """The strong gap of two samples: the relation by numpy, one column at a time, then the flow."""
    related = np.ones((len(y), len(x)), bool)
    for x_column, y_column in zip(x.T.copy(), y.T.copy(), strict=True):
        related &= y_column[:, np.newaxis] <= x_column
    lower, upper = np.divmod(np.flatnonzero(related).astype(np.int32), len(x))
    in_x = np.repeat([1, 0], [len(x), len(y)])
    return closure_gap(lower + len(x), upper, in_x, 1 - in_x)
