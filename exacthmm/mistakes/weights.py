"""Mistakes that run the right algorithm on the wrong weights: start, end, time and direction."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from math import floor
from typing import Any

from exacthmm.core import HMM, Run, Trellis
from exacthmm.core.engine.chain import Chain, Matrix, Vector, Weight
from exacthmm.core.engine.recurrence import propagate
from exacthmm.core.engine.semirings import MAX_PRODUCT, SUM_PRODUCT, Semiring
from exacthmm.core.engine.sums import without_first_layer
from exacthmm.core.pooled import Pooled
from exacthmm.mistakes import passes
from exacthmm.mistakes.mistake import (
    Answer,
    Mistake,
    Question,
    Variant,
    WrongWeights,
    instead,
    with_model,
)
from exacthmm.mistakes.passes import is_rectangular


def _constant(like: Vector, value: Fraction = Fraction(1)) -> Vector:
    return like.with_values([value] * len(like.values))


def _changed(model: HMM, **parts: Any) -> HMM:
    return model.with_parameters(model.parameters._replace(**parts))


def _extra_transition(run: Trellis, semiring: Semiring[Weight] = SUM_PRODUCT) -> Chain | None:
    chain = run.chain
    if isinstance(run, Run):
        matrix = Matrix.from_rows(run.model.transition)
    elif len(run) > 1 and is_rectangular(run):
        matrix = chain.matrices[0]
    else:
        return None
    return chain._replace(initial=Vector(propagate(semiring, chain.initial.values, matrix)))


def _start_as(key: str) -> Callable[[HMM], HMM]:
    return lambda model: model.with_parameters(model.parameters, start_name=key)


def _prior_as_initial(run: Trellis) -> Chain | None:
    whole = run.from_step_zero
    return None if whole is None else run.chain._replace(initial=whole.chain.initial)


def _uniform_start(run: Trellis) -> Chain:
    start = run.chain.initial
    return run.chain._replace(initial=_constant(start, Fraction(1, len(start.values))))


def _of_evidence(change: Callable[[list[Vector]], list[Vector]]) -> WrongWeights:
    """`change` gets that of the steps from 1."""

    def changed(run: Trellis) -> Chain | None:
        chain, first = run.chain, run.first_layer
        right = list(chain.evidence)
        wrong = [*right[:first], *change(right[first:])]
        sizes = [[len(vector.values) for vector in each] for each in (right, wrong)]
        return chain._replace(evidence=Pooled.of(wrong)) if sizes[0] == sizes[1] else None

    return WrongWeights(changed, fits_silent_states=True)


def _squared(vector: Vector) -> Vector:
    return vector.with_values(weight * weight for weight in vector.values)


def _without_last_step(run: Trellis) -> Chain | None:
    if len(run) < 2 or not is_rectangular(run):
        return None
    return run.chain.prefix(run.chain.length - 1)._replace(final=run.chain.final)


def _transposed(run: Trellis) -> Chain | None:
    if not is_rectangular(run):
        return None
    chain = passes.transposed((run.from_step_zero or run).chain)
    return without_first_layer(chain) if run.from_step_zero else chain


def _transposed_part(part: str) -> Callable[[HMM], HMM | None]:
    def change(model: HMM) -> HMM | None:
        rows = getattr(model, part)
        square = len(rows) == len(rows[0])
        return _changed(model, **{part: list(zip(*rows, strict=True))}) if square else None

    return change


def _renormalized(model: HMM) -> HMM | None:
    def scaled(row: Any) -> Any:
        return [weight / sum(row) for weight in row] if sum(row) else row

    if model.final is not None or model.densities:
        return None
    return _changed(
        model,
        initial=scaled(model.start),
        transition=[*map(scaled, model.transition)],
        emission=[*map(scaled, model.emission)],
    )


def _rounded_first(places: int, cut_off: bool = False) -> Variant:
    def shortened(weight: Fraction) -> Fraction:
        return Fraction(floor(weight * 10**places + Fraction(not cut_off, 2)), 10**places)

    def change(model: HMM) -> HMM | None:
        exact = model.parameters.flat()
        if model.unusual or (short := [*map(shortened, exact)]) == exact:
            return None
        return model.with_parameters(model.parameters.filled(short))

    def variant(question: Question) -> Answer | None:
        answer = with_model(change)(question)
        return answer and replace(answer, parameter_places=places)

    return variant


def _without_final(model: HMM) -> HMM | None:
    return _changed(model, final=[1] * len(model.final)) if model.final else None


MISTAKES = (
    Mistake(
        "extra-first-transition",
        "a transition is made before the first observation",
        (WrongWeights(_extra_transition, _start_as("prior")),),
        in_programs=(
            WrongWeights(
                lambda run: _extra_transition(run, MAX_PRODUCT),
                lambda model: _changed(model, initial=_start_as("prior")(model).initial),
            ),
        ),
    ),
    Mistake(
        "first-transition-omitted",
        "the prior is used at step 1, without the transition that comes first",
        (WrongWeights(_prior_as_initial, _start_as("initial")),),
    ),
    Mistake(
        "initial-ignored",
        "the start vector is left out, or taken to be uniform",
        (
            WrongWeights(
                _uniform_start,
                lambda model: _changed(model, initial=HMM.uniform(model.states).start),
            ),
            WrongWeights(lambda run: run.chain._replace(initial=_constant(run.chain.initial))),
        ),
    ),
    Mistake(
        "first-emission-omitted",
        "the first observation's emission is left out",
        (_of_evidence(lambda steps: [_constant(steps[0]), *steps[1:]]),),
    ),
    Mistake(
        "first-emission-twice",
        "the first observation's emission is multiplied in twice",
        (_of_evidence(lambda steps: [_squared(steps[0]), *steps[1:]]),),
    ),
    Mistake(
        "final-ignored",
        "the end weights are left out",
        (
            WrongWeights(
                lambda run: run.chain.prefix(run.chain.length),
                _without_final,
                fits_silent_states=True,
            ),
        ),
    ),
    Mistake(
        "emission-shifted",
        "each step uses the observation of a neighbouring step",
        (
            _of_evidence(lambda steps: steps[:1] + steps[:-1]),
            _of_evidence(lambda steps: steps[1:] + steps[-1:]),
            _of_evidence(lambda steps: steps[-1:] + steps[:-1]),
            _of_evidence(lambda steps: steps[1:] + steps[:1]),
            *passes.smoothed_with(backward=passes.lagging),
        ),
        in_programs=(
            *passes.pairwise_with(backward=passes.lagging),
            *passes.pairwise_with(joining=passes.lagging),
        ),
    ),
    Mistake(
        "last-observation-dropped",
        "the last observation is left out",
        (WrongWeights(_without_last_step, fits_silent_states=True),),
    ),
    Mistake(
        "backward-includes-emission",
        "the backward value includes the emission of its own step",
        (
            instead(backward=passes.backward_with_evidence),
            *passes.smoothed_with(after_evidence=True),
        ),
    ),
    Mistake(
        "transposed-transition",
        "the transition matrix is transposed",
        (
            WrongWeights(_transposed, _transposed_part("transition")),
            *passes.smoothed_with(backward=passes.transposed),
        ),
        in_programs=(
            *passes.smoothed_with(forward=passes.transposed),
            *passes.pairwise_with(backward=passes.transposed),
            *passes.pairwise_with(joining=passes.transposed),
            instead(pairwise=passes.pairs_transposed),
        ),
    ),
    Mistake(
        "transposed-emission",
        "the emission matrix is transposed",
        (with_model(_transposed_part("emission")),),
    ),
    Mistake(
        "rows-renormalized",
        "each row of parameters is rescaled to sum to 1 before use",
        (with_model(_renormalized),),
    ),
    Mistake(
        "parameters-rounded",
        "the parameters are rounded before use, to fewer places than the results show",
        (*map(_rounded_first, (2, 3, 4)), _rounded_first(2, cut_off=True)),
        in_code=False,
    ),
)
