"""Start laws, policies and discounts."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from mdp import arithmetic
from mdp.arithmetic import Conversion, Kind
from mdp.inputs.transitions import Choices, as_array, by_label, wrong_sums
from mdp.labels import Labels


class Given(NamedTuple):
    values: np.ndarray
    kind: Kind

    def converted(self, convert: Conversion) -> np.ndarray:
        """Action numbers stay as they are."""
        return self.values if self.values.dtype.kind == "i" else convert(self.values)


def read_start(start: Any, states: Labels) -> Given:
    """A state, a mapping from states to chances, or a chance for each state."""
    if hasattr(start, "items"):
        chances = np.zeros(len(states), object)
        chances[states.numbers(start.keys())] = [chance for _, chance in start.items()]
    elif states.is_one(start):
        chances = np.arange(len(states)) == states.number(start)
    elif (chances := as_array(start, "start")).shape != (len(states),):
        raise ValueError(f"start must be a state or {len(states):,} chances, not of shape {chances.shape}")
    laws, kind = _read_laws(chances[np.newaxis], lambda row: "the start law", states)
    return Given(laws[0], kind)


def read_discount(discount: Any) -> tuple[Any, Kind]:
    if discount is None:
        return None, Kind.WHOLE
    value, kind = arithmetic.read_number(discount, "the discount")
    if not 0 <= value < 1:
        raise ValueError(
            f"the discount must be at least 0 and below 1, not {discount}; for average reward give none"
        )
    return value, kind


def read_policy(policy: Any, choices: Choices, what: str = "the policy", partial: bool = False) -> Given:
    """[S] action numbers, or [A, S] probabilities.

    A mapping may omit the states without a choice and, if `partial`, any: their probabilities are all 0.
    """
    states, actions, available = choices.states, choices.actions, choices.available
    acts, omitted = available.any(axis=0), np.zeros(len(states), bool)
    if isinstance(policy, Mapping):
        policy, omitted = _from_mapping(policy, choices)
    for state in np.flatnonzero(omitted & (not partial))[:1]:
        raise ValueError(f"{what} gives no action for {states.say(state)}")
    table = by_label(policy, choices, what)
    if table.ndim not in (1, 2) or len(table) != len(states) or table.shape[1:] not in ((), (len(actions),)):
        raise ValueError(
            f"{what} must give an action for each of the {len(states):,} states, or probabilities in shape "
            f"{(len(states), len(actions))}; it has shape {table.shape}"
        )
    if table.ndim == 1:
        given = Given(_action_numbers(table, acts, choices, what), Kind.WHOLE)
        used = (given.values == np.arange(len(actions))[:, np.newaxis]) & acts
    else:
        table = np.where((acts & ~omitted)[:, np.newaxis], table, np.arange(len(actions)) == 0)
        laws, kind = _read_laws(table, lambda state: f"{what} in {states.say(state)}", actions)
        given = Given(np.ascontiguousarray(laws.T), kind)
        given.values[:, omitted] *= 0
        used = (given.values > 0) & acts
    for action, state in np.argwhere(used & ~available)[:1]:
        raise ValueError(
            f"{what} takes {actions.say(action)} in {states.say(state)}, where it is not available"
        )
    return given


def _action_numbers(table: np.ndarray, acts: Any, choices: Choices, what: str) -> np.ndarray:
    count = len(choices.actions)
    if table.dtype.kind in "biuf":
        numbers = np.where(np.isin(table, np.arange(count)), table, -1).astype(np.int64)
    else:
        known = {name: k for names in (range(count), choices.actions.names) for k, name in enumerate(names)}
        numbers = np.array([known.get(action, -1) for action in table.tolist()])
    for state in np.flatnonzero((numbers < 0) & acts)[:1]:
        raise ValueError(
            f"{what} takes {table.tolist()[state]!r} in {choices.states.say(state)}, "
            f"but the actions are numbered 0 to {count - 1}"
        )
    return np.where(acts, numbers, 0)


def _from_mapping(policy: Mapping[Any, Any], choices: Choices) -> tuple[np.ndarray, np.ndarray]:
    """The table, and the omitted states. A state maps to an action, or to the chances of actions."""
    states, actions, available = choices.states, choices.actions, choices.available
    table = (available & (available.sum(axis=0) == 1)).T.astype(int).astype(object)
    is_open = available.sum(axis=0) > 1
    for name, choice in policy.items():
        state, chances = states.number(name), choice if isinstance(choice, Mapping) else {choice: 1}
        table[state], is_open[state] = 0, False
        table[state, actions.numbers(chances)] = list(chances.values())
    return table, is_open


def _read_laws(table: np.ndarray, say_row: Callable[[int], str], columns: Labels) -> Given:
    def where(place: int) -> str:
        return f"the chance of {columns.say(place % len(columns))} under {say_row(place // len(columns))}"

    laws, kind = arithmetic.read(table, where)
    if kind is Kind.FORMULA:
        raise ValueError(f"{say_row(0)} must hold numbers, not symbols")
    for place in np.flatnonzero(laws < 0)[:1].tolist():
        raise ValueError(f"{where(place)} is negative: {table.flat[place]}")
    sums = laws.sum(axis=1)
    for row in wrong_sums(sums, kind)[:1].tolist():
        raise ValueError(f"the chances of {say_row(row)} sum to {kind.export(sums[row])}, not 1")
    return Given(laws / sums[:, np.newaxis], kind)
