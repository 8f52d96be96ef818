"""The one reader: a table's cells as labels, levels or numbers, indexed by spreadsheet row."""

import io
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from podom.reading.numbers import (
    MISSING,
    Convention,
    check_mark,
    looks_like_number,
    marks_shown,
    read_numbers,
)
from podom.reading.source import not_utf8, open_table
from podom.reading.spelling import TOTALS, Names, loosely, tidy

Conversion = Callable[[list[str], Callable[[int], str]], list[Any]]  # texts, and where each is
_SAMPLE_CELLS = 50_000
_ALL_DIGITS_ALIKE = bytes.maketrans(b"123456789E", b"000000000e")


class Table:
    """The rows below a header, less the empty ones. Columns are found in any letter case."""

    def __init__(
        self,
        path: str,
        texts: Sequence[str],
        numbers: Sequence[str] = (),
        sheet: str | None = None,
        decimal: str | None = None,
        others_are_numbers: bool = False,
    ) -> None:
        """The header is the row that names the columns `texts` and `numbers`."""
        check_mark(decimal)
        self.path = path
        self.source = source = open_table(path, [*texts, *numbers], sheet)
        self.header, self._names = source.header, Names(source.header)
        self._width = max(map(len, [source.header, *source.sample]))
        places = list(map(self._place, numbers))
        if others_are_numbers:
            places = sorted(set(range(len(self.header))) - set(map(self._place, texts)))
        sample = source.sample[: 1 + _SAMPLE_CELLS // (len(places) or 1)]
        shown = marks_shown(tidy(row[place]) for row in sample for place in places if place < len(row))
        by_format = source.separator == "," and "," not in shown
        known = by_format if source.point_is_decimal is None else source.point_is_decimal
        self._convention = Convention(decimal, known, shown)
        self._pandas_mark = "," if shown == {","} and source.separator != "," else "."
        self._texts: dict[int, pd.Series] = {}
        # Elsewhere pandas may try numbers, which is fast; `numbers` checks what it made of them.
        self._cells = self._read({place: self._text_dtype(place) for place in map(self._place, texts)})
        if (empty := self._empty_rows()).any():
            self._cells = self._cells[~empty]
        if self._cells.empty:
            raise ValueError(f"{path} has no rows below its header (row {source.header_row})")
        self._refuse_long_rows()
        self._refuse_totals_row()

    def find(self, name: str) -> str | None:
        """A column's name as the header spells it."""
        return self._names.find(name)

    def stack(self, groups: Sequence[str], by: str, name: str) -> None:
        """Put columns of observations below each other as `name`. Each ends at its last filled cell."""
        parts = []
        for group in groups:
            column = self._text(self._place(group)).astype(object)
            filled = np.flatnonzero(~_is_blank(column.array))
            if not len(filled):
                raise ValueError(f"column {group!r} has no values below row {self.source.header_row}")
            column = column.iloc[: filled[-1] + 1].add_suffix(f" of {group!r}")
            parts.append(pd.DataFrame({0: group, 1: column}))
        self.header, self._names, self._cells = [by, name], Names([by, name]), pd.concat(parts)

    def all_text(self) -> list[list[str]]:
        """The cells of each column, as they stand."""
        cells = self._read(object).reindex(self._cells.index)
        return [cells[place].to_numpy(na_value="").tolist() for place in range(len(self.header))]

    def labels(self, name: str, match_case: bool) -> pd.Series:
        """Names that nobody has declared, such as groups. Only an empty cell is missing."""
        column = self._convert(name, lambda texts, where: [text or None for text in texts])
        if not match_case:
            refuse_look_alikes(column)
        return column

    def levels(self, name: str, levels: Names) -> pd.Series:
        """Declared levels. Other text stays for the library to report, unless it says "missing"."""

        def level(text: str) -> str | None:
            return levels.find(text) or (None if text.lower() in MISSING else text)

        return self._convert(name, lambda texts, where: list(map(level, texts)))

    def numbers(self, name: str, masses: bool = False, sizes_matter: bool = False) -> pd.Series:
        """Exact masses; or outcomes, which may be floats as long as that keeps their order."""

        def read(texts: list[str], where: Callable[[int], str]) -> list[Any]:
            return read_numbers(texts, where, self._convention, masses, sizes_matter)

        place = self._place(name)
        kind = self._cells[place].dtype.kind
        if kind in "iu" or (kind == "f" and not masses and self._floats_will_do(place, read)):
            return self._cells[place].rename(name)
        return self._convert(name, read)

    def amounts(self, name: str, exact: bool) -> pd.Series:
        """Numbers in every row, which may be fractions. Unless they must be `exact`, floats will do."""
        column = self._cells[self._place(name)]
        is_ready = not exact and column.dtype.kind == "f" and self._has_known_mark()
        return self.filled(column.rename(name) if is_ready else self.numbers(name, masses=True))

    def floats(self, name: str) -> pd.Series:
        """Measurements whose sizes matter, and not only their order. NaN where one is missing."""

        def read(texts: list[str], where: Callable[[int], str]) -> list[Any]:
            numbers = read_numbers(texts, where, self._convention, ratios=False, sizes_matter=True)
            scale = 100 if any(text.endswith("%") for text in texts) else 1
            return [
                None if number is None else float(Decimal(cast(Decimal, number)) / scale)
                for number in numbers
            ]

        column = self._cells[self._place(name)]
        if column.dtype.kind in "iu" or (column.dtype.kind == "f" and self._has_known_mark()):
            return column.astype(float).rename(name)
        return self._convert(name, read).astype(float)

    def holds_numbers(self, name: str) -> bool:
        """Whether any cell of a column is a number."""
        cells = self._cells[self._place(name)]
        if cells.dtype.kind in "iuf":
            return bool(cells.notna().any())
        return any(looks_like_number(tidy(str(cell))) for cell in cells.unique())

    def filled(self, column: pd.Series) -> pd.Series:
        if column.hasnans:
            raise ValueError(
                f"{self.path}, row {column.isna().idxmax()}, column {column.name!r}: the value is missing"
            )
        return column

    def is_in_percent(self, name: str) -> bool:
        """Whether a column's numbers have the % sign, which `numbers` drops."""
        column = self._cells[self._place(name)]
        return column.dtype.kind not in "iuf" and any("%" in str(cell) for cell in column.unique())

    def _place(self, name: str) -> int:
        found = self.find(name) or name
        if self.header.count(found) != 1:
            raise ValueError(f"{self.path} has more than one column named {name!r}; rename one")
        return self.header.index(found)

    def _text_dtype(self, place: int) -> object:
        """Few distinct words are read fastest as categories, but pandas turns digits into numbers."""
        seen = {"".join(row[place : place + 1]) for row in self.source.sample}
        return "category" if len(seen) < 100 and any(map(str.isalpha, "".join(seen))) else object

    def _text(self, place: int) -> pd.Series:
        column = self._cells[place]
        values = column.cat.categories if column.dtype == "category" else column
        is_text = pd.api.types.infer_dtype(values) in ("string", "empty")
        if is_text or column.isna().all():
            return column
        if place not in self._texts:
            self._texts[place] = self._read(object, [place]).loc[self._cells.index, place]
        return self._texts[place]

    def _convert(self, name: str, convert: Conversion) -> pd.Series:
        column = self._text(self._place(name))
        codes, texts = column.factorize()
        values = convert(
            list(map(tidy, texts.tolist())),
            lambda code: f"{self.path}, row {column.index[np.argmax(codes == code)]}, column {name!r}",
        )
        merged, distinct = pd.factorize(np.array([*values, None], object))  # code -1 is empty
        cells = pd.Categorical.from_codes(merged[codes], pd.Index(distinct, object))
        return pd.Series(cells, column.index, name=name)

    def _read(self, dtype: Any, only: list[int] | None = None) -> pd.DataFrame:
        source = self.source
        try:
            cells = pd.read_csv(
                io.BytesIO(source.body),
                sep=source.separator,
                decimal=self._pandas_mark,
                names=range(self._width),
                dtype=dtype,
                usecols=only and only.__contains__,
                keep_default_na=False,
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
        except UnicodeDecodeError:
            raise not_utf8(self.path) from None
        except pd.errors.ParserError as error:
            if line := re.search(r"fields in line (\d+)", str(error)):
                raise self._too_long(source.header_row + int(line[1])) from None
            if row := re.search(r"inside string starting at row (\d+)", str(error)):
                opened = source.header_row + 1 + int(row[1])
                raise ValueError(f"row {opened} of {self.path} never closes its quote") from None
            raise ValueError(f"{self.path} cannot be read as a table: {error}") from None
        cells.index += source.header_row + 1
        return cells

    def _empty_rows(self) -> np.ndarray:
        empty = np.ones(len(self._cells), bool)
        by_cost = sorted(
            self._cells.items(), key=lambda item: (item[1].dtype.kind == "O", item[1].dtype != "category")
        )
        for _, column in by_cost:
            empty[empty] = _is_blank(column.array[empty])
        return empty

    def _refuse_long_rows(self) -> None:
        for place in range(len(self.header), self._width):
            for row in self._cells.index[~_is_blank(self._cells[place].array)][:1]:
                raise self._too_long(row)

    def _too_long(self, row: int) -> ValueError:
        return ValueError(
            f"row {row} of {self.path} has more cells than the header; "
            f"put quotes around any value that contains {self.source.separator!r}"
        )

    def _refuse_totals_row(self) -> None:
        for name, (_, column) in zip(self.header, self._cells.items(), strict=False):
            cell = column.iloc[-1]
            if loosely(str(cell)) in TOTALS and (column == cell).sum() == 1:
                raise ValueError(
                    f"row {column.index[-1]}, column {name!r}: {cell!r} looks like a row of totals, "
                    "which would be counted as data; delete the row, or rename it if it is data"
                )

    def _has_known_mark(self) -> bool:
        """Whether pandas was given the one decimal mark that the file can have."""
        return self._convention.mark == self._pandas_mark

    def _floats_will_do(self, place: int, read: Conversion) -> bool:
        """Whether pandas read the first rows as we would, and tied no two different numbers."""
        column, first = self._cells[place], self.source.header_row + 1
        sample = column.loc[: first + len(self.source.sample) - 1].dropna()
        try:
            ours = read([tidy(self.source.sample[row - first][place]) for row in sample.index], str)
            as_floats = np.array(ours, float)
        except (OverflowError, ValueError):
            return False
        shows_decimal_mark = self._convention.point_is_decimal or (sample != sample.round()).any()
        if not shows_decimal_mark or not np.array_equal(as_floats, sample):
            return False
        if len(set(ours)) > sample.nunique():
            return False
        ordered = np.sort(column)
        return bool((ordered[1:] != ordered[:-1]).all()) or self._numbers_are_short

    @cached_property
    def _numbers_are_short(self) -> bool:
        """Floats keep apart all numbers of up to 15 digits, with exponents of up to two."""
        marks = b"+-.,".replace(self.source.separator.encode(), b"")
        shapes = self.source.body.translate(_ALL_DIGITS_ALIKE, marks)
        return b"0" * 16 not in shapes and b"e000" not in shapes


def _is_blank(cells: Any) -> np.ndarray:
    if cells.dtype.kind != "O":
        return cells.isna()
    codes, texts = cells.factorize()
    return np.array([not str(text).strip() for text in texts] + [True])[codes]


def refuse_look_alikes(column: pd.Series) -> None:
    """Whether "Control" and "control" are one name or two is not ours to guess."""
    if alike := Names(column.dropna().unique()).look_alikes():
        first, second = (f"{name!r} (row {(column == name).idxmax()})" for name in alike[:2])
        raise ValueError(
            f"column {column.name!r} has both {first} and {second}; spell them alike, "
            "or pass --match-case if they are different"
        )
