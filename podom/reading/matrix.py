"""A transition matrix from a table or a Matrix Market file."""

import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse

from mdp import MarkovChain
from podom.reading import chances
from podom.reading.grid import Grid, find_grid
from podom.reading.numbers import Convention, check_mark, marks_shown, read_numbers
from podom.reading.source import read_bytes
from podom.reading.spelling import tidy

MAX_SPARSE_STATES, MAX_SPARSE_ENTRIES = 20_000_000, 100_000_000
_ZERO = {"", "-", "\u2013"}


class ChainFile(NamedTuple):
    chain: MarkovChain
    rescaled: dict[str, float]  # the sums of the rows that were rounded
    is_exact: bool


def read_chain(path: str, sheet: str | None, decimal: str | None, counts: bool, transpose: bool) -> ChainFile:
    check_mark(decimal)
    data = read_bytes(path)
    if data.lstrip()[:14].lower() == b"%%matrixmarket":
        matrix = _read_market(data.lstrip(), path)
        states = _numbered(matrix.shape[0])
    else:
        grid = find_grid(data, path, sheet)
        states = grid.names or _numbered(len(grid.cells))
        matrix = _read_cells(grid, states, decimal, counts)
    if transpose:
        matrix = csr_array(matrix.T) if issparse(matrix) else matrix.T
    _check_entries(matrix, states)
    sums, rescaled = matrix.sum(axis=1), {}
    if counts:
        for state in np.flatnonzero(sums == 0)[:1]:
            raise ValueError(
                f"state {states[state]!r} has no counts; if it is never left, count 1 on its diagonal"
            )
    else:
        rescaled = chances.check_sums(
            sums, lambda state: f"moving from state {states[state]!r}", _advice(matrix, sums)
        )
    chain = MarkovChain(matrix / sums[:, np.newaxis], states)
    return ChainFile(
        chain, {states[state]: total for state, total in rescaled.items()}, matrix.dtype == object
    )


def _numbered(size: int) -> list[str]:
    return list(map(str, range(1, size + 1)))


def _advice(matrix: Any, sums: np.ndarray) -> str:
    if chances.is_near_one(matrix.sum(axis=0)).all():
        return "; the columns do, so pass --transpose to read the transpose"
    return "; for counts or percentages, pass --counts" if (sums > 1.5).all() else ""


def _check_entries(matrix: Any, states: Sequence[str]) -> None:
    values = matrix.data if issparse(matrix) else matrix.ravel()
    for place in np.flatnonzero(~((values >= 0) & (values < np.inf)))[:1].tolist():
        row, column = (
            (axis[place] for axis in matrix.tocoo().coords)
            if issparse(matrix)
            else divmod(place, len(states))
        )
        raise ValueError(
            f"the chance of moving from state {states[row]!r} to state {states[column]!r} is "
            f"{float(values[place]):g}; it must be finite and not negative"
        )


def _read_market(data: bytes, path: str) -> Any:
    from scipy.io import mminfo, mmread

    try:
        rows, columns, entries, _, field, _ = mminfo(io.BytesIO(data))
        if rows != columns or not rows or field == "complex":
            raise ValueError(
                f"a transition matrix is real and square; this one is {field}, {rows:,} by {columns:,}"
            )
        if rows > MAX_SPARSE_STATES or entries > min(MAX_SPARSE_ENTRIES, len(data)):
            raise ValueError(
                f"it declares {rows:,} states and {entries:,} entries; the limits are {MAX_SPARSE_STATES:,}, "
                f"{MAX_SPARSE_ENTRIES:,} and what the file holds"
            )
        if 2 * entries < rows:  # even if the file lists half of a symmetric matrix
            raise ValueError(f"it has {entries:,} entries for {rows:,} states, and each state needs one")
        return csr_array(mmread(io.BytesIO(data + b"\n"), spmatrix=False), dtype=float)
    except (OverflowError, ValueError) as error:
        raise ValueError(f"{path} cannot be read as Matrix Market: {error}") from None


def _read_cells(grid: Grid, states: Sequence[str], decimal: str | None, counts: bool) -> np.ndarray:
    size = len(states)
    # Among chances either mark is a decimal one; in counts it may separate thousands.
    if size > chances.MAX_EXACT_STATES and (not counts or (grid.point_is_decimal and decimal != ",")):
        with suppress(ValueError):  # anything but plain numbers goes the long way
            plain = (
                row if counts or "," not in "".join(row) else [cell.replace(",", ".") for cell in row]
                for row in grid.cells
            )
            return np.array([np.fromiter(map(float, row), float) for row in plain])
    distinct: dict[str, int] = {}
    codes = np.array([[distinct.setdefault(cell, len(distinct)) for cell in row] for row in grid.cells])
    texts = ["0" if text in _ZERO else text for text in map(tidy, distinct)]

    def where(code: int) -> str:
        row, column = np.argwhere(codes == code)[0]
        return f"row {grid.row_numbers[row]} (state {states[row]!r}), column of state {states[column]!r}"

    return _numbers(texts, where, Convention(decimal, grid.point_is_decimal, marks_shown(texts)), size)[codes]


def _numbers(texts: list[str], where: Callable[[int], str], convention: Convention, size: int) -> np.ndarray:
    numbers = read_numbers(texts, where, convention, ratios=True)
    for code, number in enumerate(numbers):
        if not chances.is_usable(number):
            raise ValueError(f"{where(code)}: {texts[code]!r} is not a finite number")
    values = chances.as_numbers(numbers, chances.may_stay_exact(size, numbers))
    is_percent = any(text.endswith("%") for text in texts)
    return values / 100 if is_percent else values
