"""Gives each printed value the first verdict that fits."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import islice

from exacthmm.core import Printed, exact_text, is_zero
from exacthmm.errors import InputError, ZeroEvidenceError, located
from exacthmm.files.examples.claims import UNDEFINED, Claim, Statement
from exacthmm.files.examples.example import Example
from exacthmm.quantities import QUANTITIES
from exacthmm.quantities.long_run import NOT_UNIQUE
from exacthmm.quantities.lookup import Truth
from exacthmm.quantities.restated import PARAMETERS
from exacthmm.verify import digits
from exacthmm.verify.cross_check import cross_check
from exacthmm.verify.mixtures import nearest_mixture
from exacthmm.verify.results import RIGHT, Report, Result, passing_verdicts

_LISTED_PATHS = 8  # shown as the answer to `best_paths`


def verify_example(example: Example, strict: bool = False, lenient: bool = False) -> Report:
    """Judge every claim. `strict` passes only `exact` and `rounded`; `lenient` also `close`.

    Raises InputError, with file and line, for a claim that cannot be checked.
    """
    truth, passing = Truth(example.problem), passing_verdicts(strict, lenient)
    results = judged(example, truth, passing)
    omissions = explain(results, truth)
    if any(result.statement.working for result in results):
        from exacthmm.verify.working.flaws import Inspector, fail_false_workings

        omissions += fail_false_workings(results, Inspector(results, truth))
    return Report(example, results, *cross_check(example), omissions)


def judged(example: Example, truth: Truth, passing: Collection[str]) -> list[Result]:
    """The verdicts that need only the true value. The rest are wrong so far."""
    return [r for claim in example.claims for r in _results(example, claim, truth, passing)]


def explain(results: Sequence[Result], truth: Truth) -> list[str]:
    """Excuse what is wrong so far, or name its cause. Says where that was cut short."""
    if not any(result.verdict == "wrong" for result in results):
        return []
    # Most files need none of these, and importing them takes longer than judging.
    from exacthmm.verify.causes import name_causes
    from exacthmm.verify.excuses import excuse
    from exacthmm.verify.working.flaws import Inspector, carry_workings

    carry_workings(results, Inspector(results, truth))
    computed = [result for result in results if result.statement.quantity.name in QUANTITIES]
    excuse(computed, truth)
    return name_causes(computed, truth)


def _results(
    example: Example, claim: Claim, truth: Truth, passing: Collection[str]
) -> list[Result]:
    results = []
    with located(example.file, claim.line):
        mixture = _mixture(example, claim)
    for statement in claim.statements:
        with located(example.file, statement.cell.line):
            true = truth.cell(statement.quantity, statement.query)
            if mixture:
                true = statement.quantity.pick(mixture, example.problem, statement.query)
            results.append(result := Result(example, claim, statement, true, "wrong", passing))
            if result.is_number:
                _judge_digits(result, statement.value.places)
            elif _holds(result):
                result.verdict = "exact"
    # A document's family is not one table, so each of its numbers keeps its own precision.
    _hold_to_neighbours([r for r in results if r.is_number and not r.statement.place], claim)
    if mixture and results:
        notes = f"{NOT_UNIQUE}, so it is held to the nearest one", results[0].note
        results[0].note = "; ".join(filter(None, notes))
    return results


def _mixture(example: Example, claim: Claim) -> list[Fraction] | None:
    """Where several distributions are right, the one that is nearest to the claim."""
    rows, problem = claim.quantity.mixed_from(example.problem), example.problem
    if len(rows) < 2:
        return None
    if problem.is_symbolic:
        raise InputError(f"{NOT_UNIQUE}; put numbers for the symbols")
    index = problem.hmm().state_labels.index
    printed = {
        index(each.query.state): digits.Reading(each.value.value, each.value.places, claim.scale)
        for each in claim.statements
        if isinstance(each.value, Printed)
    }
    return nearest_mixture(rows, printed)


def _judge_digits(result: Result, places: int | None) -> None:
    result.places = places
    agreement = digits.agreement(result.true, result.reading)
    is_parameter = result.statement.quantity in PARAMETERS  # of which 0.66 for 2/3 is usual
    result.verdict = agreement if agreement and (agreement in RIGHT or is_parameter) else "wrong"


def _hold_to_neighbours(numbers: Sequence[Result], claim: Claim) -> None:
    entries = [
        digits.Entry(r.statement.value, r.statement.query.t, r.verdict == "exact") for r in numbers
    ]
    is_posterior = claim.quantity.is_posterior or claim.query.normalized
    held = digits.held_places(entries, claim.scale, is_posterior)
    for result, places in zip(numbers, held, strict=True):
        if places != result.places and result.verdict != "exact":
            before = result.verdict
            _judge_digits(result, places)
            if before != result.verdict == "wrong":
                result.note = (
                    "a zero stands for a positive value only beside values that show digits"
                    if places is None
                    else f"held to {places} decimal places, with trailing zeros dropped"
                )


def _holds(result: Result) -> bool:
    """For all but numbers. It also settles what a report shows as the right answer."""
    statement, true = result.statement, result.true
    quantity, claimed = statement.quantity, statement.value
    if isinstance(true, ZeroEvidenceError):
        holds = claimed is UNDEFINED or (quantity.kind == "count" and claimed.value == 0)
        result.note = None if holds else str(true)
        return holds
    if quantity.kind != "number":
        return _is_right_choice(result)
    if claimed is not UNDEFINED:
        return _is_identity(result.claim, statement, true)
    while isinstance(result.true, list) and result.true:
        result.true = result.true[0]
    return quantity.name == "best_path_probability" and is_zero(true)


def _is_right_choice(result: Result) -> bool:
    problem, statement = result.example.problem, result.statement
    quantity, query, claimed = statement.quantity, statement.query, statement.value
    run, is_given = problem.run_for(query), claimed is not UNDEFINED
    listed = len(claimed) if isinstance(claimed, list) else 0
    if quantity.kind == "ranking":
        result.true = [path for path, _ in run.top_paths(query.k or max(listed, 1))]
    elif quantity.kind == "paths":
        result.true = list(islice(run.best_paths(), max(_LISTED_PATHS, listed)))
        if (count := run.best_path_count()) > len(result.true):
            result.note = f"only the first {len(result.true)} of {exact_text(count)} are shown"
    elif quantity.choice and is_given:
        result.note = quantity.choice.ties(run, result.true)
    elif is_given:
        if not isinstance(claimed, Printed):
            raise InputError(f"`{quantity.name}` must be a whole number")
        claimed = claimed.value
    return is_given and quantity.accepts(problem, query, claimed, result.true)


def _is_identity(claim: Claim, statement: Statement, true: object) -> bool:
    from exacthmm.files.notation.formulas import identical  # sympy is slow to import

    if claim.scale != "linear":
        raise InputError("a formula is checked on the linear scale; remove `scale`")
    claimed = statement.value.value if isinstance(statement.value, Printed) else statement.value
    return claimed is not None and identical(claimed, true)
