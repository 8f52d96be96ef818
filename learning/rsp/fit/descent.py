"""Descent on a working set of features.

Their rounded copy gives only the changes of logits and gradient, so its error shrinks with the steps.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, count, islice
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dger

from learning.rsp.data.softmax import Response, respond
from learning.rsp.fit.ball import is_on_surface, threshold
from learning.rsp.fit.columns import Columns
from learning.rsp.fit.loss import Point
from learning.rsp.fit.program import Program, Stalled
from posets.kernels import Floats

MAX_HESSIAN = 6000  # features
_GRADIENT_STEPS, _NEWTON_STEPS = 1000, 50  # at most
_SMALL_PROGRAM = 60  # variables
_COSTLY_HESSIAN = 150  # features from which a Hessian costs as much as many gradients


class Curvature(NamedTuple):
    """What one working set shows about the next."""

    typical: float = 0.0  # of one feature
    is_even: bool = True  # so much the same in all directions that gradient steps will do


class Descent:
    def __init__(self, columns: Columns, point: Point, radius: float, curvature: Curvature) -> None:
        self.columns, self.point, self.radius, self.curvature = columns, point, radius, curvature

    def run(self, goal: Callable[[Point], float]) -> bool:
        """Whether the gap among these features could be brought down to the goal."""
        width = len(self.point.weights)
        is_promising = width > MAX_HESSIAN or (width >= _COSTLY_HESSIAN and self.curvature.is_even)
        gradient_steps = islice(self._gradient_steps(), _GRADIENT_STEPS if is_promising else 0)
        with suppress(Stalled):
            steps = chain(gradient_steps, islice(self._newton_steps(), _NEWTON_STEPS))
            return any(gap <= goal(self.point) for gap in steps)
        return False

    def _gradient_steps(self) -> Iterator[float]:
        """With the lengths of Barzilai and Borwein, while they gain quickly or a Hessian would not fit."""
        met, gaps, typical = self.curvature.typical, [math.inf] * 9, self.curvature.typical
        with suppress(Stalled):
            while met > 0:
                aim = self.point.weights - self.point.gradient / met
                sizes = np.maximum(np.abs(aim) - threshold(np.abs(aim), self.radius), 0)
                step = np.copysign(sizes, aim) - self.point.weights
                step, change = self._move(step, met * float(step @ step))
                met = float(step @ change / (step @ step))
                gaps.append(self.point.gap(self.radius))
                yield gaps[-1]
                if len(step) <= MAX_HESSIAN and (met > 4 * typical or min(gaps[-8:]) > min(gaps[:-8]) / 5):
                    break
        self.curvature = Curvature(typical, is_even=False)

    def _newton_steps(self) -> Iterator[float]:
        hessian = None
        for number in count():
            if hessian is None:
                hessian, built_at, age = self._hessian(), self.point.response.logits, 0
            step = self._damped_step(hessian, is_first=number == 0)
            expected = hessian @ step
            taken, change = self._move(step, float(step @ expected))
            yield self.point.gap(self.radius)
            age, ratio = age + 1, (step @ change) / (taken @ expected)
            has_moved = np.abs(self.point.response.logits - built_at).max() > 0.01
            if age > 8 + len(step) // 30 or not ratio > 0 or (has_moved and not 0.7 < ratio < 1.5):
                hessian = None
            else:  # the BFGS update
                for vector, scale in (change, taken @ change), (expected, -step @ expected):
                    dger(1 / scale, vector, vector, a=hessian.T, overwrite_a=True)

    def _damped_step(self, hessian: Floats, is_first: bool) -> Floats:
        """If features are so nearly dependent that the program fails, add to the Hessian's diagonal."""
        for damping in 100.0 ** np.arange(-6, 0):
            with suppress(Stalled):
                return self._newton_step(hessian, is_first)
            np.fill_diagonal(hessian, hessian.diagonal() * (1 + damping))
        raise Stalled

    def _hessian(self) -> Floats:
        """Positive definite in spite of rounding, and of actions whose chances have underflowed."""
        if len(self.point.weights) > MAX_HESSIAN:
            raise Stalled
        hessian = self.columns.hessian(self.point.response.chances)
        if not np.isfinite(hessian).all():
            raise Stalled
        diagonal, rounding = np.abs(hessian.diagonal()), float(np.finfo(self.columns.matrix.dtype).eps)
        ridge = rounding * (20 + len(diagonal) ** 0.5) * diagonal
        np.fill_diagonal(
            hessian, diagonal + ridge + 1e-6 * np.abs(self.point.gradient) / self.radius + 1e-200
        )
        low, typical, high = np.quantile(diagonal, [0.1, 0.5, 0.9]).tolist()
        self.curvature = Curvature(typical, self.curvature.is_even and high < 4 * low)
        return hessian

    def _newton_step(self, hessian: Floats, is_first: bool) -> Floats:
        weights, _, gradient = self.point
        signs = np.where(np.where(weights != 0, weights, -gradient) < 0, -1.0, 1.0)
        program = Program(hessian, gradient, weights, signs, self.radius - signs @ weights)
        if is_first and len(weights) <= _SMALL_PROGRAM and not is_on_surface(weights, self.radius):
            return program.solve()  # with the ball's room still to share out, there is no good guess
        step = program.shortcut((weights != 0) | (np.abs(gradient) > self.point.price(self.radius)))
        return program.solve() if step is None else step

    def _move(self, step: Floats, least_fall: float) -> tuple[Floats, Floats]:
        """Shorten a step until the loss falls by enough. Returns it, with the change of the gradient."""
        point, columns = self.point, self.columns
        before, shift = point.response, columns.times(step)
        fall = max(-float(point.gradient @ step), least_fall)  # near the end, the first drowns in rounding
        for length in 0.5 ** np.arange(40 if fall > 0 else 0):
            after = respond(columns.tally, before.logits + length * shift)
            if _above_tangent(before, after, length * shift) <= 0.95 * length * fall:
                change = columns.combined(after.residuals - before.residuals)
                self.point = Point(point.weights + length * step, after, point.gradient + change)
                return length * step, change
        raise Stalled


def _above_tangent(before: Response, after: Response, shift: Floats) -> float:
    if np.abs(shift).max() < 0.01:  # the loss is quadratic here, and its differences are mostly rounding
        return float((after.residuals - before.residuals) @ shift) / 2
    return after.loss - before.loss - float(before.residuals @ shift)
