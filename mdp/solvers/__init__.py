"""The two linear problems behind everything in `mdp`, and the choice of a method for each.

Both take rates: the chances of moving to another state. The chance of staying is never used, since
1 - 1e-17 is no float.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array, hstack

from mdp import matrices
from mdp.matrices import Matrix, ObjectMatrix
from mdp.solvers import dense, exact, iteration
from mdp.solvers.fronts import Plan
from mdp.solvers.gth import LONGEST_PLAIN_TIME
from mdp.solvers.sparse import Network, SparseSystem
from mdp.solvers.system import System

Answer = TypeVar("Answer")
BRIEF_ITERATION = 20_000  # it costs about as much as a separator of (this times the entries)^(1/3) states


def stationary(rates: Matrix) -> np.ndarray:
    """The stationary law of an irreducible chain of two or more states."""
    size = rates.shape[0]
    if isinstance(rates, ObjectMatrix):
        visits = StoppedAt(rates, np.arange(size) == 0).visits(rates[[0]].toarray()[0])
        visits[0] = 1
        return visits / visits.sum()
    if matrices.is_full(rates) and (law := dense.stationary(rates)) is not None:
        return law
    rates = csr_array(rates)
    return _eliminate_or_iterate(rates, Network.stationary, partial(iteration.stationary, rates))


class StoppedAt(System):
    """A chain that is sure to reach a flagged state, and stops there. Vectors span all states."""

    def __init__(self, rates: Matrix, stops: np.ndarray) -> None:
        self._going = going = np.flatnonzero(~stops)
        if len(going):
            leak = matrices.row_sums(rates, stops)[going]
            self._system = system(matrices.block(rates, going, going), leak)

    def totals(self, rewards: np.ndarray) -> np.ndarray:
        totals = np.zeros_like(rewards)
        if len(self._going):
            totals[self._going] = self._system.totals(rewards[self._going])
        return totals

    def totals_and_errors(self, rewards: np.ndarray, doubt: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        totals, errors, going = np.zeros_like(rewards), np.zeros_like(rewards), self._going
        if len(going):
            totals[going], errors[going] = self._system.totals_and_errors(rewards[going], doubt[going])
        return totals, errors

    def visits(self, start: np.ndarray) -> np.ndarray:
        visits = np.zeros_like(start)
        if len(self._going):
            visits[self._going] = self._system.visits(start[self._going])
        return visits


def system(rates: Matrix, leak: np.ndarray) -> System:
    """The system of a chain that stops, in each state, with the chance `leak`."""
    if isinstance(rates, ObjectMatrix):
        return exact.system(rates, leak)
    if (
        matrices.is_full(rates)
        and (solver := dense.DenseSystem(rates, leak)).longest_time < LONGEST_PLAIN_TIME
    ):
        return solver
    rates = csr_array(rates)
    with_sink = hstack([rates, csr_array(leak[:, np.newaxis])], format="csr")
    with_sink.resize(len(leak) + 1, len(leak) + 1)

    iterated = cache(lambda: iteration.IteratedSystem(rates, leak))

    def iterate(last_resort: bool) -> System | None:
        return (
            iterated() if iterated().accuracy < (1e-4 if last_resort else iteration.TOLERANCE / 2) else None
        )

    return _eliminate_or_iterate(
        with_sink, partial(SparseSystem, longest_time=1 / max(leak.min(), 1e-300)), iterate
    )


def _eliminate_or_iterate(
    rates: csr_array, eliminate: Callable[[Network, Plan], Answer], iterate: Callable[[bool], Answer | None]
) -> Answer:
    """Cheap elimination, else brief iteration, else costly elimination, else long iteration."""
    network, root = Network(rates), rates.shape[0] - 1
    as_costly_as_iterating = int((BRIEF_ITERATION * rates.nnz) ** (1 / 3))
    if plan := network.plan(root, as_costly_as_iterating):
        return eliminate(network, plan)
    if (answer := iterate(False)) is not None:
        return answer
    if plan := network.plan(root):
        return eliminate(network, plan)
    if (answer := iterate(True)) is not None:
        return answer
    raise iteration.cannot_vouch(rates.shape[0])
