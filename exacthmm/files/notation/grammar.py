"""The grammar of printed arithmetic. Text is parsed, never evaluated as code."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import Generic, NoReturn, TypeVar

from exacthmm import limits
from exacthmm.errors import InputError, quoted
from exacthmm.files.notation.tokens import tokens

Value = TypeVar("Value")
_NUMERIC_FRACTION = ["⁄", "{", "number", "}", "{", "number", "}"]
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_FACTOR_STARTS = {"name", "⁄", *_CLOSING}


class Parser(ABC, Generic[Value]):
    """Recursive descent. A subclass says what numbers, names and operations come to."""

    def __init__(self, text: str, names: Collection[str]) -> None:
        limits.require(len(text), limits.FORMULA_LENGTH, "the length of a formula")
        self.text = text
        self.ahead = [("end", ""), *reversed(list(tokens(text, names)))]
        self.depth = 0

    @abstractmethod
    def number(self, digits: str) -> Value: ...

    @abstractmethod
    def name(self, name: str) -> Value:
        """For the name of a function, it reads the `arguments` too."""

    @abstractmethod
    def added(self, a: Value, b: Value) -> Value: ...

    @abstractmethod
    def negated(self, value: Value) -> Value: ...

    @abstractmethod
    def multiplied(self, a: Value, b: Value) -> Value: ...

    @abstractmethod
    def divided(self, a: Value, b: Value) -> Value: ...

    @abstractmethod
    def power(self, base: Value, exponent: Value) -> Value: ...

    def whole(self) -> Value:
        value = self.sum()
        self.expect("end", "an operator")
        return value

    def sum(self) -> Value:
        value = self.product()
        while self.next in ("+", "-"):
            value = self.added(value, self.product())
        return value

    def product(self) -> Value:
        value, divided = self.signed(), False
        while self.next in ("*", "/") or self.next in _FACTOR_STARTS:
            if divided and self.next in _FACTOR_STARTS:
                self.fail("is ambiguous after `/`; add brackets, as in (1/2)p or 1/(2p)")
            divided = self.take("/")
            if not divided:
                self.take("*")
            value = (self.divided if divided else self.multiplied)(value, self.signed())
        return value

    def signed(self) -> Value:
        self.depth += 1
        self.require(self.depth, limits.NESTING, "the nesting of")
        is_negative = False
        while self.next in ("+", "-"):
            is_negative ^= self.ahead.pop()[0] == "-"
        value = self.atom()
        if self.take("^"):
            value = self.power(value, self.signed())
        elif self.take("↑"):
            value = self.power(value, self.atom())
        self.depth -= 1
        return self.negated(value) if is_negative else value

    def atom(self) -> Value:
        if self.next == "name":
            return self.name(self.ahead.pop()[1])
        if self.next == "number":
            digits = self.ahead.pop()[1]
            if digits.isdigit() and [kind for kind, _ in self.ahead[:-8:-1]] == _NUMERIC_FRACTION:
                self.fail("could hold a mixed number; put + or * before the fraction")
            return self.number(digits)
        if self.take("⁄"):
            return self.divided(self.arguments()[0], self.arguments()[0])
        if self.next not in _CLOSING:
            self.unexpected("a number or a parameter")
        return self.arguments()[0]

    def arguments(self, several: bool = False) -> list[Value]:
        """What stands in the next pair of brackets."""
        if self.next not in _CLOSING:
            self.unexpected("`{`")
        closing = _CLOSING[self.ahead.pop()[0]]
        values = [self.sum()]
        while several and (self.take(",") or self.take(";")):
            values.append(self.sum())
        self.expect(closing, f"an operator or `{closing}`")
        return values

    def require(self, size: int, limit: int, what: str) -> None:
        if size > limit:
            limits.require(size, limit, f"{what} {quoted(self.text)}", "write a smaller formula")

    @property
    def next(self) -> str:
        return self.ahead[-1][0]

    def take(self, kind: str) -> bool:
        return self.next == kind and bool(self.ahead.pop())

    def expect(self, kind: str, wanted: str) -> None:
        if not self.take(kind):
            self.unexpected(wanted)

    def unexpected(self, wanted: str) -> NoReturn:
        found = "ends" if self.next == "end" else f"has {quoted(self.ahead[-1][1])}"
        self.fail(f"{found} where {wanted} belongs; write it like 2*p*(1 - p)^2")

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"the formula {quoted(self.text)} {problem}")
