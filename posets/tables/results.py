"""What `compare_groups` returns."""

from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from posets.dominance.orders import ORDERS, check_name
from posets.dominance.verdict import Comparison, Verdict
from posets.space import Axis
from posets.text import html_table, label, listing, rational, short

MAX_LISTED = 100


@dataclass(frozen=True, eq=False, repr=False)
class Pair:
    """Group `a` against group `b`. Index it by order: `pair["weak*"]`."""

    a: Hashable
    b: Hashable
    comparisons: dict[str, Comparison]  # by order; a weak order is absent if its grid is too large
    refusal: str | None  # why one is absent

    @property
    def strong(self) -> Comparison:
        return self["strong"]

    def converse(self) -> "Pair":
        swapped = {order: comparison.converse() for order, comparison in self.comparisons.items()}
        return Pair(self.b, self.a, swapped, self.refusal)

    def __getitem__(self, order: str) -> Comparison:
        if check_name(order) not in self.comparisons:
            raise ValueError(self.refusal)
        return self.comparisons[order]

    def __repr__(self) -> str:
        relations = ", ".join(f"{order}: {found.relation}" for order, found in self.comparisons.items())
        return f"<{self.a!r} against {self.b!r}: {relations}>"


@dataclass(frozen=True, eq=False, repr=False)
class GroupComparison:
    """Every pair of groups, in the order first seen. `result[a, b]` is a pair, either way round."""

    axes: tuple[Axis, ...]
    totals: dict[Hashable, Fraction]
    counted: bool  # whether the totals are known to be sample sizes
    missing: str  # what was done about missing outcomes
    incomplete: dict[Hashable, Fraction]  # how much of each group lacked one
    pairs: tuple[Pair, ...]

    def __getitem__(self, groups: tuple[Hashable, Hashable]) -> Pair:
        for pair in self.pairs:
            if groups == (pair.a, pair.b):
                return pair
            if groups == (pair.b, pair.a):
                return pair.converse()
        raise ValueError(f"{groups!r} is not a pair of two of the groups {listing(list(self.totals), 20)}")

    def to_dict(self) -> dict[str, Any]:
        """The data that `podom compare --json` prints."""
        data: dict[str, Any] = {
            "groups": {label(name): {"total": rational(total)} for name, total in self.totals.items()},
            "pairs": [self._pair_as_dict(pair) for pair in self.pairs],
        }
        if self.missing != "error":
            affected = {label(name): rational(total) for name, total in self.incomplete.items()}
            data["missing"] = {"action": self.missing, "groups": affected}
        return data

    def _pair_as_dict(self, pair: Pair) -> dict[str, Any]:
        data: dict[str, Any] = {"a": label(pair.a), "b": label(pair.b)} | dict.fromkeys(ORDERS)
        for order, found in pair.comparisons.items():
            gap, reverse_gap = rational(found.forward.gap), rational(found.backward.gap)
            data[order] = {"relation": found.relation, "gap": gap, "reverse_gap": reverse_gap}
        data["witness"] = self._witness_as_dict(pair.strong.forward)
        data["reverse_witness"] = self._witness_as_dict(pair.strong.backward)
        return data | ({"note": pair.refusal} if pair.refusal else {})

    def _witness_as_dict(self, verdict: Verdict) -> dict[str, Any] | None:
        minimal: Any = verdict.minimal
        if minimal is None:
            return None
        names = [axis.name for axis in self.axes]
        listed = [dict(zip(names, map(label, point), strict=True)) for point in minimal[:MAX_LISTED]]
        return {"minimal": listed, "minimal_count": len(minimal)}

    def __repr__(self) -> str:
        return "\n".join(map(repr, self.pairs))

    def _repr_html_(self) -> str:
        rows = [
            [
                label(pair.a),
                label(pair.b),
                order,
                found.relation,
                short(found.forward.gap),
                short(found.backward.gap),
            ]
            for pair in self.pairs
            for order, found in pair.comparisons.items()
        ]
        return html_table(["a", "b", "order", "relation", "gap", "reverse gap"], rows)
