"""A chain's weights in hardware floats, rescaled by powers of two, which is exact."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from exacthmm.core.engine.chain import Chain, Vector
from exacthmm.core.engine.fast import gaussians
from exacthmm.core.engine.fast.lanes import indices_of
from exacthmm.core.numbers.hardware_floats import Floats, Kind, OutOfReachError, of_rows
from exacthmm.core.pooled import Pooled

SAFE = 1_000  # halvings of 1 that leave a normal double, with room to spare
_WIDEST = 1_024  # states; a larger matrix is seldom dense


class ScaledWeights:
    """Floats of at most 1, whose paths weigh 2^exponent times as much. Raises OutOfReachError.

    `evidence` has one table [state, kind] or, for densities, one below them and one above.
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
            *self.evidence, shifts = _scaled(table)
        elif logs := gaussians.log_densities(chain, kind):
            *self.evidence, shifts = gaussians.enclosed(logs)
        else:
            *self.evidence, shifts = _scaled(columns(pool.distinct.values()))
        self.kinds = indices_of(pool)
        self.matrix, step = _scaled(matrix, max(matrix.sum(axis=0).max(), matrix.sum(axis=1).max()))
        ends, outer = _scaled(ends)
        self.initial, self.final = ends.T
        self.exponent = int(np.bincount(self.kinds, minlength=len(shifts)) @ shifts + outer.sum())
        self.exponent += int(step) * (len(pool) - 1)
        smallest = least(self.matrix), min(map(least, self.evidence))
        self.bits = 3 - sum(math.frexp(each)[1] for each in smallest)
        if self.bits > SAFE:
            raise OutOfReachError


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
