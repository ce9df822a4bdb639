"""`exacthmm render`: diagrams, worksheets and answer keys."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from exacthmm.cli.common import HOLDS, output_to
from exacthmm.cli.options import Force
from exacthmm.core import SCALES, Scale
from exacthmm.errors import InputError
from exacthmm.files.saving import require_absent, save

Part = Literal["worksheet", "key", "answers", "trellis", "states"]
Format = Literal["pdf", "html", "latex", "svg", "tikz"]
_SUFFIXES = {"pdf": ".pdf", "html": ".html", "latex": ".tex", "svg": ".svg", "tikz": ".tikz"}


def command(
    paths: Annotated[list[Path], Argument(help="Example files, or folders of them.")],
    part: Annotated[
        Part | None,
        Option(
            "--as",
            metavar="worksheet|key|answers|trellis|states",
            help="By default worksheet and key; for SVG and TikZ, the trellis. answers is the "
            "blank CSV for `mark`.",
        ),
    ] = None,
    format: Annotated[
        Format | None,
        Option(metavar="|".join(_SUFFIXES), help="By default, as the suffix of --out says."),
    ] = None,
    out: Annotated[
        Path | None,
        Option(help="One file for all (keys go to NAME-key), or a folder for one an example."),
    ] = None,
    force: Force = False,
    show: Annotated[
        list[str] | None,
        Option(metavar="NAME,NAME", help="What to ask, or what each vertex shows."),
    ] = None,
    blank: Annotated[
        list[str] | None,
        Option(metavar="CELLS", help="Blank only these: forward:2-3, forward:3:B, or 4 at random."),
    ] = None,
    choices: Annotated[
        int | None, Option(min=2, max=26, help="Multiple choice, with 2 to 26 options.")
    ] = None,
    seed: Annotated[int, Option(help="Decides random blanks and the order of choices.")] = 0,
    digits: Annotated[int | None, Option(help="Round to so many significant digits.")] = None,
    places: Annotated[int | None, Option(help="Round to so many decimal places.")] = None,
    scale: Annotated[
        Scale | None, Option(metavar="|".join(SCALES), help="Give values, or their logarithms.")
    ] = None,
    fractions: Annotated[
        bool, Option("--fractions/--decimals", help="Write 27/250, or 0.108.")
    ] = False,
    sequence: Annotated[int | None, Option(help="Which sequence's trellis to draw.")] = None,
    paper: Annotated[Literal["a4", "letter"], Option(metavar="a4|letter", help="Its size.")] = "a4",
    title: Annotated[str | None, Option(help="Goes before each sheet's own title.")] = None,
) -> int:
    """Typeset worksheets with answer keys, or draw the trellis or the state diagram.

    For an exam and its keys: exacthmm render exam/ --out exam.pdf
    """
    from exacthmm.files.loading import load, some_example_files
    from exacthmm.render.tables import render_table
    from exacthmm.render.worksheets import documents
    from exacthmm.render.worksheets.options import RenderOptions

    files = some_example_files(paths)
    names = [name for given in show or () for name in given.split(",") if name.strip()]
    request = RenderOptions(
        names, blank or (), choices or 0, seed, digits, places, scale, fractions, sequence, title
    )
    if part == "answers":
        if format or (out and out.suffix.lower() != ".csv"):
            raise InputError("the answer form is CSV; give no --format, and end --out in .csv")
        with output_to(out, force):
            print(render_table(documents.answer_form([*map(load, files)], request), "csv"))
        return HOLDS
    is_file = out is not None and bool(out.suffix) and not out.is_dir()
    written = _format(format, out if is_file else None, part in documents.DIAGRAMS)
    is_picture = written in documents.PICTURE_FORMATS
    part = part or ("trellis" if is_picture else None)
    if is_picture and part not in documents.DIAGRAMS:
        raise InputError(f"a {part} is not one picture; use --format pdf, html or latex")
    if part in documents.DIAGRAMS and (blank or choices):
        raise InputError("--blank and --choices are for worksheets; a diagram takes neither")
    if is_picture and len(files) > 1 and (is_file or out is None):
        raise InputError(f"{len(files)} pictures need a file each; give --out a folder")
    if written == "pdf" and out is None:
        raise InputError("a PDF needs a file; add --out, such as --out exam.pdf")

    parts: list[str] = [part] if part else ["worksheet", "key"] if out else ["worksheet"]
    targets = _targets(files, parts, out or Path(), is_file or out is None, _SUFFIXES[written])
    if out is not None:
        require_absent(targets, force)
    made = documents.sheets([load(file) for file in files], parts[0], request)
    sources = [
        documents.source(made[name][which], written, paper) for name, which in targets.values()
    ]
    contents = _finished(sources, written)
    if out is None:
        print(sources[0], end="")
        return HOLDS
    for target, content in zip(targets, contents, strict=True):
        save(target, content, force)
        print(target)
    return HOLDS


def _format(format: str | None, file: Path | None, is_diagram: bool) -> str:
    if file is None:
        return format or ("svg" if is_diagram else "html")
    suffix = file.suffix.lower()
    fitting = [name for name in _SUFFIXES if _SUFFIXES[name] == suffix] + ["tikz"] * (
        suffix == ".tex"
    )
    if not fitting or format not in (None, *fitting):
        wanted = _SUFFIXES[format] if format else ", ".join(_SUFFIXES.values())
        raise InputError(f"end the name in {wanted}, or give a folder", file=str(file))
    return format or fitting[0]


def _targets(
    files: list[Path], parts: list[str], out: Path, together: bool, suffix: str
) -> dict[Path, tuple[str, slice]]:
    """For each file to write, its part and which examples go into it."""
    if together:
        return {
            out.with_stem(f"{out.stem}-{part}") if index else out: (part, slice(None))
            for index, part in enumerate(parts)
        }
    endings = {part: "" if part == "worksheet" else f"-{part}" for part in parts}
    found = [
        (out / f"{file.stem}{ending}{suffix}", (part, slice(index, index + 1)))
        for index, file in enumerate(files)
        for part, ending in endings.items()
    ]
    [(commonest, uses)] = Counter(target for target, _ in found).most_common(1)
    if uses > 1:
        raise InputError("two examples would both be written here; rename one", file=str(commonest))
    return dict(found)


def _finished(sources: list[str], format: str) -> Sequence[str | bytes]:
    """Every PDF is made before any is saved, so that a failure leaves nothing behind."""
    from exacthmm.render.formats.pdf import pdfs, unprintable

    if format == "pdf":
        return pdfs(sources)
    if format in ("latex", "tikz") and (problem := unprintable("".join(sources))):
        print(f"warning: {problem}", file=sys.stderr)
    return sources
