"""`exacthmm mark`: marks a class's answers to an exam."""

import re
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from exacthmm.cli.common import HOLDS, output_to, print_json
from exacthmm.cli.options import Force, Out, output_format
from exacthmm.errors import InputError
from exacthmm.files.saving import require_absent, save

if TYPE_CHECKING:
    from exacthmm.mark.marking import Marked

FORMATS = ("text", "csv", "json", "gradescope")
_as_rendered = partial(Option, rich_help_panel="If `render` was given these")


def command(
    answers: Annotated[
        list[Path], Argument(help="A form's CSV or xlsx, or example files, documents or folders.")
    ],
    exam: Annotated[
        Path, Option(help="The example file, or the folder of variants.", metavar="PATH")
    ],
    format: Annotated[
        str | None, Option(help="text, csv (a gradebook), json or gradescope.")
    ] = None,
    out: Out = None,
    feedback: Annotated[
        Path | None, Option(help="Write a text file for each student here.", metavar="DIR")
    ] = None,
    force: Force = False,
    choices: Annotated[int | None, _as_rendered(help="Options a question.", min=2, max=26)] = None,
    seed: Annotated[int, _as_rendered(help="Of the options' order.")] = 0,
    digits: Annotated[int | None, _as_rendered(help="Significant digits wanted.", min=1)] = None,
    places: Annotated[int | None, _as_rendered(help="Decimal places wanted.")] = None,
    fractions: Annotated[bool, _as_rendered("--fractions", help="Options are fractions.")] = False,
) -> int:
    """Mark a class's answers, each against the student's own variant.

    A table goes into one field, row by row. For the blank form:
    exacthmm render exam/ --as answers --out answers.csv
    """
    from exacthmm.files.loading import load, some_example_files
    from exacthmm.mark import reports
    from exacthmm.mark.exam import Exam
    from exacthmm.mark.submissions import mark_all
    from exacthmm.render.escaping import visible
    from exacthmm.render.tables import render_table
    from exacthmm.render.worksheets.options import RenderOptions

    is_results = format is None and out is not None and out.name == "results.json"
    format = "gradescope" if is_results else output_format(format, out, FORMATS)
    files = some_example_files([exam])
    request = RenderOptions((), (), choices or 0, seed, digits, places, fractions=fractions)
    with output_to(out, force):
        students, notes = mark_all(answers, Exam([*map(load, files)], request))
        if not students:
            raise InputError("there are no answers to mark", file=str(answers[0]))
        if format == "gradescope" and len(students) > 1:
            raise InputError(f"Gradescope takes one submission, and there are {len(students):,}")
        letters = _feedback_files(students, feedback) if feedback else {}
        require_absent(letters, force)
        if format == "json":
            print_json(reports.as_json(students, notes))
        elif format == "gradescope":
            print_json(reports.for_gradescope(students[0]))
        else:
            print(render_table(reports.gradebook(students), format))
        if format == "text":
            print(f"\n{reports.summary(students)}")
    for path, student in letters.items():
        save(path, reports.feedback(student), force)
    if out is not None and format != "text":
        print(reports.summary(students))
    for note in notes:
        print(f"note: {visible(note)}", file=sys.stderr)
    return HOLDS


def _feedback_files(students: Sequence["Marked"], folder: Path) -> dict[Path, "Marked"]:
    """Numbered, so that no name can lead out of the folder, or stand for two students."""
    width = len(str(len(students)))
    names = (re.sub(r"\W+", "-", each.student).strip("-")[:40] for each in students)
    paths = (folder / f"{number:0{width}}-{name}.txt" for number, name in enumerate(names, start=1))
    return dict(zip(paths, students, strict=True))
