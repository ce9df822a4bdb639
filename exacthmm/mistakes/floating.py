"""Mistakes that come with floating point: zeros, range and precision, each modelled exactly."""

import operator
import struct
from collections.abc import Callable
from fractions import Fraction

from flint import arb

from exacthmm.core import HMM, Trellis, Value
from exacthmm.core.engine.arithmetic import INTEGERS, balls
from exacthmm.core.engine.chain import Chain, Matrix, Vector, Weight
from exacthmm.core.engine.recurrence import enter, propagate, sweep
from exacthmm.core.engine.semirings import MAX_PRODUCT, SUM_PRODUCT, Semiring
from exacthmm.core.numbers.precision import working_precision
from exacthmm.core.pooled import Pooled
from exacthmm.mistakes import symptoms
from exacthmm.mistakes.mistake import (
    NAN,
    Answer,
    Mistake,
    Question,
    Variant,
    WrongWeights,
    instead,
    mapped,
    with_model,
)

_FLOORS = (Fraction(1, 10**10), Fraction(1, 10**12), Fraction(1, 10**300), Fraction(1, 2**1022))
_EPSILONS = (
    *(Fraction(1, 10**digits) for digits in (6, 7, 8, 9, 10, 12, 15, 16, 20, 30, 100, 300)),
    *(Fraction(1, 2**bits) for bits in (23, 52, 126)),
)


def _reweighted(change: Callable[[Fraction], Fraction]) -> Callable[[Trellis], Chain | None]:
    """Every weight changed, absent edges included."""

    def changed(run: Trellis) -> Chain | None:
        if run.arithmetic is not INTEGERS:
            return None
        dense = run.chain.matrices.map(
            lambda matrix: Matrix.from_rows(mapped(matrix.rows(), change))
        )
        return run.chain.map(change)._replace(matrices=dense)

    return changed


def _floored(floor: Fraction) -> Callable[[Trellis], Chain | None]:
    return _reweighted(lambda weight: weight or floor)


def _guarded(guard: Callable[[Fraction, Fraction], Fraction], epsilon: Fraction) -> Variant:
    """Every parameter is kept away from 0, whether it is 0 or not."""

    def change(weight: Fraction) -> Fraction:
        return guard(weight, epsilon)

    def model(old: HMM) -> HMM | None:
        if old.densities or old.silent:
            return None
        return old.with_parameters(old.parameters.filled(map(change, old.parameters.flat())))

    def variant(question: Question) -> Answer | None:
        is_plain = question.learns or question.problem.hmm().final is None
        return (with_model(model) if is_plain else WrongWeights(_reweighted(change)))(question)

    return variant


def _single(weight: Fraction) -> Fraction:
    if weight > 2**127:
        return weight
    return Fraction(struct.unpack("f", struct.pack("f", float(weight)))[0])


def _nan_from_zero(question: Question) -> Answer | None:
    """A vertex that no path reaches gives -inf minus -inf inside log-sum-exp."""
    if question.quantity.kind != "number" or question.learns or question.run.silent:
        return None
    possible = question.run.chain.map(lambda weight: int(weight != 0))
    if all(all(column) for _, column in sweep(MAX_PRODUCT, possible)):
        return None
    return question.answer(mapped(question.table(), lambda _: NAN))


def _flushed(semiring: Semiring[Weight], relative: bool) -> Callable[[Trellis], Chain | None]:
    """The chain without the vertices whose value, or share of its column, a double cannot hold."""

    @working_precision(53)
    def changed(run: Trellis) -> Chain | None:
        if run.arithmetic is not INTEGERS:
            return None
        arithmetic = balls(53)
        ring = arithmetic.maximum if semiring is MAX_PRODUCT else semiring
        chain, limit = arithmetic.lift(run.chain), arb(2) ** -1075
        arriving, kept, lost = chain.initial.values, [], False
        for step, (evidence, exact) in enumerate(
            zip(chain.evidence, run.chain.evidence, strict=True)
        ):
            _, column = enter(ring, arriving, evidence)
            gone = [0 < value < limit for value in column]
            if any(gone):
                lost = True
                exact = Vector([0 if g else w for g, w in zip(gone, exact.values, strict=True)])
                column = [arb(0) if g else value for g, value in zip(gone, column, strict=True)]
            kept.append(exact)
            if relative and (total := sum(column, arb(0)).mid()) > 0:
                column = [value / total for value in column]
            if step + 1 < chain.length:
                arriving = propagate(ring, column, chain.matrices[step])
        return run.chain._replace(evidence=Pooled.of(kept)) if lost else None

    return changed


def _last_scale_factor(question: Question) -> Value:
    return question.run.scale_factor(question.query.t or len(question.run), **question.form)


def _without_first_scale_factor(question: Question) -> Value:
    first = question.run.likelihood(1)
    return question.run.likelihood() / first if first else None


MISTAKES = (
    Mistake(
        "zero-floored",
        "zero weights are replaced by a small positive number",
        tuple(WrongWeights(_floored(floor)) for floor in _FLOORS),
        on_paper=False,
        in_programs=tuple(_guarded(guard, e) for guard in (operator.add, max) for e in _EPSILONS),
        signs=symptoms.FLOOR,
    ),
    Mistake(
        "nan-from-zero",
        "a zero weight turns into NaN, as in -inf minus -inf or 0/0",
        (_nan_from_zero,),
        signs=symptoms.NAN_AMONG_ZEROS,
        on_paper=False,
    ),
    Mistake(
        "underflow",
        "a value too small for a float has become 0",
        (
            WrongWeights(_flushed(SUM_PRODUCT, relative=False)),
            WrongWeights(_flushed(SUM_PRODUCT, relative=True)),
            WrongWeights(_flushed(MAX_PRODUCT, relative=False)),
        ),
        signs=symptoms.UNDERFLOW,
        on_paper=False,
    ),
    Mistake(
        "overflow",
        "a value too large for a float has become inf, as in a log-sum-exp without its shift",
        (),
        signs=symptoms.OVERFLOW,
        on_paper=False,
    ),
    Mistake(
        "scale-factors-lost",
        "the columns are rescaled, and the factors are not multiplied back in",
        (
            instead(likelihood=_last_scale_factor),
            instead(likelihood=lambda _: Fraction(1)),
        ),
        in_programs=(
            instead(
                likelihood=_without_first_scale_factor, best_path_probability=lambda _: Fraction(1)
            ),
            instead(
                best_path_probability=lambda question: max(
                    question.run.viterbi(len(question.run), normalized=True)
                )
            ),
        ),
    ),
    Mistake(
        "single-precision",
        "the weights are held in single precision",
        (WrongWeights(_reweighted(_single)),),
        signs=symptoms.SINGLE_PRECISION,
        on_paper=False,
    ),
)
