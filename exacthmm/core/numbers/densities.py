"""The normal and Poisson distributions of some states: exact from fractions, and else in balls."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from math import factorial, prod
from operator import add, mul, sub
from typing import Any, NamedTuple

from flint import arb

from exacthmm.core.numbers.floats import as_typed
from exacthmm.core.numbers.irrational import power, rational_ball, square_root
from exacthmm.core.numbers.lazy_rows import LazyRow
from exacthmm.core.numbers.precision import current_precision

Number = Any  # a Fraction, an Irrational or a ball
Point = Any  # an observation: a Fraction, or a tuple of them
Density = Callable[[Point], Number]

_SPARE_BITS = 20


class Gaussian(NamedTuple):
    """One entry a state. For vectors, a variance is one number a dimension or a whole matrix."""

    mean: Sequence[Any]
    variance: Sequence[Any]

    @property
    def dimensions(self) -> int | None:
        """None for plain numbers."""
        return len(self.mean[0]) if is_listed(self.mean[0]) else None

    def density(self, state: int) -> "Bell":
        lower, pivots = factored(self.variance[state])
        spread: Number = prod(2 * pivot for pivot in pivots)
        height = (
            (spread * arb.pi() ** len(pivots)).rsqrt()
            if isinstance(spread, arb)
            else square_root(1 / spread, -len(pivots))
        )
        return Bell(listed(self.mean[state]), lower, [1 / (2 * pivot) for pivot in pivots], height)


@dataclass(frozen=True)
class Bell:
    """One state's density, exp(-q / 2) / sqrt((2π)^D det), with its covariance `factored`."""

    mean: Sequence[Number]
    lower: Sequence[Sequence[Number]]
    weights: Sequence[Number]  # 1 / (2 pivot)
    height: Number

    def __call__(self, point: Point) -> Number:
        is_ball = isinstance(self.height, arb)
        coordinates = [*map(rational_ball, listed(point))] if is_ball else listed(point)
        return self.height * exponential(
            -half_distance(coordinates, self.mean, self.lower, self.weights)
        )


def half_distance(
    point: Sequence[Number], mean: Sequence[Number], lower: Sequence[Sequence[Number]],
    weights: Sequence[Number],
) -> Number:  # fmt: skip
    """q / 2, where q is the squared Mahalanobis distance, in any kind of number."""
    gaps: list[Number] = []
    for x, centre, row in zip(point, mean, lower, strict=True):
        gaps.append(reduce(sub, map(mul, row, gaps), x - centre))
    return reduce(add, map(mul, map(mul, gaps, gaps), weights))


class Poisson(NamedTuple):
    """One entry a state."""

    rate: Sequence[Any]

    def density(self, state: int) -> Density:
        """exp(-rate) rate^k / k!"""
        rate = self.rate[state]
        at_zero = exponential(-rate)
        return lambda k: at_zero * (rate ** int(k) / factorial(int(k)))


Densities = Gaussian | Poisson


def factored(variance: Any) -> tuple[list[list[Number]], list[Number]]:
    """L below its diagonal of ones, and D, where the covariance matrix is L D Lᵀ.

    The matrix is positive definite just if all of D is positive; D stops at an entry that is not.
    """
    rows = listed(variance)
    if not is_listed(rows[0]):
        return [[] for _ in rows], list(rows)
    lower: list[list[Number]] = []
    pivots: list[Number] = []
    for row in rows:
        scaled: list[Number] = []  # this row of L D
        for entry, above in zip(row, lower, strict=False):
            scaled.append(entry - sum(map(mul, scaled, above)))
        lower.append([entry / pivot for entry, pivot in zip(scaled, pivots, strict=True)])
        pivots.append(row[len(pivots)] - sum(map(mul, scaled, lower[-1])))
        if pivots[-1] <= 0:
            break
    return lower, pivots


def is_listed(value: object) -> bool:
    return isinstance(value, list | tuple)


def listed(value: Any) -> Sequence[Any]:
    """A number is a vector of one."""
    return value if is_listed(value) else (value,)


def exponential(exponent: Number) -> Number:
    return exponent.exp() if isinstance(exponent, arb) else power("ln", Fraction(exponent))


def shape_of(value: Any) -> tuple[int, ...]:
    """Of a ragged or empty list, one that fits nothing."""
    if not is_listed(value):
        return ()
    inner = {*map(shape_of, value)}
    return (len(value), *inner.pop()) if len(inner) == 1 else (0, 0, 0)


class Points(Mapping[int, Point]):
    """Observations that stay in an array, one a row, until they are read."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self.array)))

    def __getitem__(self, index: int) -> Point:
        point = self.array[index]
        return tuple(map(as_typed, point)) if point.ndim else as_typed(point)


class Evidence:
    """The densities of all states, for each observation as a `LazyRow`."""

    def __init__(self, densities: Densities) -> None:
        self.densities = densities
        self.exact = _of_each_state(densities)
        self._in_balls: dict[int, list[Density]] = {}

    def row(self, point: Point) -> "DensityRow":
        return DensityRow(self, point)

    def in_balls(self) -> list[Any]:
        if (precision := current_precision()) not in self._in_balls:
            balls = type(self.densities)(*map(_as_balls, self.densities))
            self._in_balls[precision] = _of_each_state(balls)
        return self._in_balls[precision]

    def __reduce__(self) -> tuple[Any, ...]:
        return Evidence, (self.densities,)


class DensityRow(LazyRow):
    def __init__(self, evidence: Evidence, point: Point) -> None:
        self.evidence, self.point = evidence, point

    def __len__(self) -> int:
        return len(self.evidence.exact)

    def __getitem__(self, index: Any) -> Any:
        return self._exact[index]

    def balls(self) -> Sequence[Any]:
        """A far outlier's exponent uses up the precision; its exact form then does better."""
        balls = [density(self.point) for density in self.evidence.in_balls()]
        is_tight = min(map(arb.rel_accuracy_bits, balls)) > current_precision() - _SPARE_BITS
        return balls if is_tight else self._exact

    @cached_property
    def _exact(self) -> list[Number]:
        return [density(self.point) for density in self.evidence.exact]


def _of_each_state(densities: Densities) -> list[Density]:
    return [densities.density(state) for state in range(len(densities[0]))]


def _as_balls(part: Any) -> Any:
    return [*map(_as_balls, part)] if is_listed(part) else rational_ball(part)
