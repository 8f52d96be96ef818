"""The report of `podom bound` on a study of dominance."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from podom.reports.text import wrap
from posets import Power

CONCLUSIONS = "established", "refuted", "undecided"


class StudySize(NamedTuple):
    outcomes: int
    order: str
    delta: float
    epsilon: float | None
    sample_size: int | None
    claim: str
    samples: float | None
    margin: float
    power: Power | None

    def lines(self) -> Iterator[str]:
        if self.sample_size:
            yield from wrap(
                f"{self.sample_size:,} observations from each group tell dominance from a gap of "
                f"{self.epsilon:g}, but for a chance of {self.delta:g}, in the {self.order} order on "
                f"{self.outcomes:,} outcomes. That holds for any two distributions; most need far fewer."
            )
        if self.power:
            yield from wrap(
                f"In {self.power.runs:,} simulated studies with {self.samples:,.0f} from each group, at "
                f"level {self.delta:g} and with a margin of {self.margin:g}, the claim {self.claim} was:"
            )
            for name in CONCLUSIONS:
                share, (low, high) = getattr(self.power, name), self.power.interval(name)
                yield f"  {name:<11}  {share:6.1%}  (95% interval {low:.1%} to {high:.1%})"

    def to_dict(self) -> dict[str, Any]:
        found = self.power
        power = found and {
            name: {"share": getattr(found, name), "interval": found.interval(name)} for name in CONCLUSIONS
        }
        return {
            "order": self.order,
            "outcomes": self.outcomes,
            "sample_size": self.sample_size,
            "power": power,
        }
