"""How a printed number stands to a true one: equal, rounded, cut off, or within float noise."""

from bisect import bisect
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from exacthmm.core import Printed, Real, Scale, compare, is_zero
from exacthmm.errors import TooLargeError

UNIT_ROUNDOFF = Fraction(1, 2**53)
_NEAR = Fraction(1, 20)
_BARE_PLACES = 2  # a lone `0` or `1` is held to these, or any probability would round to it


@lru_cache(maxsize=64)
def _unit(places: int) -> Fraction:
    return Fraction(10) ** -places


class Reading(NamedTuple):
    """A printed value on its scale, and the decimal places that it is held to."""

    value: Fraction | None  # None is minus infinity
    places: int | None  # None claims equality
    scale: Scale

    @property
    def unit(self) -> Fraction:
        return Fraction(0) if self.places is None else _unit(self.places)


def agreement(true: Real, reading: Reading, factor: Fraction = Fraction(1)) -> str | None:
    """`exact`, `rounded` or `truncated` if that is how `factor` x (`true` on the scale) prints."""
    printed, _, scale = reading
    if printed is None:
        return "exact" if scale != "linear" and is_zero(true) else None
    unit = reading.unit

    def side(bound: Fraction) -> int:
        if factor == 1:
            return compare(true, bound, scale)
        return compare(true, bound / factor, scale) * (1 if factor > 0 else -1)

    try:
        direction = side(printed)
    except TooLargeError:  # it agrees to hundreds of digits, and equality cannot be settled
        return "rounded"
    if direction == 0:
        return "exact"
    if not unit:
        return None
    try:
        if side(printed + direction * unit / 2) != direction:
            return "rounded"
    except TooLargeError:  # on the half, to hundreds of digits
        return "rounded"
    away_from_zero = printed == 0 or (printed > 0) == (direction > 0)
    try:
        cut = away_from_zero and side(printed + direction * unit) == -direction
    except TooLargeError:  # a whole unit off, to hundreds of digits
        cut = False
    return "truncated" if cut else None


def is_rounded_up(true: Real, reading: Reading) -> bool:
    """Whether the printed value lies further from 0 than the true one."""
    printed, _, scale = reading
    try:
        return bool(printed and compare(true, printed, scale) == (-1 if printed > 0 else 1))
    except TooLargeError:  # they agree to hundreds of digits
        return False


def is_near(true: Real, reading: Reading) -> bool:
    """Within 5% of the true value on its scale, or within one unit of the last place."""
    printed, places, scale = reading
    if printed is None or places is None:
        return False
    low, high = sorted((printed / (1 + _NEAR), printed / (1 - _NEAR)))
    low, high = min(low, printed - reading.unit), max(high, printed + reading.unit)
    return is_within(true, Reading((low + high) / 2, places, scale), (high - low) / 2)


def is_noise(true: Real, reading: Reading, error: Fraction, is_posterior: bool) -> bool:
    """Whether doubles, computing with the relative `error`, could have printed this."""
    printed, places, scale = reading
    if printed is None or places is None:
        return False
    if scale != "linear":
        slack = 2 * error + 8 * UNIT_ROUNDOFF * abs(printed)
    elif is_posterior and (abs(printed) >= UNIT_ROUNDOFF / 16 or is_zero(true)):
        # A posterior may be taken as a difference from 1, which keeps its error and not its size.
        slack = error if is_zero(true) or places >= 15 else error * abs(printed)
    else:
        slack = error * abs(printed)
    return is_within(true, reading, slack + reading.unit / 2)


def is_within(true: Real, reading: Reading, slack: Fraction) -> bool:
    printed, _, scale = reading
    if printed is None:
        return False
    try:
        return compare(true, printed - slack, scale) >= 0 >= compare(true, printed + slack, scale)
    except TooLargeError:  # it lies on an end, to hundreds of digits
        return True


def float_error(steps: int, states: int, log_likelihood: Fraction, iterations: int) -> Fraction:
    """The relative error that a correct computation in doubles can reach.

    Each step rounds the parameters and about one sum a state. In log space it also rounds a running
    total, on average half the size of the log-likelihood.
    """
    roundings = 16 + steps * (states + 4 + abs(log_likelihood) / 2)
    return UNIT_ROUNDOFF * roundings * (1 + iterations)


class Entry(NamedTuple):
    """A number of a table, for `held_places`."""

    printed: Printed
    step: object
    is_exact: bool


def held_places(entries: Sequence[Entry], scale: Scale, is_posterior: bool) -> list[int | None]:
    """The decimal places that each number of one table is held to.

    A number much shorter than its neighbours has dropped trailing zeros, so it is held to their
    precision: the fewer places of what their places and their significant digits imply. A step
    whose numbers are all equally short, and not very short, has a precision of its own. Zeros
    with nothing but zeros beside them claim to be exact.
    """
    shapes = [
        (entry.printed.places, entry.printed.digits, entry.is_exact)
        for entry in entries
        if entry.printed.places is not None and entry.printed.digits
    ]
    exact_places = sorted({places for places, _, is_exact in shapes if is_exact})
    places_by_step: dict[object, list[int | None]] = {}
    for entry in entries:
        places_by_step.setdefault(entry.step, []).append(entry.printed.places)
    uniform = {step for step, all in places_by_step.items() if len(all) > 1 and len(set(all)) == 1}
    shows_digits = any(entry.printed.value for entry in entries)

    @cache
    def in_order(left_out: int) -> list[list[int]]:
        """The places and the digits, without the exact numbers of the so many fewest places."""
        short = {*exact_places[:left_out]}
        kept = [shape for shape in shapes if not (shape[2] and shape[0] in short)]
        return [sorted(shape[0] for shape in kept), sorted(shape[1] for shape in kept)]

    def by_neighbours(places: int, digits: int, is_exact: bool) -> int:
        # Short exact neighbours say nothing about how the table rounds.
        all_places, all_digits = in_order(bisect(exact_places, places) if digits <= 1 else 0)
        is_among = digits > 1 or (digits == 1 and not is_exact)
        if len(all_places) == is_among:
            return places
        usual = _median(all_places, places if is_among else None)
        if digits:
            usual = min(usual, places + _median(all_digits, digits if is_among else None) - digits)
        return max(usual, places) if usual >= places + 2 or digits <= 1 else places

    def held(entry: Entry) -> int | None:
        printed = entry.printed
        if printed.places is None or (printed.digits > 1 and entry.step in uniform):
            return printed.places
        places = by_neighbours(printed.places, printed.digits, entry.is_exact)
        if scale == "linear" and printed.value == 0 and not shows_digits:
            return None  # nothing says that it is rounded, so it calls something impossible
        is_bare = scale == "linear" and places == 0 and printed.value in (0, 1)
        if not is_bare:
            return places
        # A joint weight is often tiny, and calling it 0 says that something is impossible.
        return _BARE_PLACES if is_posterior or printed.value else None

    return [held(entry) for entry in entries]


def _median(ordered: Sequence[int], without: int | None) -> int:
    """The low one, with one value left out."""
    if without is None:
        return ordered[(len(ordered) - 1) // 2]
    middle = len(ordered) // 2 - 1
    return ordered[middle + (ordered[middle] >= without)]
