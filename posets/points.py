"""Arrays of points, checked and reduced to ranks without ever rounding a value."""

import math
from collections.abc import Sequence
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from posets.kernels import Flags, Indices
from posets.space import Axis, distinct

Maximize = bool | Sequence[bool] | Flags
EXACT_IN_FLOAT = 2**53
MAX_COLUMNS = 255  # moocore's limit


def columns_of(points: Any, what: str = "points") -> list[np.ndarray]:
    """The columns of an array, a DataFrame or a list of rows. A flat list is one column."""
    if hasattr(points, "columns"):
        names, rows = list(points.columns), points.index
        columns = [points.iloc[:, place].to_numpy() for place in range(len(names))]
    else:
        array = _as_matrix(points, what)
        names, rows, columns = list(range(array.shape[1])), range(len(array)), list(array.T)
    if not 0 < len(columns) <= MAX_COLUMNS:
        raise ValueError(f"{what} must have from 1 to {MAX_COLUMNS} columns, not {len(columns)}")
    for name, column in zip(names, columns, strict=True):
        for row in np.flatnonzero(not_numbers(column))[:1]:
            raise ValueError(
                f"{what}, row {rows[row]}, column {name!r}: {describe_non_number(column[row])}; "
                "drop the row or fill the value in"
            )
    return columns


def _as_matrix(points: Any, what: str) -> np.ndarray:
    if isinstance(points, np.ma.MaskedArray):
        points = np.ma.filled(points.astype(object), math.nan)
    try:
        array = np.asarray(points)
    except ValueError:
        raise ValueError(f"the rows of {what} differ in length") from None
    if not hasattr(points, "dtype") and (array.dtype.kind in "SU" or _may_have_rounded(array)):
        array = np.array(points, object)
    if array.ndim not in (1, 2):
        raise ValueError(f"{what} must be rows of numbers, not an array of shape {array.shape}")
    return array[:, np.newaxis] if array.ndim == 1 else array


def _may_have_rounded(array: np.ndarray) -> bool:
    return array.dtype.kind == "f" and bool((np.abs(array) >= np.float64(EXACT_IN_FLOAT)).any())


def not_numbers(values: np.ndarray) -> Flags:
    """Flag NaN, text and anything else that has no place on a line."""
    if values.dtype.kind in "biuf":
        return values != values
    if values.dtype.kind != "O":
        return np.ones(len(values), bool)
    return np.array(
        [not isinstance(value, Real | Decimal | np.bool_) or value != value for value in values], bool
    )


def describe_non_number(value: Any) -> str:
    value = value.item() if isinstance(value, np.number | np.str_) else value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "the value is missing (NaN)"
    return f"{value!r} is not a number"


def directions(maximize: Maximize, columns: int, what: str = "maximize") -> Flags:
    flags = np.asarray(maximize)
    if flags.dtype != bool or flags.shape not in ((), (columns,)):
        raise ValueError(f"{what} must be True, False or {columns} such flags, not {maximize!r}")
    return np.broadcast_to(flags, columns)


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    both = np.concatenate([first, second])
    if first.dtype != second.dtype and _may_have_rounded(both):
        return np.concatenate([first.astype(object), second.astype(object)])
    return both


def numeric_axis(values: np.ndarray, maximize: bool, name: str | None = None) -> tuple[Axis, Indices]:
    """The axis of the distinct values, and the level of each value."""
    if values.dtype == object:  # numpy scalars would compare with Python's integers as floats
        values = np.array(
            [value.item() if isinstance(value, np.generic) else value for value in values], object
        )
    levels, ranks = distinct(values)
    if maximize:
        return Axis(levels, better="higher", name=name), ranks.astype(np.int32)
    return Axis(levels[::-1], better="lower", name=name), (len(levels) - 1 - ranks).astype(np.int32)


def numeric_axes(
    columns: Sequence[np.ndarray], maximize: Maximize, names: Sequence[str | None] | None = None
) -> tuple[list[Axis], Indices]:
    """One axis per column, and the levels of each row."""
    flags = directions(maximize, len(columns))
    axes, ranks = zip(*map(numeric_axis, columns, flags, names or [None] * len(columns)), strict=True)
    return list(axes), np.column_stack(ranks)
