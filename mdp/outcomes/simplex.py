"""A small linear program in rationals, to which columns can be added."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from flint import fmpq

Column = tuple[np.ndarray, np.ndarray]  # rows and values


class Simplex:
    """Maximise gains . x over x >= 0, where the last row of A x is 1 and the others are 0.

    The first column is that last unit vector. It starts in the basis, beside artificial variables that
    must stay 0. Pivots follow Bland's rule, in the order in which the columns were added.
    """

    def __init__(self, rows: int) -> None:
        self._inverse = np.eye(rows, dtype=int).astype(object)
        self._basis = [-1] * (rows - 1) + [0]
        self._columns: list[Column] = [(np.array([rows - 1]), np.array([1], object))]
        self._gains: list[int] = [0]
        self.prices = np.zeros(rows, object)  # the dual solution; the last is the optimum

    def add(self, rows: np.ndarray, values: Sequence[Any] | np.ndarray, gain: int) -> None:
        self._columns.append((rows, np.array(values, object)))
        self._gains.append(gain)

    def solution(self) -> dict[int, Any]:
        """The columns that are in use, with their amounts."""
        return {
            column: amount for column, amount in zip(self._basis, self._inverse[:, -1], strict=True) if amount
        }

    def solve(self) -> None:
        while True:
            basic = set(self._basis)
            for entering, (rows, values) in enumerate(self._columns):
                if (
                    entering not in basic
                    and (profit := self._gains[entering] - self.prices[rows] @ values) > 0
                ):
                    break
            else:
                return
            direction = self._inverse[:, rows] @ values
            moving = np.flatnonzero(direction).tolist()
            _, _, leaving = min(
                (self._inverse[row, -1] / fmpq(direction[row]), self._basis[row], row)
                for row in moving
                if direction[row] > 0 or self._basis[row] < 0
            )
            used = np.flatnonzero(self._inverse[leaving])
            pivot_row = self._inverse[leaving, used] / fmpq(direction[leaving])
            self._inverse[np.ix_(moving, used)] -= np.outer(direction[moving], pivot_row)
            self._inverse[leaving, used], self._basis[leaving] = pivot_row, entering
            self.prices[used] += profit * pivot_row
