"""The k best paths: the recurrence over rankings."""

from typing import Any

from exacthmm.core.engine import recurrence
from exacthmm.core.engine.arithmetic import Arithmetic
from exacthmm.core.engine.chain import Chain, Path, Vector, Weight
from exacthmm.core.engine.fast import products
from exacthmm.core.engine.semirings import Ranked, top_k


def top_paths(arithmetic: Arithmetic, chain: Chain, k: int) -> list[Path]:
    """The k heaviest paths of positive weight, heaviest first."""

    def unnamed(weight: Weight) -> Ranked:
        return [(weight, ())] if weight else []

    def named(vector: Vector) -> Vector:
        return Vector([[(w, state)] if w else [] for state, w in enumerate(vector.values)])

    ranked = products.on_flint(arithmetic, chain).map(unnamed)
    ranked = ranked._replace(evidence=chain.evidence.map(named))
    return [_states_along(trail) for _, trail in recurrence.total(top_k(k), ranked)]


def _states_along(trail: Any) -> Path:
    path, pending = [], [trail]
    while pending:
        if isinstance(part := pending.pop(), int):
            path.append(part)
        else:
            pending += part[::-1]
    return path
