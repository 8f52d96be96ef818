"""What the regret bounds need to know of a learned policy.

A discount is treated as a restart from the start law, which makes it a case of average reward.
"""

import decimal
import math
from contextlib import suppress
from typing import Any

import numpy as np

from mdp import matrices
from mdp.arithmetic import Kind, to_decimals, to_floats
from mdp.chains import sensitivity, structure
from mdp.chains.chain import MarkovChain
from mdp.chains.longrun import LongRun
from mdp.control.bounds import Advantages
from mdp.control.evaluation import Task, advantages, discounted_system, evaluate
from mdp.control.model import MDP, long_run_law
from mdp.inputs.laws import Given, read_discount
from mdp.moves import as_probabilities
from mdp.solvers.system import ROUNDING, TooLarge

_CLEAN = 1e-7  # the noise in an advantage, relative to its size or that of the rewards


class Learner:
    def __init__(self, mdp: MDP, policy: Any, discount: Any, start: Any, other_kind: Kind) -> None:
        self.policy, self.start = mdp._policy(policy, "the learned policy"), mdp._start_law(start)
        discount, kind = read_discount(discount)
        kind = max(kind, other_kind, mdp._kind, self.policy.kind, self.start.kind if self.start else kind)
        if discount is not None and self.start is None:
            self.start = Given(kind.convert(np.ones(len(mdp.states))) / len(mdp.states), kind)
        self.kind, self.task, self.chain = (
            kind,
            mdp._task(discount, kind.convert),
            mdp._chain(self.policy, kind),
        )
        self.restart = 1 - (self.task.discount or 0)  # total reward is reward per step over this
        has_one_class = discount is not None or len(self.chain._run.recurrent) == 1
        self.advantages = self._advantages() if has_one_class else None

    def occupancy(self, chain: MarkovChain, whose: str) -> np.ndarray:
        """The share of time that any policy's chain spends in each state."""
        if self.task.discount is None or self.start is None:
            return long_run_law(chain, self.start, whose)
        start = self.kind.convert(self.start.values)
        return discounted_system(chain._moves, self.task.discount).visits(start) * self.restart

    def occupied(self, chain: MarkovChain) -> np.ndarray:
        """Where that share is positive, even if it underflows."""
        reached = np.ones(len(chain), bool) if self.start is None else self.start.values.astype(bool)
        if self.task.discount != 0:
            reached = structure.reachable(chain._moves.rates, reached)
        return reached & chain._run.is_recurrent if self.task.discount is None else reached

    def condition_numbers(self) -> dict[str, float]:
        matrix = to_floats(matrices.as_array(self.chain._moves.matrix))
        if self.task.discount is not None and self.start is not None:
            matrix = float(self.task.discount) * matrix + float(self.restart) * to_floats(self.start.values)
        run = LongRun(matrix - np.diag(matrix.diagonal()))
        if len(run.recurrent) > 1:  # exact chances below the range of floats
            return dict.fromkeys(sensitivity.CONDITION_NUMBERS, math.inf)
        return {name: float(number) for name, number in sensitivity.condition_numbers(run, matrix).items()}

    def _advantages(self) -> Advantages:
        found = self._advantages_in(self.task, self.policy.converted(self.kind.convert))
        with decimal.localcontext(), suppress(TooLarge):
            for task in () if self._is_clean(found) else self.task.more_precisely():
                found = self._advantages_in(task, self.policy.converted(to_decimals))
                if self._is_clean(found):
                    break
        return found

    def _advantages_in(self, task: Task, policy: np.ndarray) -> Advantages:
        estimate, noise = map(to_floats, advantages(task, evaluate(task, policy)))
        is_known = np.isfinite(estimate) & np.isfinite(noise)
        estimate, chances = np.where(is_known, estimate, 0), as_probabilities(policy, len(noise), to_floats)
        noise = np.where(is_known, noise + ROUNDING * np.abs(estimate), np.inf)
        return Advantages(estimate, noise, task.available, chances)

    def _is_clean(self, found: Advantages) -> bool:
        sizes = np.abs(found.estimate) + float(self.task.scale)
        return bool((found.noise <= _CLEAN * sizes)[found.available].all())
