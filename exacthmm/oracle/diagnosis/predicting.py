"""Asks whether a mistake of the catalogue would have given the answer that we saw."""

import math
from collections.abc import Iterable
from itertools import repeat
from typing import Any

import numpy as np

from exacthmm.core import Query
from exacthmm.core.numbers.precision import working_precision
from exacthmm.core.numbers.reals import ball_of, on_scale
from exacthmm.errors import ExactHMMError, ZeroEvidenceError
from exacthmm.mistakes import NAN, Answer, Question
from exacthmm.mistakes.mistake import Variant, mapped
from exacthmm.oracle.judging.answers import MODEL_PARTS, model_with_tolerances
from exacthmm.oracle.judging.arrays import distance
from exacthmm.oracle.judging.checks import Check
from exacthmm.oracle.judging.instance import Instance
from exacthmm.oracle.judging.reference import Array
from exacthmm.oracle.judging.replies import Part, ShapeError, parts_of
from exacthmm.oracle.operations import Operation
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
    """Whether making this mistake gives the check's answer, be that right or wrong."""
    try:
        asked, got = questions(check.operation, check.instance), _answer(check)
        if got is None:
            return any(_has_no_answer(variant, question, check) for question in asked)
        explained = False
        for question, part, rows in zip(asked, got, _judged(check), strict=False):
            right, wrong = (_outcome(each, question, check) for each in (_right, variant))
            is_right = _agree(part, right, rows, check)
            # A program may get one part of a model wrong, and leave the others alone.
            if not _agree(part, wrong, rows, check):
                if not (is_right and check.operation.kind == "model"):
                    return False
            elif not is_right:
                explained = True
        return explained or check.ok
    except ExactHMMError:  # an answer that cannot be read, or a mistake that cannot be made here
        return check.ok


def _right(question: Question) -> Answer:
    return question.answer(question.table())


def _outcome(variant: Variant, question: Question, check: Check) -> Part:
    """None if the computation meets zero evidence."""
    try:
        return _values(variant(question) or _right(question), check)
    except ZeroEvidenceError:
        return None


def _has_no_answer(variant: Variant, question: Question, check: Check) -> bool:
    return _agree(None, _outcome(variant, question, check), True, check)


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


def _values(answer: Answer, check: Check) -> Array:
    def number(value: Any) -> float:
        if value is NAN:
            return math.nan
        if value == 0 and answer.scale != "linear":
            return -math.inf * answer.factor
        return float(on_scale(ball_of(value), answer.scale)) * float(answer.factor)

    with working_precision(128):
        values = np.array(mapped(answer.table, number), np.float64)
    return values * check.instance.conventions.nats if check.operation.gives_logs else values


def _agree(got: Part, predicted: Part, judged: Any, check: Check) -> bool:
    if got is None:
        return predicted is None or (predicted.size > 0 and bool(np.isneginf(predicted).all()))
    if predicted is None:  # what zero evidence would give; a path then says nothing
        return not check.operation.gives_paths and not (np.isfinite(got).all() and got.any())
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
