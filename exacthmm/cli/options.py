"""Options that mean the same in several commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from exacthmm.errors import InputError, one_of

Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Write to this file, by default as its suffix says."),
]
Force = Annotated[bool, typer.Option("--force", help="Overwrite existing files.")]

_SUFFIXES = {"": "text", "txt": "text", "md": "markdown", "tex": "latex", "xml": "junit"}
_ROSALIND = "Rosalind files"
RosalindProblem = Annotated[
    str | None,
    typer.Option(
        "--problem",
        help="Which problem, such as BA10C. By default from the file's name.",
        rich_help_panel=_ROSALIND,
    ),
]
RowsBy = Annotated[
    str | None,
    typer.Option(
        metavar="WAY",
        help="label or position: how to read rows whose labels are out of order.",
        rich_help_panel=_ROSALIND,
    ),
]


def output_format(given: str | None, out: Path | None, formats: Sequence[str]) -> str:
    """The format that is asked for, or else the one that the suffix of `--out` stands for."""
    if given is not None:
        return one_of(formats, "format", given.lower())
    suffix = out.suffix.lower().removeprefix(".") if out else ""
    implied = _SUFFIXES.get(suffix, suffix)
    if implied not in formats:
        message = f"there is no format for .{suffix} here; give --format: {', '.join(formats)}"
        raise InputError(message, file=str(out))
    return implied
