"""Cheap approximate steps in floats, which spare policy iteration most of its exact ones."""

import math

import numpy as np

from mdp.control.evaluation import Evaluation, Task
from mdp.moves import mean_under
from posets.graph import Arcs
from posets.kernels import Flags, Floats, Ints, kernel

_TRIAL_STEPS = 8


def iterated(task: Task, policy: np.ndarray, values: Floats, accuracy: float) -> Evaluation | None:
    """A policy's discounted values by iteration, or None if elimination would be sooner.

    The least and the greatest change in a step bound the answer from both sides (MacQueen), so a chain
    that mixes fast needs few steps whatever the discount.
    """
    chain, rewards, discount = task.moves.under(policy), mean_under(policy, task.rewards), task.discount
    budget = chain.size / 6 if isinstance(chain.rates, np.ndarray) else min(chain.size / 6, 200)
    stay, spans = 1 - chain.outflow, []
    while len(spans) < budget:
        change = rewards + discount * (chain.rates @ values + stay * values) - values
        low, high = change.min(), change.max()
        values = values + (change + discount / (1 - discount) * (low + high) / 2)
        spans.append(high - low)
        goal = max(task.rounding * np.abs(values).max() / 2, accuracy * spans[0])
        if spans[-1] <= goal:
            return Evaluation(np.zeros(chain.size), values, np.full(chain.size, 4 * goal))
        if len(spans) >= _TRIAL_STEPS:
            rate = math.log(spans[-_TRIAL_STEPS // 2 - 1] / spans[-1]) / (_TRIAL_STEPS // 2)
            if rate * (budget - len(spans)) < math.log(spans[-1] / (task.rounding * np.abs(values).max())):
                break
    return None


def swept(task: Task, policy: Ints, values: Floats, errors: Floats) -> Ints:
    """The policy after Gauss-Seidel sweeps from its own values. They carry good news far in one pass."""
    rates, policy, values = task.moves.rates, policy.copy(), values.copy()
    arcs = Arcs(rates.indptr.astype(np.uint32), rates.indices.astype(np.uint32))
    weights = 1 / (1 - task.discount + task.discount * task.moves.outflow)
    rewards, available = task.rewards.ravel(), task.available.ravel()
    for sweep in range(40):
        changes = _sweep(
            arcs, rates.data, rewards, weights, available, task.discount, values, errors, policy, sweep % 2
        )
        if sweep and not changes:
            break
    return policy


@kernel
def _sweep(
    arcs: Arcs,
    rates: Floats,
    rewards: Floats,
    weights: Floats,
    available: Flags,
    discount: float,
    values: Floats,
    errors: Floats,
    policy: Ints,
    backward: int,
) -> int:
    size, changes = len(values), 0
    for step in range(size):
        state = size - 1 - step if backward else step
        best, choice, kept = -math.inf, 0, -math.inf
        for action in range(len(rewards) // size):
            row = np.uint64(action * size + state)
            if available[row]:
                onward = 0.0
                for arc in range(arcs.start[row], arcs.start[row + np.uint64(1)]):
                    onward += rates[arc] * values[arcs.head[arc]]
                value = (rewards[row] + discount * onward) * weights[row]
                kept = value if action == policy[state] else kept
                best, choice = (value, action) if value > best else (best, choice)
        values[state] = best
        if best > kept + 2 * errors[state]:
            policy[state], changes = choice, changes + 1
    return changes
