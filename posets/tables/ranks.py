"""Pareto ranks of a table's rows."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

import numpy as np

from posets.pareto import pareto_ranks
from posets.space import as_ranks
from posets.tables.columns import Missing, Outcomes, column_of, encode_groups, encode_outcomes

if TYPE_CHECKING:
    import pandas as pd


def rank_rows(
    table: "pd.DataFrame", outcomes: Outcomes, by: Hashable | None = None, missing: Missing = "error"
) -> "pd.Series":
    """The Pareto rank of each row, 1 = undominated, within its group if `by` names a column.

    `outcomes` and `missing` are as in `compare_groups`. A dropped row has no rank (`pd.NA`).
    """
    import pandas as pd

    encoded = encode_outcomes(table, outcomes, missing)
    points = as_ranks(encoded.axes, encoded.rows)
    dropped = encoded.incomplete & (missing == "drop")
    ranks = np.zeros(len(table), np.int64)
    for rows in [np.arange(len(table))] if by is None else encode_groups(column_of(table, by)).values():
        rows = rows[~dropped[rows]]
        ranks[rows] = pareto_ranks(points[rows])
    return pd.Series(pd.arrays.IntegerArray(ranks, dropped), table.index, name="rank")
