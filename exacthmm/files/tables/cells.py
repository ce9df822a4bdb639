"""One cell of a pasted table: its text without markup, and what kind of thing it holds."""

import re
from dataclasses import dataclass

from exacthmm.core.numbers.printed import is_number

_BLANK = re.compile(r"|\?+|[-–—_.…·]+|\\[lc]?dots|n/a", re.IGNORECASE)
_LATEX_STYLE = re.compile(
    r"\\(?:textcolor\{\w+\}|text(?:bf|it|tt|rm|sc|sf)?|math(?:bf|it|rm|tt|sf)|emph|underline"
    r"|boldsymbol|bm|boxed|fbox|num)\s*\{((?:[^{}]|\{[^{}]*\})*)\}"
)
_LATEX_SWITCH = re.compile(r"\\(?:bf(?:series)?|boldmath|it|(?:cell)?color\{[^{}]*\})(?![a-z])")
_EMPHASIS = re.compile(r"(\*\*|__|[*_`$]|<b>|<strong>)(.+?)(?:\1|</b>|</strong>)")


@dataclass(frozen=True, eq=False)
class TextCell:
    """A cell's text without its markup. Cells are equal only to themselves."""

    text: str
    line: int


def is_blank(text: str) -> bool:
    """Whether a cell is left empty, or open for the reader to fill."""
    return _BLANK.fullmatch(text) is not None


def is_entry(text: str) -> bool:
    return is_blank(text) or is_number(text)


def is_value(text: str) -> bool:
    """A number that cannot be a step or a name such as `3`."""
    return is_number(text) and not re.fullmatch(r"[0-9]+(\.0+)?", text)


def holds_values(texts: list[str], known: set[str]) -> bool:
    """Whether these words are a row of a table, and not prose that mentions a number."""
    labelled = texts[0].rstrip(":") in known or is_number(texts[0]) or len(texts) > 2
    return labelled and all(map(is_entry, texts[1:])) and any(map(is_value, texts))


def names_time(text: str) -> bool:
    return text.lower().strip("$: ") in ("t", "time", "step", "day", "position", "k", "n")


def is_corner(text: str) -> bool:
    """A word that heads the labels of the rows."""
    return names_time(text) or text.lower() in ("state", "states", "from", "to")


def without_markup(text: str, known: set[str]) -> str:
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
