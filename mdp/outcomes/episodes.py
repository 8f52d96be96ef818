"""Episodes on numbered states: where a policy ends, and which policy is best for a utility."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
from flint import fmpq

from mdp import matrices, solvers
from mdp.arithmetic import Conversion, Kind, to_rationals
from mdp.chains import structure
from mdp.moves import Moves
from posets.kernels import Flags, Ints


class NeverEnds(ValueError):
    def __init__(self, state: int) -> None:
        self.state = state


@dataclass(frozen=True, eq=False)
class Episodes:
    moves: Moves
    available: Flags  # [A, S]; none where episodes end
    start: np.ndarray
    outcome: Ints  # the node of the poset in which each state ends an episode, or -1
    outcomes: int

    @property
    def is_end(self) -> Flags:
        return self.outcome >= 0

    def converted(self, convert: Conversion) -> "Episodes":
        return replace(self, moves=self.moves.converted(convert), start=convert(self.start))

    def as_meant(self, kind: Kind) -> "Episodes":
        """In rationals, with floats read as in `meant`."""
        if kind < Kind.FLOAT:
            return self.converted(to_rationals)
        rows, columns, values = matrices.entries(self.moves.matrix)
        moves = Moves.from_entries(rows, columns, meant(values, rows, kind), self.moves.rates.shape)
        return replace(self, moves=moves, start=meant(self.start, np.zeros(len(self.start), int), kind))

    def follow(self, policy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The expected visits to each state, and the law of the outcome."""
        rates = self.moves.under(policy).rates
        reached = structure.reachable(rates, self.start.astype(bool))
        if (is_stuck := reached & ~structure.reachable(matrices.pattern(rates).T, self.is_end)).any():
            labels, is_closed = structure.classes(rates)
            raise NeverEnds(int(np.argmax(is_stuck & is_closed[labels])))
        visits = solvers.StoppedAt(rates, self.is_end | ~reached).visits(self.start)
        return visits, self._by_outcome(self.start + rates.T @ visits)

    @cached_property
    def ended_at_start(self) -> np.ndarray:
        return self._by_outcome(self.start)

    def _by_outcome(self, arrivals: np.ndarray) -> np.ndarray:
        law = np.zeros(self.outcomes, arrivals.dtype)
        np.add.at(law, self.outcome[self.is_end], arrivals[self.is_end])
        return law

    @cached_property
    def safe(self) -> tuple[Flags, Ints]:
        """The actions after which the episode can still be sure to end, and a policy of them that is."""
        graph, size, safe = matrices.pattern(self.moves.rates), self.moves.size, self.available
        rows, targets, _ = matrices.entries(graph)
        while True:
            kept = safe.ravel()[rows]
            backward = matrices.assemble(targets[kept], rows[kept] % size, np.ones(kept.sum()), (size, size))
            nearer = structure.search(backward, self.is_end)
            narrowed = safe & (nearer >= 0) & (self.moves.by_action(graph @ (nearer < 0)) == 0)
            if (narrowed == safe).all():
                break
            safe = narrowed
        policy, chosen = self.available.argmax(axis=0), rows[kept & (nearer[rows % size] == targets)]
        policy[chosen % size] = chosen // size
        return safe, policy

    def best_response(self, utility: np.ndarray, policy: Ints) -> tuple[Ints, np.ndarray]:
        """The safe policy of greatest expected utility, and its values, by policy iteration from another.

        Only strict gains are taken up, so no policy on the way can go round in circles.
        """
        safe, at_end = self.safe[0], np.where(self.is_end, utility[self.outcome], 0)
        while True:
            rates = self.moves.under(policy).rates
            values = at_end + solvers.StoppedAt(rates, ~safe.any(axis=0)).totals(rates @ at_end)
            gains = np.where(safe, self.moves.drift(values), 0)
            if not (better := (gains > 0).any(axis=0)).any():
                return policy, values
            policy = np.where(better, gains.argmax(axis=0), policy)


def meant(values: np.ndarray, rows: np.ndarray, kind: Kind) -> np.ndarray:
    """Floats as the simple fractions that they round, so that 0.1 + 0.2 ties with 0.3.

    Other floats keep their binary value. The largest entry of each row makes its sum exactly 1.
    """
    closeness, most = (1e-14, 10**6) if kind is Kind.FLOAT else (2e-7, 10**3)

    def read(value: float) -> fmpq:
        simple = Fraction(value).limit_denominator(most)
        if abs(simple - value) > closeness * value:
            simple = Fraction(text) if len(text := f"{value:.15g}") < 12 else Fraction(value)
        return fmpq(simple.numerator, simple.denominator)

    distinct, inverse = np.unique(floats := np.asarray(values, float), return_inverse=True)
    exact = np.fromiter(map(read, distinct.tolist()), object)[inverse]
    sums = np.zeros(rows.max(initial=0) + 1, object)
    np.add.at(sums, rows, exact)
    order = np.lexsort((-floats, rows))
    largest = order[(np.diff(rows[order], prepend=-1) > 0) & (floats[order] > 0)]
    exact[largest] += 1 - sums[rows[largest]]
    return exact
