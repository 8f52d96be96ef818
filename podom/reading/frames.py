"""From a long or a wide table to the DataFrame that the library takes."""

from collections.abc import Sequence

import pandas as pd

from podom.reading.outcomes import Outcome, read_outcome
from podom.reading.table import Table


def open_long(
    path: str,
    outcomes: Sequence[Outcome],
    by: str | None,
    masses: Sequence[str],
    sheet: str | None,
    decimal: str | None,
    labels: Sequence[str] = (),
) -> Table:
    levels = [outcome.column for outcome in outcomes if not isinstance(outcome.order, str)]
    numbers = [outcome.column for outcome in outcomes if isinstance(outcome.order, str)]
    return Table(path, [*filter(None, [by]), *labels, *levels], [*numbers, *masses], sheet, decimal)


def long_frame(
    table: Table,
    outcomes: Sequence[Outcome],
    by: str | None,
    masses: Sequence[str],
    match_case: bool,
    labels: Sequence[str] = (),
) -> pd.DataFrame:
    """The outcome columns, beside any columns of groups, of other labels, and of counts or weights."""
    labelled = [*filter(None, [by]), *labels]
    names = [*labelled, *(outcome.column for outcome in outcomes), *masses]
    found = [table.find(name) for name in names]
    for name, spelling in zip(names, found, strict=True):
        if spelling is None:
            raise ValueError(f"{table.path} has no column {name!r}; its header has {table.header[:30]}")
        if found.count(spelling) > 1:
            raise ValueError(f"the column {name!r} is named twice; give each column one role")
    columns = [
        *(table.labels(name, match_case) for name in labelled),
        *(read_outcome(table, outcome) for outcome in outcomes),
        *(table.numbers(name, masses=True) for name in masses),
    ]
    return pd.concat(columns, axis=1)


def holds_observations(table: Table, outcomes: Sequence[Outcome], groups: Sequence[str]) -> bool:
    """Whether a wide table lists each group's outcomes, having no column that masses could refer to."""
    others = set(filter(None, table.header)) - set(map(table.find, groups))
    return len(outcomes) == 1 and not others and all(table.header)
