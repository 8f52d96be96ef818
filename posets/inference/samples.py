"""Two independent samples, as counts on one space."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from posets.arguments import MAX_DRAWN_FROM
from posets.dominance.distributions import pose
from posets.dominance.masses import Masses
from posets.dominance.problem import Problem
from posets.dominance.samples import pose_points
from posets.flow import wide
from posets.kernels import Ints
from posets.points import Maximize
from posets.poset import Poset
from posets.space import Space
from posets.text import decimal


class Samples(NamedTuple):
    space: Space
    p: Ints
    q: Ints
    poset: Poset | None  # of all possible outcomes, if they were declared; it has the space's points
    names: tuple[str, str] = ("p", "q")

    @property
    def sizes(self) -> tuple[int, int]:
        return int(self.p.sum()), int(self.q.sum())

    @property
    def spread(self) -> float:
        """Hoeffding's inequality scales with this."""
        return sum(1 / size for size in self.sizes) ** 0.5

    @property
    def problem(self) -> Problem:
        p, q = (Masses(wide.from_integers(counts)) for counts in (self.p, self.q))
        return Problem.of(self.space, p, q, Fraction(0), self.names)

    def checked(self) -> "Samples":
        if (total := sum(self.sizes)) > MAX_DRAWN_FROM:
            raise ValueError(
                f"{' and '.join(self.names)} have {total:,} observations; the limit is 1e9 in all"
            )
        return self


def read_samples(p: Any, q: Any, poset: Poset | None, maximize: Maximize) -> Samples:
    """Counts as `dominates` takes them or, without a poset, rows of points."""
    if poset is None and np.ndim(p) == 2:
        problem = pose_points(p, q, maximize)
        return Samples(problem.space, problem.p[:, 0], problem.q[:, 0], None, problem.names).checked()
    poset, p, q = pose(p, q, poset, normalize=True)
    return Samples(poset._space, as_counts(p, "p"), as_counts(q, "q"), poset).checked()


def as_counts(masses: Masses, what: str) -> Ints:
    if masses.total > MAX_DRAWN_FROM:
        raise ValueError(f"{what} has {decimal(masses.total, 3)} observations; the limit is 1e9 in all")
    if masses.are_counts:
        return masses.digits[:, 0].copy()
    values = [masses.unit * digits for digits in wide.to_integers(masses.digits)]
    if any(value.denominator != 1 for value in values):
        raise ValueError(
            f"{what} must be whole counts of independent observations; shares and weights give no sample "
            "size. Points must be rows, even if of one number"
        )
    return np.array(list(map(int, values)), np.int64)
