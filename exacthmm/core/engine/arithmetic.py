"""The kinds of number that a chain is computed in.

The recurrence never divides. An arithmetic lifts weights into a ring, clearing denominators once,
and divides once at the end to give a public value.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import chain as concatenated
from itertools import islice
from typing import Any, TypeVar

from flint import arb, arb_mat, fmpq, fmpz_mat

from exacthmm.core.engine.chain import Chain, Matrix, Vector, Weight
from exacthmm.core.engine.semirings import MAX_PRODUCT, Semiring
from exacthmm.core.numbers import rationals
from exacthmm.core.numbers.lazy_rows import FloatRow, LazyRow
from exacthmm.core.numbers.reals import ball_of

Value = Any  # a Fraction, an Irrational, a sympy expression or a ball
Part = TypeVar("Part", Vector, Matrix)

_ZERO_BALL, _ONE_BALL = arb(0), arb(1)
_MANY_FLOATS = 200


class Arithmetic:
    """Computes on the weights as they are. Subclasses do better for their kind of weight."""

    dense: Any = None  # FLINT's matrix type for this ring, if it has one
    ordered = True
    is_rational = False
    cheap_bits = -1  # an exact table up to this size costs less than enclosing it
    maximum: Semiring[Weight] = MAX_PRODUCT

    def clear(self, weights: Sequence[Weight]) -> tuple[Sequence[Weight], Weight]:
        """Ring elements, and the denominator that turns them back into `weights`."""
        return weights, 1

    def divide(self, numerator: Weight, denominator: Weight) -> Value:
        return numerator * Fraction(1) / denominator

    def divide_by_powers(self, numerator: Weight, powers: Mapping[Weight, int]) -> Value:
        return self.divide(numerator, rationals.power_product(powers.items()))

    def divided(self, part: Part) -> Part:
        """A lifted vector or matrix, with its denominator applied to each weight."""
        return part.map(lambda weight: self.divide(weight, part.denominator))

    def shares(self, column: Sequence[Weight]) -> list[Value] | None:
        """Each entry over the column's total; None if that is 0."""
        total = sum(column)
        return None if total == 0 else [self.divide(value, total) for value in column]

    def simplify(self, column: Sequence[Weight]) -> Sequence[Weight]:
        """A column in the same proportions, and no larger."""
        return column

    def uncleared(self) -> "Arithmetic":
        """The same numbers with no denominator cleared, as paths of differing lengths need."""
        return self

    def lift(self, chain: Chain) -> Chain:
        """The chain in this ring. Each vector and matrix remembers its lifted form."""
        return Chain(
            self.lift_vector(chain.initial),
            chain.matrices.map(self.lift_matrix),
            chain.evidence.map(self.lift_vector),
            self.lift_vector(chain.final),
        )

    def lift_vector(self, vector: Vector) -> Vector:
        lifted: Vector | None = vector.cache.get(self)
        if lifted is None:
            lifted = vector.cache[self] = Vector(*self.clear(vector.values))
            if vector.inner:
                lifted.inner = vector.inner._replace(edges=self.lift_matrix(vector.inner.edges))
        return lifted

    def lift_matrix(self, matrix: Matrix) -> Matrix:
        lifted: Matrix | None = matrix.cache.get(self)
        if lifted is None:
            flat, denominator = self.clear(list(concatenated.from_iterable(matrix.weights)))
            values = iter(flat)
            weights = [list(islice(values, len(sources))) for sources in matrix.sources]
            lifted = Matrix(matrix.height, matrix.sources, weights, denominator)
            matrix.cache[self] = lifted
        return lifted

    def __reduce__(self) -> str | tuple[Any, ...]:
        return "IRRATIONALS"


class Integers(Arithmetic):
    """For fractions."""

    dense = fmpz_mat
    is_rational = True
    cheap_bits = 2**23

    def clear(self, weights: Sequence[Weight]) -> tuple[Sequence[Weight], Weight]:
        return rationals.over_common_denominator(weights)

    def divide(self, numerator: Weight, denominator: Weight) -> Value:
        return rationals.fraction(numerator, denominator)

    def divide_by_powers(self, numerator: Weight, powers: Mapping[Weight, int]) -> Value:
        return rationals.fraction_over_powers(numerator, powers)

    def simplify(self, column: Sequence[Weight]) -> Sequence[Weight]:
        return rationals.without_common_factor(column)

    def uncleared(self) -> Arithmetic:
        return RATIONALS

    def __reduce__(self) -> str:
        return "INTEGERS"


class Rationals(Arithmetic):
    """For fractions that keep their denominators."""

    is_rational = True
    cheap_bits = 2**23

    def clear(self, weights: Sequence[Weight]) -> tuple[Sequence[Weight], Weight]:
        return [fmpq(weight.numerator, weight.denominator) for weight in weights], 1

    def divide(self, numerator: Weight, denominator: Weight) -> Value:
        return rationals.as_fraction(fmpq(numerator) / denominator)

    def __reduce__(self) -> str:
        return "RATIONALS"


class Balls(Arithmetic):
    """Rigorous enclosures, for use inside `working_precision(precision)`.

    No weight is negative, so nothing cancels: relative error grows only with the number of steps,
    and a true 0 stays exactly 0.
    """

    dense = arb_mat
    maximum = MAX_PRODUCT._replace(total=lambda balls: reduce(arb.max, balls, arb(0)))

    def __init__(self, precision: int) -> None:
        self.precision = precision

    def lift(self, chain: Chain) -> Chain:
        """Rows of floats are converted together, which is several times as quick."""
        vectors: Any = (v for v in chain.evidence.distinct.values() if self not in v.cache)
        fresh = [v for v in vectors if type(v.values) is FloatRow]
        if len(fresh) * len(chain.initial.values) > _MANY_FLOATS:
            from exacthmm.core.numbers.decimals import balls_of  # NumPy is slow to import

            for vector, row in zip(fresh, balls_of([v.values.array for v in fresh]), strict=True):
                vector.cache[self] = Vector(row)
        return super().lift(chain)

    def clear(self, weights: Sequence[Weight]) -> tuple[Sequence[Weight], Weight]:
        weights = weights.balls() if isinstance(weights, LazyRow) else weights
        return [ball_of(weight) for weight in weights], 1

    def divide(self, numerator: Weight, denominator: Weight) -> Value:
        return arb(numerator) / denominator

    def shares(self, column: Sequence[Weight]) -> list[Value] | None:
        zeros = column.count(_ZERO_BALL)
        if zeros == len(column):
            return None
        if zeros == len(column) - 1:  # exactly 1, which dividing balls would blur
            return [arb(0 if value == 0 else 1) for value in column]
        inverse = _ONE_BALL / sum(column, _ZERO_BALL)
        return [value * inverse for value in column]


INTEGERS = Integers()
RATIONALS = Rationals()
IRRATIONALS = Arithmetic()
balls = cache(Balls)  # one object a precision, so that lifted forms are found again
