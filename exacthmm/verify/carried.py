"""Finds the values that are off only because they were worked from rounded or wrong ones."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from exacthmm import limits
from exacthmm.core import Printed, Problem, Query, Rounding, Scale, power
from exacthmm.errors import ExactHMMError
from exacthmm.quantities import Quantity
from exacthmm.quantities.expressions import Cell
from exacthmm.quantities.formulas import Formula
from exacthmm.quantities.sheet import Sheet, Worked
from exacthmm.quantities.workings import Workings
from exacthmm.verify.digits import Reading, agreement, is_within
from exacthmm.verify.results import Result

_UNROUNDED = Rounding(digits=40)
_SHARE_EXPLAINED = Fraction(3, 4)
_LONGEST_UNPRINTED = 200  # steps; nobody rounds more than these by hand without writing them down


def reading_of(result: Result) -> Reading:
    return Reading(result.statement.value.value, result.places, result.claim.scale)


class Carrier:
    """Knows every printed number of one example."""

    def __init__(self, problem: Problem, results: Sequence[Result]) -> None:
        self.workings = Workings(problem)
        self.by_cell: dict[Cell, list[Result]] = {}
        for result in results:
            if _stands_for(result) is not None:
                self.by_cell.setdefault(result.cell, []).append(result)

    def explain(self, results: Sequence[Result]) -> dict[Result, set[Result]]:
        """For the wrong values of one claim that working by hand gives, the printed inputs used."""
        numbers = [r for r in results if isinstance(r.statement.value, Printed)]
        wrong = [result for result in numbers if result.verdict == "wrong"]
        if not wrong or not _is_workable(wrong[0]):
            return {}
        cuts = any(result.verdict == "truncated" for result in numbers)
        accepted = {"exact", "rounded", *(["truncated"] if cuts else [])}
        sheet = self._sheet(wrong[0], _UNROUNDED)
        explained = {}
        for result in wrong:
            ways = [*self._copied(result, accepted), *_worked(sheet, result, accepted).values()]
            if ways := [used for used in ways if used]:
                explained[result] = min(ways, key=_count_wrong)
        for rounding in _roundings(numbers, wrong, explained):
            # Where the inputs are not printed, many roundings could explain a value by chance.
            sheet = self._sheet(wrong[0], rounding)
            ways_of = {result: _worked(sheet, result, accepted) for result in numbers}
            for recipe in dict.fromkeys(recipe for r in wrong for recipe in ways_of[r]):
                fitting = {r: each[recipe] for r, each in ways_of.items() if recipe in each}
                if len(numbers) - len(wrong) < len(fitting) >= _SHARE_EXPLAINED * len(numbers):
                    return {r: fitting[r] for r in wrong if r in fitting} | explained
        return explained

    def trace(self, results: Sequence[Result]) -> None:
        """Link to its origin each wrong value that is close to what earlier wrong ones give.

        People often work on from more digits than they write down, so this allows two units.
        """
        unlinked = [r for r in results if r.verdict == "wrong" and r.places and not r.follows]
        if not unlinked or not _is_workable(unlinked[0]):
            return
        sheet = self._sheet(unlinked[0], _UNROUNDED)
        backwards = unlinked[0].statement.quantity.runs_backwards
        for result in sorted(unlinked, key=lambda r: r.statement.query.t or 0, reverse=backwards):
            reading = reading_of(result)
            if is_within(result.true, reading, 10 * reading.unit):
                continue  # too near the truth to tell
            for _, (value, used) in sheet.each_way(result.cell):
                origins = [r.follows or r for r in used - {result} if r.verdict == "wrong"]
                if origins and is_within(Fraction(0) + value, reading, 2 * reading.unit):
                    result.follows = min(origins, key=lambda origin: origin.line)

    def printed(self, line: int, cell: Cell) -> Worked | None:
        """The printed value of a cell: from the claim on `line`, or else the nearest above."""
        candidates = self.by_cell.get(cell)
        if not candidates:
            return None
        best = min(candidates, key=lambda r: (r.claim.line > line, abs(r.claim.line - line)))
        return Worked(_stands_for(best), frozenset([best]))

    def _copied(self, result: Result, accepted: set[str]) -> Iterator[set[Result]]:
        """The same value printed above, then shortened or put on another scale."""
        for other in self.by_cell.get(result.cell, [])[:8]:
            if other.line >= result.line:
                return
            if agreement(_stands_for(other), reading_of(result)) in accepted:
                yield {other}

    def _sheet(self, asking: Result, rounding: Rounding) -> Sheet:
        example, scale = asking.example, asking.claim.scale
        joint_scale: Scale = example.scale if scale == "linear" else scale

        def rounding_of(quantity: Quantity, query: Query) -> Rounding:
            is_share = quantity.is_posterior or query.normalized
            same = quantity is asking.statement.quantity or is_share
            return replace(rounding, scale=scale if same else joint_scale)

        sequence = asking.statement.query.sequence
        by_hand = len(example.problem.run(sequence)) <= _LONGEST_UNPRINTED
        budget = 50_000 if by_hand else 200
        return Sheet(
            self.workings, rounding_of, partial(self.printed, asking.claim.line), budget=budget
        )


def _stands_for(result: Result) -> Any:
    """The weight that a printed number stands for; None if it is no weight."""
    printed, scale = result.statement.value, result.claim.scale
    if not isinstance(printed, Printed) or result.statement.quantity.kind != "number":
        return None
    if scale == "linear":
        return printed.value if printed.value is not None and printed.value >= 0 else None
    if printed.value is None:
        return Fraction(0)
    return power(scale, printed.value) if abs(printed.value) <= limits.EXPONENT // 100 else None


def _is_workable(result: Result) -> bool:
    problem = result.example.problem
    if not problem.runs or problem.is_symbolic:
        return False
    return len(problem.runs) == 1 or result.statement.query.sequence is not None


def _worked(sheet: Sheet, result: Result, accepted: set[str]) -> dict[Formula, set[Result]]:
    """The recipes that give the printed digits, each with the printed values that it used."""
    ways = {}
    for recipe, (value, used) in sheet.each_way(result.cell):
        with suppress(ExactHMMError):
            if agreement(value, reading_of(result)) in accepted:
                ways[recipe] = set(used - {result})
    return ways


def _count_wrong(used: set[Result]) -> int:
    return sum(result.verdict == "wrong" for result in used)


def _roundings(
    numbers: Sequence[Result], wrong: Sequence[Result], explained: dict[Result, Any]
) -> list[Rounding]:
    """How the author may have rounded what is not printed: as the values that are."""
    decimals = [r for r in numbers if r.places is not None]
    length = len(wrong[0].example.problem.run(wrong[0].statement.query.sequence))
    if len(explained) == len(wrong) or not decimals or length > _LONGEST_UNPRINTED:
        return []
    places = max(result.places or 0 for result in decimals)
    digits = max(result.statement.value.digits for result in decimals)
    roundings = [Rounding(places=places, half_up=True)] if 0 <= places <= 40 else []
    return roundings + ([Rounding(digits, half_up=True)] if 0 < digits <= 40 else [])
