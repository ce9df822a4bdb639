"""The report of `verify` for a terminal: errors first, then a line a file."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from exacthmm.core import Rounding, Trellis
from exacthmm.core.engine.chain import Chain, Path
from exacthmm.errors import InputError, counted
from exacthmm.files.examples.claims import VERDICTS
from exacthmm.files.examples.writing import decimal_text, number_text
from exacthmm.render.escaping import visible
from exacthmm.render.ledgers import as_decimal
from exacthmm.render.tables import Table, render_table
from exacthmm.verify import Report, Result

_WIDEST = 70  # characters of an exact value, unless every detail is asked for
_COMPARED_STEPS = 12
_SHOWN_FOLLOWERS = 12


class Line(NamedTuple):
    text: str
    style: str = ""


def lines(reports: Sequence[Report], unusable: int, verbose: bool) -> Iterator[Line]:
    for report in reports:
        yield from _details(report, verbose)
    for report in reports:
        yield _outcome(report)
        yield from (Line(f"  note: {note}", "dim") for note in _notes(report, verbose))
    if len(reports) + unusable > 1:
        yield from _totals(reports, unusable)


def marks(reports: Sequence[Report], errors: Sequence[InputError]) -> Table:
    """One row a file, for a mark sheet."""
    rows = [
        [
            report.example.file,
            _status(report),
            str(len(report.results)),
            str(sum(result.fails for result in report.results)),
            str(sum(result.fails and not result.follows for result in report.results)),
            " ".join(_causes(report)),
            "",
        ]
        for report in reports
    ]
    rows += [[str(error.file), "unusable", "", "", "", "", str(error)] for error in errors]
    return Table(["file", "status", "values", "failing", "first errors", "causes", "error"], rows)


def _status(report: Report) -> str:
    return "ok" if report.ok else "FAILED" if report.results else "nothing to check"


def _causes(report: Report) -> list[str]:
    first = (result for result in report.results if result.fails and not result.follows)
    return list(dict.fromkeys(result.cause for result in first if result.cause))


def _details(report: Report, verbose: bool) -> Iterator[Line]:
    followers: dict[Result, list[Result]] = {}
    for result in report.results:
        if result.fails and result.follows and result.follows.fails:
            followers.setdefault(result.follows, []).append(result)
    grouped = {follower for each in followers.values() for follower in each}
    explained: set[str | None] = {None}
    for result in report.results:
        if not result.fails or result in grouped:
            continue
        yield Line(_finding(result), "bold red")
        yield from (Line(f"  {text}") for text in _explanation(result, explained, verbose))
        if later := followers.get(result):
            yield Line("  worked on from it, and so also wrong:", "yellow")
            for follower in later if verbose else later[:_SHOWN_FOLLOWERS]:
                yield Line(f"    line {follower.line}: {_comparison(follower)}", "yellow")
            if not verbose and len(later) > _SHOWN_FOLLOWERS:
                yield Line(
                    f"    and {len(later) - _SHOWN_FOLLOWERS} more (-v lists them)", "yellow"
                )
        yield Line("")
    for result in report.results if verbose else ():
        if not result.fails:
            value = result.verdict != "exact" and _exact(result, True)
            exact = f" (exactly {value})" if value else ""
            yield Line(_finding(result) + exact, "green" if result.verdict != "wrong" else "yellow")


def _finding(result: Result) -> str:
    expect, verdict = result.statement.expect, result.verdict
    if expect is not None:
        verdict += f", not {expect} as expected" if result.fails else " as expected"
    return f"{result.example.file}:{result.line}: {verdict}: {_comparison(result)}"


def _comparison(result: Result) -> str:
    printed = f"{result.label} is printed as {_cut(result.printed, 200)}"
    if result.verdict in ("exact", "rounded"):
        return printed
    return f"{printed}, should be {_cut(result.correction, 200)}"


def _explanation(result: Result, explained: set[str | None], verbose: bool) -> Iterator[str]:
    from exacthmm.mistakes import CATALOGUE

    if exact := _exact(result, verbose):
        yield f"exact value: {exact}"
    if result.note:
        yield result.note
    if result.cause:
        summary = "" if result.cause in explained else f": {CATALOGUE[result.cause].summary}"
        yield f"likely cause: {result.cause}{summary}"
        explained.add(result.cause)
    statement = result.statement
    if statement.quantity.name == "best_path" and all(
        isinstance(path, tuple) for path in (statement.value, result.true)
    ):
        problem = result.example.problem.after(statement.query.iteration)
        run = problem.run(statement.query.sequence)
        yield from render_table(_beside(run, statement.value, result.true)).splitlines()


def _exact(result: Result, verbose: bool) -> str | None:
    exact = result.exact if result.statement.quantity.kind == "number" else None
    if not isinstance(exact, str) or exact == result.correction:
        return None
    if not verbose and len(exact) > _WIDEST:
        return f"{exact[:30]}... ({len(exact):,} characters; -v prints it)"
    if result.claim.scale != "linear":
        return f"{result.claim.scale} of {exact}"
    is_fraction = isinstance(result.true, Fraction) and "/" in exact
    return f"{exact} {as_decimal(result.true)}" if is_fraction else exact


def _beside(run: Trellis, printed: Any, best: Any) -> Table:
    """Two paths, factor by factor; for long ones, only where they differ."""
    factors = [_factors(run.chain, run.positions(path)) for path in (printed, best)]
    steps = list(range(len(run)))
    caption = ""
    if len(run) > _COMPARED_STEPS:
        differing = [t for t in steps if any(printed[s] != best[s] for s in (max(t - 1, 0), t))]
        steps = differing[:_COMPARED_STEPS]
        caption = f"{len(steps)} of the {len(differing)} steps whose factors differ:"
    rows = [[t + 1, printed[t], factors[0](t), best[t], factors[1](t)] for t in steps]
    weights = [_weight(run.path_probability(path)) for path in (printed, best)]
    rows.append(["product", "", weights[0], "", weights[1]])
    return Table(
        ["t", "printed", "factors", "best", "factors"], [[*map(str, row)] for row in rows], caption
    )


def _factors(chain: Chain, path: Path) -> Callable[[int], str]:
    """For any step, the move into it and, unless they are 1, its evidence and end weight."""
    steps = [list(weights) for weights in chain.along(path)]
    steps[-1].append(chain.final.values[path[-1]])
    return lambda t: " x ".join(_weight(w) for i, w in enumerate(steps[t]) if w != 1 or not i)


def _weight(weight: Any) -> str:
    text = number_text(Fraction(weight) if isinstance(weight, int) else weight)
    return text if len(text) <= 20 else f"about {decimal_text(Rounding(digits=8)(weight))}"


def _outcome(report: Report) -> Line:
    file = report.example.file
    if not report.results:
        return Line(f"{file}: nothing to check; list printed values under `claims`", "yellow")
    known = sum(r.verdict == "wrong" and not r.fails for r in report.results)
    text = f"{file}: {_status(report)}: {_tally(report.counts)}"
    text += f" ({known} of them expected)" if known else ""
    if paths := report.enumerated_paths:
        text += f"; cross-checked by enumeration of {counted(paths, 'path')}"
    return Line(text, "green" if report.ok else "red")


def _notes(report: Report, verbose: bool) -> list[str]:
    notes = report.notes + [
        f"line {result.line}: {result.label}: {result.note}"
        for result in report.results
        if result.note and not result.fails
    ]
    return notes if verbose or len(notes) <= 7 else [*notes[:6], f"and {len(notes) - 6} more (-v)"]


def _totals(reports: Sequence[Report], unusable: int) -> Iterator[Line]:
    from exacthmm.mistakes import CATALOGUE

    by_cause: dict[str, list[str]] = {}
    for report in reports:
        for cause in _causes(report):
            by_cause.setdefault(cause, []).append(report.example.file)
    for cause, files in sorted(by_cause.items(), key=lambda item: -len(item[1])):
        yield Line("")
        yield Line(f"{cause} in {counted(len(files), 'file')}: {CATALOGUE[cause].summary}", "bold")
        yield Line("  " + ", ".join(files))
    statuses = Counter(_status(report).lower() for report in reports) + Counter(unusable=unusable)
    files_part = ", ".join(f"{count} {status}" for status, count in statuses.items())
    counts = sum((report.counts for report in reports), Counter[str]())
    yield Line("")
    yield Line(f"{counted(statuses.total(), 'file')}: {files_part}; {_tally(counts)}", "bold")


def _tally(counts: Counter[str]) -> str:
    parts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    return counted(counts.total(), "value") + (f": {parts}" if parts else "")


def _cut(text: str, width: int) -> str:
    return visible(text if len(text) <= width else text[: width - 3] + "...")
