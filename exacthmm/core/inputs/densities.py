"""Reads and checks Gaussian and Poisson emissions, and the numbers that they are to explain."""

from array import array
from collections.abc import Callable, Collection, Mapping, Sequence
from fractions import Fraction
from numbers import Number
from typing import Any

from exacthmm import limits
from exacthmm.core.inputs.labels import Labels, Where, as_list, describe, require_steps, split
from exacthmm.core.inputs.silent_states import for_every_state, is_marked
from exacthmm.core.inputs.weights import LEFT_OUT, entries_of, exact_number
from exacthmm.core.numbers.densities import (
    Densities,
    Gaussian,
    Point,
    Points,
    Poisson,
    factored,
    is_listed,
    shape_of,
)
from exacthmm.core.pooled import Pooled
from exacthmm.errors import InputError, TooLargeError, quoted, unknown

_LARGEST = Fraction(10) ** limits.MEASURED_EXPONENT
_MANY = 100  # observations
SPREADS = ("variance", "sd", "covariance")
PARTS = {"gaussian": ("mean", *SPREADS), "poisson": ("rate",)}
_OTHER_NAMES = {
    "loc": "mean", "scale": "sd", "sigma2": "variance",
    "means": "mean", "mu": "mean", "μ": "mean", "variances": "variance", "var": "variance",
    "sds": "sd", "std": "sd", "sigma": "sd", "σ": "sd", "covariances": "covariance",
    "cov": "covariance", "rates": "rate", "lambda": "rate", "lambdas": "rate", "λ": "rate",
}  # fmt: skip


def read_densities(
    family: str, given: Any, states: Labels, silent: Collection[int]
) -> tuple[Densities, set[int]]:
    """The distributions, and the states that have none. Those get another's, never to be used."""
    parts = _parts(family, given._asdict() if isinstance(given, Densities) else given)
    columns = {
        name: _by_state(part, states, silent, (family, name)) for name, part in parts.items()
    }
    without = {*silent}
    for state, name in enumerate(states.names):
        absent = [part for part, column in columns.items() if _is_absent(column[state], "-", "")]
        if len(absent) == len(columns) or (absent and is_marked(name)):
            without.add(state)
        elif absent and state not in without:
            raise InputError(f"{quoted(name)} has no {absent[0]}; add it", (family, absent[0]))
    model = min({*range(len(states))} - without, default=None)
    if model is None:
        raise InputError(f"`{family}` is empty; give one entry a state", (family,))
    numbers = {
        name: [
            _numbers(column[model if i in without else i], (family, name, i))
            for i in range(len(states))
        ]
        for name, column in columns.items()
    }
    if family == "poisson":
        return Poisson(tuple(_rate(rate, i) for i, rate in enumerate(numbers["rate"]))), without
    return _gaussian(numbers, states), without


def read_points(given: Any, densities: Densities) -> Pooled[Point | None]:
    """None stands for a missing observation."""
    where = ("observations",)
    if (kept := _kept_in_an_array(given, densities)) is not None:
        return kept
    entries = (
        split(given)
        if isinstance(given, str)
        else as_list(given, where)
        if given is not None
        else ()
    )
    require_steps(len(entries), where)
    points: list[Point | None] = []
    for step, entry in enumerate(entries):
        try:
            points.append(None if _is_absent(entry) else _point(entry, densities))
        except InputError as error:
            raise type(error)(f"at step {step + 1}, {error.message}", (*where, step)) from None
    return Pooled.of(points)


def _kept_in_an_array(given: Any, densities: Densities) -> Pooled[Point] | None:
    """Many plain numbers are checked all at once. Anything else is read entry by entry."""
    is_plain = type(given) is list and len(given) > _MANY and {*map(type, given)} <= {int, float}
    if not (is_plain or type(given).__name__ == "ndarray"):
        return None
    import numpy as np

    numbers, dimensions = np.asarray(given), getattr(densities, "dimensions", None)
    shapes = [(dimensions or 1,), ()] if dimensions in (None, 1) else [(dimensions,)]
    if (
        numbers.dtype.char not in "fdbBhHiIlLqQ"
        or not numbers.ndim
        or numbers.shape[1:] not in shapes
    ):
        return None
    if not (_MANY < len(numbers) <= limits.STEPS and -1e15 < numbers.min() <= numbers.max() < 1e15):
        return None
    numbers = numbers.astype("f" if numbers.dtype.char == "f" else "d")
    if isinstance(densities, Poisson):
        is_count = (numbers >= 0) & (numbers <= limits.COUNT) & (numbers == numbers.round())
        if not is_count.all():
            return None
    order = np.arange(len(numbers))
    if numbers.size == len(numbers):
        numbers, order = np.unique(numbers.ravel(), return_inverse=True)
    points = Points(numbers[:, None] if dimensions == 1 else numbers)
    return Pooled(points, array("I", order.astype("I").tobytes()))


def _by_state(part: Any, states: Labels, silent: Collection[int], where: Where) -> Sequence[Any]:
    """One spread may stand for all the states."""
    entries = [part] if isinstance(part, str | Number) else part
    if (
        where[1] in SPREADS[:2]
        and isinstance(entries, list)
        and len(entries) == 1
        and not is_listed(entries[0])
    ):
        return entries * len(states)
    return entries_of(for_every_state(entries, states, silent), states, where)


def _parts(family: str, given: Any) -> dict[str, Any]:
    example = "{mean: [0, 2], variance: [1, 4]}" if family == "gaussian" else "{rate: [1, 5]}"
    if not isinstance(given, Mapping):
        raise InputError(f"`{family}` must be a mapping, such as {example}", (family,))
    parts = {}
    for key, part in given.items():
        name = _OTHER_NAMES.get(str(key).lower(), str(key).lower())
        if name not in PARTS[family]:
            raise InputError(unknown("key", key, PARTS[family]), (family, key))
        parts[name] = part
    if PARTS[family][0] not in parts or {len(given), len(parts)} != {1 + (family == "gaussian")}:
        needs = (
            "`mean` and one of `variance`, `sd` and `covariance`"
            if family == "gaussian"
            else "`rate`"
        )
        raise InputError(f"`{family}` needs {needs}, as in {example}", (family,))
    return parts


def _gaussian(numbers: dict[str, list[Any]], states: Labels) -> Gaussian:
    means = numbers.pop("mean")
    ((key, spreads),) = numbers.items()
    sizes = {shape_of(mean) for mean in means}
    if len(sizes) > 1 or len(size := sizes.pop()) > 1:
        message = "each mean must be one number, or each a list of the same length"
        raise InputError(message, ("gaussian", "mean"))
    limits.require(max(size, default=1), limits.DIMENSIONS, "the number of dimensions")
    is_full = any(len(shape_of(spread)) == 2 for spread in spreads)
    variances = []
    for state, spread in enumerate(spreads):
        where, name = ("gaussian", key, state), f"the {key} of {quoted(states.names[state])}"
        if size and not is_full and key != "covariance" and not is_listed(spread):
            spread = (spread,) * size[0]
        if size <= (1,):  # as programs nest even a single dimension
            spread = _reshaped(spread, size)
        wanted = size * (
            2 if size > (1,) and key != "sd" and (is_full or key == "covariance") else 1
        )
        if shape_of(spread) != wanted:
            shape = " by ".join(map(str, wanted)) + " numbers" if wanted else "one number"
            raise InputError(f"{name} must be {shape}, to fit its mean", where)
        if len(wanted) == 2 and spread != tuple(zip(*spread, strict=True)):
            spread = _symmetric(spread, name, where)
        if min(factored(spread)[1]) <= 0:
            positive = "positive definite" if len(wanted) == 2 else "positive"
            raise InputError(f"{name} is not {positive}; correct it", where)
        variances.append(_each(spread, lambda sd: sd * sd) if key == "sd" else spread)
    return Gaussian(tuple(means), tuple(variances))


def _symmetric(matrix: Any, name: str, where: Where) -> Any:
    """A program's covariances may differ from their mirror images in the last bits."""
    size = range(len(matrix))
    if any(
        (matrix[i][j] - matrix[j][i]) ** 2 * 10**24 > abs(matrix[i][i] * matrix[j][j])
        for i in size
        for j in size
    ):
        raise InputError(f"{name} is not symmetric; correct it", where)
    return tuple(tuple(matrix[max(i, j)][min(i, j)] for j in size) for i in size)


def _rate(rate: Any, state: int) -> Fraction:
    rate = _reshaped(rate, ())
    if is_listed(rate) or rate < 0:
        raise InputError("a rate must be one number, and not negative", ("poisson", "rate", state))
    return rate  # type: ignore[no-any-return]


def _point(entry: Any, densities: Densities) -> Point:
    dimensions = densities.dimensions if isinstance(densities, Gaussian) else None
    size = () if dimensions is None else (dimensions,)
    is_text = isinstance(entry, str) and size > (1,)
    point = _reshaped(_numbers(split(entry.strip("()[] ")) if is_text else entry, ()), size)
    if shape_of(point) != size:
        wanted = f"a list of {dimensions} numbers" if dimensions else "one number"
        raise InputError(f"the observation must be {wanted}, to fit the model")
    if isinstance(densities, Poisson):
        if point < 0 or point.denominator > 1:
            raise InputError(f"{quoted(entry)} is no count; give a whole number, at least 0")
        limits.require(int(point), limits.COUNT, "a count")
    return point


def _numbers(given: Any, where: Where) -> Any:
    """A Fraction of either sign, or tuples of them."""
    if (
        not isinstance(given, str)
        and getattr(given, "ndim", None) != 0
        and hasattr(given, "__len__")
    ):
        return tuple(_numbers(entry, where) for entry in as_list(given, where))
    place = f"in {describe(where)}, " if where else ""
    try:
        number = exact_number(given)
    except InputError as error:
        raise type(error)(place + error.message, where) from None
    if not isinstance(number, Fraction):
        raise InputError(f"{place}{quoted(given)} must be a plain, finite number", where)
    if number and not 1 / _LARGEST <= abs(number) <= _LARGEST:
        limit = f"the limit of 1e±{limits.MEASURED_EXPONENT}"
        raise TooLargeError(f"{place}{quoted(given)} is past {limit}; rescale the data", where)
    return number


def _is_absent(entry: Any, *marks: str) -> bool:
    return (
        entry is None
        or entry is LEFT_OUT
        or (isinstance(entry, str) and entry in ("?", "NA", *marks))
    )


def _reshaped(value: Any, size: tuple[int, ...]) -> Any:
    """A single number, however deeply it is nested, as one or as a list of one."""
    if size > (1,) or {*shape_of(value)} - {1}:
        return value
    while is_listed(value):
        (value,) = value
    return (value,) if size else value


def _each(value: Any, convert: Callable[[Fraction], Fraction]) -> Any:
    return tuple(map(convert, value)) if is_listed(value) else convert(value)
