"""The value of a policy and the advantage of each action, with bounds on their rounding errors."""

import decimal
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mdp import solvers
from mdp.arithmetic import Conversion, to_decimals
from mdp.chains.longrun import LongRun
from mdp.moves import Moves, mean_under
from mdp.solvers.system import ROUNDING, System

MAX_ENTRIES_IN_DECIMALS = 200_000
DECIMAL_DIGITS = (400, 3200)


@dataclass(frozen=True, eq=False)
class Task:
    """A decision process and its criterion, in one kind of number. Tables are [A, S]."""

    moves: Moves
    rewards: np.ndarray
    available: np.ndarray
    discount: Any  # None for average reward
    rounding: Any  # the relative error of the arithmetic

    @classmethod
    def of(
        cls, moves: Moves, rewards: np.ndarray, available: np.ndarray, discount: Any, convert: Conversion
    ) -> "Task":
        rewards = convert(rewards)
        discount = None if discount is None else convert(np.array([discount])).tolist()[0]
        return cls(
            moves.converted(convert), rewards, available, discount, 0 if rewards.dtype == object else ROUNDING
        )

    @cached_property
    def scale(self) -> Any:
        return np.abs(self.rewards).max()

    def more_precisely(self) -> Iterator["Task"]:
        """The task in ever longer decimals, if it is small enough. Each sets the decimal context."""
        rates = self.moves.rates
        if (
            np.count_nonzero(rates) if isinstance(rates, np.ndarray) else rates.nnz
        ) > MAX_ENTRIES_IN_DECIMALS:
            return
        for digits in DECIMAL_DIGITS:
            decimal.setcontext(decimal.Context(digits, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX))
            task = Task.of(self.moves, self.rewards, self.available, self.discount, to_decimals)
            yield replace(task, rounding=decimal.Decimal(10) ** (6 - digits))


class Evaluation(NamedTuple):
    """With a discount the gain is 0. Without, the values solve the Poisson equation, 0 at each anchor."""

    gain: np.ndarray
    values: np.ndarray
    errors: np.ndarray  # of the values
    run: LongRun | None = None

    def bias(self) -> np.ndarray:
        """The values, shifted to a long-run mean of 0 if there is no discount."""
        return self.values if self.run is None else self.values - self.run.mean(self.values)


def discounted_system(chain: Moves, discount: Any) -> System:
    return solvers.system(chain.rates * discount, np.full(chain.size, 1 - discount))


@np.errstate(over="ignore", invalid="ignore")
def evaluate(task: Task, policy: np.ndarray) -> Evaluation:
    chain, rewards = task.moves.under(policy), mean_under(policy, task.rewards)
    doubt = task.rounding * mean_under(policy, np.abs(task.rewards))
    if task.discount is not None:
        values, errors = discounted_system(chain, task.discount).totals_and_errors(rewards, doubt)
        return Evaluation(np.zeros_like(rewards), values, errors)
    run = LongRun(chain.rates)
    gain = run.mean(rewards)
    doubt = doubt + (run.mean(doubt) if task.rounding else 0)
    evaluation = Evaluation(gain, *run.until_anchor.totals_and_errors(rewards - gain, doubt), run)
    if len(run.recurrent) == 1:
        return evaluation
    # Between classes, only the bias itself makes policy iteration end.
    return evaluation._replace(
        values=evaluation.bias(), errors=evaluation.errors + run.mean(evaluation.errors)
    )


@np.errstate(over="ignore", invalid="ignore")
def advantages(task: Task, evaluation: Evaluation) -> tuple[np.ndarray, np.ndarray]:
    """What each action gains over the policy when taken once, and how far off that figure may be."""
    moves, (gain, values, errors, _) = task.moves, evaluation
    discount = 1 if task.discount is None else task.discount
    advantage = task.rewards + discount * moves.drift(values) - (gain + (1 - discount) * values)
    if not task.rounding:
        return advantage, np.zeros_like(advantage)
    outflow = moves.by_action(moves.outflow)
    if errors.max() <= 4 * errors.min():  # spares a pass over the matrix
        onward = outflow * errors.max()
    else:
        onward = moves.by_action(moves.rates @ errors)
    rounded = task.rounding * (np.abs(task.rewards) + np.abs(gain))
    return advantage, onward + (outflow + 1 - discount) * errors + rounded
