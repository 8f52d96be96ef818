"""The value of a policy and the advantage of each action, with bounds on their rounding errors."""

import decimal
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mdp import solvers
from mdp.arithmetic import Conversion, to_decimals, to_floats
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
        if discount == 1:
            raise ValueError("the discount rounds to 1; give the model in Fractions, or use average reward")
        return cls(
            moves.converted(convert), rewards, available, discount, 0 if rewards.dtype == object else ROUNDING
        )

    @cached_property
    def scale(self) -> Any:
        return np.abs(self.rewards).max()

    @cached_property
    def offers(self) -> np.ndarray:
        """The rewards, with minus infinity for the actions that are not available."""
        return np.where(self.available, self.rewards, -np.inf)

    def typical_reward(self, policy: np.ndarray) -> float:
        """The median size of the rewards that are not 0, under the policy if it has any."""
        for rewards in mean_under(policy, self.rewards), self.rewards.ravel():
            if len(sizes := np.abs(rewards[rewards.astype(bool)])):
                sample = np.sort(to_floats(sizes[:: len(sizes) // 1000 + 1]))
                return float(sample[(len(sample) - 1) // 2])
        return 1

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
    gain_errors: Any = 0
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
        system = discounted_system(chain, task.discount)
        return Evaluation(np.zeros_like(rewards), *system.totals_and_errors(rewards, doubt))
    run = LongRun(chain.rates)
    gain, gain_errors = run.mean(rewards), run.mean(doubt) if task.rounding else doubt
    evaluation = Evaluation(
        gain, *run.until_anchor.totals_and_errors(rewards - gain, doubt + gain_errors), 4 * gain_errors, run
    )
    if len(run.recurrent) == 1:
        return evaluation
    # Between classes, only the bias itself makes policy iteration end.
    return evaluation._replace(
        values=evaluation.bias(), errors=evaluation.errors + run.mean(evaluation.errors)
    )


@np.errstate(over="ignore", invalid="ignore")
def advantages(task: Task, evaluation: Evaluation) -> tuple[np.ndarray, np.ndarray]:
    """What each action gains over the policy when taken once, and how far off that figure may be."""
    moves, (gain, values, errors, *_) = task.moves, evaluation
    discount = 1 if task.discount is None else task.discount
    advantage = task.rewards + discount * moves.drift(values) - (gain + (1 - discount) * values)
    if not task.rounding:
        return advantage, np.zeros_like(advantage)
    rounded = task.rounding * (np.abs(task.rewards) + np.abs(gain))
    return advantage, moves.drift_error(errors) + (1 - discount) * errors + rounded
