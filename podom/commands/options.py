"""Options that several commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


class Missing(StrEnum):
    error = "error"
    drop = "drop"
    worst = "worst"


class Order(StrEnum):
    strong = "strong"
    weak = "weak"
    weak_star = "weak*"


TableFile = Annotated[
    str, Argument(metavar="TABLE", help="A CSV, TSV or xlsx file, or - for standard input.")
]
Outcomes = Annotated[
    list[str],
    Option(
        "--outcome",
        help="COL (higher is better), COL:min, or 'COL:worst<...<best'. Repeat it for several outcomes.",
    ),
]
PosetFiles = Annotated[
    list[str] | None,
    Option(
        "--poset", metavar="FILE", help="A table with the columns worse and better that orders one outcome."
    ),
]
WhenMissing = Annotated[
    Missing, Option(case_sensitive=False, help="What to do with a row that lacks an outcome.")
]
Sheet = Annotated[str | None, Option(help="The sheet of a workbook, if several would fit.")]
DecimalMark = Annotated[
    str | None, Option(metavar="MARK", help="The decimal mark, . or , if the table leaves it open.")
]
MatchCase = Annotated[bool, Option("--match-case", help="Take names such as Aa and aa as different.")]
Plot = Annotated[Path | None, Option(metavar="FILE", help="Draw a picture: .png, .svg or .pdf.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON instead of a report.")]


@contextmanager
def advice_for_the_command() -> Iterator[None]:
    """The library's messages name its arguments; here they should name options."""
    from posets.tables.columns import MissingValue

    try:
        yield
    except MissingValue as error:
        raise ValueError(f"{error.args[0]}; fill it in, or pass --missing drop or --missing worst") from None
