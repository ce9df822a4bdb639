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
from exacthmm.core.numbers.densities import Densities, Evidence, is_listed
from exacthmm.core.numbers.lazy_rows import Columns
from exacthmm.core.pooled import OnDemand, Pooled

_MANY = 50  # distinct observations, whose weights are then made only as they are needed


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
        is_many = len(symbols.distinct) > _MANY and not silence
        if is_many and (source := _lazy_source(parameters.emission)) is not None:
            evidence = Pooled(OnDemand(symbols.distinct, Emitted(source, vectors)), symbols.order)
        else:
            for symbol in symbols.distinct.values():
                if symbol not in vectors:
                    vectors[symbol] = as_evidence(emitted(symbol))
            evidence = symbols.map(vectors.__getitem__)
        return Chain(initial, Pooled.repeated(matrix, len(symbols.order) - 1), evidence, final)

    return chain


@dataclass(frozen=True)
class Emitted:
    """Makes the evidence of one observation. Fast routes go to `source` for all of them at once."""

    source: Evidence | Columns
    shared: dict[Any, Vector]

    def __call__(self, observation: Any) -> Vector:
        if observation in self.shared:
            return self.shared[observation]
        return self.shared.setdefault(observation, Vector(self.source.row(observation)))


def _lazy_source(emission: Any) -> Evidence | Columns | None:
    if isinstance(emission, Densities):
        return Evidence(emission) if _are_exact(emission) else None
    return Columns.of(emission)


def _are_exact(emission: Any) -> bool:
    """Whether the parameters of densities are all fractions."""
    return all(map(_are_exact, emission)) if is_listed(emission) else type(emission) is Fraction


def _emitted(parameters: Parameters) -> Callable[[Any], Sequence[Weight]]:
    """Each state's weight for an observation: a column of the table, or its densities there."""
    emission = parameters.emission
    if not hasattr(emission, "density"):
        if columns := Columns.of(emission):
            return columns.row
        return lambda symbol: [row[symbol] for row in emission]
    densities = [*map(emission.density, range(len(parameters.initial)))]
    return lambda point: [density(point) for density in densities]
