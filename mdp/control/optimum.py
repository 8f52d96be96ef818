"""Policy iteration, after Howard. An action is taken up only where its advantage exceeds its error."""

import decimal
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mdp.chains.sensitivity import is_finite
from mdp.control import sweeps
from mdp.control.evaluation import Evaluation, Task, advantages, evaluate
from mdp.solvers.system import TooLarge
from posets.kernels import Ints

CLEAN, ACCEPTABLE = 1e-8, 1e-6  # of the reward that a step may lose, relative to the largest
_NEARLY_AVERAGE = 1 - 1e-7
_MAX_RECHECKED_STATES = 1000


class Optimum(NamedTuple):
    policy: Ints
    gain: np.ndarray
    values: np.ndarray
    doubt: Any  # no action has a greater advantage


def first_guess(task: Task) -> Optimum:
    """For a task in floats."""
    policy = np.where(task.available, task.rewards, -np.inf).argmax(axis=0)
    if task.discount is None:
        # Poor policies can trap the chain for longer than floats can count; a slight discount caps that.
        policy = iterate(replace(task, discount=_NEARLY_AVERAGE), policy).policy
    return iterate(task, policy)


def optimum(task: Task) -> Optimum:
    """Where floats leave doubt, as on stiff chains, it goes on in long decimals."""
    found = first_guess(task)
    # A faint chance of reaching a class of greater gain shows in no advantage.
    is_uneven = np.ptp(found.gain) > 0 and task.moves.size <= _MAX_RECHECKED_STATES
    if is_uneven or not _is_within(found, CLEAN, task):
        with decimal.localcontext(), suppress(TooLarge):
            for precise in task.more_precisely():
                policy, gain, values, doubt = iterate(precise, found.policy)
                found = Optimum(policy, gain.astype(float), values.astype(float), float(doubt))
                if _is_within(found, CLEAN, task):
                    break
    if not _is_within(found, ACCEPTABLE, task):
        raise TooLarge(
            "some states take so long to leave that floats cannot tell which action is best, and the model is "
            "too large for longer numbers; use a discount, or one further from 1"
        )
    return found


def _is_within(found: Optimum, share: float, task: Task) -> bool:
    return bool(found.doubt <= share * task.scale)


def iterate(task: Task, policy: Ints) -> Optimum:
    """From any policy, in any kind of number."""
    in_floats = task.discount is not None and task.rewards.dtype != object
    may_iterate, values, tried = in_floats, np.zeros(len(policy)), set()
    while True:
        evaluation = sweeps.iterated(task, policy, values, 0) if may_iterate else None
        may_iterate = evaluation is not None
        evaluation = evaluation or evaluate(task, policy)
        values = evaluation.values
        better, doubt = _improved(task, policy, evaluation)
        tried.add(policy.tobytes())
        if better.tobytes() in tried:
            with np.errstate(invalid="ignore"):
                return Optimum(policy, evaluation.gain, evaluation.bias(), doubt)
        if in_floats and not may_iterate and not isinstance(task.moves.rates, np.ndarray):
            swept = sweeps.swept(task, better, values, evaluation.errors)
            better = better if swept.tobytes() in tried else swept
        policy = better


def _improved(task: Task, policy: Ints, evaluation: Evaluation) -> tuple[Ints, Any]:
    """First head for a greater gain; failing that, among the actions that keep it, for a greater value."""
    allowed, moves = task.available.copy(), task.moves
    allowed[policy, np.arange(len(policy))] = False
    if evaluation.run is not None and len(evaluation.run.recurrent) > 1:
        rise, noise = (
            moves.drift(evaluation.gain),
            16 * task.rounding * task.scale * moves.by_action(moves.outflow),
        )
        if (rises := allowed & (rise > noise)).any():
            return _switched(policy, rises, rise), np.inf
        allowed &= rise >= -noise
    if not is_finite(evaluation.errors):
        return policy, np.inf
    advantage, noise = advantages(task, evaluation)
    return _switched(policy, allowed & (advantage > noise), advantage), ((advantage + noise) * allowed).max()


def _switched(policy: Ints, better: np.ndarray, merit: np.ndarray) -> Ints:
    states, policy = np.flatnonzero(better.any(axis=0)), policy.copy()
    policy[states] = np.where(better[:, states], merit[:, states], 0).argmax(axis=0)
    return policy
