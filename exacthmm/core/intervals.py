"""Which paths are best, for every value of one free parameter.

Between two zeros of the weights, the recurrence runs over upper envelopes of polynomials, and the
corners of the last envelope are the breakpoints. Exact Viterbi at each breakpoint, and at one
fraction between each two, then gives the paths.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache, reduce, total_ordering
from itertools import groupby, islice
from typing import Any, NamedTuple

import sympy
from flint import arb, arb_poly, ctx, fmpq, fmpq_poly, fmpz_poly

from exacthmm.core import recurrence
from exacthmm.core.arithmetic import Arithmetic
from exacthmm.core.chain import Chain
from exacthmm.core.paths import Optima, all_survivors
from exacthmm.core.rationals import exact_text
from exacthmm.core.reals import precisions
from exacthmm.core.semirings import Semiring
from exacthmm.core.symbolic import Polynomial, Polynomials
from exacthmm.core.trellis import NamedPath, Trellis
from exacthmm.core.weights import exact_number
from exacthmm.errors import InputError, quoted

LISTED_PATHS = 16


@dataclass(frozen=True)
class Interval:
    """An open interval of the parameter or, where `low == high`, one point.

    An end is a Fraction, or else an exact sympy number: algebraic, or infinite. `count` paths are
    best throughout, none where the evidence is zero. `paths` holds the first `LISTED_PATHS` of
    them, in the order of `best_paths`.
    """

    low: Any
    high: Any
    condition: str
    paths: tuple[NamedPath, ...]
    count: int
    _trellis: Trellis = field(repr=False, compare=False)
    _optima: Optima = field(repr=False, compare=False)

    def all_paths(self) -> Iterator[NamedPath]:
        """Every best path, lazily."""
        return map(self._trellis.named, self._optima)

    def __str__(self) -> str:
        listed = ", ".join(" ".join(map(str, path)) for path in self.paths)
        more = f" and {self.count - len(self.paths):,} more" * (self.count > len(self.paths))
        return f"{self.condition}: {listed + more if self.count else 'zero evidence'}"


def best_path_intervals(trellis: Trellis, low: Any = None, high: Any = None) -> list[Interval]:
    """The best paths for each value of the one free parameter, as points and open intervals.

    They cover, in order, the values from `low` to `high` at which every weight of the model is
    defined and non-negative. Raises InputError unless there is exactly one parameter.
    """
    arithmetic = _of_one_parameter(trellis)
    (symbol,) = arithmetic.ring.variables
    weights = [tuple(map(_univariate, arithmetic.ring.ratio(w))) for w in arithmetic.expressions]
    start, stop = _limit(low, "low", -math.inf), _limit(high, "high", math.inf)
    zeros = {root for weight in weights for part in weight for root in _real_roots(part)}
    cuts = sorted({cut for cut in (start, stop, *zeros) if start <= cut <= stop})
    chain = trellis.lifted(arithmetic).map(_univariate)
    found: list[tuple[Cell, Optima | None]] = []
    for cell in _cells(cuts):
        at = cell.sample()
        if not all(_sign(bottom, at) and _sign(top * bottom, at) >= 0 for top, bottom in weights):
            found.append((cell, None))
            continue
        # Clearing a negative denominator turned all of one step's weights negative.
        positive = chain.map(lambda weight, at=at: weight * _sign(weight, at))  # type: ignore[misc]
        pieces = [cell] if cell.low == cell.high else _between_breakpoints(positive, cell)
        found += [(piece, _optima_at(positive, piece.sample())) for piece in pieces]
    intervals = [_interval(trellis, symbol, *each) for each in _joined(found)]
    if not intervals:
        raise InputError(
            f"no value of {symbol} in this range makes every weight non-negative; "
            "correct the weights, or widen `low` and `high`"
        )
    return intervals


def _of_one_parameter(trellis: Trellis) -> Polynomials:
    arithmetic = trellis.arithmetic
    if not isinstance(arithmetic, Polynomials):
        raise InputError("this model has no free parameter; ask for `best_paths` instead")
    if len(symbols := arithmetic.ring.variables) > 1:
        raise InputError(
            f"which path is best depends on {len(symbols)} parameters "
            f"({', '.join(map(str, symbols))}); substitute numbers for all but one"
        )
    return arithmetic


def _limit(given: Any, key: str, default: float) -> "Point":
    if given is None or given == default or given == sympy.oo * default:
        return default
    if not isinstance(value := exact_number(given), Fraction):
        raise InputError(f"`{key}` is {quoted(given)}; give a fraction, or leave it out", (key,))
    return value


def _univariate(polynomial: Polynomial) -> fmpq_poly:
    coefficients = [0] * (polynomial.total_degree() + 1)
    for (power,), coefficient in polynomial.terms():
        coefficients[power] = coefficient
    return fmpq_poly(coefficients)


@total_ordering
@dataclass(frozen=True)
class Root:
    """The real root number `index`, from the left, of an irreducible polynomial of degree > 1."""

    coefficients: tuple[int, ...]
    index: int

    def __lt__(self, other: "Point") -> bool:
        return self != other and _apart(self, other)[0] < _apart(self, other)[1]


Point = Fraction | Root | float  # the only floats are the two infinities


@lru_cache(maxsize=4096)
def _root_balls(coefficients: tuple[int, ...], precision: int) -> list[arb]:
    """FLINT isolates the roots, and proves which are real."""
    with ctx.workprec(precision):
        roots: Any = fmpz_poly(list(coefficients)).complex_roots()
    return sorted(root.real for root, _ in roots if root.imag.is_zero())


def _real_roots(polynomial: fmpq_poly) -> Iterator[Point]:
    for factor, _ in polynomial.numer().factor()[1]:
        coefficients = tuple(map(int, factor.coeffs()))
        if len(coefficients) == 2:
            yield Fraction(-coefficients[0], coefficients[1])
        else:
            count = len(_root_balls(coefficients, next(precisions())))
            yield from (Root(coefficients, index) for index in range(count))


@lru_cache(maxsize=4096)
def _bounds(point: Point, precision: int) -> tuple[Any, Any]:
    if not isinstance(point, Root):
        return point, point
    ball = _root_balls(point.coefficients, precision)[point.index]
    middle, radius = (
        int(mantissa) * Fraction(2) ** int(exponent)
        for mantissa, exponent in (ball.mid().man_exp(), ball.rad().man_exp())
    )
    return middle - radius, middle + radius


def _apart(a: Point, b: Point) -> tuple[Any, Any]:
    """For unequal points, two rational or infinite ones between them, in the same order."""
    for precision in precisions():
        (a_low, a_high), (b_low, b_high) = _bounds(a, precision), _bounds(b, precision)
        if a_high < b_low or b_high < a_low:
            return (a_high, b_low) if a_high < b_low else (a_low, b_high)
    raise AssertionError("unreachable: the precisions never run out")


def _sign(polynomial: fmpq_poly, at: Point) -> int:
    value: Any
    if isinstance(at, Fraction):
        value = polynomial(fmpq(at.numerator, at.denominator))
        return int(value > 0) - int(value < 0)
    assert isinstance(at, Root)
    if (polynomial := polynomial % fmpq_poly(list(at.coefficients))).is_zero():
        return 0
    for precision in precisions():
        with ctx.workprec(precision):
            value = arb_poly(polynomial)(_root_balls(at.coefficients, precision)[at.index])
        if value > 0 or value < 0:
            return 1 if value > 0 else -1
    raise AssertionError("unreachable: the precisions never run out")


class Cell(NamedTuple):
    """An open interval, or one point."""

    low: Point
    high: Point

    def sample(self) -> Point:
        """The point itself, or a short fraction inside."""
        if self.low == self.high:
            return self.low
        low, high = _apart(self.low, self.high)
        if low == -math.inf:
            return Fraction(0 if high > 0 else math.floor(high) - 1)
        scale = 1
        while (inside := Fraction(math.floor(low * scale) + 1, scale)) >= high:
            scale *= 16
        return inside


def _cells(cuts: Sequence[Point]) -> Iterator[Cell]:
    """The finite points, and the open intervals between neighbours."""
    for index, cut in enumerate(cuts):
        if index:
            yield Cell(cuts[index - 1], cut)
        if not isinstance(cut, float):
            yield Cell(cut, cut)


# The largest of some polynomials over one open interval, as (polynomial, where its piece ends).
# Pieces end wherever two different polynomials are both largest, even if one only touches.
Envelope = list[tuple[fmpq_poly, Point]]


def envelopes(low: Point, high: Point) -> Semiring[Envelope]:
    """Pointwise maximum and product, of polynomials that are positive between `low` and `high`."""

    def larger(left: Envelope, right: Envelope) -> Envelope:
        if not (left and right):
            return left or right
        pieces: Envelope = []
        start, extends = low, False
        for a, b, end, a_ends, b_ends in _overlaid(left, right):
            ties = set(_real_roots((a - b) // a.gcd(b)))
            for cut in [*sorted(tie for tie in ties if start < tie < end), end]:
                sign = _sign(a - b, Cell(start, cut).sample())
                if extends:
                    pieces.pop()
                pieces.append((a if sign >= 0 else b, cut))
                extends = not (cut in ties or (a_ends and sign >= 0) or (b_ends and sign <= 0))
                start = cut
        return pieces

    def times(left: Envelope, right: Envelope) -> Envelope:
        return [(a * b, end) for a, b, end, _, _ in _overlaid(left, right)]

    return Semiring([], [(fmpq_poly([1]), high)], lambda each: reduce(larger, each, []), times)


def _overlaid(left: Envelope, right: Envelope) -> Iterator[tuple[Any, Any, Point, bool, bool]]:
    """Each stretch on which both are one polynomial: the two, its end, and whose end that is."""
    i = j = 0
    while i < len(left) and j < len(right):
        (a, a_end), (b, b_end) = left[i], right[j]
        end = min(a_end, b_end)
        yield a, b, end, end == a_end, end == b_end
        i, j = i + (end == a_end), j + (end == b_end)


def _between_breakpoints(chain: Chain, cell: Cell) -> list[Cell]:
    pieces = chain.map(lambda weight: [] if weight.is_zero() else [(weight, cell.high)])
    corners = [end for _, end in recurrence.total(envelopes(*cell), pieces)[:-1]]
    inner = _cells([cell.low, *corners, cell.high])
    return [each for each in inner if each.low != each.high or each.low in corners]


@total_ordering
class _Value:
    """A polynomial's value at one point, which can be multiplied and compared exactly."""

    def __init__(self, polynomial: fmpq_poly, at: Point, modulus: fmpq_poly) -> None:
        self.polynomial, self.at, self.modulus = polynomial % modulus, at, modulus

    def __mul__(self, other: Any) -> "_Value":
        return _Value(self.polynomial * getattr(other, "polynomial", other), self.at, self.modulus)

    __rmul__ = __mul__

    def __eq__(self, other: object) -> bool:
        return bool(self.polynomial == getattr(other, "polynomial", other))

    def __lt__(self, other: Any) -> bool:
        return _sign(self.polynomial - getattr(other, "polynomial", other), self.at) < 0

    def __bool__(self) -> bool:
        return not self.polynomial.is_zero()

    def __hash__(self) -> int:
        return self.polynomial.degree()


def _optima_at(chain: Chain, at: Point) -> Optima:
    """Every best path at one point. Vertices on none lose their pointers, so results compare."""
    assert not isinstance(at, float)
    minimal = at.coefficients if isinstance(at, Root) else (-at.numerator, at.denominator)
    modulus = fmpq_poly(list(minimal))
    found = all_survivors(Arithmetic(), chain.map(lambda weight: _Value(weight, at, modulus)))
    used, pointers = set(found.ends), []
    for layer in reversed(found.pointers):
        pointers.append(tuple(tied if state in used else () for state, tied in enumerate(layer)))
        used = set().union(*pointers[-1])
    return Optima(pointers[::-1], found.ends)


def _joined(found: Iterable[tuple[Cell, Any]]) -> Iterator[tuple[Cell, Optima]]:
    """Without the cells that have no optima, or the inner points at which nothing changes."""
    for optima, group in groupby(found, key=lambda pair: pair[1]):
        if optima is not None:
            cells = [cell for cell, _ in group]
            ends = sorted({cells[0].low, cells[-1].high})
            kept = (cell for cell in _cells(ends) if cell.low != cell.high or cell in cells)
            yield from ((cell, optima) for cell in kept)


def _interval(trellis: Trellis, symbol: Any, cell: Cell, optima: Optima) -> Interval:
    (low, below), (high, above) = (_published(end, symbol) for end in cell)
    if cell.low == cell.high:
        condition = f"{symbol} = {below}"
    else:
        condition = " < ".join(filter(None, [below, str(symbol), above]))
    listed = tuple(map(trellis.named, islice(optima, LISTED_PATHS)))
    count = len(listed) if len(listed) < LISTED_PATHS else optima.count()
    if not (below or above):
        condition = f"every {symbol}"
    return Interval(low, high, condition, listed, count, trellis, optima)


@lru_cache(maxsize=8)
def _published(point: Point, symbol: Any) -> tuple[Any, str]:
    """The point as users get it, and as text; an infinity has none."""
    if isinstance(point, float):
        return sympy.oo if point > 0 else -sympy.oo, ""
    if isinstance(point, Fraction):
        return point, exact_text(point)
    polynomial = sympy.Poly(point.coefficients[::-1], symbol)
    root = sympy.CRootOf(polynomial, point.index, radicals=polynomial.degree() == 2)
    if polynomial.degree() == 2:
        return root, str(root)
    near = _root_balls(point.coefficients, next(precisions()))[point.index].str(8, radius=False)
    return root, f"root({polynomial.as_expr()}, near {near})"
