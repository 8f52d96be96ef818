"""The results, and what they say of the paper's claims."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from learning.experiments.claims import Claim, Claims

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RACE_ACTIONS = 5
EARLY, LATE = 0.3, 0.7  # success rates at which costs are compared
_ALIKE = 1.25  # costs within this ratio count as the same


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    task: str
    runs: pd.DataFrame  # one row for each run: its setting and its result

    def curve(self, actions: int, method: str, cost: str = "actions_sampled") -> pd.Series:
        """The share of all runs that succeeded at no more than each cost."""
        runs = self.runs[(self.runs.actions == actions) & (self.runs.method == method)]
        costs = np.sort(runs.loc[runs.sufficient, cost])
        return pd.Series(np.arange(1, len(costs) + 1) / len(runs), costs)

    def cost(self, actions: int, method: str, success: float, cost: str = "actions_sampled") -> float:
        """Where that curve reaches a success rate; infinite if it never does."""
        curve = self.curve(actions, method, cost)
        return float(min(curve.index[curve >= success], default=math.inf))

    @property
    def table(self) -> pd.DataFrame:
        """With the paper's Table 1: the shares of usable states, and of possible preferences."""
        groups = self.runs.groupby(["actions", "method"])
        table = groups.agg(
            runs=("sufficient", "size"),
            success=("sufficient", "mean"),
            state_share=("state_share", "mean"),
            preference_share=("preference_share", "mean"),
        )
        for level in EARLY, LATE:
            table[f"steps_to_{level:.0%}"] = [
                self.cost(actions, method, level) for actions, method in table.index
            ]
        return table

    @property
    def summary(self) -> str:
        steps = self.runs.actions_sampled.sum()
        return f"{len(self.runs):,} runs on the {self.task}, with {steps:.2g} steps in roll-outs."

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"Success, the shares of usable states and of possible preferences, and cost": self.table}

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.runs):,} runs on the {self.task}>"


class Comparison(Study):
    @property
    def claims(self) -> Claims:
        return Claims([*self._figure_4(), *self._table_1(), self._race()])

    def plot(self) -> "Figure":
        """The paper's Figure 4."""
        from learning.experiments.control.drawing import draw_curves

        panels = [(actions, "actions_sampled") for actions in self.runs.actions.unique()]
        return draw_curves(self, panels)

    def _figure_4(self) -> Iterator[Claim]:
        success, runs = self.table.success.unstack(), self.table.runs.iloc[0]
        (few, *more), ours, rivals = success.index, success.pbpi, ("api", "papi")
        last = success.iloc[-1]
        noise = np.sqrt((last * (1 - last) + last.pbpi * (1 - last.pbpi)) / runs)
        yield Claim.of(
            "Fig. 4: with many actions PBPI ends clearly higher",
            [last.pbpi - last[rival] > 2 * noise[rival] for rival in rivals],
            f"at {more[-1]} actions it succeeds in {last.pbpi:.0%} of {runs} runs, API in {last.api:.0%}, "
            f"PAPI in {last.papi:.0%}",
        )
        costs = {size: [self.cost(size, method, EARLY) for method in ("pbpi", *rivals)] for size in more}
        yield Claim.of(
            "Fig. 4: as actions grow PBPI rises sooner",
            [own < min(others) for own, *others in costs.values()],
            f"steps to {EARLY:.0%} success, against the better rival: "
            + "; ".join(
                f"{amount(own)} and {amount(min(others))} at {size}" for size, (own, *others) in costs.items()
            ),
        )
        yield Claim.of(
            "Fig. 4: PBPI's final level stays about constant while the others drop",
            [
                abs(last.pbpi - ours[few]) <= 0.1,
                *(success[rival][few] - last[rival] > 0.1 for rival in rivals),
            ],
            f"from {few} to {more[-1]} actions: "
            + ", ".join(
                f"{name.upper()} {success[name][few]:.0%} to {last[name]:.0%}" for name in ("pbpi", *rivals)
            ),
        )

    def _table_1(self) -> Iterator[Claim]:
        states, preferences = (self.table[column].unstack() for column in ("state_share", "preference_share"))
        yield Claim.of(
            "Table 1: API's share of usable states falls with the actions",
            [states.api.is_monotonic_decreasing],
            _shares(states.api),
        )
        yield Claim.of(
            "Table 1: PBPI's share of usable states is higher, and does not fall",
            [(states.pbpi > states.api).all(), states.pbpi.iloc[-1] >= states.pbpi.iloc[0]],
            _shares(states.pbpi),
        )
        yield Claim.of(
            "Table 1: PBPI's share of the possible preferences falls only slightly",
            [preferences.pbpi.iloc[-1] >= 0.75 * preferences.pbpi.iloc[0]],
            f"{_shares(preferences.pbpi)}; for API {_shares(preferences.api)}",
        )

    def _race(self) -> Claim:
        race, paper = (self.cost(RACE_ACTIONS, method, LATE) for method in ("race", "pbpi"))
        return Claim.of(
            f"Ours: racing needs at most half of PBPI's steps for {LATE:.0%} success",
            [race < paper, race <= paper / 2 and race < math.inf],
            f"{amount(race)} against {amount(paper)} at {RACE_ACTIONS} actions",
        )


class PartialComparison(Study):
    @property
    def claims(self) -> Claims:
        steps, preferences = (
            pd.Series({method: self.cost(5, method, EARLY, cost) for method in self.runs.method.unique()})
            for cost in ("actions_sampled", "preferences")
        )
        is_alike = (preferences.drop("pbpi") / preferences.pbpi).between(1 / _ALIKE, _ALIKE)
        halves = [self.cost(5, method, 0.5, "preferences") for method in ("pbpi-3", "pbpi")]
        return Claims(
            [
                Claim.of(
                    "Fig. 5: the partial variants work, but need more steps",
                    [steps.pbpi < own < math.inf for own in steps.drop("pbpi")],
                    f"steps to {EARLY:.0%} success: {_amounts(steps)}",
                ),
                Claim.of(
                    "Fig. 5: for each preference there is no clear difference",
                    is_alike.tolist(),
                    f"preferences to {EARLY:.0%} success: {_amounts(preferences)}",
                ),
                Claim.of(
                    "Fig. 5: PBPI-3 nearly coincides with PBPI",
                    [is_alike["pbpi-3"], max(halves) <= _ALIKE * min(halves) < math.inf],
                    "preferences to 50% success: {} against {}".format(*map(amount, halves)),
                ),
            ]
        )

    def plot(self) -> "Figure":
        """The paper's Figure 5."""
        from learning.experiments.control.drawing import draw_curves

        return draw_curves(self, [(5, "actions_sampled"), (5, "preferences")])


def amount(cost: float) -> str:
    return "never" if math.isinf(cost) else f"{float(f'{cost:.3g}'):,.0f}"


def _amounts(costs: pd.Series) -> str:
    return ", ".join(f"{method.upper()} {amount(cost)}" for method, cost in costs.items())


def _shares(shares: pd.Series) -> str:
    return ", ".join(f"{share:.3f}" for share in shares) + f" at {', '.join(map(str, shares.index))} actions"
