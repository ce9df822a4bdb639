"""A chain's weights in hardware floats, rescaled by powers of two, which is exact."""

import math
from typing import Any

import numpy as np

from exacthmm.core.engine.chain import Chain
from exacthmm.core.engine.fast import gaussians
from exacthmm.core.engine.fast.lanes import indices_of
from exacthmm.core.numbers.hardware_floats import Floats, Kind, OutOfReachError, of_rows

SAFE = 1_000  # halvings of 1 that leave a normal double, with room to spare
_WIDEST = 1_024  # states; a larger matrix is seldom dense


class ScaledWeights:
    """Floats of at most 1, whose paths weigh 2^exponent times as much. Raises OutOfReachError.

    `evidence` has one table [state, kind] or, for densities, one below them and one above.
    """

    def __init__(self, chain: Chain, kind: Kind) -> None:
        matrices = [*chain.matrices.distinct.values()]
        is_plain = len(matrices) == 1 and not chain.has_silent_vertices
        if not is_plain or not matrices[0].height == matrices[0].width <= _WIDEST:
            raise OutOfReachError
        (edges,), width = matrices, matrices[0].width
        matrix = np.zeros((width, width), kind)
        targets = np.repeat(range(width), [*map(len, edges.sources)])
        matrix[[i for each in edges.sources for i in each], targets] = of_rows(edges.weights, kind)
        widest = max(matrix.sum(axis=0).max(), matrix.sum(axis=1).max())
        self.matrix, step = _scaled(matrix, widest)

        def columns(*vectors: Any) -> tuple[Floats, Any]:
            return _scaled(of_rows([v.values for v in vectors], kind).reshape(-1, width).T)

        ends, outer = columns(chain.initial, chain.final)
        self.initial, self.final = ends.T
        logs = gaussians.log_densities(chain, kind)
        *self.evidence, shifts = (
            gaussians.enclosed(logs) if logs else columns(*chain.evidence.distinct.values())
        )
        self.kinds = indices_of(chain.evidence)
        self.exponent = int(np.bincount(self.kinds, minlength=len(shifts)) @ shifts + outer.sum())
        self.exponent += int(step) * (chain.length - 1)
        smallest = least(self.matrix), min(map(least, self.evidence))
        self.bits = 3 - sum(math.frexp(each)[1] for each in smallest)
        if self.bits > SAFE:
            raise OutOfReachError


def least(array: Floats) -> float:
    """Of the positive entries."""
    return float(array.min() or np.min(array, where=array > 0, initial=1))


def _scaled(array: Floats, size: Any = None) -> tuple[Floats, Any]:
    """Over the power of two that is just above `size`, or above each column's largest entry."""
    shift = np.frexp(array.max(axis=0) if size is None else size)[1]
    low, high = least(array), array.max()
    if not (low >= 2.0**-SAFE and high <= 2.0 ** (SAFE - 20) and high / 2.0**SAFE <= low):
        raise OutOfReachError
    return np.ascontiguousarray(array * np.ldexp(1.0, -shift)), shift
