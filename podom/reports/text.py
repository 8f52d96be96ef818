"""Paragraphs for the reports."""

import shutil
import sys
import textwrap

MAX_WIDTH = 100


def wrap(text: str, indent: str = "") -> list[str]:
    """Break a paragraph into lines for a terminal; for a file or a pipe it stays whole."""
    if not sys.stdout.isatty():
        return [indent + text]
    width = min(MAX_WIDTH, shutil.get_terminal_size().columns)
    return textwrap.wrap(
        text, width, initial_indent=indent, subsequent_indent=" " * len(indent), break_on_hyphens=False
    )
