"""The results of a comparison, with their evidence."""

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from posets.cores import on_cores
from posets.dominance import certificate
from posets.dominance.coupling import moves
from posets.dominance.orders import Evidence, Order, find_evidence
from posets.dominance.problem import Problem
from posets.text import html_table, label, listing, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MIN_FOR_THREADS = 50_000  # outcomes; with fewer, Python rather than the kernels takes the time
Relation = Literal["dominates", "dominated", "equal", "incomparable"]


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """The answer to "is p at least as good as q?". It is true when the claim holds."""

    _problem: Problem
    _order: Order
    _evidence: Evidence

    @classmethod
    def on(cls, problem: Problem, order: Order) -> "Verdict":
        return cls(problem, order, find_evidence(problem, order))

    @property
    def order(self) -> str:
        """`"strong"`, `"weak"`, `"weak*"`, or `"custom"` for a family of your own."""
        return self._order if isinstance(self._order, str) else "custom"

    @cached_property
    def gap(self) -> Fraction:
        """The largest q(U) - p(U) over the sets U of the order, or 0."""
        return Fraction(self._evidence.shortfall, self._problem.denominator)

    @property
    def tolerance(self) -> Fraction:
        """The largest gap at which the claim still holds; 0 unless the masses were floats."""
        return self._problem.tolerance

    @cached_property
    def holds(self) -> bool:
        return self.gap <= self.tolerance

    @cached_property
    def witness(self) -> frozenset[Hashable] | None:
        """A set that attains the gap (in the strong order the smallest); None if the claim holds.

        For samples it holds the observed points of that set.
        """
        return None if self else frozenset(self._problem.space.names(np.flatnonzero(self._evidence.inside)))

    @cached_property
    def minimal(self) -> list[Hashable] | None:
        """The minimal elements of the witness, which describe it."""
        space = self._problem.space
        return None if self else space.names(space.minimal(self._evidence.inside))

    @property
    def corner(self) -> Hashable | None:
        """The x of a witness {y >= x} (weak) or not {y <= x} (weak*). No sample need contain it."""
        corner = self._evidence.corner
        return None if self or corner is None else self._problem.space.name_at(corner)

    @property
    def shares(self) -> tuple[Fraction, Fraction] | None:
        """The probabilities that p and q give to the witness."""
        return None if self else self._problem.shares(self._evidence.inside)

    @cached_property
    def coupling(self) -> dict[tuple[Hashable, Hashable], Fraction] | None:
        """How to move q's mass upward until it is p: (from, to) -> mass, with total 1 - gap.

        None unless the claim holds in the strong order.
        """
        if not self._moves:
            return None
        names = self._problem.space.names(np.arange(len(self._problem.space)))
        return {(names[origin], names[end]): mass for (origin, end), mass in self._moves.items()}

    def certificate(self) -> dict[str, Any]:
        """A self-contained proof of the verdict and its gap, ready for `json.dump`."""
        return certificate.write(self._problem, self._order, self._evidence)

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draw both distributions, with the witness shaded or the coupling as arrows."""
        from posets.drawing.verdicts import draw_verdicts

        return draw_verdicts([self], ax)

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return f"<Verdict: {self._sentence()}>"

    def _repr_html_(self) -> str:
        return html_table(_HEADER, [self._row()])

    @cached_property
    def _moves(self) -> dict[tuple[int, int], Fraction]:
        """The coupling between numbered points; empty where there is none."""
        flow = self._evidence.flow
        return moves(self._problem, flow) if self and flow else {}

    def _claim(self) -> str:
        return " >= ".join(self._problem.names)

    def _sentence(self) -> str:
        sentence = f"{self._claim()} {'holds' if self else 'fails'} in the {self.order} order"
        return sentence if self else f"{sentence}, by {short(self.gap)} on {self._where()}"

    def _where(self) -> str:
        if self._evidence.corner is None:
            return f"the outcomes at or above {listing(self.minimal or [])}"
        side = "at or above" if self.order == "weak" else "not at or below"
        return f"the outcomes {side} {label(self.corner)}"

    def _row(self) -> list[str]:
        return [
            self._claim(),
            self.order,
            "holds" if self else "fails",
            short(self.gap),
            "" if self else self._where(),
        ]


_HEADER = ["claim", "order", "verdict", "gap", "falls short on"]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The verdicts on "p is at least as good as q" (`forward`) and on its converse (`backward`)."""

    forward: Verdict
    backward: Verdict

    @classmethod
    def on(cls, problem: Problem, order: Order) -> "Comparison":
        claims, is_large = [problem, problem.converse()], len(problem.space) >= MIN_FOR_THREADS
        return cls(*on_cores(lambda claim: Verdict.on(claim, order), claims, is_large))

    @property
    def relation(self) -> Relation:
        if self.forward:
            return "equal" if self.backward else "dominates"
        return "dominated" if self.backward else "incomparable"

    def converse(self) -> "Comparison":
        """The same comparison with p and q swapped."""
        return Comparison(self.backward, self.forward)

    def certificate(self) -> dict[str, Any]:
        """The certificate of `forward`, with the proof of `backward` under `"converse"`."""
        forward = self.forward
        return certificate.write(forward._problem, forward._order, forward._evidence, self.backward._evidence)

    def plot(self) -> "Figure":
        """Draw the verdict that holds or, if neither does, both side by side."""
        from posets.drawing.verdicts import draw_verdicts

        if self.relation == "incomparable":
            return draw_verdicts([self.forward, self.backward])
        return (self.forward if self.forward else self.backward).plot()

    def __bool__(self) -> bool:
        raise ValueError("a Comparison is neither true nor false; look at .relation, .forward or .backward")

    def __repr__(self) -> str:
        gaps = f"gap {short(self.forward.gap)}, reverse gap {short(self.backward.gap)}"
        return f"<Comparison: {self.relation} in the {self.forward.order} order, {gaps}>"

    def _repr_html_(self) -> str:
        return html_table(_HEADER, [self.forward._row(), self.backward._row()], caption=self.relation)
