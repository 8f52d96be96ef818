"""The report of `podom bound`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from learning.rsp.bounds.planning import Accuracy, Bounds, figure
from podom.commands.options import as_options
from podom.output import aligned
from podom.reports.text import wrap

if TYPE_CHECKING:
    from learning import RegretPlan, Simulation


class BoundReport(NamedTuple):
    bounds: Bounds
    regret: float | None
    plan: "RegretPlan | None"
    simulation: "Simulation | None"
    with_latex: bool

    def lines(self) -> Iterator[str]:
        bounds, setting, rows = self.bounds, self.bounds.setting, self.bounds.rows()
        yield from self._plan()
        heading = f"Demonstrations for a divergence of at most {bounds.target:.6g} nats"
        if isinstance(bounds, Accuracy):
            heading = f"The divergence, in nats, that {bounds.target:,} demonstrations buy"
        yield from wrap(
            f"{heading}, but for a chance of {setting.delta:g}, with {setting.n_features:,} features and "
            f"{setting.n_actions:,} actions:"
        )
        if found := self.simulation:
            meaning = "what Algorithm 1 took on fair 0/1 features; 95% interval {:,} to {:,}".format(
                *found.interval
            )
            rows.insert(2, ["simulated", figure(found.samples), meaning])
        yield from ["", *aligned([["", *row] for row in [["bound", bounds.measure, "meaning"], *rows]]), ""]
        yield from wrap(as_options(bounds.assumptions))
        if self.with_latex:
            yield from ["", *bounds.latex().splitlines()]

    def to_dict(self) -> dict[str, Any]:
        bounds, plan, found = self.bounds, self.plan, self.simulation
        return {
            **{name: getattr(bounds, name) for name in bounds.notes},
            **bounds.setting._asdict(),
            "max_radius": bounds.max_radius,
            bounds.given: bounds.target,
            "notes": bounds.notes,
            "assumptions": bounds.assumptions,
            "simulated": found and {"samples": found.samples, "interval": found.interval},
            "regret": plan
            and {
                "limit": self.regret,
                "guarantee": plan.guarantee and plan.guarantee.sharp,
                "estimate": plan.estimate and plan.estimate.sharp,
            },
            "latex": bounds.latex() if self.with_latex else None,
        }

    def _plan(self) -> Iterator[str]:
        if self.plan is None:
            return
        guarantee, estimate = self.plan.guarantee, self.plan.estimate
        if guarantee:
            yield f"Guarantee: {figure(guarantee.sharp)} demonstrations keep regret within {self.regret:g}."
        if estimate:
            yield from wrap(
                f"Estimate, not a guarantee: {figure(estimate.sharp)} demonstrations keep regret within "
                f"{self.regret:g} if the learned policy's advantages spread no wider than the pilot's."
            )
        yield ""
