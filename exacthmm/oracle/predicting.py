"""Asks whether a mistake of the catalogue would have given the answer that we saw."""

import math
from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np
from flint import ctx

from exacthmm.core.problem import Query
from exacthmm.core.reals import ball_of, on_scale
from exacthmm.errors import ExactHMMError, ZeroEvidenceError
from exacthmm.mistakes import NAN, Answer, Question
from exacthmm.mistakes.model import Variant, mapped
from exacthmm.oracle.comparing import distance
from exacthmm.oracle.instance import Instance
from exacthmm.oracle.judging import MODEL_PARTS, model_with_tolerances
from exacthmm.oracle.operations import Operation
from exacthmm.oracle.reading import Part, ShapeError, parts_of
from exacthmm.oracle.reference import Array
from exacthmm.oracle.verdicts import Check
from exacthmm.quantities import QUANTITIES

# A mistake explains an error if it leaves less than this share of it. This only picks a name.
_UNEXPLAINED = 1e-3


def questions(operation: Operation, instance: Instance, problem: Any = None) -> list[Question]:
    """What the operation is asked, one question for each part of its answer."""
    problem = problem or instance.problem
    if operation.kind == "model":
        return [Question(problem, QUANTITIES[f"reestimated_{part}"]) for part in MODEL_PARTS]
    quantity = QUANTITIES["best_path" if operation.kind == "ranking" else operation.quantity]
    scale = instance.conventions.scale if operation.gives_logs else "linear"
    queries = [Query(sequence=number + 1) for number in range(len(problem.runs))]
    if operation.kind == "modes_score":
        queries = [Query(path=problem.run().posterior_path())]
    return [
        Question(problem, quantity, query if len(queries) > 1 else query.at(sequence=None), scale)
        for query in queries
    ]


def predicts(variant: Variant, check: Check) -> bool:
    """Whether making this mistake gives the check's answer. Where it does not apply, no harm."""
    instance, operation = check.instance, check.operation
    try:
        got = _answer(check)
        asked = questions(operation, instance)
    except ExactHMMError:
        return False
    applies = False
    for question, part, judged in zip(asked, got or repeat(None), _judged(check), strict=False):
        try:
            answer = variant(question)
            predicted = _values(answer or question.answer(question.table()), check)
            applies |= answer is not None and not check.ok and _is_wrong(predicted, question, check)
        except ZeroEvidenceError:
            if not _declines(part, check):
                return False
            if part is None:
                return True
            applies = True
        except ExactHMMError:
            return check.ok
        else:
            if part is None and np.isneginf(predicted).all():
                return True
            if part is not None and not _agree(part, predicted, judged, check):
                return False
    return (applies or check.ok) and got is not None


def _is_wrong(predicted: Array, question: Question, check: Check) -> bool:
    try:
        return not np.array_equal(predicted, _values(question.answer(question.table()), check))
    except ZeroEvidenceError:
        return True


def _judged(check: Check) -> Iterable[Any]:
    """For each part, which of its rows count."""
    instance = check.instance
    if check.operation.kind != "model" or not all(r.is_possible for r in instance.references):
        return repeat(True)
    return [tolerance < 1 for _, tolerance in model_with_tolerances(instance)]


def _answer(check: Check) -> list[Part] | None:
    if check.reply.failure or check.reply.result is None:
        return None
    parts = parts_of(check.reply.result, check.operation, check.instance)
    if check.operation.kind != "ranking":
        return parts
    if parts[0] is None or parts[0].ndim != 2:
        raise ShapeError("there is no first path")
    return [parts[0][0]]


def _declines(part: Part, check: Check) -> bool:
    """Whether the answer is one that zero evidence would give. Then any path is as good."""
    if part is None or check.operation.gives_paths:
        return part is None
    return not np.isfinite(part).all() or not part.any()


def _values(answer: Answer, check: Check) -> Array:
    def number(value: Any) -> float:
        if value is NAN:
            return math.nan
        if value == 0 and answer.scale != "linear":
            return -math.inf * answer.factor
        return float(on_scale(ball_of(value), answer.scale)) * float(answer.factor)

    with ctx.workprec(128):
        values = np.array(mapped(answer.table, number), np.float64)
    return values * check.instance.conventions.nats if check.operation.gives_logs else values


def _agree(got: Array, predicted: Array, judged: Any, check: Check) -> bool:
    if got.shape != predicted.shape:
        return got.size == predicted.size == 0
    if check.operation.gives_paths:
        return bool((got == predicted).all())
    with np.errstate(all="ignore"):
        left = np.where(np.isnan(got) & np.isnan(predicted), 0, distance(got, predicted))
    size = 1 + np.abs(np.where(np.isfinite(predicted), predicted, 0))
    error = math.inf if check.ok or check.verdict == "shape" else check.judgement.error
    tolerance = check.judgement.tolerance if math.isfinite(check.judgement.tolerance) else 0
    allowed = np.maximum(_UNEXPLAINED * np.minimum(error, size), tolerance)
    return bool((np.where(judged, left, 0) <= allowed).all())
