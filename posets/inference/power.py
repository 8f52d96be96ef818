"""What a study of a given size would conclude."""

from dataclasses import dataclass
from typing import Any

from posets import arguments
from posets.dominance.distributions import pose
from posets.flow import wide
from posets.inference.samples import Samples
from posets.inference.testing import CONCLUSIONS, Plan
from posets.poset import Poset
from posets.progress import Progress


@dataclass(frozen=True)
class Power:
    """The shares of simulated studies that end in each conclusion."""

    established: float
    refuted: float
    undecided: float
    runs: int

    def interval(self, conclusion: str) -> tuple[float, float]:
        """Of 95%, for the chance of that conclusion."""
        from scipy.stats import binomtest

        low, high = binomtest(round(getattr(self, conclusion) * self.runs), self.runs).proportion_ci()
        return float(low), float(high)


def dominance_power(
    p: Any,
    q: Any,
    poset: Poset | None = None,
    n_samples: int | tuple[int, int] = 100,
    order: str = "strong",
    margin: float = 0,
    alpha: float = 0.05,
    runs: int = 1000,
    seed: Any = None,
    progress: Progress = iter,
) -> Power:
    """Run `dominance_test` on samples from the distributions p and q, of one size or of two.

    >>> dominance_power([0.5, 0.5], [0.3, 0.7], n_samples=400, runs=50, seed=0)
    Power(established=0.0, refuted=1.0, undecided=0.0, runs=50)
    """
    plan = Plan(order, margin, alpha, round(20 / arguments.within("alpha", alpha, 1e-4, 0.49)) - 1).checked()
    given = (
        n_samples if isinstance(n_samples, tuple | list) and len(n_samples) == 2 else (n_samples, n_samples)
    )
    sizes = [arguments.whole("n_samples", size, 1, arguments.MAX_DRAWN_FROM // 2) for size in given]
    (poset, *laws), random = pose(p, q, poset, normalize=False), arguments.generator(seed)
    shares, found = [wide.shares(law.digits) for law in laws], []
    for _ in progress(range(runs := arguments.whole("runs", runs, 1, 10**6))):
        first, second = map(random.multinomial, sizes, shares)
        found.append(plan.run(Samples(poset._space, first, second, poset), random, iter).conclusion)
    return Power(**{name: found.count(name) / runs for name in CONCLUSIONS}, runs=runs)
