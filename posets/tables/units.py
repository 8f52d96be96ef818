"""What was sampled: rows or clusters, each within a pool that is resampled by itself."""

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from posets.kernels import Floats, Ints
from posets.tables.columns import cell, encode_labels
from posets.tables.survey import Survey
from posets.text import label

if TYPE_CHECKING:
    import pandas as pd

_REDRAWS = 100


class Units:
    """Equal units are held once, with their number."""

    def __init__(self, survey: Survey) -> None:
        from scipy.sparse import csr_array

        (space, points), (strata, cluster, paired) = survey.layout, survey.design
        ids = paired if cluster is None else cluster
        _refuse_shares(survey, ids is not None)
        read = survey.counts if survey.kind == "counts" else survey.shares
        rows = np.concatenate([group.rows for group in survey.groups.values()])
        group = np.repeat(np.arange(len(points)), list(map(len, points)))
        cells, masses = (
            group * len(space) + np.concatenate(points),
            np.concatenate(list(map(read, survey.groups))),
        )
        rows, group, cells, masses = (each[masses > 0] for each in (rows, group, cells, masses))
        stratum = (
            np.zeros(len(rows), np.int64) if strata is None else encode_labels(strata, "stratum")[0][rows]
        )
        if ids is not None:
            unit = _numbered(stratum, encode_labels(ids, "unit")[0][rows])
            groups_in = np.bincount(unit[np.unique(_numbered(unit, group), return_index=True)[1]])
            for row in [] if paired is None else rows[groups_in[unit] < len(points)][:1]:
                raise ValueError(
                    f"{cell(ids, row)}: the unit {label(ids.iloc[row])} is not in every group, so it is not "
                    "paired; units that are in only some groups are clusters"
                )
            pool = _numbered(
                stratum, group * (groups_in.max() == 1)
            )  # a unit in several groups is drawn for all at once
            self._numbers, loads = np.ones(unit.max() + 1), masses
        elif survey.kind == "counts":
            pool, unit = _numbered(stratum, group), _numbered(stratum, cells)
            self._numbers, loads = np.bincount(unit, masses), 1 / np.bincount(unit)[unit]
        else:
            pool, unit = (
                _numbered(stratum, group),
                _numbered(_numbered(stratum, cells), np.unique(masses, return_inverse=True)[1]),
            )
            self._numbers, loads = np.bincount(unit) * 1.0, masses / np.bincount(unit)[unit]
        self._shape = len(points), len(space)
        self._loads = csr_array((loads, (cells, unit)), (len(points) * len(space), len(self._numbers)))
        firsts = np.unique(unit, return_index=True)[1]
        self._pools = np.split(
            np.argsort(pool[firsts], kind="stable"), np.cumsum(np.bincount(pool[firsts]))[:-1]
        )
        # With few units in a pool, drawing them all again would understate the variance (Rao and Wu).
        self._spare = int(strata is not None or ids is not None)
        for members in (members for members in self._pools if self._numbers[members].sum() < 2):
            where = "" if strata is None else f"{cell(strata, rows[firsts[members[0]]])}: "
            name = list(survey.groups)[group[firsts[members[0]]]]
            raise ValueError(
                f"{where}the group {name!r} has a single sampled unit there, so its variation is unknown"
            )
        self.scheme, self.width = _scheme(survey, strata), max(self._loads.shape)

    def resample(self, times: int, random: np.random.Generator) -> Floats:
        """Shares [group, resample, point]. A resample that lacks a whole group is drawn again."""
        masses, lacking = np.zeros((*self._shape, times)), np.arange(times)
        for _ in range(_REDRAWS):
            drawn = np.empty((len(self._numbers), len(lacking)))
            for members in self._pools:
                size = self._numbers[members].sum()
                taken = random.multinomial(
                    round(size) - self._spare, self._numbers[members] / size, len(lacking)
                )
                drawn[members] = taken.T * (size / (size - self._spare))
            masses[:, :, lacking] = (self._loads @ drawn).reshape(*self._shape, -1)
            totals = masses.sum(axis=1, keepdims=True)
            if not len(lacking := np.flatnonzero((totals == 0).any(axis=(0, 1)))):
                return (masses / totals).transpose(0, 2, 1).copy()
        raise ValueError("some groups have so few clusters that hardly any resample holds them all")


def _numbered(first: Ints, second: Ints) -> Ints:
    return np.unique(first.astype(np.int64) * (second.max() + 1) + second, return_inverse=True)[1]


def _refuse_shares(survey: Survey, has_units: bool) -> None:
    """With weights the rows are the sample, which is wrong if each row sums up an outcome."""
    (space, points), totals = (
        survey.layout,
        [float(min(group.masses.total, Fraction(1000))) for group in survey.groups.values()],
    )
    are_distinct = all(len(np.unique(own)) == len(own) for own in points)
    are_shares = any(np.allclose(totals, whole, rtol=0.02) for whole in (1, 100))
    is_summary = are_distinct and (are_shares or len(space) <= 0.75 * sum(map(len, points)))
    if survey.kind == "shares" or (survey.kind == "weights" and is_summary and not has_units):
        raise ValueError(
            "the rows look like shares of outcomes, which give no sample size; the bootstrap needs counts, "
            "or one row for each respondent. If they are respondents, name a column that tells them apart "
            "as the cluster"
        )


def _scheme(survey: Survey, strata: "pd.Series | None") -> str:
    design = survey.design
    units = (
        "paired units" if design.paired is not None else "clusters" if design.cluster is not None else "rows"
    )
    return "weighted " * (survey.kind == "weights") + units + " within strata" * (strata is not None)
