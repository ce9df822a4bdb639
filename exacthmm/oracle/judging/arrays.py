"""Compares arrays of numbers, cell by cell, each within its own tolerance."""

import math
from typing import Any

import numpy as np

from exacthmm.oracle.judging.checks import Judgement
from exacthmm.oracle.judging.reference import Array
from exacthmm.oracle.judging.replies import require_shape

_SHOWN_CELLS = 64


def distance(got: Array, expected: Array) -> Array:
    """Equal infinities are 0 apart, and NaN is infinitely far from everything."""
    apart = np.where(got == expected, 0.0, np.abs(got - expected))
    return np.where(np.isnan(apart), np.inf, apart)


def compared(got: Array, expected: Array, tolerance: Any, unit: float = 1.0) -> Judgement:
    """Raises ShapeError. Values are shown in multiples of `unit`."""
    require_shape(got, *expected.shape)
    if not expected.size:
        return Judgement("right")
    errors = distance(got, expected)
    allowed = np.broadcast_to(np.where(np.isfinite(expected), tolerance, 0.0), errors.shape)
    excess = np.where(np.isinf(errors), np.inf, np.where(errors > 0, errors / allowed, 0.0))
    cell = np.unravel_index(excess.argmax(), errors.shape)
    error, bound = float(errors[cell]), float(allowed[cell])
    if error <= bound and error < math.inf:
        return Judgement("right", error=error, tolerance=bound)
    place = f"at [{', '.join(map(str, cell))}], " if cell else ""
    if error < math.inf:
        detail = f"{place}off by {error / unit:.2g}, where rounding explains {bound / unit:.2g}"
    else:
        detail = f"{place}{got[cell] / unit:.6g} stands for {expected[cell] / unit:.6g}"
    verdict = "nan" if np.isnan(got[cell]) else "wrong"
    if expected.size > _SHOWN_CELLS:
        got, expected = got[cell], expected[cell]
    return Judgement(verdict, detail, shown(expected / unit), shown(got / unit), error, bound)


def shown(values: Array) -> Any:
    """Plain numbers for a report; of a large array, only the first."""
    return (values if values.size <= _SHOWN_CELLS else values.ravel()[:_SHOWN_CELLS]).tolist()
