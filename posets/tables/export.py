"""Results as one table, and that table as LaTeX."""

import math
import re
from itertools import permutations
from typing import TYPE_CHECKING, Any

from posets.text import label

if TYPE_CHECKING:
    import pandas as pd

    from posets.tables.bootstrap import Bootstrap
    from posets.tables.results import GroupComparison
    from posets.tables.tests import GroupTests

_SPECIAL = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
}
_SPECIAL |= {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}"} | {
    sign: "\\" + sign for sign in "&%$#_{}"
}


def claims_table(
    result: "GroupComparison", order: str, tests: "GroupTests | None", resampled: "Bootstrap | None"
) -> "pd.DataFrame":
    import pandas as pd

    rows = []
    for a, b in tests.claims if tests else permutations(result.totals, 2):
        comparison = result[a, b][order]
        row: dict[str, Any] = {
            "a": a,
            "b": b,
            "relation": comparison.relation,
            "gap": float(comparison.forward.gap),
        }
        if tests:
            test = tests[a, b]
            row |= {"noise": test.noise, "gap low": test.gap_interval[0], "gap high": test.gap_interval[1]}
            row |= {
                "p to refute": test.p_value,
                "p to establish": test.margin_p_value,
                "conclusion": test.conclusion,
            }
        if resampled:
            row["bootstrap share"] = resampled.shares.at[a, b]
        rows.append(row)
    return pd.DataFrame(rows)


def to_latex(table: "pd.DataFrame") -> str:
    """A `tabular` for the booktabs package. Labels stay text."""
    alignment = "".join("r" if dtype.kind in "fiu" else "l" for dtype in table.dtypes)
    are_labels = [name in ("a", "b") for name in table.columns]
    header = " & ".join(map(_text, table.columns))
    rows = [
        " & ".join(
            _text(value) if is_label or not isinstance(value, float) else _number(value)
            for value, is_label in zip(row, are_labels, strict=True)
        )
        for row in table.itertuples(index=False)
    ]
    lines = [r"\toprule", rf"{header} \\", r"\midrule", *(rf"{row} \\" for row in rows), r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{alignment}}}", *lines, r"\end{tabular}", ""])


def _text(value: Any) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", label(value)).translate(str.maketrans(_SPECIAL))


def _number(value: float) -> str:
    return "" if math.isnan(value) else "$<$0.001" if 0 < value < 0.0005 else f"${value:.3f}$"
