"""Reads example files: YAML, JSON, or Rosalind's text."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from exacthmm.errors import InputError, located, unknown
from exacthmm.files import rosalind
from exacthmm.files.examples.claims import ClaimReader
from exacthmm.files.examples.example import Example
from exacthmm.files.examples.keys import KEYS, file_key
from exacthmm.files.examples.parameters import texts_in
from exacthmm.files.examples.problem_reader import ProblemReader
from exacthmm.files.yaml_tree import Entries, Text, parse_document, read_text

SUFFIXES = (".yaml", ".yml", ".json")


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


def load_model(path: Path, options: rosalind.RosalindOptions | None = None) -> Example:
    """As `load`, but for a file's claims, which are not read."""
    text = read_text(path)
    with located(str(path)):
        if path.suffix.lower() in SUFFIXES and isinstance(keys := parse_document(text), Entries):
            kept = {name: value for name, value in keys.items() if file_key(name) != "claims"}
            return example_of(Entries.at(kept, keys.line), str(path))
    return parse(text, str(path), options=options)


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
        document = parse_document(text)
        if not isinstance(document, Entries):
            message = "this is not an example file; it should have keys such as `states:`"
            raise InputError(message, line=document.line)
        return example_of(document, file, model, observations)


def example_of(
    document: Entries, file: str, model: Example | None = None, observations: str | None = None
) -> Example:
    """As `parse`, from the keys of a file."""
    keys = _keys(document)
    reader = ProblemReader(keys, file)
    if observations is not None:
        if "layers" in keys or "ctc" in keys:
            raise InputError("this kind of model has no observations to replace")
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
        introduction="\n\n".join(texts_in(keys.get("notes", ()))).strip(),
        step=str(keys.get("step", "step")).strip(),
    )


def example_files(paths: Iterable[Path]) -> list[Path]:
    """The files named and, in natural order, the example files in the folders named."""
    found = (filter(is_example, files_in(path)) if path.is_dir() else [path] for path in paths)
    return list(dict.fromkeys(file for files in found for file in files))


def files_in(folder: Path) -> list[Path]:
    """In natural order, without hidden ones."""
    found = [
        file
        for file in folder.rglob("*")
        if not any(part.startswith((".", "__")) for part in file.relative_to(folder).parts)
        and file.is_file()
    ]
    return sorted(found, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(12), str(file)))


def is_example(file: Path) -> bool:
    return file.suffix.lower() in SUFFIXES and not _is_other_data(file)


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


def _keys(document: Entries) -> Entries:
    """The top-level keys in their usual spelling, without those left empty."""
    keys = Entries.at({}, document.line)
    for name, value in document.items():
        key = Text.at(file_key(name), name.line)
        if key not in KEYS:
            raise InputError(unknown("key", name, KEYS), line=name.line)
        if key in keys:
            raise InputError(f"`{key}` is given twice; remove one", line=name.line)
        if value not in ("", "null", "~") or key == "observations":
            keys[key] = value
    return keys


def some_example_files(paths: Sequence[Path]) -> list[Path]:
    """As `example_files`. Raises InputError if there are none."""
    if not (files := example_files(paths)):
        raise InputError("there are no example files (.yaml, .yml or .json)", file=str(paths[0]))
    return files
