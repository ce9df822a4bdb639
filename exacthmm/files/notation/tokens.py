"""The words of a formula: numbers, marks, and the names of declared parameters."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from exacthmm import limits
from exacthmm.errors import InputError, quoted, unknown

_LONGEST_NAME = 40
_NAME = re.compile(rf"[^\W\d_]\w{{0,{_LONGEST_NAME - 1}}}")
_RESERVED = {"e", "inf", "infinity", "nan", "undefined"}
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?)"
    r"|(?P<word>\\[a-zA-Z]+(?:_\w)?[0-9]*|[^\W\d_]\w*)|(?P<mark>\S)"
)
_TYPOGRAPHY = [
    (r"[−–‐—]", "-"),
    (r"\*\*", "^"),
    (r"[×·⋅∙∗]|\\(?:times|cdot)", "*"),
    (r"[⁄∕÷]", "/"),
    (r"\\(?:left|right|[bB]igg?[lr]?)(?=[][()])|\\[ ,;!()]|\$", " "),
    (r"_\{(\w+)\}", r"_\1"),
    (r"\\[dt]?frac ?([0-9]) ?([0-9])", r"\\frac{\1}{\2}"),
    (r"\\[dt]?frac", "⁄"),  # free to stand for this, since fraction slashes are gone
]


def checked_names(names: Sequence[Any]) -> tuple[str, ...]:
    """The names of parameters, if formulas can use them. Raises InputError."""
    limits.require(len(names), limits.DECLARED_PARAMETERS, "the number of parameters")
    seen: set[str] = set()
    for index, name in enumerate(names):
        if not (isinstance(name, str) and _NAME.fullmatch(name) and _NAME.fullmatch(plain(name))):
            problem = "cannot name a parameter; use a letter, then letters, digits or _"
        elif plain(name).lower() in _RESERVED:
            problem = "already has a meaning among numbers; choose another name, such as p or eps"
        elif plain(name) in seen:
            problem = "is declared twice; remove one"
        else:
            seen.add(plain(name))
            continue
        raise InputError(f"{quoted(name)} {problem}", ("parameters", index))
    return tuple(names)


def plain(text: str) -> str:
    """With one spelling for each operator. `↑` marks a superscript, and `⁄` a `\\frac`."""
    text = re.sub("[⁺⁻]?[⁰¹²³⁴-⁹]+", r"↑(\g<0>)", text)
    text = re.sub("[¼-¾⅐-⅞]", lambda match: _vulgar_fraction(match[0]), text)
    text = unicodedata.normalize("NFKC", text)
    for pattern, replacement in _TYPOGRAPHY:
        text = re.sub(pattern, replacement, text)
    return text


def _vulgar_fraction(character: str) -> str:
    top, bottom = unicodedata.normalize("NFKC", character).split("⁄")
    return rf"\frac{{{top}}}{{{bottom}}}"


def tokens(text: str, names: Collection[str]) -> Iterator[tuple[str, str]]:
    """(kind, text), where the kind is `number`, `name`, or a mark itself."""
    for match in _TOKEN.finditer(plain(text)):
        if match["word"]:
            yield from (("name", name) for name in _names_in(match[0], names))
        else:
            yield "number" if match["number"] else match[0], match[0]


def _names_in(word: str, names: Collection[str]) -> list[str]:
    """A declared name, or the only way to spell the word as several: `pq` is p times q."""
    word = word.removeprefix("\\")
    if word in names:
        return [word]
    spellings: list[list[list[str]]] = [[[]]]  # up to two for each prefix
    for end in range(1, min(len(word), limits.FORMULA_DEGREE) + 1):
        starts = [
            start for start in range(max(end - _LONGEST_NAME, 0), end) if word[start:end] in names
        ]
        spellings.append([[*so, word[at:end]] for at in starts for so in spellings[at]][:2])
    if len(spellings) <= len(word) or not spellings[-1]:
        if not names:
            raise InputError(f"{quoted(word)} is not declared; list it under `parameters`")
        raise InputError(unknown("parameter", word, names))
    if len(spellings[-1]) > 1:
        first, second = ("*".join(spelling) for spelling in spellings[-1])
        raise InputError(f"{quoted(word)} is ambiguous: write {first} or {second}")
    return spellings[-1][0]
