"""The recurrence does O(T × edges) operations, so O(T K²), where enumeration visits K^T paths.

Method: a semiring that counts its operations.
Covers: every pattern of edges for K ≤ 3, and full matrices for K ≤ 8, at T ≤ 5.
"""

from collections import Counter
from itertools import product

from exacthmm import Enumeration
from exacthmm.core.engine import recurrence
from exacthmm.core.engine.semirings import Semiring
from proofs.tools.weights import Weights


def operations(chain):
    """The elements are all None, so the count cannot depend on the weights."""
    count = Counter()
    counting = Semiring(
        zero=None,
        one=None,
        total=lambda terms: count.update(terms=len(list(terms))),
        times=lambda a, b: count.update(products=1),
    )
    recurrence.total(counting, chain.map(lambda weight: None))
    return count["products"], count["terms"]


def patterns():
    for k in range(1, 4):
        yield from product(product((0, 1), repeat=k), repeat=k)
    for k in range(4, 9):
        yield [[1] * k] * k


def test_each_edge_and_each_vertex_is_used_once_a_step():
    for matrix, length in product(patterns(), range(1, 6)):
        k, edges = len(matrix), sum(map(sum, matrix))
        weights = Weights([1] * k, [matrix] * (length - 1), [[1] * k] * length, [1] * k)
        products, terms = operations(weights.chain(sparse=True))
        assert products == (length - 1) * edges + length * k + k
        assert terms == (length - 1) * edges + k


def test_enumeration_visits_every_path():
    for k, length in product(range(1, 9), range(1, 6)):
        weights = Weights([1] * k, [[[1] * k] * k] * (length - 1), [[1] * k] * length, [1] * k)
        assert len(Enumeration([range(k)] * length, *weights).paths()) == k**length
