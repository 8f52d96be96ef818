"""The public function, and its result. sympy is loaded only when it is called."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from posets.dominance.distributions import checked_order, poset_for
from posets.families import Family
from posets.poset import Poset


class Undecided(Exception):
    """Says why."""


class Failure(NamedTuple):
    where: Any  # a sympy `Set` of one parameter, or a point of several as a dict
    witness: frozenset[Hashable]  # a set of the order on which p falls short there


@dataclass(frozen=True, eq=False, repr=False)
class Region:
    """The parameter values, within any box, at which p and q are distributions and p dominates q."""

    parameters: tuple[Any, ...]
    set: Any = None  # a sympy `Set`; None if undecided
    holds: bool | None = None  # on the whole box or, without one, wherever both are distributions
    failures: list[Failure] = field(default_factory=list)
    inequalities: list[Any] | None = None  # for several parameters: the polyhedron, with none redundant
    valid: Any = None  # the `Set` on which both are distributions
    undecided: str | None = None  # why there is no answer

    def __contains__(self, value: Any) -> bool:
        """A number, or a tuple in the order of `parameters`."""
        from posets.regions.claim import exact

        if self.undecided:
            raise ValueError(f"the region is undecided: {self.undecided}")
        point = (
            tuple(exact(x, "the point") for x in value)
            if isinstance(value, tuple)
            else exact(value, "the point")
        )
        return bool(self.set.contains(point))

    def __bool__(self) -> bool:
        if self.holds is None:
            raise ValueError(f"the claim is undecided: {self.undecided}")
        return self.holds

    def __repr__(self) -> str:
        if self.undecided:
            return f"<Region: undecided, as {self.undecided}>"
        where = (
            f"{self.parameters[0]} in {self.set}"
            if self.inequalities is None
            else ", ".join(map(str, self.inequalities))
        )
        return f"<Region: {where}>"

    def _repr_latex_(self) -> str | None:
        import sympy

        if self.undecided:
            return None
        if self.inequalities is None:
            return rf"${sympy.latex(self.parameters[0])} \in {sympy.latex(self.set)}$"
        return "$" + r",\quad ".join(map(sympy.latex, self.inequalities)) + "$"


def dominance_region(
    p: Any,
    q: Any,
    poset: Poset | None = None,
    order: str | Family = "strong",
    within: Mapping[Any, Any] | None = None,
) -> Region:
    """Where p dominates q, for masses that are sympy expressions.

    It is decided exactly for rational functions of one parameter, and for affine functions of several.
    `within={t: (0, 1)}` is a closed box.

    >>> import sympy
    >>> a = sympy.Symbol("a")
    >>> dominance_region([(1 - a) ** 2, 2 * a * (1 - a), a**2], [1, 2, 1])
    <Region: a in Interval(1/2, 1)>
    """
    from posets.regions import line, polyhedron
    from posets.regions.claim import Claim

    poset = poset_for(p, q, poset)
    claim = Claim(p, q, poset, checked_order(order, poset), within or {})
    try:
        return (line if len(claim.parameters) == 1 else polyhedron).solve(claim)
    except Undecided as reason:
        return Region(claim.parameters, undecided=str(reason))
