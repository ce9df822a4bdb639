"""A table of plain strings, and its text in each format."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from exacthmm.errors import one_of
from exacthmm.render.escaping import for_csv, for_html, for_latex, for_markdown, visible

FORMATS = ("text", "markdown", "latex", "csv", "html")

# tabulate's name for each format, what escapes a cell, and where the caption goes.
_STYLES: dict[str, tuple[str, Callable[[str], str], str]] = {
    "text": ("simple", visible, "{caption}\n{table}"),
    "markdown": ("github", for_markdown, "{caption}\n\n{table}"),
    "latex": ("latex_raw", for_latex, "\\noindent {caption}\\par\\nopagebreak\\smallskip\n{table}"),
    "html": ("unsafehtml", for_html, "{table}"),
}
_STARTS_A_MARKDOWN_BLOCK = re.compile(r"^\s*([0-9]+(?=[.)])|(?=[-+#]))")


@dataclass(frozen=True)
class Table:
    """Every cell is the text to show; none is parsed as a number or as markup."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""


def render_table(table: Table, format: str = "text") -> str:
    """The table with its caption (CSV has none), without a final newline."""
    one_of(FORMATS, "format", format)
    if format == "csv":
        text = io.StringIO()
        rows = (map(for_csv, row) for row in (table.header, *table.rows))
        csv.writer(text, lineterminator="\n").writerows(rows)
        return text.getvalue().removesuffix("\n")
    _, escape, captioned = _STYLES[format]
    body = tabulated(
        [escape(name) for name in table.header],
        [[escape(cell) for cell in row] for row in table.rows],
        format,
    )
    if format == "html":
        return with_caption(body, table.caption)
    if not table.caption:
        return body
    caption = escape(table.caption)
    if format == "markdown":
        caption = _STARTS_A_MARKDOWN_BLOCK.sub(r"\1\\", caption, count=1)
    return captioned.format(caption=caption, table=body)


def with_caption(html: str, caption: str) -> str:
    """In HTML the caption goes inside the table."""
    inside = f"\n<caption>{for_html(caption)}</caption>" if caption else ""
    return f"<table>{inside}{html.removeprefix('<table>')}"


def tabulated(header: Sequence[str], rows: Sequence[Sequence[str]], format: str) -> str:
    """A table whose cells are already in the format's markup."""
    from tabulate import tabulate

    # Without rows, tabulate would declare a LaTeX table of no columns.
    rows = rows or [[""] * len(header)]
    return str(tabulate(rows, header, _STYLES[format][0], disable_numparse=True))
