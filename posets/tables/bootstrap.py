"""How often each group dominates each other one, when the sampling is repeated from the data."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from posets.inference.gauge import Gauge
from posets.inference.resampling import add_up
from posets.kernels import Ints
from posets.progress import Progress
from posets.tables.survey import Survey
from posets.tables.units import Units

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """The shares describe how stable a verdict is. They are not p-values."""

    shares: "pd.DataFrame"  # of the resamples in which the row's group strictly dominates the column's
    resamples: int
    order: str
    scheme: str  # what was resampled

    @property
    def net_dominance(self) -> "pd.Series":
        """The mean share of dominating another group, less that of being dominated: from -1 to 1."""
        net = (self.shares.sum(axis=1) - self.shares.sum(axis=0)) / (len(self.shares) - 1)
        return net.rename("net dominance")

    def __repr__(self) -> str:
        return f"<Bootstrap of {self.scheme}: {self.resamples:,} resamples in the {self.order} order>"

    def _repr_html_(self) -> str:
        return self.shares.join(self.net_dominance).to_html(
            float_format="{:.3f}".format, classes="tex2jax_ignore mathjax_ignore"
        )


def bootstrap(
    survey: Survey, order: str, resamples: int, random: np.random.Generator, progress: Progress
) -> Bootstrap:
    import pandas as pd

    units, size = Units(survey), len(survey.groups)
    spaces = {pair: survey.between(*pair) for pair in combinations(range(size), 2)}
    gauges = {pair: (Gauge(space, order, resamples), nodes) for pair, (space, nodes) in spaces.items()}

    def batch(times: int, random: np.random.Generator) -> Ints:
        shares, counts = units.resample(times, random), np.zeros((size, size), np.int64)
        for (a, b), (gauge, nodes) in gauges.items():
            excess = shares[b][:, nodes] - shares[a][:, nodes]
            forward, backward = np.split(gauge.gaps(np.concatenate([excess, -excess])) <= gauge.tolerance, 2)
            counts[a, b], counts[b, a] = (forward & ~backward).sum(), (backward & ~forward).sum()
        return counts

    names: list[Hashable] = list(survey.groups)
    shares = add_up(batch, resamples, units.width, random, progress) / resamples
    return Bootstrap(pd.DataFrame(shares, names, names), resamples, order, units.scheme)
