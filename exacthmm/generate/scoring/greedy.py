"""The best that greedy decoding can do, however luckily its ties are broken."""

from exacthmm.core.engine.best_paths import maximisers
from exacthmm.core.engine.chain import Chain, Matrix, Vector, Weight
from exacthmm.core.engine.recurrence import Column, sweep, total, weigh
from exacthmm.core.engine.semirings import MAX_PRODUCT
from exacthmm.core.pooled import Pooled


def shortcuts_fail(chain: Chain) -> bool:
    """Whether no best path takes the best move at each step, or each largest Viterbi cell."""
    best = total(MAX_PRODUCT, chain)
    return bool(_by_best_moves(chain) < best and _by_largest_cells(chain) < best)


def _by_best_moves(chain: Chain) -> Weight:
    def best_moves(weights: Column, evidence: Vector) -> Column:
        return _where_largest(weights, weigh(MAX_PRODUCT, weights, evidence.values))

    initial = Vector(best_moves(chain.initial.values, chain.evidence[0]))
    matrices = chain.steps().map(
        lambda step: Matrix.from_rows([best_moves(row, step[1]) for row in step[0].rows()])
    )
    return total(MAX_PRODUCT, chain._replace(initial=initial, matrices=matrices))


def _by_largest_cells(chain: Chain) -> Weight:
    evidence = (
        Vector(_where_largest(vector.values, column))
        for vector, (_, column) in zip(chain.evidence, sweep(MAX_PRODUCT, chain), strict=True)
    )
    return total(MAX_PRODUCT, chain._replace(evidence=Pooled.of(evidence)))


def _where_largest(weights: Column, scores: Column) -> Column:
    kept = maximisers(scores)
    return [weight if position in kept else 0 for position, weight in enumerate(weights)]
