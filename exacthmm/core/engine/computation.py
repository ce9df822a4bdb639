"""Delivers a table of values in the form asked for: exact, correctly rounded, or enclosed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain as concatenated
from itertools import repeat
from operator import is_
from typing import Any, TypedDict, Unpack

from flint import arb

from exacthmm import limits
from exacthmm.core.engine.arithmetic import Arithmetic, Value, balls
from exacthmm.core.engine.best_paths import maximisers
from exacthmm.core.engine.bounds import pair_around
from exacthmm.core.numbers.precision import working_precision
from exacthmm.core.numbers.reals import Enclosed, Scale
from exacthmm.core.numbers.rounding import Rounding
from exacthmm.core.progress import tracked
from exacthmm.errors import USE_DIGITS, InputError, TooLargeError

RowsOf = Callable[[Arithmetic, range], Iterable[list[Value]]]

DOUBLE, EXTENDED = 53, 64  # the significant bits of hardware floats
_DOUBLE_BITS = 96  # of balls that come from floats, or end as floats
_WINDOW_BITS = 2**29  # the most to hold at once while settling close calls exactly


class Digits(TypedDict, total=False):
    """How to give a numeric answer. With none of these it is exact."""

    digits: int | None  # a Decimal, correctly rounded to so many significant digits
    places: int | None  # or to so many decimal places
    scale: Scale  # its logarithm, to 17 digits unless told otherwise


class Form(Digits, total=False):
    lazy: bool  # exact where that is cheap, and otherwise an Enclosed value
    bounds: bool  # (lower, upper), as doubles or arrays of them
    paired: bool  # what `bounds` becomes on its way in


@dataclass(eq=False)
class Computation:
    """Rows of values, one a step, that `formula` can compute in any arithmetic.

    `row_bits` estimates the size of an exact row, and `lost_bits` the precision that computing in
    balls uses up. `in_hardware` may be a quicker way to enclose them, in floats of so many bits:
    as a ball around a single value, or as arrays of lower and upper bounds.
    """

    formula: RowsOf
    steps: range
    arithmetic: Arithmetic
    row_bits: Callable[[], int]
    lost_bits: int
    in_hardware: Callable[[int], Any] = lambda _: None
    lost_in_a_logarithm: int = 5  # bits, by floats; it grows with the steps as its error does
    is_dear: Callable[[], bool] = lambda: False  # exactly, however short the answer
    _balls: dict[int, list[list[arb]]] = field(default_factory=dict)
    _window: tuple[range, Sequence[list[Value]]] = range(0), ()
    _too_large: tuple[int, TooLargeError] | None = None  # from which step on

    @classmethod
    def of_row(
        cls, row: Callable[[Arithmetic], list[Value]], exact: Arithmetic,
        bits: Callable[[], int] = lambda: 0, lost_bits: int = 0,
    ) -> "Computation":  # fmt: skip
        return cls(lambda arithmetic, _: [row(arithmetic)], range(1), exact, bits, lost_bits)

    def rows(self, **form: Unpack[Form]) -> list[list[Value]]:
        """The table in the form asked for."""
        if not form:
            return self.exact()
        if extra := form.keys() - Form.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(extra)!r}")
        rounding = Rounding(form.get("digits"), form.get("places"), form.get("scale", "linear"))
        if form.get("paired"):
            return self.pairs(rounding)  # type: ignore[no-any-return]
        if rounding != Rounding():
            return self.rounded(rounding)
        if form.get("lazy") and self.arithmetic.ordered and not self.is_cheap():
            return self.enclosed()
        return self.exact()

    def is_cheap(self) -> bool:
        return (
            not self.is_dear() and self.row_bits() * len(self.steps) <= self.arithmetic.cheap_bits
        )

    def exact(self) -> list[list[Value]]:
        if len(self.steps) > 1:
            limits.require(
                self.row_bits() * len(self.steps),
                limits.EXACT_TABLE_BITS,
                "the size in bits of this exact table",
                f"{USE_DIGITS}, or for one step with `t`",
            )
        return list(self._computed(self.arithmetic))

    def pairs(self, rounding: Rounding) -> Any:
        """Each value's bounds, as `pair_around` gives them."""
        self._require_numbers()
        if rounding != Rounding(scale=rounding.scale):
            raise InputError("give `bounds` or a number of digits, not both")
        with working_precision(_DOUBLE_BITS):
            is_offered = rounding.scale == "linear" or not self.steps[1:]
            rough = self.in_hardware(DOUBLE) if is_offered else None
            if isinstance(rough, tuple):
                return rough[0] + 1j * rough[1]
            rows = [[rough]] if isinstance(rough, arb) else self.balls(_DOUBLE_BITS)
            return [[pair_around(ball, rounding.scale) for ball in row] for row in rows]

    def rounded(self, rounding: Rounding) -> list[list[Value]]:
        self._require_numbers()
        limits.require(abs(rounding.places or 0), limits.DIGITS, "`places`")
        if not self.steps[1:] and (value := self._rounded_from_floats(rounding)) is not None:
            return [[value]]
        precision = -(-(rounding.bits + self.lost_bits + 32) // 64) * 64
        with working_precision(precision):
            table: list[list[Value]] = list(
                map(rounding.of_rows(), self._computed(balls(precision)))
            )
        if not any(map(is_, concatenated.from_iterable(table), repeat(None))):
            return table
        for index, row in enumerate(table):
            for position, value in enumerate(row):
                if value is None:
                    row[position] = rounding(_Cell(self, index, position))
        return table

    def enclosed(self) -> list[list[Enclosed]]:
        return [
            [_Cell(self, index, position) for position in range(len(row))]
            for index, row in enumerate(self.balls())
        ]

    def maximisers(self) -> list[tuple[int, ...]]:
        """Where each row is largest. Only the rows that balls leave open are computed exactly."""
        if isinstance(rough := self.in_hardware(DOUBLE), tuple):
            lower, upper = rough
            if (upper >= lower.max(axis=1, keepdims=True)).sum() == len(lower):
                return [(leader,) for leader in lower.argmax(axis=1).tolist()]
        if self.is_cheap():
            return [maximisers(row) for row in self.exact()]
        table = []
        for index, row in enumerate(self.balls()):
            leader = max(row)
            rivals = tuple(i for i, ball in enumerate(row) if not ball < leader)
            table.append(rivals if len(rivals) == 1 else maximisers(self.exact_row(index)))
        return table

    def balls(self, precision: int = 128) -> list[list[arb]]:
        """Balls around every value, accurate to about `precision` bits."""
        if precision not in self._balls:
            working = precision + self.lost_bits
            with working_precision(working):
                self._balls[precision] = list(self._computed(balls(working)))
        return self._balls[precision]

    def exact_row(self, index: int) -> list[Value]:
        """One exact row. Rows asked for in a run are computed in ever longer stretches."""
        window, rows = self._window
        step = self.steps[index]
        if step not in window:
            size = 4 * len(window) if 0 <= step - window.stop <= len(window) + 16 else 1
            size = max(1, min(size, _WINDOW_BITS // (self.row_bits() + 1)))
            window = range(step, min(step + size, self.steps.stop))
            self._window = window, rows = window, self._exact_rows(window)
        return rows[step - window.start]

    def _rounded_from_floats(self, rounding: Rounding) -> Value | None:
        is_relative = rounding.scale != "linear" and rounding.places is None
        needed = rounding.bits + (self.lost_in_a_logarithm if is_relative else self.lost_bits)
        with working_precision(_DOUBLE_BITS):
            for bits in (bits for bits in (DOUBLE, EXTENDED) if bits >= needed):
                if not isinstance(rough := self.in_hardware(bits), arb):
                    break
                if (value := rounding.of_rows()([rough])[0]) is not None:
                    return value
        return None

    def _require_numbers(self) -> None:
        if not self.arithmetic.ordered:
            raise InputError("a symbolic value has no digits; substitute numbers for the symbols")

    def _exact_rows(self, window: range) -> list[list[Value]]:
        """Finding that a row is too large takes time, and no later row is smaller."""
        if self._too_large and window.start >= self._too_large[0]:
            raise self._too_large[1]
        try:
            return list(self.formula(self.arithmetic, window))
        except TooLargeError as error:
            self._too_large = window.start, error
            raise

    def _computed(self, arithmetic: Arithmetic) -> Iterable[list[Value]]:
        rows = self.formula(arithmetic, self.steps)
        return tracked(rows, len(self.steps), "filling a table") if len(self.steps) > 1 else rows


class _Cell(Enclosed):
    """One object and no closure, since a search for causes makes millions."""

    __slots__ = ("_index", "_position", "_table")

    def __init__(self, table: Computation, index: int, position: int) -> None:
        self._table, self._index, self._position = table, index, position

    def ball(self, precision: int) -> arb:
        return self._table.balls(precision)[self._index][self._position]

    def exact(self) -> Value:
        return self._table.exact_row(self._index)[self._position]
