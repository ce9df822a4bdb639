"""Mistakes that need a kind of model: silent states, densities or costs."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import factorial, prod
from typing import Any

from exacthmm.core import HMM, Run, Trellis, Values
from exacthmm.core.engine.chain import Chain
from exacthmm.core.inputs.silent_states import is_marked
from exacthmm.core.numbers.densities import Gaussian, Point, factored, shape_of
from exacthmm.core.numbers.irrational import square_root
from exacthmm.core.pooled import Pooled
from exacthmm.mistakes.mistake import (
    Answer,
    Mistake,
    Question,
    WrongWeights,
    instead,
    mapped,
    with_model,
)


def _emitting_only(question: Question) -> Values:
    run = question.run
    return run.named(run.positions(run.emitting(run.best_path()))) if run.silent else None


def _silent_states_emit(model: HMM) -> HMM | None:
    """Their cells then come from the step before, as the others' do."""
    stepping = [name for name in model.silent if not is_marked(name)]
    if not stepping or not model.symbols or model.is_markov_chain:
        return None
    rows = zip(model.states, model.emission, strict=True)
    return HMM(
        model.start, model.transition, [[1] * len(r) if s in stepping else r for s, r in rows],
        final=model.parameters.final, states=model.states, symbols=model.symbols, stochastic=False,
        silent=[name for name in model.silent if is_marked(name)],
    )  # fmt: skip


def _spreads(change: Callable[[Fraction], Any]) -> Callable[[HMM], HMM | None]:
    def changed(model: HMM) -> HMM | None:
        gaussian = model.densities
        if not isinstance(gaussian, Gaussian) or len(shape_of(gaussian.variance)) > 2:
            return None
        wrong = gaussian._replace(variance=mapped(gaussian.variance, change))
        return model.with_parameters(model.parameters._replace(emission=wrong))

    return changed


def _rescaled(factor: Callable[[Any, int, Point], Any]) -> WrongWeights:
    """Each density times a factor, which may depend on the state and the observation."""

    def changed(run: Trellis) -> Chain | None:
        if not isinstance(run, Run) or (densities := run.model.densities) is None:
            return None
        last = len(run.model.states) - 1

        def rescaled(point: Point, vector: Any) -> Any:
            weights = enumerate(vector.values)
            wrong = (w * factor(densities, min(state, last), point) for state, w in weights)
            return vector if point is None else vector.with_values(wrong)

        points = [None] * run.first_layer + list(run.observations)
        return run.chain._replace(evidence=Pooled.of(map(rescaled, points, run.chain.evidence)))

    return WrongWeights(changed, fits_silent_states=True)


def _constant(densities: Any, state: int, point: Point, with_variance: bool = False) -> Any:
    """What the density is divided by: k!, or the root of 2π for each dimension."""
    if not isinstance(densities, Gaussian):
        return factorial(int(point))
    pivots = factored(densities.variance[state])[1]
    square: Any = prod(2 * pivot if with_variance else Fraction(2) for pivot in pivots)
    return square_root(square, len(pivots))


def _costliest(question: Question) -> Answer | None:
    if question.quantity.name not in (
        "viterbi",
        "backpointer",
        "best_path",
        "best_path_probability",
    ):
        return None
    if (run := question.run).scale != "cost":
        return None
    inverse = run.with_chain(run.chain.map(lambda weight: weight and Fraction(1) / weight))
    problem = replace(question.problem, runs=(inverse,))
    return Answer(question.table(problem=problem, sequence=None, iteration=None), "ln")


MISTAKES = (
    Mistake(
        "silent-states-omitted",
        "the path leaves out the silent states that it passes through",
        (instead(best_path=_emitting_only),),
        is_misnomer=True,
    ),
    Mistake(
        "silent-takes-a-step",
        "a silent state is entered from the step before, and so uses up an observation",
        (with_model(_silent_states_emit),),
    ),
    Mistake(
        "sd-for-variance",
        "the variance is used as the standard deviation, or that as the variance",
        (with_model(_spreads(lambda v: v * v)), with_model(_spreads(square_root))),
        needs="Gaussian emissions",
    ),
    Mistake(
        "density-constant-dropped",
        "the density lacks its constant factor, such as 1/sqrt(2π) or 1/k!",
        (_rescaled(_constant), _rescaled(partial(_constant, with_variance=True))),
        needs="Gaussian or Poisson emissions",
    ),
    Mistake(
        "costliest-path", "the largest cost is taken for the best", (_costliest,), needs="costs"
    ),
)
