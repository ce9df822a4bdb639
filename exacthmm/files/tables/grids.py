"""Cuts a pasted table into cells: Markdown, LaTeX, CSV, TSV, semicolons or aligned text."""

import csv
import re
from collections.abc import Iterable, Sequence

from exacthmm import limits
from exacthmm.core.numbers.printed import is_number
from exacthmm.errors import InputError, quoted
from exacthmm.files.tables.aligned import aligned_rows
from exacthmm.files.tables.cells import TextCell, holds_values, is_corner, is_value, without_markup

Grid = list[list[TextCell]]  # rectangular
Line = tuple[int, str]

_RULE = re.compile(r"[-=+|:\s─━═┌┐└┘├┤┬┴┼╭╮╰╯╞╡╪]*+")
_CAPTION = re.compile(
    r"\W{0,8}(table|tab\.|figure|fig\.|source:|note:)(?!\w).*|#.*|sep=.|\w+ ?=", re.IGNORECASE
)
_COMMON_FACTOR = re.compile(
    r"(?P<percent>[(\[](?:in )?\\?%[)\]]|\bin (?:\\?%|per ?cent))"
    r"|[(\[]\$?(?:[×x*]|\\times) ?10[^)\]\n]{0,12}[)\]]|\b1\.0e[-+]\d+ \* *$",
    re.MULTILINE,
)
_ARRAY_SYNTAX = re.compile(r"\b[A-Za-z]\w*+\(|\b(?:dtype|grad_fn)=[\w.<>]+|[\[\](),]")
_R_INDEX = re.compile(r"(?<!\S)\[,?\d+,?\](?!\S)")
_LATEX_LAYOUT = re.compile(
    r"(?<![\\\d])(?<!\d )%.*|\\begin\{(?:tabular|array)\}(?:\[\w\])?\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|\\(?:begin|end)\{\w+\*?\}(?:\[[\w!]+\])?|\\(?:caption|label)\{.*\}|(?<!\\)\\[\[\]]|\$\$"
    r"|\\(?:hline|toprule|midrule|bottomrule|centering|small|left[(\[]|right[)\]])"
    r"|\\c(?:line|midrule)(?:\(\w+\))?\{[^{}]*\}"
)
_LATEX_SPAN = re.compile(r"\\multicolumn\{(\d{1,3})\}\{[^{}]*\}\{(.*)\}")


def read_grid(text: str, first_line: int, names: Iterable[object] = ()) -> Grid:
    """The cells of a table, without rules, captions and empty rows or columns.

    `names` are the labels that it may hold, which matters where they contain spaces or markup.
    """
    known = {str(name) for name in names}
    _require_no_common_factor(text, first_line)
    text = _without_array_syntax(text)
    lines = [
        (number, line.rstrip(" \r")) for number, line in enumerate(text.split("\n"), first_line)
    ]
    lines = [(number, line) for number, line in lines if not _is_decoration(line, known)]
    while len(lines) > 1 and _is_title(lines[0][1], known):
        del lines[0]
    rows = [
        [TextCell(without_markup(text, known), number) for text in row]
        for number, row in _split(lines, known)
    ]
    rows = [row for row in rows if any(cell.text for cell in row)]
    width = max(map(len, rows), default=0)
    limits.require(width * len(rows), limits.PARAMETERS, "the number of cells in a table")
    if _lacks_corner(rows, width):
        rows[0].insert(0, TextCell("", rows[0][0].line))
    padded = [row + [TextCell("", row[0].line) for _ in range(width - len(row))] for row in rows]
    return transposed([lane for lane in transposed(padded) if any(cell.text for cell in lane)])


def transposed(grid: Grid) -> Grid:
    return [list(lane) for lane in zip(*grid, strict=True)]


def _lacks_corner(rows: Grid, width: int) -> bool:
    """Whether the header has no cell above the labels of the rows."""
    if len(rows) < 2 or len(rows[0]) != width - 1:
        return False
    first = rows[0][0].text
    return bool(first) and not is_number(first) and not is_corner(first)


def _require_no_common_factor(text: str, first_line: int) -> None:
    """A heading such as `(%)` or `(×10^-3)` changes what every number under it means."""
    factor = _COMMON_FACTOR.search(text)
    if factor and not (factor["percent"] and re.search(r"\d ?\\?%", text)):
        raise InputError(
            f"{quoted(factor[0].strip())} scales the table's numbers; write it into each of them, "
            "as in 73% or 3.0e-2",
            line=first_line + text.count("\n", 0, factor.start()),
        )


def _without_array_syntax(text: str) -> str:
    """Blank out what NumPy, PyTorch and R print around the numbers, keeping the alignment."""
    pattern = _ARRAY_SYNTAX if re.match(r"\s*+(\w+\()?\[\s*+\[", text) else _R_INDEX
    return pattern.sub(lambda syntax: " " * len(syntax[0]), text)


def _is_title(line: str, known: set[str]) -> bool:
    """Words such as `Exercise 2, part b`, which may hold a comma or be as many as the columns."""
    if not re.fullmatch(r"\s*+[A-Z][a-z]++(?:,? \w++)++[.:]?", line):
        return False
    first, *rest = re.findall(r"\w+", line.lower())
    names = {name.lower() for name in known}
    prose = [word for word in rest if word.isalpha() and len(word) > 2]
    is_name = (
        first in names or is_corner(first) or any(w in n.split() for n in names for w in prose)
    )
    return bool(prose) and not is_name and not any(word.title() in line for word in prose)


def _is_decoration(line: str, known: set[str]) -> bool:
    line = line.strip()
    if line.split(maxsplit=1)[:1] and re.split(r"[\s,;|&]+", line.strip("| "))[0] in known:
        return False
    return bool(_RULE.fullmatch(line) or _CAPTION.fullmatch(line))


def _split(lines: Sequence[Line], known: set[str]) -> list[tuple[int, list[str]]]:
    def usual(pattern: str) -> bool:
        last = [line for _, line in lines[-2:]]
        return 2 * sum(bool(re.search(pattern, line)) for _, line in lines) > len(lines) or (
            len(last) == 2 and all(re.search(pattern, line) for line in last)
        )

    if any(re.search(r"\\begin\{|&.*\\\\", line) for _, line in lines) or usual(r"\s&\s"):
        return _tidied(_latex_rows(lines), known)
    if usual(r"^\s*[|│]|\s[|│]\s|\d[|│]"):
        return _tidied([(number, _markdown_cells(line)) for number, line in lines], known)
    for delimiter in "\t;,":
        if usual(delimiter + r"(?!\s*$)") and (delimiter != "," or _commas_separate(lines)):
            return _tidied([(n, _delimited(line, delimiter, n)) for n, line in lines], known)
    return aligned_rows(lines, known)


def _run_together(cell: str, known: set[str]) -> list[str] | None:
    """The cells within one that was typed with another separator, such as `B 0.1 0.104`."""
    words = re.split(r"[\s;|&,]+" if "." in cell else r"[\s;|&]+", cell.strip())
    several = any(map(is_value, words[1:])) and not is_number(cell)
    return words if several and holds_values(words, known) else None


def _tidied(rows: list[tuple[int, list[str]]], known: set[str]) -> list[tuple[int, list[str]]]:
    """Read rows that were typed with another separator, and drop prose above and below."""
    width = max((len(cells) for _, cells in rows), default=0)
    for index, (number, cells) in enumerate(rows):
        apart = [word for cell in cells for word in _run_together(cell, known) or [cell]]
        if len(apart) not in (len(cells), width):
            raise InputError(
                "a cell of this row holds several numbers; separate them as in the other rows",
                line=number,
            )
        rows[index] = number, apart

    def is_prose(cells: list[str]) -> bool:
        return not any(cell.strip() for cell in cells[1:]) and not is_number(cells[0])

    while len(rows) > 1 and is_prose(rows[0][1]):
        rows = rows[1:]
    while len(rows) > 1 and is_prose(rows[-1][1]) and len(rows[-1][1][0].split()) > 2:
        rows = rows[:-1]
    return rows


def _latex_rows(lines: Sequence[Line]) -> list[tuple[int, list[str]]]:
    rows = []
    for number, line in lines:
        for row in re.split(r"\\\\(?:\[[^\]]{0,20}\])?", _LATEX_LAYOUT.sub("", line)):
            cells = []
            for cell in re.split(r"(?<!\\)&", row) if row.strip() else ():
                span = _LATEX_SPAN.fullmatch(cell.strip())
                cells += [span[2]] + [""] * (int(span[1]) - 1) if span else [cell]
            if cells:
                rows.append((number, [re.sub(r"\\([&_#])", r"\1", cell) for cell in cells]))
    return rows


def _markdown_cells(line: str) -> list[str]:
    line = line.strip().replace("│", "|").removeprefix("|")
    line = line if line.endswith("\\|") else line.removesuffix("|")
    cells = re.split(r"(?<!\\)\|", line)
    return [re.sub(r"\\([|*_<>&#`\[\]$~])", r"\1", cell) for cell in cells]


def _delimited(line: str, delimiter: str, number: int) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"this row cannot be read ({error}); retype it", line=number) from None


def _commas_separate(lines: Sequence[Line]) -> bool:
    """Or else they are decimal commas, or part of a label, in columns set apart by spaces."""
    rows = [line.strip() for _, line in lines if "," in line]
    if any(re.search(r"\d\s+[-+−.]?\d", row) for row in rows[-2:]):
        return False
    return any(re.search(r"(?<!\d),|,(?!\d)|\.", row) or " " not in row for row in rows)
