"""Runs pdflatex on a document."""

import os
import shutil
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from exacthmm.core import tracked
from exacthmm.errors import InputError
from exacthmm.render.escaping import beyond_pdflatex

_SECONDS = 600
_OTHERWISE = "use --format html and print from a browser"


def pdfs(sources: Sequence[str]) -> list[bytes]:
    """Several documents, as many at a time as there are processors."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(tracked(pool.map(pdf, sources), len(sources), "running pdflatex"))


def pdf(source: str) -> bytes:
    """Raises InputError where pdflatex is missing, lacks a glyph or a package, or fails."""
    if problem := unprintable(source):
        raise InputError(problem)
    if (program := shutil.which("pdflatex")) is None:
        raise InputError(
            "PDF needs pdflatex, which is not on the PATH; install TeX Live or MiKTeX, "
            f"or {_OTHERWISE}"
        )
    with TemporaryDirectory(prefix="exacthmm-") as folder:
        Path(folder, "sheet.tex").write_text(source, encoding="utf-8")
        options = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
        try:
            finished = subprocess.run(
                [program, *options, "sheet.tex"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise InputError(f"pdflatex took over {_SECONDS} s; render fewer files") from None
        if finished.returncode:
            errors = (line for line in finished.stdout.splitlines() if line.startswith("!"))
            reason = next(errors, finished.stderr).strip("!. \n")
            raise InputError(
                f"pdflatex failed: {reason}; it needs the packages lmodern, geometry and tikz. "
                f"Use --format latex to see the source, or {_OTHERWISE}"
            )
        return Path(folder, "sheet.pdf").read_bytes()


def unprintable(source: str) -> str | None:
    """What to tell the user, if LaTeX source holds characters that pdflatex cannot set."""
    if not (signs := beyond_pdflatex(source)):
        return None
    listed = ", ".join(f"{sign} (U+{ord(sign):04X})" for sign in signs[:3])
    return (
        f"pdflatex has no glyph for {listed}{', ...' * (len(signs) > 3)}; {_OTHERWISE}, "
        "or compile the LaTeX with xelatex and a font that has them"
    )
