"""What a file's own printed numbers give: values that are carried, or follow from an error."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from exacthmm.core import Value
from exacthmm.errors import ExactHMMError
from exacthmm.verify.digits import agreement, is_near, is_rounded_up, is_within
from exacthmm.verify.printed_cells import PrintedCells, stands_for
from exacthmm.verify.results import RIGHT, Result, tables_of

Sources = frozenset[Result]
_COPIED = "copied"  # a way of working: the same cell printed above, shortened or on another scale


class _Way(NamedTuple):
    """One value by one way of working, and how the printed digits stand to it."""

    value: Value
    sources: Sources
    agreement: str | None


class Carrier:
    """`cuts_off` says whether the file shows the habit of cutting digits off."""

    def __init__(self, results: Sequence[Result], printed: PrintedCells, cuts_off: bool) -> None:
        self.printed = printed
        self.cuts_off = cuts_off
        self.results = results
        self._ways = cache(self._worked)
        self._supported: dict[Result, list[Sources]] = {}
        for table in tables_of(result for result in results if result.is_number):
            self._find_support(table)

    def carry(self) -> None:
        """Mark each value that a way which fits its table gives, from values that are not wrong."""

        def is_carried(result: Result) -> bool:
            if all(map(_any_wrong, self._supported[result])):
                return False
            result.verdict = "carried"
            return True

        needs = {r: ways for r, ways in self._supported.items() if r.verdict in ("wrong", "close")}
        _spread({r: frozenset().union(*ways) for r, ways in needs.items()}, is_carried)

    def trace(self) -> None:
        """Link each wrong value that was worked from wrong ones to the first of them."""
        inputs = {r: self._wrong_inputs(r) for r in self.results if r.verdict == "wrong"}
        position = {result: index for index, result in enumerate(self.results)}
        settled = {result for result, sources in inputs.items() if not sources}

        def is_traced(result: Result) -> bool:
            if not (origins := [source.follows or source for source in inputs[result] & settled]):
                return False
            settled.add(result)
            result.follows = min(origins, key=position.__getitem__)
            return True

        _spread({result: sources for result, sources in inputs.items() if sources}, is_traced)

    def _find_support(self, table: Sequence[Result]) -> None:
        wrong = [result for result in table if result.verdict == "wrong"]
        ways = {name: None for r in wrong for name, way in self._ways(r).items() if _gives(way)}
        for name in ways:
            by_result = {r: way for r in table if (way := self._ways(r).get(name)) is not None}
            if self._fits(by_result):
                for result in wrong:
                    if (way := by_result.get(result)) and _gives(way):
                        self._supported.setdefault(result, []).append(way.sources)

    def _fits(self, table: dict[Result, _Way]) -> bool:
        """Whether every value is this working rounded, or every one is this working cut off.

        A value that is far from both the working and the truth says nothing about rounding.
        """
        telling = {r: w for r, w in table.items() if w.agreement or is_near(r.true, r.reading)}
        if all(way.agreement in RIGHT for way in telling.values()):
            return True
        cut = {r.reading.value for r, way in telling.items() if way.agreement == "truncated"}
        return (self.cuts_off or len(cut) > 1) and all(
            way.agreement and not is_rounded_up(way.value, result.reading)
            for result, way in telling.items()
        )

    def _worked(self, result: Result) -> dict[object, _Way]:
        found: dict[object, tuple[Value, Sources]] = {}
        above = self.printed.by_cell.get(result.cell, [])[:8]
        for other in reversed([other for other in above if other.line < result.line]):
            if _COPIED not in found or agreement(stands_for(other), result.reading):
                found[_COPIED] = stands_for(other), frozenset([other])
        found.update(self.printed.sheet(result.claim).each_way(result.cell))
        ways = {}
        for name, (value, sources) in found.items():
            with suppress(ExactHMMError):
                value = Fraction(0) + value if isinstance(value, int) else value
                ways[name] = _Way(value, sources - {result}, agreement(value, result.reading))
        return ways

    def _wrong_inputs(self, result: Result) -> Sources:
        """Of the way of working that gives this value with the fewest of them."""
        candidates = (
            self._number_inputs(result) if result.is_number else self._choice_inputs(result)
        )
        wrong = (frozenset(r for r in sources if r.verdict == "wrong") for sources in candidates)
        return min(wrong, key=len, default=frozenset())

    def _number_inputs(self, result: Result) -> list[Sources]:
        ways, reading = self._ways(result).values(), result.reading
        if exact := [way.sources for way in ways if way.sources and way.agreement in RIGHT]:
            return exact
        if not result.places or is_within(result.true, reading, 10 * reading.unit):
            return []  # too near the truth to tell
        # People often work on from more digits than they write down.
        near = (way for way in ways if is_within(way.value, reading, 2 * reading.unit))
        return [way.sources for way in near if _any_wrong(way.sources)]

    def _choice_inputs(self, result: Result) -> Iterator[Sources]:
        """The printed values, if each decision behind a path or a backpointer is right by them."""
        statement, sheet, used = result.statement, self.printed.sheet(result.claim), set[Result]()
        choice = statement.quantity.choice
        is_traceable = isinstance(statement.value, tuple) and isinstance(result.true, tuple)
        if not (choice and choice.contests and is_traceable and self.printed.by_cell):
            return
        with suppress(ExactHMMError, ZeroDivisionError):
            at = sheet.workings.operands(statement.query)
            for winner, scores, record in choice.contests(at, statement.value):
                if written := record and self.printed.nearest(result.claim, record):
                    values = dict.fromkeys(written.statement.value, 1)
                    used.add(written)
                else:
                    worked = {name: sheet.evaluate(score) for name, score in scores.items()}
                    values = {name: each.value for name, each in worked.items()}
                    used.update(*(each.sources for each in worked.values()))
                if winner not in values or values[winner] != max(values.values()):
                    return
            if used and not _any_wrong(used):
                result.note = "the printed values give it, but only because they are rounded"
            yield frozenset(used)


def _gives(way: _Way) -> bool:
    return bool(way.sources and way.agreement)


def _any_wrong(sources: Iterable[Result]) -> bool:
    return any(source.verdict == "wrong" for source in sources)


def _spread(inputs: dict[Result, Sources], settle: Callable[[Result], bool]) -> None:
    """Try to `settle` each result, and again whenever one of its inputs has been."""
    users: dict[Result, list[Result]] = {}
    for result, sources in inputs.items():
        for source in sources:
            users.setdefault(source, []).append(result)
    queue, waiting = list(inputs), set(inputs)
    for result in queue:
        if result in waiting and settle(result):
            waiting.remove(result)
            queue += users.get(result, ())
