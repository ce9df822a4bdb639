"""The kinds of value that a key may take. Each reads a value, and gives its own JSON Schema."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from exacthmm.core import split
from exacthmm.errors import InputError, quoted
from exacthmm.files.yaml_tree import Entries, Items, Node, Text

Schema = dict[str, Any]
_SCALARS = ["string", "number", "boolean"]


def in_any_case(words: Iterable[str]) -> str:
    """A pattern for any of the words. Those of a JSON Schema have no flag for letter case."""

    def either(letter: str) -> str:
        return f"[{letter}{letter.upper()}]" if letter.isalpha() else letter.replace("$", r"\$")

    return f"({'|'.join(''.join(map(either, word)) for word in words)})"


class Kind:
    """Anything; what it must be depends on the model, and is found when that is built."""

    def read(self, node: Node, key: str) -> Any:
        return node

    def schema(self) -> Schema:
        return {}


class Scalar(Kind):
    def read(self, node: Node, key: str) -> Any:
        if not isinstance(node, Text):
            raise InputError(
                f"`{key}` takes one value, not a list; put text in quotes", line=node.line
            )
        return node

    def schema(self) -> Schema:
        return {"type": _SCALARS}


class Whole(Scalar):
    pattern = r"^\s*[0-9]{1,12}\s*$"

    def read(self, node: Node, key: str) -> int:
        if not re.match(self.pattern, super().read(node, key)):
            raise InputError(f"`{key}` is {quoted(node)}; give a whole number", line=node.line)
        return int(str(node))

    def schema(self) -> Schema:
        size = {"minimum": 0, "exclusiveMaximum": 10**12}
        return {"type": ["integer", "string"], "pattern": self.pattern, **size}


@dataclass
class Word(Scalar):
    """One of some words, in any letter case."""

    choices: Sequence[str]
    noun: str | None = None  # by default, the key

    def read(self, node: Node, key: str) -> Any:
        if (word := super().read(node, key).strip().lower()) not in self.choices:
            raise InputError(self.refusal(node, key), line=node.line)
        return word

    def refusal(self, node: Node, key: str) -> str:
        *others, last = self.choices
        return f"unknown {self.noun or key} {quoted(node)}; use {', '.join(others)} or {last}"

    def schema(self) -> Schema:
        unquoted = [int(word) for word in self.choices if word.isdigit()]
        unquoted += [word == "true" for word in self.choices if word in ("true", "false")]
        typed = {"type": "string", "pattern": rf"^\s*{in_any_case(self.choices)}\s*$"}
        return {"anyOf": [{"enum": [*self.choices, *unquoted]}, typed]}


@dataclass
class Flag(Word):
    choices: Sequence[str] = ("true", "yes", "false", "no")

    def read(self, node: Node, key: str) -> bool:
        return super().read(node, key) in ("true", "yes")

    def refusal(self, node: Node, key: str) -> str:
        return f"`{key}` is {quoted(node)}; write true or false"


@dataclass
class Words(Kind):
    """A list, or text in which spaces or commas part them."""

    word: Word

    def read(self, node: Node, key: str) -> list[str]:
        if isinstance(node, Entries):
            raise InputError(f"`{key}` takes a list of words", line=node.line)
        items = node if isinstance(node, Items) else [Text.at(w, node.line) for w in split(node)]
        return [self.word.read(item, key) for item in items]

    def schema(self) -> Schema:
        pattern = rf"^[\s,;]*({in_any_case(self.word.choices)}([\s,;]+|$))*$"
        return {"type": ["array", "string"], "items": self.word.schema(), "pattern": pattern}


@dataclass
class ByWord(Scalar):
    """One value for all, or a mapping with one for each of some words."""

    word: Word

    def read(self, node: Node, key: str) -> Any:
        if not isinstance(node, Entries):
            return super().read(node, key)
        return {self.word.read(name, key): Scalar().read(node[name], key) for name in node}

    def schema(self) -> Schema:
        by_word = {"propertyNames": self.word.schema(), "additionalProperties": super().schema()}
        return {"type": [*_SCALARS, "object"], **by_word}
