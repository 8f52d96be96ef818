"""Numbers as people type them, read exactly."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

Number = int | Decimal | Fraction
MISSING = frozenset({"", "na", "n/a", "nan", "null", "#n/a", "<na>", "."})


def _pattern(mark: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '\u2019\u00a0\u202f]\d{{3}})+"
    return re.compile(rf"[+-]?((\d+|{grouped})([{mark}]\d*)?|[{mark}]\d+)(e[+-]?\d{{1,3}})?|[+-]?inf(inity)?")


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PLAIN = {
    ".": str.maketrans("", "", ", '\u2019\u00a0\u202f"),
    ",": str.maketrans(",", ".", ". '\u2019\u00a0\u202f"),
}
_RATIO = re.compile(r"-?\d+/0*[1-9]\d*")


class NotANumber(ValueError):
    """A text that is no number under any convention."""


def read_numbers(
    texts: Sequence[str], where: Callable[[int], str], mark: str | None, point_is_decimal: bool, ratios: bool
) -> list[Number | None]:
    """The numbers of one column, None where one is missing.

    The whole column follows one convention: `mark`, or else the only decimal mark that fits every
    cell. `point_is_decimal` says that the file's format leaves no doubt about 1.234.
    """
    numbers: list[Number | None] = [None] * len(texts)
    cells = {
        k: cell
        for k, text in enumerate(texts)
        if (cell := text.lower().replace("\u2212", "-")) not in MISSING
    }
    if any(cell.endswith("%") for cell in cells.values()):
        for k, cell in cells.items():
            if not cell.endswith("%") and cell.strip("0.,"):
                raise ValueError(f"{where(k)}: {texts[k]!r} has no % sign, but other values in the column do")
        cells = {k: cell.removesuffix("%").rstrip() for k, cell in cells.items()}
    for k in [k for k, cell in cells.items() if ratios and _RATIO.fullmatch(cell)]:
        numbers[k] = Fraction(cells.pop(k))
    mark = mark or _decimal_mark(cells, where, point_is_decimal)
    for k, cell in cells.items():
        if not _PATTERNS[mark].fullmatch(cell):
            if any(pattern.fullmatch(cell) for pattern in _PATTERNS.values()):
                raise ValueError(
                    f"{where(k)}: {texts[k]!r} does not use the decimal mark {mark!r} of its column"
                )
            raise NotANumber(f"{where(k)}: {texts[k]!r} is not a number")
        number = Decimal(cell.translate(_TO_PLAIN[mark]))
        numbers[k] = int(number) if number.is_finite() and number == number.to_integral() else number
    return numbers


def _decimal_mark(cells: dict[int, str], where: Callable[[int], str], point_is_decimal: bool) -> str:
    doubtful = []
    for k, cell in cells.items():
        if "." in cell or "," in cell:
            fitting = [mark for mark, pattern in _PATTERNS.items() if pattern.fullmatch(cell)]
            if "." in fitting and (len(fitting) == 1 or (point_is_decimal and "," not in cell)):
                return "."
            doubtful.append((k, fitting))
    if any(fitting == [","] for _, fitting in doubtful):
        return ","
    for k, fitting in doubtful:
        # If every cell is like 1.234, both readings give the same order and the same shares.
        if fitting and ("," in cells[k] or len(doubtful) < len(cells)):
            raise ValueError(
                f"{where(k)}: {cells[k]!r} may have a decimal mark or a thousands separator; "
                "name the decimal mark with --decimal . or --decimal ,"
            )
    return "."
