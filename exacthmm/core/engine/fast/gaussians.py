"""The normal densities of many observations at once, in hardware floats that carry their error."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from exacthmm.core.engine.chain import Chain
from exacthmm.core.engine.fast.elementary import exponentials
from exacthmm.core.numbers import hardware_floats
from exacthmm.core.numbers.densities import Evidence, Gaussian, Points, half_distance, listed
from exacthmm.core.numbers.hardware_floats import TINY, Floats, Kind, roundoff
from exacthmm.core.numbers.precision import working_precision

_SLACK = 1.001  # on an error, for its own roundings and for products of two errors
_WORST = 2.0**-20  # error of a logarithm that is of any use
_DEEPEST = 500  # halvings below the largest density of a step; the sweep neglects far less


@dataclass(frozen=True, slots=True)
class Rough:
    """Floats, each with a bound on its absolute error. Every operation adds its own rounding."""

    value: Floats
    error: Floats

    @staticmethod
    def rounded(value: Floats, inherited: Floats = 0, times: int = 1) -> "Rough":
        """The least error covers any underflow."""
        own = np.abs(value.astype(float)) * (times * roundoff(value.dtype))
        return Rough(value, (own + inherited) * _SLACK + 2 * TINY)

    @property
    def size(self) -> Floats:
        return np.abs(self.value.astype(float)) + self.error

    def __add__(self, other: "Rough") -> "Rough":
        return Rough.rounded(self.value + other.value, self.error + other.error)

    def __sub__(self, other: "Rough") -> "Rough":
        return Rough.rounded(self.value - other.value, self.error + other.error)

    def __mul__(self, other: "Rough") -> "Rough":
        inherited = self.size * other.error + other.size * self.error
        return Rough.rounded(self.value * other.value, inherited)


def log_densities(chain: Chain, kind: Kind) -> Rough | None:
    """[state, distinct observation], if the evidence is such densities and floats can hold them."""
    evidence = chain.evidence.source
    if not (isinstance(evidence, Evidence) and isinstance(evidence.densities, Gaussian)):
        return None
    vectors: Any = chain.evidence.distinct

    def rough(balls: Any) -> list[Rough]:
        return [Rough.rounded(x, times=2) for x in hardware_floats.of_values(balls, kind)]

    columns, is_given = _coordinates(vectors.sources, kind)
    shape = len(evidence.exact), len(is_given)
    logs = Rough(np.zeros(shape, kind), np.zeros(shape))
    with working_precision(hardware_floats.BALL_BITS), np.errstate(all="ignore"):
        point = [Rough.rounded(column, times=2) for column in columns]
        for state, bell in enumerate(evidence.in_balls()):
            (peak,) = rough([bell.height.log()])
            lower = [*map(rough, bell.lower)]
            log = peak - half_distance(point, rough(bell.mean), lower, rough(bell.weights))
            logs.value[state, is_given], logs.error[state, is_given] = log.value, log.error
    return logs if logs.error.max() < _WORST else None


def enclosed(logs: Rough) -> tuple[Floats, Floats, Floats]:
    """Lower and upper bounds on each density, over a power of two for each observation."""
    values, powers = exponentials(logs.value)
    shifts = powers.max(axis=0) + 1
    powers = np.maximum(powers - shifts, -_DEEPEST)
    values *= np.ldexp(1.0, powers)
    spread = values * ((logs.error + (12 + 2 * logs.size) * roundoff(values.dtype)) * _SLACK)
    return np.where(powers > -_DEEPEST, values - spread, 0), values + spread, shifts


def _coordinates(points: Any, kind: Kind) -> tuple[Floats, Floats]:
    """[dimension, observation] of those that are not missing, and which those are."""
    if isinstance(points, Points):
        flat, is_given = hardware_floats.of_array(points.array.ravel(), kind), [True] * len(points)
    else:
        is_given = [point is not None for point in points.values()]
        given = [listed(point) for point in points.values() if point is not None]
        flat = hardware_floats.of_rows(given, kind)
    return flat.reshape(sum(is_given), -1).T, np.array(is_given)
