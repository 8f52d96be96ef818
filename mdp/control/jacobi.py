"""The steps of modified policy iteration on dense matrices."""

import numpy as np

from mdp.control.evaluation import Task
from posets.kernels import Floats, Ints


class DenseSweeper:
    """Jacobi steps. A row is multiplied out only while a ceiling on its value leaves it a chance."""

    def __init__(self, task: Task) -> None:
        self._task, self._states = task, np.arange(task.moves.size)
        self._rewards = task.offers
        self.policy, self.values = task.offers.argmax(axis=0), self._rewards.max(axis=0)
        self._rows = task.moves.rates[self._chosen()]
        self._ceilings, self._seen = np.zeros(task.rewards.shape), np.zeros(task.moves.size)
        self._change, self._switches = self._residual(), task.moves.size

    def improve(self) -> float:
        task, values = self._task, self.values
        self._ceilings += (values - self._seen).max()
        self._seen, best = values, values + self._change
        is_open = self._rewards + task.discount * self._ceilings > best
        is_open[self.policy, self._states] = False
        rows = np.flatnonzero(is_open)
        if 3 * len(rows) > is_open.size:
            rows = np.arange(is_open.size)
        self._ceilings.flat[rows] = self._expected(
            _products(task.moves.rates, rows, values - values.mean()), rows
        )
        worth = self._rewards + task.discount * self._ceilings
        switched = np.flatnonzero((is_open & (worth > best)).any(axis=0))
        self.policy[switched], self._switches = (
            np.where(is_open, worth, -np.inf).argmax(axis=0)[switched],
            len(switched),
        )
        self._rows[switched] = task.moves.rates[self._chosen()[switched]]
        self._change[switched] = worth[self.policy[switched], switched] - values[switched]
        return np.ptp(self._change)

    def residuals(self) -> tuple[float, float]:
        return self._change.min(), self._change.max()

    def evaluate(self, goal: float) -> float:
        before, discount = np.ptp(self._change), self._task.discount
        for _ in range(20):
            self.values = self.values + self._change + discount / (1 - discount) * sum(self.residuals()) / 2
            self._change = self._residual()
            if np.ptp(self._change) <= max(goal, before * 1e-3 * (self._switches > 2)):
                return 0
        return np.ptp(self._change) / before

    def _chosen(self) -> Ints:
        return self.policy * len(self.policy) + self._states

    def _expected(self, products: Floats, rows: Ints) -> Floats:
        own = self.values[rows % len(self.values)]
        return own + (products - self._task.moves.outflow[rows] * (own - self.values.mean()))

    def _residual(self) -> Floats:
        rows = self._chosen()
        expected = self._expected(self._rows @ (self.values - self.values.mean()), rows)
        return self._rewards.flat[rows] + self._task.discount * expected - self.values


def _products(matrix: Floats, rows: Ints, vector: Floats) -> Floats:
    if len(rows) == len(matrix):
        return matrix @ vector
    # In pieces that stay in the cache.
    return np.concatenate(
        [matrix[part] @ vector for part in np.array_split(rows, 1 + len(rows) * len(vector) // 2**15)]
    )
