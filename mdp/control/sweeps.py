"""Modified policy iteration in floats, for a discount. Where the chains mix fast it needs no elimination."""

import math
from typing import NamedTuple

import numpy as np

from mdp import matrices
from mdp.control.evaluation import Task
from mdp.control.jacobi import DenseSweeper
from mdp.control.seidel import SparseSweeper
from posets.kernels import Floats, Ints

ACCURACY = 1e-12  # of the values, relative to the largest
_FINE = 1e-9
_MIN_STATES, _MAX_ROUNDS = 100, 40
_FADES_ANYWAY = 0.96  # with such a discount the rounds suffice, however slowly the chain mixes


class Approach(NamedTuple):
    policy: Ints
    values: Floats
    span: float | None  # of the Bellman residual, if that is small enough


def approach(task: Task) -> Approach:
    """Stops early where elimination would be sooner.

    The least and the greatest residual bound the optimal values from both sides (MacQueen), and the values
    of the greedy policy too.
    """
    is_dense, may_linger = isinstance(task.moves.rates, np.ndarray), task.discount > _FADES_ANYWAY
    if task.moves.size < _MIN_STATES or (may_linger and not is_dense and _is_local(task, 1)):
        return Approach(task.offers.argmax(axis=0), np.zeros(task.moves.size), None)
    sweeper, goal = DenseSweeper(task) if is_dense else SparseSweeper(task), 0.0
    patience = (
        1 if is_dense or _is_local(task, 4 * math.isqrt(task.moves.size)) else 8
    )  # elimination would fill
    for _ in range(_MAX_ROUNDS):
        error_left = sweeper.evaluate(goal / 2)
        goal = max(ACCURACY * (1 - task.discount), task.rounding) * np.abs(sweeper.values).max()
        if sweeper.improve() <= goal:
            low, high = sweeper.residuals()
            if high - low <= goal:
                if goal > _FINE * task.typical_reward(sweeper.policy):  # a few huge values hide the rest
                    break
                values = sweeper.values + (low + high) / 2 / (1 - task.discount)
                return Approach(sweeper.policy, values, high - low)
        patience -= may_linger and not error_left < (0.05 if is_dense else 0.2)
        if not patience:
            break
    return Approach(sweeper.policy, sweeper.values, None)


def _is_local(task: Task, reach: int) -> bool:
    """Whether a sample of the moves lead to states with nearby numbers: within 1 in a queue."""
    size, stride = task.moves.size, task.moves.size // _MIN_STATES
    rows = np.arange(0, len(task.moves.stay), stride)
    places, starts = matrices.row_entries(task.moves.rates, rows)
    distances = np.abs(task.moves.rates.indices[places] - np.repeat(rows % size, np.diff(starts)))
    return bool(distances.max(initial=0) <= reach)
