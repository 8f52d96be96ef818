"""Finding a square of numbers in a file, with whatever names stand above it and beside it."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from typing import NamedTuple

from podom.reading import source
from podom.reading.numbers import MISSING, looks_like_number
from podom.reading.spelling import TOTALS, Names, loosely, tidy

MAX_STATES = 5000
_SAMPLE = 12  # cells at each end of a row


class Grid(NamedTuple):
    cells: list[list[str]]  # its columns are in the order of its rows
    names: list[str] | None
    row_numbers: list[int]  # as in a spreadsheet
    point_is_decimal: bool


def find_grid(data: bytes, path: str, sheet: str | None) -> Grid:
    with source.read_as_text(path):
        if data.startswith(source.WORKBOOK_STARTS):
            (data, point_is_decimal), separator = _choose_sheet(data, path, sheet), ","
        else:
            separator = max(source.SEPARATORS + " ", key=lambda mark: _score(data, mark))
            point_is_decimal = separator == ","
        rows = {}
        for number, row in enumerate(_split(data, separator), start=1):
            if any(map(str.strip, row)):
                rows[number] = row
            if len(row) > MAX_STATES + 100 or len(rows) > MAX_STATES + 100:
                raise ValueError(
                    f"a table may hold up to {MAX_STATES:,} states; save {path} in Matrix Market format"
                )
    numeric = [number for number, row in rows.items() if _is_numeric(row)]
    if not numeric:
        raise ValueError(f"{path} holds no rows of numbers")
    # A row of the matrix with a word in it must not pass for a title or a note.
    above = [row for number, row in rows.items() if number < numeric[0]]
    numbers = [n for n, row in rows.items() if numeric[0] <= n and (n <= numeric[-1] or _filled(row) > 1)]
    header, body = above[-1] if above else [], [rows[number] for number in numbers]
    return _arranged(header, body, numbers, path)._replace(point_is_decimal=point_is_decimal)


def _split(data: bytes, separator: str) -> Iterator[list[str]]:
    lines = source.text_lines(data)
    return source.split_rows(map(str.strip, lines) if separator == " " else lines, separator)


def _counts(row: list[str]) -> tuple[int, int]:
    """How many of a row's outer cells are numbers, and how many are words."""
    places = range(len(row))
    ends = (islice((k for k in side if row[k].strip(" -\u2013")), _SAMPLE) for side in (places, places[::-1]))
    cells = [tidy(row[place]) for place in set(chain(*ends))]
    kinds = [looks_like_number(cell) or cell.lower() in MISSING for cell in cells]
    return sum(kinds), len(kinds) - sum(kinds)


def _is_numeric(row: list[str]) -> bool:
    numbers, words = _counts(row)
    return numbers >= max(words, 1)


def _filled(row: list[str]) -> int:
    return sum(map(bool, map(str.strip, row)))


def _score(data: bytes, separator: str) -> int:
    with suppress(csv.Error):  # a wrong separator can make a cell too long
        return sum(
            max(2 * numbers - words, 0) * (numbers >= words)
            for numbers, words in map(_counts, islice(_split(data, separator), 30))
        )
    return 0


def _choose_sheet(data: bytes, path: str, sheet: str | None) -> tuple[bytes, bool]:
    sheets = dict(source.sheets_as_csv(data, path, sheet))
    fitting = [name for name, each in sheets.items() if _score(each.text, ",") > 4]
    if len(fitting) > 1:
        raise ValueError(f"the sheets {fitting} of {path} all hold numbers; choose one with --sheet")
    return max(sheets.values(), key=lambda each: _score(each.text, ","))


def _arranged(header: list[str], body: list[list[str]], numbers: list[int], path: str) -> Grid:
    """Names that are numbers show only in the shape: a row or a column too many, or an empty corner."""
    if _is_total(next(filter(str.strip, body[-1]))) and len(body) > 1:
        body, numbers = body[:-1], numbers[:-1]
    if _is_header(body):
        header, body, numbers = body[0], body[1:], numbers[1:]
    if _filled(header) >= len(body) and all(len(row) > len(header) and not row[-1].strip() for row in body):
        body = [row[:-1] for row in body]  # a separator after the last number
    size, width = len(body), max(map(len, body))
    body = [row + [""] * (width - len(row)) if len(row) < width else row for row in body]
    worded = [column for column in range(width) if _has_words(body, column)]
    header = _over_columns(list(map(tidy, header)), width, size)
    columns = [column for column in range(width) if column not in worded and not _is_total(header[column])]
    for column in columns[::-1]:  # margins; within the square, an empty cell is 0
        if len(columns) > size and not header[column] and not any(row[column].strip() for row in body):
            columns.remove(column)
    are_laws = all(_total(row) == 1 for row in body[:2])
    if not worded and len(columns) == size + 1 and not are_laws:
        worded = [columns.pop(0)] if _could_name([tidy(row[columns[0]]) for row in body]) else []
    side, top = [tidy(row[worded[0]]) for row in body if worded], [header[column] for column in columns]
    if len(columns) != size:
        lacking = [name for name in top if side and name and not Names(side).find(name)]
        raise ValueError(
            f"the matrix in {path} is not square: rows {numbers[0]} to {numbers[-1]} hold {size:,} rows of "
            f"{len(columns):,} numbers" + (f"; {lacking[0]!r} has no row" if 0 < len(lacking) < size else "")
        )
    if side and any(top):
        columns = [columns[place] for place in _column_order(side, top, path)]
    cells = body if columns == list(range(width)) else [[row[column] for column in columns] for row in body]
    return Grid(cells, side or (top if all(top) else None), numbers, False)


def _over_columns(header: list[str], width: int, size: int) -> list[str]:
    """The header's cell over each column. R writes none for the corner, and a title is no header."""
    if _filled(header) < size or len(header) < width - 1 or any(header[width:]):
        return [""] * width
    return header[:width] if len(header) >= width else ["", *header]


def _is_total(cell: str) -> bool:
    return loosely(cell) in TOTALS | {"sum"}


def _has_words(body: list[list[str]], column: int) -> bool:
    """Names or remarks, rather than numbers with a slip among them."""
    numbers, words = _counts([row[column] for row in body[: 2 * _SAMPLE]])
    return words > numbers


def _is_header(body: list[list[str]]) -> bool:
    """Whether a first row of numbers names the columns."""
    top = [tidy(cell) for cell in body[0] if cell.strip()]
    names = top[1:] if len(top) == len(body) else top
    if len(body) < 2 or len(names) != len(body) - 1 or not _could_name(names):
        return False
    if len(top) == len(body):  # the corner is filled
        return not looks_like_number(top[0]) and not Names([top[0]]).find(names[0]) and len(names) > 1
    return names == ["0", "1"] or _total(names) != 1


def _could_name(cells: list[str]) -> bool:
    """Distinct, and no row or column of chances."""
    values = list(map(loosely, cells))
    chances = [value for value in values if isinstance(value, Decimal) and 0 <= value <= 1]
    are_chances = len(chances) == len(values) and any(0 < value < 1 for value in chances)
    return (
        all(cells)
        and len(set(values)) == len(values)
        and not are_chances
        and not any(set("/%") & set(cell) for cell in cells)
    )


def _total(cells: list[str]) -> Decimal | int:
    return sum(value for value in map(loosely, cells) if isinstance(value, Decimal))


def _column_order(side: list[str], top: list[str], path: str) -> Sequence[int]:
    """Where the column of each row is. Names with nothing in common, such as 1 and V1, go by position."""
    places, names = {name: place for place, name in enumerate(top)}, Names(top)
    found = list(map(names.find, side))
    if side == top or not any(found):
        return range(len(top))
    uses = Counter(found)
    for name, match in zip(side, found, strict=True):
        if match is None or uses[match] > 1:
            raise ValueError(
                f"the row {name!r} of {path} needs one column of that name; the columns are {top[:30]}"
            )
    return [places[str(match)] for match in found]
