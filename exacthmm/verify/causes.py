"""Names the mistake that reproduces a table's errors, unless the match could be chance."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import islice
from math import prod
from typing import NamedTuple

from exacthmm.core import Form, Printed, Query, Value, Values, approximate
from exacthmm.core.numbers.reals import Scale
from exacthmm.errors import ExactHMMError
from exacthmm.mistakes import CATALOGUE, FOLLOWS, NAN, Mistake, Question
from exacthmm.mistakes.mistake import Answer, Variant, attempt
from exacthmm.quantities import Quantity
from exacthmm.quantities.lookup import Tables, Truth
from exacthmm.verify.digits import agreement
from exacthmm.verify.results import Result, tables_of

_ERRORS = ("wrong", "close")
_ACCEPTED_CHANCE = Fraction(1, 30)
_CHANCE_AGAINST_ROUNDING = Fraction(1, 10**4)  # where rounding could give every one of the errors
_MOST_WORK = 100_000  # edges x steps, more for training and for paths; past it only slips are tried
_ROUNDING_UNITS = 3  # by which a mistake that was worked by hand may miss its exact values
_SAMPLE = 30  # errors of a long table, on which most mistakes are ruled out
_MACHINE_DIGITS = 12  # later digits are a double's noise


class _Attempt:
    """One way of making one mistake, for the cells of one table."""

    def __init__(self, mistake: Mistake, variant: Variant, scale: Scale, truth: Truth) -> None:
        self.mistake, self.variant, self.scale, self.truth = mistake, variant, scale, truth
        self.answer: Answer | None = None
        self.applies = True  # as far as is known
        self.tables = Tables(truth.problem, self._table)
        self.miss = cache(self._miss)

    def _table(self, quantity: Quantity, query: Query) -> Values:
        """A whole class is marked against the same ones."""
        key, truth = (self.variant, self.scale, quantity.name, query), self.truth
        if key not in truth.mistaken:
            asked = Question(
                truth.problem, quantity, query, self.scale, Form(lazy=True), None, truth
            )
            truth.mistaken[key] = attempt(self.variant, asked)
        answer = truth.mistaken[key]
        self.answer = answer or self.answer
        self.applies = self.answer is not None or query.t is not None
        return answer and answer.table

    def value(self, result: Result) -> Value:
        """What this mistake gives for the cell, on the linear scale; None if nothing."""
        statement = result.statement
        value = self.tables.cell(statement.quantity, statement.query) if self.applies else None
        return None if value is NAN else Fraction(value) if isinstance(value, int) else value

    def reported(self, result: Result) -> Fraction | None:
        value = self.value(result)
        return None if value is None or self.answer is None else self.answer.reported(value)

    def _miss(self, result: Result) -> Fraction | None:
        """How far it is from the printed value: 0 if it prints alike, None if it is too far."""
        value, claimed = self.value(result), result.statement.value
        if value is None or self.answer is None:
            return None
        if not isinstance(claimed, Printed):
            is_states = result.statement.quantity.kind == "states"
            is_given = (claimed and set(claimed) <= set(value)) if is_states else claimed == value
            return Fraction(0) if is_given else None
        with suppress(ExactHMMError):
            reading = result.reading._replace(scale=self.answer.scale)
            if agreement(value, reading, self.answer.factor):
                return Fraction(0)
            if claimed.value is not None and (reported := self.reported(result)) is not None:
                noise = abs(claimed.value) / 10**_MACHINE_DIGITS if reading.unit else 0
                miss = abs(reported - claimed.value)
                return miss if miss <= max(_ROUNDING_UNITS * reading.unit, noise) else None
        return None

    def explains(self, result: Result) -> bool:
        """A near miss must leave little of the error unexplained."""
        miss = self.miss(result)
        return miss is not None and (not miss or 4 * miss <= _window(result))


class _Fit(NamedTuple):
    attempt: _Attempt
    explained: list[Result]
    contradicted: int  # right values that the mistake would have spoilt

    @property
    def is_mere_rounding(self) -> bool:
        """Parameters that are kept to as many digits as the results are no mistake."""
        kept = self.attempt.answer and self.attempt.answer.parameter_places
        shown = (min(r.statement.value.digits, r.places or 0) for r in self.explained)
        return bool(kept and kept >= max(shown))


def name_causes(results: Sequence[Result], truth: Truth) -> list[str]:
    """Set `cause` on wrong results, whose `follows` are known. Says where it was cut short."""
    tables = tables_of(filter(_is_diagnosable, results))
    if not any(map(_is_worth_trying, tables)):
        return []
    suspects = [
        _Table(table, truth) for table in tables if any(r.verdict in _ERRORS for r in table)
    ]
    reach = Counter[str]()  # how much of the whole file each mistake explains
    for table in suspects:
        reach.update({fit.attempt.mistake.id: len(fit.explained) for fit in reversed(table.fits)})
    proved = set()
    for table in suspects:
        table.fits.sort(
            key=lambda f: (f.contradicted - len(f.explained), -reach[f.attempt.mistake.id])
        )
        if fit := next(filter(table.is_convincing, table.fits), None):
            _blame(fit)
            proved |= set() if fit.contradicted else {fit.attempt.mistake.id}
    # A mistake that one table proves needs no fresh proof in the others.
    for table in suspects:
        fits = (f for f in table.fits if f.attempt.mistake.id in proved and not f.contradicted)
        if fit := next(fits, None):
            _blame(fit)
    for result in results:
        if result.follows is not None and result.cause not in {result.follows.cause} - {None}:
            result.cause = FOLLOWS.id
    return [
        f"line {table.first.line}: `{table.first.statement.quantity.name}` is too large here "
        "to try mistakes of method; only slips of notation were tried as its cause"
        for table in suspects
        if table.is_too_large and table.first.verdict == "wrong" and table.first.cause is None
    ]


def _blame(fit: _Fit) -> None:
    """A close value that is only the true one cut off stays close."""
    for result in fit.explained:
        if result.verdict == "wrong" or not agreement(result.true, result.reading):
            result.verdict, result.cause = "wrong", fit.attempt.mistake.id


def _is_diagnosable(result: Result) -> bool:
    kind, claimed = result.statement.quantity.kind, result.statement.value
    if result.example.problem.runs and result.example.problem.is_symbolic:
        return False
    if kind == "number":
        return isinstance(claimed, Printed) and not hasattr(result.true, "free_symbols")
    return kind in ("path", "states") and isinstance(claimed, tuple)


def _is_worth_trying(table: Sequence[Result]) -> bool:
    """Close values alone must be far enough off for a match to outweigh rounding."""
    if any(result.verdict == "wrong" for result in table):
        return True
    close = [result for result in table if result.verdict == "close"]
    return _joint_chance({result: _chance(result) for result in close}) <= _CHANCE_AGAINST_ROUNDING


class _Table:
    """The mistakes that account for most of one table's first errors."""

    def __init__(self, results: Sequence[Result], truth: Truth) -> None:
        errors = [result for result in results if result.verdict in _ERRORS]
        right = [
            result for result in results if result.verdict in ("exact", "rounded", "truncated")
        ]
        wrong = [result for result in errors if result.verdict == "wrong"]
        origins = [result for result in wrong if result.follows is None] or wrong or errors
        self.first = first = (wrong or errors)[0]
        work = sum(len(run) * run.chain.width**2 for run in first.example.problem.runs)
        work *= (first.statement.query.iteration or 0) // 2 + 1
        self.is_too_large = work * (1 if first.is_number else 10) > _MOST_WORK
        late = _steps_from_the_first_error(errors, right)
        self.attempts = [
            _Attempt(mistake, variant, first.claim.scale, truth)
            for mistake in CATALOGUE.values()
            if mistake.is_slip or not self.is_too_large
            for variant in (*mistake.variants, *(mistake.confined_to(late) if late else ()))
        ]
        self.fits = []
        sample = origins[:: len(origins) // _SAMPLE | 1]
        for each in self.attempts:
            if _holds_for_most(each.explains, sample) and _holds_for_most(each.explains, origins):
                contradicted = sum(each.miss(result) is None for result in right)
                self.fits.append(_Fit(each, [*filter(each.explains, errors)], contradicted))
        self.fits.sort(key=lambda fit: fit.contradicted - len(fit.explained))

    def is_convincing(self, fit: _Fit) -> bool:
        explained, mistake = fit.explained, fit.attempt.mistake
        if all(result.follows for result in explained):
            return False
        if not isinstance(self.first.statement.value, Printed):
            return self._is_convincing_choice(fit)
        misses = {result: fit.attempt.miss(result) or Fraction(0) for result in explained}
        accepted = _ACCEPTED_CHANCE
        if not any(result.verdict == "wrong" for result in explained):
            accepted = Fraction(0) if fit.is_mere_rounding else _CHANCE_AGAINST_ROUNDING
        elif mistake.keeps_digits and any(
            r.statement.value.digits > 1 and not misses[r] for r in explained
        ):
            return True
        chances = {result: _chance(result, miss) for result, miss in misses.items()}
        chance = self._rivals(min(chances, key=chances.__getitem__)) * _joint_chance(chances)
        return chance * (1 + fit.contradicted // len(explained) // 4) <= accepted

    def _rivals(self, result: Result) -> int:
        """How many distinct wrong candidates fall in the window."""
        printed, window = result.statement.value.value, _window(result)
        if not window:
            return 1
        unit, true = result.reading.unit or window / 1000, _true_value(result)
        candidates = (each.reported(result) for each in self.attempts)
        near = {round(c / unit) for c in candidates if c is not None and abs(c - printed) <= window}
        return max(len(near - {None if true is None else round(true / unit)}), 1)

    def _is_convincing_choice(self, fit: _Fit) -> bool:
        """Of all the wrong paths, only one in 30 may have a cause: those of the usual mistakes."""
        result, statement = self.first, self.first.statement
        if statement.quantity.kind == "states":
            return len(fit.explained) >= 4 and not fit.contradicted
        if fit.attempt.mistake.is_misnomer:
            return True
        run = result.example.problem.run(statement.query.sequence)
        layers = run.labels
        if any(
            labels.find(state) is None
            for labels, state in zip(layers, run.emitting(statement.value), strict=True)
        ):
            return True  # it is no path at all, so no guess would give it
        ranked = sorted(
            self.attempts, key=lambda a: (not a.mistake.is_misnomer, not a.mistake.is_usual)
        )
        paths = [path for path in dict.fromkeys(a.value(result) for a in ranked) if path]
        room = int((prod(map(len, layers[:40])) - 1) * _ACCEPTED_CHANCE)
        return statement.value in [path for path in paths if path != result.true][:room]


def _holds_for_most(test: Callable[[Result], bool], results: Collection[Result]) -> bool:
    failures = (result for result in results if not test(result))
    return next(islice(failures, (len(results) - 1) // 2, None), None) is None


def _steps_from_the_first_error(errors: Sequence[Result], right: Sequence[Result]) -> range | None:
    """Those whose weights go into the first error and the later ones, if the table starts right."""
    statement = errors[0].statement
    if "t" not in statement.quantity.axes or not right:
        return None
    steps = [result.statement.query.t or 0 for result in errors]
    last = len(errors[0].example.problem.run(statement.query.sequence))
    late = (
        range(1, max(steps) + 2)
        if statement.quantity.runs_backwards
        else range(min(steps), last + 1)
    )
    return late if len(late) < last else None


def _true_value(result: Result) -> Fraction | None:
    true = result.true
    return None if isinstance(true, Exception) else approximate(true, result.claim.scale)


def _window(result: Result) -> Fraction:
    """How far off an arbitrary wrong number like this one might as well have been."""
    printed: Fraction | None = result.statement.value.value
    if printed is None:
        return Fraction(0)
    true, size = _true_value(result), abs(printed) / 2
    return size if true is None else min(size, abs(printed - true))


def _chance(result: Result, miss: Fraction = Fraction(0)) -> Fraction:
    """The chance that one unrelated candidate in the window comes as near to this number."""
    if not (window := _window(result)):
        return Fraction(1)
    unit = result.reading.unit or Fraction(1, result.statement.value.value.denominator)
    return min(Fraction(1), max(3 * unit / 4, miss) / window)


def _joint_chance(chances: Mapping[Result, Fraction]) -> Fraction:
    """The shares of one total determine the last of them, so that one is no evidence."""
    totals: dict[object, list[Fraction]] = {}
    for result, chance in chances.items():
        query = result.statement.query
        is_share = result.statement.quantity.is_posterior or query.normalized
        row = query.state if (query.to, query.symbol) != (None, None) else None
        totals.setdefault((query.t, row) if is_share else result, []).append(chance)
    pieces = (piece for shares in totals.values() for piece in sorted(shares)[:-1] or shares)
    best, *others = sorted(pieces) or [Fraction(1)]
    return best * prod(min(Fraction(1), 2 * chance) for chance in others[:20])
