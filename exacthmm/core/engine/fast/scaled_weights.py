"""A chain's weights in hardware floats, rescaled by powers of two, which is exact."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from exacthmm.core.engine.chain import Chain, Vector
from exacthmm.core.engine.fast import gaussians
from exacthmm.core.engine.fast.lanes import indices_of
from exacthmm.core.numbers.hardware_floats import (
    Floats,
    Kind,
    OutOfReachError,
    of_evidence,
    of_rows,
)
from exacthmm.core.pooled import Pooled

_NEGLIGIBLE = 2.0**-96  # beside the largest weight of a vector or matrix
_WIDEST = 1_024  # states; a larger matrix is seldom dense


class Side(NamedTuple):
    matrix: Floats  # [source, target]
    evidence: Floats  # [state, kind]
    ends: Floats  # [state, initial or final]


class ScaledWeights:
    """Floats of at most 1, whose paths weigh 2^exponent times as much. Raises OutOfReachError.

    Training leaves weights so small that one product would underflow. Such a weight is 0 in
    `lower`, and larger than it is in `upper`. If there is none, the two are one object.
    Several chains of one model are joined by one more state, which has a step between any two.
    """

    def __init__(self, chains: Sequence[Chain], kind: Kind) -> None:
        chain, width = chains[0], len(chains[0].initial.values)

        def columns(vectors: Iterable[Vector]) -> Floats:
            return of_rows([vector.values for vector in vectors], kind).reshape(-1, width).T

        matrix, ends = _only_matrix(chains, kind), columns([chain.initial, chain.final])
        pool: Pooled[Any] = chain.evidence
        if chains[1:]:
            pool = Pooled.of([None, *(v for each in chains for v in (*each.evidence, None))])
            matrix = np.block([[matrix, ends[:, 1:]], [ends[:, 0], 0]])
            ends = np.pad(np.zeros_like(ends), [(0, 1), (0, 0)], constant_values=1)
            table = np.pad(columns([*pool.distinct.values()][1:]), [(0, 1), (1, 0)])
            table[width, 0] = 1
            *evidence, shifts = _scaled(table)
        elif logs := gaussians.log_densities(chain, kind):
            *evidence, shifts = gaussians.enclosed(logs)
        else:
            *evidence, shifts = _scaled(of_evidence(pool, kind).reshape(-1, width).T)
        self.kinds = indices_of(pool)
        matrix, step = _scaled(matrix, max(matrix.sum(axis=0).max(), matrix.sum(axis=1).max()))
        ends, outer = _scaled(ends)
        self.exponent = int(np.bincount(self.kinds, minlength=len(shifts)) @ shifts + outer.sum())
        self.exponent += int(step) * (len(pool) - 1)
        self.lower, self.upper = Side(matrix, evidence[0], ends), Side(matrix, evidence[-1], ends)
        if evidence[1:] or min(map(least, self.lower)) < _NEGLIGIBLE:
            self.lower = Side(*(at_least(part, _NEGLIGIBLE, False) for part in self.lower))
            self.upper = Side(*(at_least(part, _NEGLIGIBLE, True) for part in self.upper))
        else:
            self.upper = self.lower


def _only_matrix(chains: Sequence[Chain], kind: Kind) -> Floats:
    """[source, target], if it serves every step of chains that start and end alike."""
    models = {(each.initial, each.final, *each.matrices.distinct.values()) for each in chains}
    _, _, *matrices = models.pop()
    if models or len(matrices) != 1 or chains[0].has_silent_vertices:
        raise OutOfReachError
    edges: Any = matrices[0]
    if not edges.height == edges.width <= _WIDEST:
        raise OutOfReachError
    matrix = np.zeros((edges.width,) * 2, kind)
    targets = np.repeat(range(edges.width), [*map(len, edges.sources)])
    matrix[[i for each in edges.sources for i in each], targets] = of_rows(edges.weights, kind)
    return matrix


def at_least(array: Floats, floor: Floats, upwards: bool) -> Floats:
    """With each positive entry under the floor raised to it, or else lowered to 0."""
    return np.where((array < floor) & (array > 0), floor if upwards else 0, array)


def least(array: Floats) -> float:
    """Of the positive entries."""
    return float(array.min() or np.min(array, where=array > 0, initial=1))


def _scaled(array: Floats, size: Any = None) -> tuple[Floats, Any]:
    """Over the power of two that is just above `size`, or above each column's largest entry."""
    size = array.max(axis=0) if size is None else size
    if not ((size == 0) | ((size > 2.0**-700) & (size < 2.0**700))).all():
        raise OutOfReachError
    shift = np.frexp(size)[1]
    # Whatever is tiny stays negligible and positive, and is spared the slow subnormal range.
    if least(array) < (floor := np.ldexp(1.0, shift - 150)).max():
        array = at_least(array, floor, upwards=True)
    return np.ascontiguousarray(array * np.ldexp(1.0, -shift)), shift
