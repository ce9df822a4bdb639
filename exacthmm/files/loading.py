"""Reads example files: YAML, JSON, or Rosalind's text."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from exacthmm.errors import InputError, located, unknown
from exacthmm.files import rosalind
from exacthmm.files.examples.claims import ClaimReader
from exacthmm.files.examples.example import Example
from exacthmm.files.examples.keys import KEYS
from exacthmm.files.examples.problem_reader import ProblemReader
from exacthmm.files.yaml_tree import Entries, Text, parse_document, read_text

SUFFIXES = (".yaml", ".yml", ".json")
_OTHER_WORDS = {
    "start": "initial", "pi": "initial", "end": "final", "emissions": "emission",
    "alphabet": "symbols", "obs": "observations", "answers": "claims",
}  # fmt: skip


def load(
    path: str | os.PathLike[str],
    *,
    model: Example | None = None,
    observations: str | None = None,
    options: rosalind.RosalindOptions | None = None,
) -> Example:
    """The example in a file. Raises InputError, with `file` and `line`.

    With `model`, only the file's claims count, and they are about that example's problem;
    `expect` is ignored, so that nobody can pass their own wrong answer.
    `observations` replaces the file's, and its claims are then left out.
    """
    text = read_text(Path(path))
    return parse(text, str(path), model=model, observations=observations, options=options)


def parse(
    text: str,
    file: str = "<text>",
    *,
    model: Example | None = None,
    observations: str | None = None,
    options: rosalind.RosalindOptions | None = None,
) -> Example:
    """As `load`, from text."""
    with located(file):
        if not file.lower().endswith(SUFFIXES) and rosalind.is_rosalind(text):
            return rosalind.parse(text, file, options or rosalind.RosalindOptions(), observations)
        keys = _keys(text)
        reader = ProblemReader(keys)
        if observations is not None:
            if "layers" in keys:
                raise InputError("a bare trellis has no observations to replace")
            for key in ("sequences", "paths", "claims"):
                keys.pop(key, None)
            keys.pop("observations", None)
            keys[Text.at("observations", 0)] = Text.at(observations, 0)
        problem = reader.problem() if model is None else model.problem
        scale = reader.scale if model is None or "scale" in keys else model.scale
        parameters = model.parameters if model else reader.parameters
        claims = ClaimReader(problem, scale, parameters, may_expect=model is None)
        title, source = (str(keys[k]).strip() if k in keys else None for k in ("title", "source"))
        return Example(
            file,
            problem,
            claims.claims(keys["claims"]) if "claims" in keys else (),
            title,
            source,
            reader.scale if model is None else model.scale,
            claims.parameters,
        )


def example_files(paths: Iterable[Path]) -> list[Path]:
    """The files named and, in natural order, the example files in the folders named."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        found = [
            file
            for file in path.rglob("*")
            if file.suffix.lower() in SUFFIXES
            and not any(part.startswith((".", "__")) for part in file.relative_to(path).parts)
            and file.is_file()
            and not _is_other_data(file)
        ]
        files += sorted(found, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(12), str(file)))
    return list(dict.fromkeys(files))


def _is_other_data(file: Path) -> bool:
    """Test vectors and JSON Schemas may share a folder with examples."""
    if file.suffix.lower() != ".json":
        return False
    try:
        with file.open("rb") as opened:
            start = opened.read(4096)
    except OSError:
        return False
    return bool(re.search(rb'"vectors"\s*:|"\$schema"\s*:\s*"[^"]*json-schema\.org', start))


def _keys(text: str) -> Entries:
    """The top-level keys in lower case, without those left empty."""
    document = parse_document(text)
    if not isinstance(document, Entries):
        message = "this is not an example file; it should have keys such as `states:`"
        raise InputError(message, line=document.line)
    keys = Entries.at({}, document.line)
    for name, value in document.items():
        key = Text.at(name.lower(), name.line)
        if key not in KEYS:
            meant = _OTHER_WORDS.get(key)
            hint = meant and f"unknown key {name!r}; did you mean {meant!r}?"
            raise InputError(hint or unknown("key", name, KEYS), line=name.line)
        if key in keys:
            raise InputError(f"`{key}` is given twice; remove one", line=name.line)
        if value not in ("", "null", "~") or key == "observations":
            keys[key] = value
    return keys
