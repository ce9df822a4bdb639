"""Mistakes in how a right value is written down."""

from fractions import Fraction
from functools import partial

from exacthmm.core import SCALES, Scale
from exacthmm.mistakes.mistake import Answer, Mistake, Question, Variant


def _on_scale(scale: Scale, from_logs: bool) -> Variant:
    def variant(question: Question) -> Answer | None:
        applies = (question.scale != "linear") == from_logs and question.scale != scale
        if not applies or question.quantity.kind != "number":
            return None
        return Answer(question.table(), scale)

    return variant


def _times(factor: Fraction, logs_only: bool = False) -> Variant:
    def variant(question: Question) -> Answer | None:
        if question.quantity.kind != "number" or (logs_only and question.scale == "linear"):
            return None
        return Answer(question.table(), question.scale, factor)

    return variant


def _one_based(question: Question) -> Answer | None:
    if question.quantity.kind != "path":
        return None
    path = question.table()
    if not all(isinstance(state, int) for state in path):
        return None
    return question.answer(tuple(state + 1 for state in path))


_LOGS = SCALES[1:]
_SHIFTS = tuple(_times(Fraction(10) ** shift) for shift in (1, -1, 2, -2, 3, -3))
_slip = partial(Mistake, is_slip=True)

# Its model needs the printed cells, so `exacthmm.verify` supplies it.
FOLLOWS = _slip(
    "follows-earlier-error", "it follows from an earlier wrong value", (), in_code=False
)
MISTAKES = (
    _slip(
        "log-base",
        "the logarithm is to another base",
        tuple(_on_scale(scale, from_logs=True) for scale in _LOGS),
    ),
    _slip(
        "not-a-log",
        "the value itself is given where its logarithm is due",
        (_on_scale("linear", from_logs=True),),
    ),
    _slip(
        "log-for-value",
        "a logarithm is given where the value itself is due",
        tuple(_on_scale(scale, from_logs=False) for scale in _LOGS),
    ),
    _slip("sign-dropped", "the logarithm has lost its minus sign", (_times(Fraction(-1), True),)),
    _slip("one-based", "states are counted from 1, not from 0", (_one_based,), on_paper=False),
    _slip(
        "decimal-slip", "the decimal point has slipped", _SHIFTS, in_code=False, keeps_digits=True
    ),
    FOLLOWS,
)
