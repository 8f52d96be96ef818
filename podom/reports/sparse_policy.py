"""The report of `podom reproduce sparse-policy`."""

import json
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pandas as pd

from learning.experiments.sparse_policy.study import DRAWN, GOAL, Study
from podom.output import aligned
from podom.reports.text import wrap


class StudyReport(NamedTuple):
    study: Study
    seed: int

    def lines(self) -> Iterator[str]:
        study, most = self.study, self.study.fits.n_samples.max()
        yield from wrap(
            "A patrol on a 13 x 13 grid; the experiment is ours, not the paper's. "
            f"{study.fits.run.nunique()} runs from seed {self.seed}. Per step, the expert earns "
            f"{study.expert_reward:.2f} and the greedy policy {study.greedy_reward:.2f}."
        )
        for size in DRAWN:
            yield from ["", f"Mean reward with {size:,} features:"]
            yield from _table(study.mean_rewards(size), "demonstrations", "{:.2f}".format)
        yield from ["", f"Median demonstrations for a divergence of {GOAL:g}:"]
        yield from _table(
            study.median_needed(), "features", lambda m: f"{m:,.0f}" if m < math.inf else f"over {most:,}"
        )
        yield ""
        for claim, verdict, evidence in study.claims:
            yield from wrap(f"{claim}: {verdict} ({evidence}).", "  - ")

    def to_dict(self) -> dict[str, Any]:
        study = self.study
        tables = {"fits": study.fits, "needed": study.needed, "regrets": study.regrets}
        return {
            "seed": self.seed,
            "expert_reward": study.expert_reward,
            "greedy_reward": study.greedy_reward,
            "claims": [claim._asdict() for claim in study.claims],
            **{name: json.loads(table.to_json(orient="records")) for name, table in tables.items()},
        }


def _table(table: pd.DataFrame, across: str, say: Callable[[float], str]) -> list[str]:
    rows = [["", method, *map(say, values)] for method, values in table.iterrows()]
    return aligned([["", across, *(f"{column:,}" for column in table.columns)], *rows])
