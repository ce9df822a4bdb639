"""The one place where an HMM becomes a chain."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from exacthmm.core.engine.chain import Chain, Matrix, Vector, Weight
from exacthmm.core.inputs.observations import Observed
from exacthmm.core.inputs.silent_states import Silence
from exacthmm.core.models.markov import silent
from exacthmm.core.models.markov.reestimation import Parameters
from exacthmm.core.numbers.densities import Densities, DensityRow, Evidence, is_listed
from exacthmm.core.numbers.lazy_rows import table_of
from exacthmm.core.pooled import OnDemand, Pooled

_MANY = 50  # distinct observations, whose densities are then made only as they are needed


def compiler(
    parameters: Parameters, has_prior: bool = False, silence: Silence | None = None
) -> Callable[[Observed], Chain]:
    """Its chains share their vectors and matrix. Step 0 is one at which nothing is observed."""
    layout: silent.Layout = (
        silent.layout(parameters, silence)
        if silence
        else (
            Vector(parameters.initial),
            Matrix.from_rows(parameters.transition),
            Vector,
            Vector(parameters.final),
        )
    )
    (initial, matrix, as_evidence, final), emitted = layout, _emitted(parameters)
    vectors = {None: as_evidence([1] * len(parameters.initial))}

    def chain(observed: Observed) -> Chain:
        symbols = observed.after(None) if has_prior or silence else observed
        if len(symbols.distinct) > _MANY and not silence and _are_exact(parameters.emission):
            make = DensityVectors(Evidence(parameters.emission), vectors[None])
            evidence = Pooled(OnDemand(symbols.distinct, make), symbols.order)
        else:
            for symbol in symbols.distinct.values():
                if symbol not in vectors:
                    vectors[symbol] = as_evidence(emitted(symbol))
            evidence = symbols.map(vectors.__getitem__)
        return Chain(initial, Pooled.repeated(matrix, len(symbols.order) - 1), evidence, final)

    return chain


@dataclass(frozen=True)
class DensityVectors:
    evidence: Evidence
    missing: Vector

    def __call__(self, point: Any) -> Vector:
        return self.missing if point is None else Vector(DensityRow(self.evidence, point))


def _are_exact(emission: Any) -> bool:
    """Whether these are densities whose parameters are all fractions."""

    def is_rational(part: Any) -> bool:
        return all(map(is_rational, part)) if is_listed(part) else type(part) is Fraction

    return isinstance(emission, Densities) and is_rational(emission)


def _emitted(parameters: Parameters) -> Callable[[Any], Sequence[Weight]]:
    """Each state's weight for an observation: a column of the table, or its densities there."""
    emission = parameters.emission
    if not hasattr(emission, "density"):
        if (table := table_of(emission)) is not None:
            return lambda symbol: type(emission[0])(table[:, symbol])
        return lambda symbol: [row[symbol] for row in emission]
    densities = [*map(emission.density, range(len(parameters.initial)))]
    return lambda point: [density(point) for density in densities]
