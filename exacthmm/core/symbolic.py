"""Weights that are sympy expressions: sums are polynomials, and posteriors ratios of them."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import sympy
from sympy.polys.fields import sfield

from exacthmm.core.arithmetic import Arithmetic, Value
from exacthmm.core.chain import Weight
from exacthmm.core.irrational import Irrational
from exacthmm.errors import InputError


class Polynomials(Arithmetic):
    """Computes in sympy's sparse polynomial ring, which is far quicker than expression trees."""

    ordered = False

    def __init__(self, expressions: Sequence[Any]) -> None:
        if any(isinstance(expression, Irrational) for expression in expressions):
            raise InputError("symbols and logarithms cannot be mixed; give the weights linearly")
        self.expressions = tuple(dict.fromkeys(expressions))
        self.field = sfield(self.expressions, domain=sympy.QQ)[0]

    def clear(self, weights: Sequence[Weight]) -> tuple[Sequence[Weight], Weight]:
        ratios = [self.field.from_expr(sympy.sympify(weight, strict=True)) for weight in weights]
        common = reduce(lambda a, b: a.lcm(b), {r.denom for r in ratios}, self.field.ring.one)
        return [ratio.numer * common.exquo(ratio.denom) for ratio in ratios], common

    def divide(self, numerator: Weight, denominator: Weight) -> Value:
        top, bottom = self.field.ring(numerator), self.field.ring(denominator)
        if bottom.is_ground:
            return top.quo_ground(bottom.LC).as_expr()
        return self.field.new(top, bottom).as_expr()

    def __reduce__(self) -> tuple[Any, ...]:
        return Polynomials, (self.expressions,)
