"""Names the mistake that reproduces a wrong value, unless the match could be chance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import prod
from typing import Any

from exacthmm.core import Form, Printed, Problem, Query, approximate
from exacthmm.errors import ExactHMMError
from exacthmm.mistakes import CATALOGUE, FOLLOWS, NAN, Mistake, Question
from exacthmm.mistakes.mistake import Answer, Variant, attempt
from exacthmm.quantities import Quantity
from exacthmm.quantities.lookup import Tables
from exacthmm.verify.carried import reading_of
from exacthmm.verify.digits import agreement
from exacthmm.verify.results import Result

_ACCEPTED_CHANCE = Fraction(1, 30)
_MOST_WORK = 100_000  # edges x steps x iterations; past it only slips of notation are tried


class _Attempt:
    """One way of making one mistake, for the cells of one quantity."""

    def __init__(self, mistake: Mistake, variant: Variant, first: Result) -> None:
        self.mistake = mistake
        self.answer: Answer | None = None
        self.applies = True  # as far as is known
        problem = first.example.problem
        self.tables = Tables(problem, partial(self._table, variant, problem, first))

    def _table(
        self, variant: Variant, problem: Problem, first: Result, quantity: Quantity, query: Query
    ) -> Any:
        answer = attempt(
            variant, Question(problem, quantity, query, first.claim.scale, Form(lazy=True))
        )
        self.answer = answer or self.answer
        self.applies = self.answer is not None or query.t is not None
        return answer and answer.table

    def value(self, result: Result) -> Any:
        """What this mistake gives for the cell, on the linear scale; None if nothing."""
        if not self.applies:
            return None
        value = self.tables.cell(result.statement.quantity, result.statement.query)
        if value is None or value is NAN:
            return None
        return Fraction(value) if isinstance(value, int) else value

    def gives(self, result: Result) -> bool:
        if (value := self.value(result)) is None or self.answer is None:
            return False
        claimed = result.statement.value
        if result.statement.quantity.kind == "states":
            return bool(claimed) and set(claimed) <= set(value)
        if not isinstance(claimed, Printed):
            return bool(claimed == value)
        reading = reading_of(result)._replace(scale=self.answer.scale)
        try:
            return agreement(value, reading, self.answer.factor) is not None
        except ExactHMMError:
            return False

    def approximately(self, result: Result) -> Any:
        if (value := self.value(result)) is None or self.answer is None:
            return None
        return self.answer.reported(value)


@dataclass(frozen=True)
class _Fit:
    attempt: _Attempt
    explained: list[Result]
    contradicted: int  # right values that the mistake would have spoilt


def name_causes(results: Sequence[Result]) -> None:
    """Set `cause` on the wrong results of one example, whose `follows` are already known."""
    groups: dict[tuple[Any, ...], list[Result]] = {}
    for result in results:
        statement = result.statement
        if _is_diagnosable(result):
            table = statement.query.at(t=None, state=None, to=None, symbol=None)
            groups.setdefault((statement.quantity.name, table, result.claim.scale), []).append(
                result
            )
    fits = [
        (_fits(attempts, group), attempts)
        for group in groups.values()
        if (wrong := [result for result in group if result.verdict == "wrong"])
        and (attempts := list(_attempts(wrong[0])))
    ]
    established: set[str] = set()
    for group_fits, attempts in fits:
        for fit in group_fits:
            fresh = [result for result in fit.explained if result.cause is None]
            if any(r.follows is None for r in fresh) and _is_convincing(fit, fresh, attempts):
                _blame(fresh, fit.attempt.mistake.id)
                established |= set() if fit.contradicted else {fit.attempt.mistake.id}
    # A mistake that one table proves needs no fresh proof in the others.
    for group_fits, _ in fits:
        for fit in reversed(group_fits):  # so that the best fit has the last word
            if fit.attempt.mistake.id in established and not fit.contradicted:
                _blame(fit.explained, fit.attempt.mistake.id)
    for result in results:
        if result.follows is not None and result.cause not in {result.follows.cause} - {None}:
            result.cause = FOLLOWS.id


def _blame(results: Sequence[Result], cause: str) -> None:
    for result in results:
        result.cause = cause


def _is_diagnosable(result: Result) -> bool:
    kind, claimed = result.statement.quantity.kind, result.statement.value
    if kind == "number":
        return isinstance(claimed, Printed) and not hasattr(result.true, "free_symbols")
    return kind in ("path", "states") and isinstance(claimed, tuple)


def _attempts(first: Result) -> Iterator[_Attempt]:
    problem = first.example.problem
    if problem.runs and problem.is_symbolic:
        return
    work = sum(len(run) * run.chain.width**2 for run in problem.runs)
    work *= 10 * (first.statement.query.iteration or 0) + 1
    work *= 10 if first.statement.quantity.kind != "number" else 1
    for mistake in CATALOGUE.values():
        if work <= _MOST_WORK or mistake.is_slip:
            yield from (_Attempt(mistake, variant, first) for variant in mistake.variants)


def _fits(attempts: Sequence[_Attempt], group: Sequence[Result]) -> list[_Fit]:
    """The attempts that explain something, those that best explain the whole table first."""
    wrong = [result for result in group if result.verdict == "wrong"]
    right = [result for result in group if result.verdict in ("exact", "rounded", "truncated")]
    fits = [
        _Fit(attempt, explained, sum(not attempt.gives(result) for result in right))
        for attempt in attempts
        if (explained := [result for result in wrong if attempt.gives(result)])
    ]
    return sorted(fits, key=lambda fit: fit.contradicted - len(fit.explained))


def _is_convincing(fit: _Fit, explained: Sequence[Result], attempts: Sequence[_Attempt]) -> bool:
    first = explained[0]
    if not isinstance(first.statement.value, Printed):
        return _is_convincing_path(fit, explained, attempts)
    if fit.attempt.mistake.keeps_digits and any(r.statement.value.digits >= 2 for r in explained):
        return True  # the right digits in the wrong place
    # The cells of one step often sum to 1, so they count as one piece of evidence.
    by_step: dict[Any, Result] = {}
    for result in sorted(explained, key=_chance_of_one, reverse=True):
        query = result.statement.query
        is_share = result.statement.quantity.is_posterior or query.normalized
        row = query.state if (query.to, query.symbol) != (None, None) else None
        by_step[(query.t, row) if is_share else result] = result
    best, *others = sorted(by_step.values(), key=_chance_of_one)
    chance = _rivals(best, attempts) * _chance_of_one(best)
    chance *= prod(min(Fraction(1), 2 * _chance_of_one(result)) for result in others[:20])
    return chance * (1 + fit.contradicted // len(explained) // 4) <= _ACCEPTED_CHANCE


def _true_value(result: Result) -> Fraction | None:
    true = result.true
    return None if isinstance(true, Exception) else approximate(true, result.claim.scale)


def _window(result: Result) -> Fraction:
    """How far off an arbitrary wrong number like this one might as well have been."""
    printed = result.statement.value.value
    if printed is None:
        return Fraction(0)
    true = _true_value(result)
    size = abs(printed) / 2
    return size if true is None else min(size, abs(printed - true))  # type: ignore[no-any-return]


def _chance_of_one(result: Result) -> Fraction:
    """The chance that one unrelated candidate in the window prints as this number."""
    printed, window = result.statement.value.value, _window(result)
    if not window:
        return Fraction(1)
    unit = reading_of(result).unit or Fraction(1, printed.denominator)
    return min(Fraction(1), 3 * unit / (4 * window))


def _rivals(result: Result, attempts: Sequence[_Attempt]) -> int:
    """How many distinct wrong candidates fall in the window."""
    printed, window = result.statement.value.value, _window(result)
    if not window:
        return 1
    unit = reading_of(result).unit or window / 1000
    true = _true_value(result)
    candidates = (attempt.approximately(result) for attempt in attempts)
    near = {round(c / unit) for c in candidates if c is not None and abs(c - printed) <= window}
    return max(len(near - {None if true is None else round(true / unit)}), 1)


def _is_convincing_path(
    fit: _Fit, explained: Sequence[Result], attempts: Sequence[_Attempt]
) -> bool:
    result = explained[0]
    if result.statement.quantity.kind == "states":
        return len(explained) >= 4 and not fit.contradicted
    if fit.attempt.mistake.is_misnomer:
        return True
    run = result.example.problem.run(result.statement.query.sequence)
    paths = prod(len(labels) for labels in run.labels[:40])
    candidates = {attempt.value(result) for attempt in attempts} - {None, result.true}
    return 4 * len(candidates) <= paths - 1
