"""Paragraphs and numbers for the reports."""

import math
import shutil
import sys
import textwrap
from fractions import Fraction
from typing import Any

from posets.text import decimal

MAX_WIDTH = 100


def wrap(text: str, indent: str = "") -> list[str]:
    """Break a paragraph into lines for a terminal; for a file or a pipe it stays whole."""
    if not sys.stdout.isatty():
        return [indent + text]
    width = min(MAX_WIDTH, shutil.get_terminal_size().columns)
    return textwrap.wrap(
        text, width, initial_indent=indent, subsequent_indent=" " * len(indent), break_on_hyphens=False
    )


def figure(value: Any) -> str:
    """Six digits and, where it is short and says more, the exact fraction."""
    if not isinstance(value, Fraction):
        return f"{value:.6g}" if isinstance(value, float) else str(value)
    digits = decimal(value, 6)
    return (
        f"{digits} ({value})"
        if value.denominator < 10**5 and value.numerator < 10**9 and Fraction(digits) != value
        else digits
    )


def for_json(value: Any) -> float | None:
    """JSON has no infinity."""
    return (
        None
        if value is None or not abs(value) < math.inf or abs(value) > sys.float_info.max
        else float(value)
    )
