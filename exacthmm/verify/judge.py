"""Gives each printed value the first verdict that fits."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice

from exacthmm.core import Printed, exact_text, is_zero
from exacthmm.core.models.sequences import Sequences
from exacthmm.errors import InputError, ZeroEvidenceError, located
from exacthmm.files.examples.claims import UNDEFINED, Claim, Statement
from exacthmm.files.examples.example import Example
from exacthmm.quantities.lookup import Truth
from exacthmm.verify import digits
from exacthmm.verify.carried import Carrier, reading_of
from exacthmm.verify.cross_check import cross_check
from exacthmm.verify.results import Report, Result

_LISTED_PATHS = 8  # shown as the answer to `best_paths`


def verify_example(example: Example, strict: bool = False) -> Report:
    """Judge every claim. With `strict`, only `exact` and `rounded` pass.

    Raises InputError, with file and line, for a claim that cannot be checked.
    """
    judge = _Judge(example, strict)
    by_claim = [judge.results(claim) for claim in example.claims]
    results = [result for of_claim in by_claim for result in of_claim]
    if any(result.verdict == "wrong" for result in results):
        from exacthmm.verify.causes import name_causes  # the catalogue is not needed otherwise

        judge.excuse(by_claim)
        name_causes(results)
    return Report(example, results, cross_check(example) if results else 0)


class _Judge:
    def __init__(self, example: Example, strict: bool) -> None:
        self.example = example
        self.strict = strict
        self.truth = Truth(example.problem)

    def results(self, claim: Claim) -> list[Result]:
        """The verdicts that need only the true value; the rest are wrong so far."""
        results = []
        for statement in claim.statements:
            with located(self.example.file, statement.cell.line):
                results.append(self._result(claim, statement))
        numbers = [r for r in results if isinstance(r.statement.value, Printed) and _is_real(r)]
        entries = [
            digits.Entry(r.statement.value, r.statement.query.t, r.verdict == "exact")
            for r in numbers
        ]
        is_posterior = claim.quantity.is_posterior or claim.query.normalized
        held = digits.held_places(entries, claim.scale, is_posterior)
        for result, places in zip(numbers, held, strict=True):
            if places != result.places and result.verdict != "exact":
                result.places = places
                before, result.verdict = result.verdict, self._agreement(result)
                if places is not None and before != result.verdict == "wrong":
                    result.note = f"held to {places} decimal places, with trailing zeros dropped"
        return results

    def _result(self, claim: Claim, statement: Statement) -> Result:
        quantity, claimed = statement.quantity, statement.value
        true = self.truth.cell(quantity, statement.query)
        result = Result(self.example, claim, statement, true, "wrong", self.strict)
        if isinstance(true, ZeroEvidenceError):
            holds = claimed is UNDEFINED or (quantity.kind == "count" and claimed.value == 0)
            result.note = None if holds else str(true)
        elif claimed is UNDEFINED:
            holds = quantity.name == "best_path_probability" and is_zero(true)
            true = (
                [self.example.problem.run_for(statement.query).best_path()]
                if quantity.kind == "paths"
                else true
            )
            result.true = _first_value(true) if quantity.kind == "number" else true
        elif quantity.kind != "number":
            holds = self._is_right_choice(result)
        elif isinstance(claimed, Printed) and _is_real(result):
            result.places = claimed.places
            result.verdict = self._agreement(result)
            return result
        else:
            holds = _is_identity(claim, statement, true)
        result.verdict = "exact" if holds else "wrong"
        return result

    def _is_right_choice(self, result: Result) -> bool:
        """For paths, states and counts. It also settles what a report shows as the answer."""
        problem, (quantity, query) = (
            self.example.problem,
            (result.statement.quantity, result.statement.query),
        )
        claimed, run = result.statement.value, problem.run_for(query)
        if quantity.kind == "count":
            if not isinstance(claimed, Printed):
                raise InputError(f"`{quantity.name}` must be a whole number")
            claimed = claimed.value
        result.note = quantity.choice.ties(run, result.true) if quantity.choice else None
        if quantity.kind == "ranking":
            result.true = [path for path, _ in run.top_paths(query.k or max(len(claimed), 1))]
        elif quantity.kind == "paths":
            result.true = list(islice(run.best_paths(), max(_LISTED_PATHS, len(claimed))))
            if (count := run.best_path_count()) > len(result.true):
                result.note = f"only the first {len(result.true)} of {exact_text(count)} are shown"
        return quantity.accepts(problem, query, claimed, result.true)

    def _agreement(self, result: Result) -> str:
        return digits.agreement(result.true, reading_of(result)) or "wrong"

    def excuse(self, by_claim: Sequence[Sequence[Result]]) -> None:
        """Turn into `carried` or `noise` what those explain, and trace the rest to its origin."""
        results = [result for of_claim in by_claim for result in of_claim]
        carrier = Carrier(self.example.problem, results)
        inputs: dict[Result, set[Result]] = {}
        for of_claim in by_claim:
            inputs |= carrier.explain([result for result in of_claim if _is_real(result)])
        noisy = {r for r in results if r.verdict == "wrong" and self._is_noise(r)}
        origins = {
            r: r for r in results if r.verdict == "wrong" and r not in inputs and r not in noisy
        }
        position = {result: index for index, result in enumerate(results)}
        pending = [result for result in inputs if result not in noisy]
        while tainted := [r for r in pending if inputs[r] & origins.keys()]:
            for result in tainted:
                sources = (origins[source] for source in inputs[result] & origins.keys())
                result.follows = origins[result] = min(sources, key=position.__getitem__)
            pending = [result for result in pending if result not in origins]
        for result in results:
            if result.verdict == "wrong" and result not in origins:
                # Past 14 digits nobody works by hand, and rounded inputs are themselves noise.
                by_machine = result in noisy and result.statement.value.digits > 14
                carried = (
                    result in inputs and not by_machine and not inputs[result] & origins.keys()
                )
                result.verdict = "carried" if carried else "noise"
        for of_claim in by_claim:
            carrier.trace(of_claim)

    def _is_noise(self, result: Result) -> bool:
        if not isinstance(result.statement.value, Printed) or not _is_real(result):
            return False
        query, runs = result.statement.query, self.example.problem.runs
        steps = sum(map(len, runs)) + (query.steps or 0) + (0 if runs else query.t or 0)
        states = max((run.chain.width for run in runs), default=0) or len(
            self.example.problem.hmm().states
        )
        error = digits.float_error(steps, states, self._log_likelihood, query.iteration or 0)
        is_posterior = result.statement.quantity.is_posterior or query.normalized
        return digits.is_noise(result.true, reading_of(result), error, is_posterior)

    @cached_property
    def _log_likelihood(self) -> Fraction:
        problem = self.example.problem
        if not problem.runs or problem.is_symbolic:
            return Fraction(0)
        value = Sequences(problem.runs).likelihood(places=0, scale="ln")
        return Fraction(0) if value == float("-inf") else Fraction(value)


def _is_real(result: Result) -> bool:
    true = result.true
    symbolic_or_none = isinstance(true, ZeroEvidenceError) or getattr(true, "free_symbols", None)
    return result.statement.quantity.kind == "number" and not symbolic_or_none


def _first_value(table: object) -> object:
    while isinstance(table, list) and table:
        table = table[0]
    return table


def _is_identity(claim: Claim, statement: Statement, true: object) -> bool:
    from exacthmm.files.notation.formulas import identical  # sympy is slow to import

    if claim.scale != "linear":
        raise InputError("a formula is checked on the linear scale; remove `scale`")
    claimed = statement.value.value if isinstance(statement.value, Printed) else statement.value
    return claimed is not None and identical(claimed, true)
