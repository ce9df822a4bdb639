"""Cuts a pasted table into cells: Markdown, LaTeX, CSV, TSV, semicolons or aligned text."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from exacthmm import limits
from exacthmm.core.printed import is_number
from exacthmm.errors import InputError


@dataclass(frozen=True, eq=False)
class Cell:
    """A cell's text without its markup. Cells are equal only to themselves."""

    text: str
    line: int


Grid = list[list[Cell]]  # rectangular
Line = tuple[int, str]

_BLANK = re.compile(r"|\?+|[-–—_.…·]+|\\[lc]?dots|n/a", re.IGNORECASE)
_RULE = re.compile(r"[-=+|:\s─━═┌┐└┘├┤┬┴┼╭╮╰╯╞╡╪]*+")
_CAPTION = re.compile(
    r"\W{0,8}(table|tab\.|figure|fig\.|source:|note:)(?!\w).*|#.*|sep=.", re.IGNORECASE
)
_LATEX_LAYOUT = re.compile(
    r"(?<![\\\d])(?<!\d )%.*|\\begin\{(?:tabular|array)\}(?:\[\w\])?\{(?:[^{}]|\{[^{}]*\})*\}"
    r"|\\(?:begin|end)\{\w+\*?\}(?:\[[\w!]+\])?|\\(?:caption|label)\{.*\}|(?<!\\)\\[\[\]]|\$\$"
    r"|\\(?:hline|toprule|midrule|bottomrule|centering|small|left[(\[]|right[)\]])"
    r"|\\c(?:line|midrule)(?:\(\w+\))?\{[^{}]*\}"
)
_LATEX_SPAN = re.compile(r"\\multicolumn\{(\d{1,3})\}\{[^{}]*\}\{(.*)\}")
_LATEX_STYLE = re.compile(
    r"\\(?:textcolor\{\w+\}|text(?:bf|it|tt|rm|sc|sf)?|math(?:bf|it|rm|tt|sf)|emph|underline"
    r"|boldsymbol|bm|boxed|fbox|num)\s*\{((?:[^{}]|\{[^{}]*\})*)\}"
)
_LATEX_SWITCH = re.compile(r"\\(?:bf(?:series)?|boldmath|it|(?:cell)?color\{[^{}]*\})(?![a-z])")
_EMPHASIS = re.compile(r"(\*\*|__|[*_`$]|<b>|<strong>)(.+?)(?:\1|</b>|</strong>)")
_WORD = r"\S+(?: ?[×·*x] ?10\S+| \\(?:times|cdot) 10\S+| %| = \S+)*"


def is_blank(text: str) -> bool:
    """Whether a cell is left empty, or open for the reader to fill."""
    return _BLANK.fullmatch(text) is not None


def read_grid(text: str, first_line: int, names: Iterable[object] = ()) -> Grid:
    """The cells of a table, without rules, captions and empty rows or columns.

    `names` are the labels that it may hold, which matters where they contain spaces or markup.
    """
    known = {str(name) for name in names}
    lines = [
        (number, line.rstrip(" \r")) for number, line in enumerate(text.split("\n"), first_line)
    ]
    lines = [(number, line) for number, line in lines if not _is_decoration(line, known)]
    rows = [
        [Cell(_without_markup(text, known), number) for text in row]
        for number, row in _split(lines, known)
    ]
    rows = [row for row in rows if any(cell.text for cell in row)]
    width = max(map(len, rows), default=0)
    limits.require(width * len(rows), limits.PARAMETERS, "the number of cells in a table")
    if (
        len(rows) > 1
        and len(rows[0]) == width - 1
        and rows[0][0].text
        and not is_number(rows[0][0].text)
    ):
        rows[0].insert(0, Cell("", rows[0][0].line))  # a header with no cell above the row labels
    padded = [row + [Cell("", row[0].line) for _ in range(width - len(row))] for row in rows]
    return transposed([lane for lane in transposed(padded) if any(cell.text for cell in lane)])


def transposed(grid: Grid) -> Grid:
    return [list(lane) for lane in zip(*grid, strict=True)]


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
        return _without_titles(_latex_rows(lines))
    if usual(r"^\s*[|│]|\s[|│]\s|\d[|│]"):
        return _without_titles([(number, _markdown_cells(line)) for number, line in lines])
    for delimiter in "\t;,":
        if usual(delimiter + r"(?!\s*$)") and (delimiter != "," or _commas_separate(lines)):
            return _without_titles([(n, _delimited(line, delimiter, n)) for n, line in lines])
    return _aligned(lines, known)


def _without_titles(rows: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """Drop lines of prose above and below the table."""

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


def _aligned(lines: Sequence[Line], known: set[str]) -> list[tuple[int, list[str]]]:
    spaced = sorted((name for name in known if " " in name), key=len, reverse=True)
    word = re.compile("|".join([*map(re.escape, spaced), _WORD]))
    rows = [(number, list(word.finditer(line.expandtabs()))) for number, line in lines]

    def is_entry(text: str) -> bool:
        plain = _without_markup(text, known)
        return is_number(plain) or is_blank(plain) or plain in known

    tabular = [
        len(words) for _, words in rows if all(is_entry(w[0]) for w in words[2:] or words[-1:])
    ]
    width = max(tabular, default=0) or max((len(words) for _, words in rows), default=0)
    for index, (number, words) in enumerate(rows):
        if len(words) > width:  # labels of several words, set apart by wider gaps
            wide = list(re.finditer(r"\S+(?: \S+)*", words[0].string))
            rows[index] = number, wide if 1 < len(wide) <= width else words
    first = next((i for i, (_, words) in enumerate(rows) if len(words) == width), 0)
    full = [words for _, words in rows if len(words) == width]
    spans = [
        (min(word.start() for word in lane), max(word.end() for word in lane))
        for lane in zip(*full, strict=True)
    ]
    table: list[tuple[int, list[str]]] = []
    for index, (number, words) in enumerate(rows):
        texts = [word[0] for word in words]
        if len(words) == width:
            table.append((number, texts))
        elif index < first and (not table or words[0].start() >= spans[0][1]):
            heads = index == first - 1 or words[0].start() >= spans[0][1]
            if heads and len(words) < width:
                table.append((number, [""] * (width - len(words)) + texts))
        elif len(words) < width or any(map(is_number, texts)):
            table.append((number, _by_position(words, spans, number)))
    return table


def _by_position(words: list[re.Match[str]], spans: list[tuple[int, int]], line: int) -> list[str]:
    """Place the cells of a row with gaps under the columns that they overlap."""
    cells = [""] * len(spans)
    for word in words:
        under = [
            i for i, (left, right) in enumerate(spans) if word.start() < right and left < word.end()
        ]
        if len(under) != 1 or cells[under[0]]:
            raise InputError(
                f"this row has {len(words)} cells where others have {len(spans)}, and they do not "
                "line up; write ? in each empty cell",
                line=line,
            )
        cells[under[0]] = word[0]
    return cells


def _without_markup(text: str, known: set[str]) -> str:
    text = text.strip()
    for _ in range(4):  # as in **$\mathbf{0.3}$**
        if text in known or not re.search(r"[\\*_`$<{]", text):
            break
        text = _LATEX_SWITCH.sub("", _LATEX_STYLE.sub(r"\1", text)).strip()
        if emphasis := _EMPHASIS.fullmatch(text):
            text = emphasis[2].strip()
        elif re.fullmatch(r"\{[^{}]*\}", text):
            text = text[1:-1].strip()
    return text
