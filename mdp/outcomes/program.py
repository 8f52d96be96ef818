"""Is there a policy whose law dominates a given one? One linear program, settled exactly.

cvxpy solves it in floats. Its dual is a utility, and the policies that are best for that utility span the
part of the program that matters. Those are added, as columns, to a small exact program until exact policy
iteration finds no better one (Dantzig and Wolfe). So floats decide only how soon that is.
"""

import warnings
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from scipy.sparse import csr_array, diags_array, eye_array, hstack

from mdp import matrices
from mdp.arithmetic import to_floats, to_rationals
from mdp.moves import as_probabilities
from mdp.outcomes.episodes import Episodes
from mdp.outcomes.simplex import Simplex
from posets.graph import Graph

_FIRST_TRUST, _DISTRUST = fmpq(1, 2**20), 2**10


class Cone(NamedTuple):
    """Law p dominates q if `sets @ (p - q) == steps @ amounts` for some amounts >= 0."""

    sets: csr_array
    steps: csr_array
    inside: np.ndarray  # some prices of the sets under which every step gains

    @classmethod
    def of_covers(cls, covers: Graph) -> "Cone":
        count = len(covers.lower)
        places = np.append(covers.upper, covers.lower), np.tile(np.arange(count), 2)
        steps = csr_array((np.repeat([1, -1], count), places), (covers.size, count))
        return cls(eye_array(covers.size, dtype=int, format="csr"), steps, -covers.depths)

    @classmethod
    def of_family(cls, members: np.ndarray) -> "Cone":
        steps = eye_array(len(members), dtype=int, format="csr")
        return cls(csr_array(members.astype(int)), steps, np.ones(len(members)))


class Answer(NamedTuple):
    room: Any  # the optimum: 0 if no policy dominates
    policy: np.ndarray  # [A, S] probabilities that attain it
    utility: np.ndarray  # under which no policy gains more than `room`
    values: np.ndarray  # the most expected utility from each state


def room_to_improve(episodes: Episodes, policy: np.ndarray, cone: Cone) -> Answer:
    visits, law = episodes.follow(policy)
    sets, steps = (matrices.mapped(part, to_rationals) for part in (cone.sets, cone.steps.T.tocsr()))
    guide = _exact_prices(_float_prices(episodes, law, cone), cone, steps)
    master = Simplex(len(guide) + 1)
    for step in np.argsort(steps @ guide, kind="stable").tolist():  # the tight ones first
        _, rows, values = matrices.entries(steps[[step]])
        master.add(rows, values, 1)
    flows, first = {0: policy * visits}, steps.shape[0] + 1
    response, trust = episodes.safe[1], _FIRST_TRUST
    prices = guide
    while True:
        utility = sets.T @ prices
        response, values = episodes.best_response(utility, response)
        ceiling = episodes.start @ values - utility @ law  # no policy has more room than this
        if ceiling == master.prices[-1]:
            return Answer(ceiling, _mixture(master.solution(), flows, policy), utility, values)
        visits, other = episodes.follow(response)
        rise = sets @ (other - law)
        if len(flows) == 1 or master.prices[:-1] @ rise > master.prices[-1]:
            master.add(np.append(np.flatnonzero(rise), len(rise)), [*-rise[rise.astype(bool)], 1], 0)
            flows[first + len(flows) - 1] = as_probabilities(response, len(policy), to_rationals) * visits
            master.solve()
        else:
            trust = min(trust * _DISTRUST, 1)
        prices = guide + trust * (master.prices[:-1] - guide)


def _float_prices(episodes: Episodes, law: np.ndarray, cone: Cone) -> np.ndarray | None:
    import cvxpy as cp

    floats, safe = episodes.converted(to_floats), episodes.safe[0]
    pairs, going, ends = (
        np.flatnonzero(safe),
        np.flatnonzero(safe.any(axis=0)),
        np.flatnonzero(episodes.is_end),
    )
    if not len(pairs) or not cone.steps.shape[1]:
        return None
    size = episodes.moves.size
    # Counting moves rather than steps keeps a state that is slow to leave from upsetting the scales.
    jumps = diags_array(1 / np.maximum(floats.moves.outflow[pairs], 1e-300)) @ floats.moves.rates[pairs]
    leaving = hstack([eye_array(size)] * len(safe), format="csc")[:, pairs] * (
        floats.moves.outflow[pairs] > 0
    )
    arrivals = csr_array((np.ones(len(ends)), (episodes.outcome[ends], ends)), (episodes.outcomes, size))
    moves, amounts = cp.Variable(len(pairs), nonneg=True), cp.Variable(cone.steps.shape[1], nonneg=True)
    shortfall = cone.sets @ (to_floats(law - episodes.ended_at_start))
    dominance = cone.steps @ amounts - (cone.sets @ arrivals @ jumps.T) @ moves == -shortfall
    conservation = csr_array(leaving - jumps.T)[going] @ moves == floats.start[going]
    with warnings.catch_warnings(action="ignore"), suppress(cp.SolverError):
        cp.Problem(cp.Maximize(cp.sum(amounts)), [conservation, dominance]).solve(cp.CLARABEL)
    return dominance.dual_value


def _exact_prices(prices: np.ndarray | None, cone: Cone, steps: matrices.ObjectMatrix) -> np.ndarray:
    """Short rationals near the floats, scaled so that every step gains at least 1."""
    if prices is not None and np.isfinite(prices).all():
        exact = to_rationals(np.round(prices * 2.0**30))
        if (least := (steps @ exact).min()) > 0:
            return exact / least
    return to_rationals(cone.inside)


def _mixture(shares: dict[int, Any], flows: dict[int, np.ndarray], fallback: np.ndarray) -> np.ndarray:
    """The one policy with the same flow as drawing one of several at the start."""
    flow = sum(share * flows[column] for column, share in shares.items() if column in flows)
    visits, policy = flow.sum(axis=0), fallback.copy()
    is_visited = visits.astype(bool)
    policy[:, is_visited] = flow[:, is_visited] / visits[is_visited]
    return policy
