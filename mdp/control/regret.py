"""The regret of a learned policy against a target, and how much of it a divergence allows."""

import decimal
import math
from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from mdp import matrices
from mdp.arithmetic import Kind, to_decimals, to_floats
from mdp.chains import sensitivity, structure
from mdp.chains.longrun import LongRun
from mdp.chains.sensitivity import CONDITION_NUMBERS
from mdp.control import bounds
from mdp.control.evaluation import Task, advantages, discounted_system, evaluate
from mdp.control.model import MDP, long_run_law
from mdp.inputs.laws import Given, read_discount
from mdp.moves import as_probabilities
from mdp.solvers.system import ROUNDING, TooLarge
from posets.text import html_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_STATES_FOR_CONDITION_NUMBERS = 2000
_CLEAN = 1e-7  # the noise in an advantage, relative to its size or that of the rewards


@dataclass(frozen=True, repr=False)
class Regret:
    """How much more the target earns than the learned policy: per step, or in discounted total."""

    regret: Any  # None where the target is unknown
    kl: float  # the mean of KL(target || learned), in nats, over the states that the target visits
    bounds: dict[str, float]  # infinite where an assumption fails
    notes: dict[str, str]  # what each bound rests on or, if it is infinite, why

    @property
    def best(self) -> float:
        return min(self.bounds.values())

    def plot(self) -> "Figure":
        """Draw each bound beside the regret."""
        from mdp.drawing import draw_regret

        return draw_regret(self)

    def __repr__(self) -> str:
        return f"<Regret: {self._summary()}>"

    def _repr_html_(self) -> str:
        rows = ([name, f"{value:.6g}", self.notes[name]] for name, value in self.bounds.items())
        return html_table(["bound", "value", "note"], rows, self._summary())

    def _summary(self) -> str:
        known = "" if self.regret is None else f"{float(self.regret):.6g}, "
        return f"{known}at most {self.best:.6g} given a divergence of {self.kl:.6g}"


def regret(mdp: MDP, target: Any, learned: Any, discount: Any = None, start: Any = None) -> Regret:
    """The exact regret of `learned` against `target`, beside every bound on it.

    `start` defaults to that of the model. With a discount and neither, it is uniform. Without a discount it
    is needed only if a policy has several recurrent classes; if the learned one has, no bound is finite.
    """
    star = mdp._policy(target, "the target policy")
    case = _Case(mdp, learned, discount, start, star.kind)
    convert, actions = case.kind.convert, len(mdp.actions)
    mu_star, mu_hat = (as_probabilities(policy.values, actions, convert) for policy in (star, case.learned))
    visited = case.occupancy(star, "the target policy's chain")
    weights, excess = to_floats(visited), to_floats(mu_star - mu_hat)
    divergences = bounds.divergences(to_floats(mu_hat), excess)
    # A state whose weight has underflowed is still visited.
    is_visited = case.is_visited(star) if np.isinf(divergences).any() else weights > 0
    kl = (
        math.inf
        if np.isinf(divergences[is_visited]).any()
        else float(weights[is_visited] @ divergences[is_visited])
    )
    known = case.advantages
    if (
        known
        and not case.kind.is_exact
        and _mean(weights, np.abs(excess) * known.noise) < ROUNDING * case.task.scale
    ):
        per_step = _mean(weights, excess * known.estimate)  # unlike a difference, this is right when tiny
    else:
        own = case.occupancy(case.learned, "the learned policy's chain")
        per_step = _mean(visited, mu_star * case.task.rewards) - _mean(own, mu_hat * case.task.rewards)
    return case.result(case.kind.export(per_step / (1 - (case.task.discount or 0))), kl, weights)


def regret_bound(mdp: MDP, learned: Any, kl: float, discount: Any = None, start: Any = None) -> Regret:
    """The bounds that hold for every target whose divergence from `learned` is at most `kl`, in nats."""
    if not isinstance(kl, Real | decimal.Decimal) or not float(kl) >= 0:
        raise ValueError(f"kl must be a number of at least 0, not {kl!r}")
    case = _Case(mdp, learned, discount, start, Kind.WHOLE)
    if discount is None:
        case.chain._need_one_class("a bound on its regret", "; use a discount", "the learned policy's chain")
    return case.result(None, float(kl), None)


def _mean(weights: np.ndarray, table: np.ndarray) -> Any:
    counted = weights.astype(bool)
    return weights[counted] @ table[:, counted].sum(axis=0)


class _Case:
    """A learned policy in a model. A discount is treated as a restart, which makes it a case of average reward."""

    def __init__(self, mdp: MDP, learned: Any, discount: Any, start: Any, other_kind: Kind) -> None:
        self.mdp, self.learned, self.start = (
            mdp,
            mdp._policy(learned, "the learned policy"),
            mdp._start_law(start),
        )
        discount, kind = read_discount(discount)
        self.kind = max(
            kind, other_kind, mdp._kind, self.learned.kind, self.start.kind if self.start else kind
        )
        if discount is not None and self.start is None:
            self.start = Given(self.kind.convert(np.ones(len(mdp.states))) / len(mdp.states), self.kind)
        self.task, self.chain = mdp._task(discount, self.kind.convert), mdp._chain(self.learned, self.kind)
        has_bounds = discount is not None or len(self.chain._run.recurrent) == 1
        self.advantages = self._advantages() if has_bounds else None

    def occupancy(self, policy: Given, whose: str) -> np.ndarray:
        chain = self.chain if policy is self.learned else self.mdp._chain(policy, self.kind)
        if self.task.discount is None or self.start is None:
            return long_run_law(chain, self.start, whose)
        visits = discounted_system(chain._moves, self.task.discount).visits(
            self.kind.convert(self.start.values)
        )
        return visits * (1 - self.task.discount)

    def is_visited(self, policy: Given) -> np.ndarray:
        chain = self.mdp._chain(policy, self.kind)
        reached = np.ones(len(chain), bool)
        if self.start is not None:
            reached = self.start.values.astype(bool)
            if self.task.discount != 0:
                reached = structure.reachable(chain._moves.rates, reached)
        return reached & chain._run.is_recurrent if self.task.discount is None else reached

    def result(self, exact: Any, kl: float, weights: np.ndarray | None) -> Regret:
        names = [name for name in bounds.ASSUMPTIONS if weights is not None or name != "weighted"]
        if self.advantages is None or math.isinf(kl):
            why = (
                "the divergence is infinite"
                if math.isinf(kl)
                else "the learned policy has several recurrent classes"
            )
            return Regret(exact, kl, dict.fromkeys(names, math.inf), dict.fromkeys(names, f"no bound: {why}"))
        notes, spreads = {name: bounds.ASSUMPTIONS[name] for name in names}, self.advantages.spreads
        if len(self.chain) > MAX_STATES_FOR_CONDITION_NUMBERS:
            numbers = dict.fromkeys(CONDITION_NUMBERS, math.inf)
            notes |= dict.fromkeys(
                numbers, f"not computed for over {MAX_STATES_FOR_CONDITION_NUMBERS:,} states"
            )
        else:
            numbers = self._condition_numbers()
        values = {
            name: bounds.paper_bound(number, float(self.task.scale), kl) for name, number in numbers.items()
        }
        values["span"] = bounds.spread_bound(float(spreads.max()), kl)
        values["tilted"] = bounds.tilted_bound(self.advantages, kl)
        if weights is not None:
            with np.errstate(over="ignore", invalid="ignore"):
                values["weighted"] = bounds.spread_bound(math.hypot(*np.sqrt(weights) * spreads), kl)
        steps = float(1 - (self.task.discount or 0))
        return Regret(exact, kl, {name: value / steps for name, value in values.items()}, notes)

    def _condition_numbers(self) -> dict[str, float]:
        matrix = to_floats(matrices.as_array(self.chain._moves.matrix))
        if self.task.discount is not None and self.start is not None:
            matrix = float(self.task.discount) * matrix + float(1 - self.task.discount) * to_floats(
                self.start.values
            )
        run = LongRun(matrix - np.diag(matrix.diagonal()))
        if len(run.recurrent) > 1:  # exact chances below the range of floats
            return dict.fromkeys(CONDITION_NUMBERS, math.inf)
        return {name: float(number) for name, number in sensitivity.condition_numbers(run, matrix).items()}

    def _advantages(self) -> bounds.Advantages:
        def in_floats(task: Task, policy: np.ndarray) -> tuple[np.ndarray, np.ndarray, bool]:
            estimate, noise = map(to_floats, advantages(task, evaluate(task, policy)))
            with np.errstate(invalid="ignore"):
                is_clean = (noise <= _CLEAN * (np.abs(estimate) + float(task.scale)))[task.available].all()
            return estimate, noise + ROUNDING * np.abs(estimate), is_clean

        estimate, noise, is_clean = in_floats(self.task, self.learned.converted(self.kind.convert))
        with decimal.localcontext(), suppress(TooLarge):
            for task in () if is_clean else self.task.more_precisely():
                estimate, noise, is_clean = in_floats(task, self.learned.converted(to_decimals))
                if is_clean:
                    break
        is_lost = ~np.isfinite(noise)
        policy = as_probabilities(self.learned.values, len(estimate), to_floats)
        return bounds.Advantages(
            np.where(is_lost, 0, estimate), np.where(is_lost, np.inf, noise), self.task.available, policy
        )
