"""`exacthmm verify`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from exacthmm.cli import common
from exacthmm.cli.options import Force, Out, RosalindProblem, RowsBy, output_format
from exacthmm.core import tracked
from exacthmm.errors import InputError, located
from exacthmm.files import rosalind
from exacthmm.files.loading import example_files, load
from exacthmm.render.reports import terminal
from exacthmm.render.tables import render_table
from exacthmm.verify import Report, verify_example
from exacthmm.verify.results import passing_verdicts

FORMATS = ("text", "json", "html", "csv")


def command(
    paths: Annotated[list[Path], typer.Argument(help="Example files, or folders of them.")],
    strict: Annotated[
        bool, typer.Option("--strict", help="Also fail truncated, carried and noisy values.")
    ] = False,
    lenient: Annotated[
        bool,
        typer.Option("--lenient", help="Pass close values, which rounding on the way explains."),
    ] = False,
    model: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Judge every file's claims against the model in this file."
        ),
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="text, json, html (marked tables) or csv (one row a file).")
    ] = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="List every value.")] = False,
    out: Out = None,
    force: Force = False,
    problem: RosalindProblem = None,
    rows_by: RowsBy = None,
) -> int:
    """Check each printed value of worked examples, and say why the wrong ones are wrong."""
    format, options = (
        output_format(format, out, FORMATS),
        rosalind.RosalindOptions(problem, rows_by),
    )
    passing_verdicts(strict, lenient)  # refuse a contradiction once, and not for every file
    shared = None if model is None else load(model, options=options)
    files = [
        file
        for file in example_files(paths)
        if model is None or file in paths or file.resolve() != model.resolve()
    ]
    reports, errors = [], []
    for file in tracked(files, len(files), "verifying"):
        try:
            with located(str(file)):
                example = load(file, model=shared, options=options)
                reports.append(verify_example(example, strict, lenient))
        except InputError as error:
            errors.append(error)
        except Exception as error:  # a fault of ours in one file must not lose the others' reports
            message = f"exacthmm failed on this file, so it has no verdict ({error!r:.200})"
            errors.append(InputError(f"{message}; please report that", file=str(file)))
    checked = [report for report in reports if report.results]
    ok = bool(checked) and not errors and all(report.ok for report in checked)
    if not files:
        common.complain("there is no .yaml, .yml or .json file there; name an example file")
    for unusable in errors:
        common.complain(unusable)
    with common.output_to(out, force):
        _print(reports, errors, ok, format, verbose)
    return common.HOLDS if ok else common.UNUSABLE if errors else common.WRONG


def _print(
    reports: Sequence[Report], errors: Sequence[InputError], ok: bool, format: str, verbose: bool
) -> None:
    if format == "json":
        common.print_json(
            {
                "ok": ok,
                "results": [result.as_json() for report in reports for result in report.results],
                "files": [
                    {
                        "file": r.example.file,
                        "ok": r.ok,
                        "enumerated_paths": r.enumerated_paths,
                        "not_enumerated": r.not_enumerated,
                        "notes": r.notes,
                    }
                    for r in reports
                ],
                "errors": [{"file": e.file, "line": e.line, "message": e.message} for e in errors],
            }
        )
    elif format == "html":
        from exacthmm.render.reports.html import report_html

        print(report_html(reports, errors))
    elif format == "csv":
        print(render_table(terminal.marks(reports, errors), "csv"))
    elif sys.stdout.isatty():
        console = common.console()
        for line in terminal.lines(reports, len(errors), verbose):
            console.print(line.text, style=line.style)
    else:
        for line in terminal.lines(reports, len(errors), verbose):
            print(line.text)
