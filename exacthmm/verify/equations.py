"""Checks the working that a file shows before a value: each `=` must hold, to its digits."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from flint import arb

from exacthmm.core import Printed, Value
from exacthmm.core.numbers.irrational import rational_ball
from exacthmm.core.numbers.precision import working_precision
from exacthmm.core.numbers.printed import is_number, parse_number
from exacthmm.core.numbers.reals import checked_scale, on_scale
from exacthmm.errors import ExactHMMError, InputError, quoted
from exacthmm.files.notation.grammar import Parser
from exacthmm.files.notation.tokens import plain
from exacthmm.quantities.expressions import Cell, Expression, Term
from exacthmm.quantities.lookup import Truth
from exacthmm.quantities.workings import Workings
from exacthmm.verify.digits import Reading, agreement
from exacthmm.verify.results import Result

_TIMES = re.compile(r"(?<=[\d)\]}%\s])x(?=[\s\d(\[{.\\-])")
_POWER_OF_TEN = re.compile(r"(?<=[\d.]) ?\* ?10 ?[\^↑] ?(?:[({]([-+]?\d+)[)}]|([-+]?\d+)(?![.\d]))")
_HOLDS_ARITHMETIC = re.compile(r"\d[.,/]\d|[.+*×·]\s*\d")
_LOGS = ("ln", "log2", "log10")


def check_working(results: Sequence[Result], truth: Truth) -> Iterator[str]:
    """Fail the values whose working is false. Yields a note for working that cannot be read."""
    workings = Workings(truth.problem)
    for result in results:
        with working_precision(256):
            equation = _Equation(result, truth, workings)
            flaw = equation.flaw()
        for side in equation.unread:
            yield f"the working {quoted(side)} on line {result.line} is not read, and not checked"
        if flaw is not None:
            verdict, result.false_working = flaw
            result.verdict = "wrong" if result.verdict == "wrong" else verdict


class _Side(NamedTuple):
    text: str
    value: arb  # with every number taken as it is printed
    tight: arb  # with its numbers rounded or cut off
    loose: arb  # and its intermediate results too


class _Equation:
    def __init__(self, result: Result, truth: Truth, workings: Workings) -> None:
        self.result = result
        self.unread: list[str] = []
        self.weights: list[Value] = []
        self.operands: list[Value] = []
        if result.is_number and not truth.problem.is_symbolic:
            with suppress(ExactHMMError):
                for _, expression in workings.ways(result.cell):
                    self._collect(expression, truth)

    def flaw(self) -> tuple[str, str] | None:
        """The verdict that the first false `=` deserves, and what is wrong with it."""
        statement = self.result.statement
        first, *rest = statement.working
        texts = rest if first.isdecimal() else [first, *rest]  # a lone `2 =` names a state or step
        if not isinstance(statement.value, Printed) or statement.value.value is None:
            self.unread = [text for text in texts if _HOLDS_ARITHMETIC.search(text)]
            return None
        sides = filter(None, map(self._side, [*texts, statement.value.text]))
        flaws = []
        for left, right in pairwise(list(sides)):
            is_loose = left.loose.overlaps(right.loose)
            if not (left.tight.overlaps(right.tight) or (is_loose and "≈" in statement.cell.text)):
                value = "" if is_number(left.text) else f", which is {float(left.value):.6g},"
                flaws.append(
                    ("close" if is_loose else "wrong", f"{left.text}{value} is not {right.text}")
                )
        return max(flaws, key=lambda flaw: flaw[0] == "wrong", default=None)

    def _side(self, text: str) -> _Side | None:
        last: Printed = self.result.statement.value
        try:
            if is_number(text):
                number = parse_number(text, decimal_comma="," in last.text)
                ball = _with_rounding(number)
                return _Side(text, rational_ball(number.value or 0), ball, ball)
            spelled = re.sub(r"(?<=\d),(?=\d)", ".", text) if "," in last.text else text
            spelled = plain(_TIMES.sub("*", spelled).replace("\\{", "{").replace("\\}", "}"))
            spelled = _POWER_OF_TEN.sub(r"e\1\2", spelled).replace("⁄", "\\frac")
            literal = _Balls(spelled, lambda number: rational_ball(number.value or 0)).whole()
            tight, loose = (_Balls(spelled, self._operand, slack).whole() for slack in (None, last))
            if literal.is_finite():
                return _Side(text, literal, tight, loose)
        except InputError:
            pass
        self.unread += [text] if _HOLDS_ARITHMETIC.search(text) else []
        return None

    def _operand(self, number: Printed) -> arb:
        """A whole number is exact. So is a weight, unless some true operand prints alike."""
        reading = Reading(number.value, number.places, self.result.claim.scale)
        is_weight = any(agreement(weight, reading) == "exact" for weight in self.weights)
        alike = {agreement(value, reading) for value in (*self.weights, *self.operands)}
        is_exact = not number.places or (is_weight and not alike & {"rounded", "truncated"})
        return rational_ball(number.value or 0) if is_exact else _with_rounding(number)

    def _collect(self, expression: Expression, truth: Truth) -> None:
        if isinstance(expression, Term):
            for operand in expression.operands[:50]:
                self._collect(operand, truth)
        elif not isinstance(expression, Cell):
            self.weights.append(Fraction(expression) if type(expression) is int else expression)
        elif not isinstance(true := truth.of(expression), Exception):
            self.operands.append(true)


def _with_rounding(number: Printed) -> arb:
    """Whatever is rounded or cut off to these digits."""
    value = number.value or Fraction(0)
    unit = Reading(value, number.places, "linear").unit * (-1 if value < 0 else 1)
    almost_one = 1 - Fraction(1, 10**6)
    return rational_ball(value - unit / 2).union(rational_ball(value + unit * almost_one))


class _Balls(Parser[arb]):
    """With `slack`, each result may be rounded to the places or to the digits of that number."""

    def __init__(
        self, text: str, operand: Callable[[Printed], arb], slack: Printed | None = None
    ) -> None:
        super().__init__(text, ("max", "min", "exp", "e", *_LOGS))
        self.operand = operand
        self.slack = slack

    def number(self, digits: str) -> arb:
        return self.operand(parse_number(digits))

    def name(self, name: str) -> arb:
        if name == "e":
            return arb(1).exp()
        if name in ("max", "min"):
            return reduce(arb.max if name == "max" else arb.min, self.arguments(several=True))
        [value] = self.arguments()
        return self._rounded(value.exp() if name == "exp" else on_scale(value, checked_scale(name)))

    def added(self, a: arb, b: arb) -> arb:
        return self._rounded(a + b)

    def negated(self, value: arb) -> arb:
        return -value

    def multiplied(self, a: arb, b: arb) -> arb:
        return self._rounded(a * b)

    def divided(self, a: arb, b: arb) -> arb:
        return self._rounded(a / b)

    def power(self, base: arb, exponent: arb) -> arb:
        return self._rounded(base**exponent)

    def _rounded(self, value: arb) -> arb:
        if self.slack is None or self.slack.places is None:
            return value
        by_places, by_digits = arb(10) ** -self.slack.places, arb(10) ** (1 - self.slack.digits)
        return value + arb(0, 1) * by_places.max(abs(value) * by_digits.min(arb(1) / 10))
