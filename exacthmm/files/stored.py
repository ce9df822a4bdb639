"""`{file: NAME}`: a matrix or a sequence that is kept in a file beside the example."""

import re
from pathlib import Path
from typing import Any

from exacthmm import limits
from exacthmm.errors import InputError, quoted
from exacthmm.files.yaml_tree import Entries, Text, read_text

KEYS = ("initial", "prior", "transition", "emission", "final", "observations")
_NAME = re.compile(r".*\.[^\W\d]\w*")
_APART = 10**9  # each file's lines are counted from a multiple of this


class Stored:
    """Text is put into the keys as if it were pasted there. `arrays` has what stays an array."""

    def __init__(self, example: str) -> None:
        self.folder = Path(example).parent
        self.arrays: dict[str, Any] = {}
        self.lines: dict[str, int] = {}  # of the keys of `arrays`
        self._texts: list[Path] = []

    def read_into(self, keys: Entries) -> None:
        for key in KEYS:
            node = keys.get(key)
            name = node.get("file") if isinstance(node, Entries) and len(node) == 1 else None
            if not isinstance(name, Text) or not _NAME.fullmatch(name):
                continue  # a state may be called "file", and then has a number
            path = self._inside(name)
            if path.suffix.lower() == ".npy":
                self.arrays[key], self.lines[key] = _array(path, name.line), name.line
                del keys[key]
            else:
                self._texts.append(path)
                keys[key] = Text.at(read_text(path), len(self._texts) * _APART + 1)

    def locate(self, error: InputError) -> None:
        """Point an error in a file's text at that file."""
        if error.line and error.line > _APART:
            number, error.line = divmod(error.line, _APART)
            error.file = str(self._texts[number - 1])

    def _inside(self, name: Text) -> Path:
        path = self.folder / name
        if path.suffix.lower() not in (".npy", ".csv", ".tsv", ".txt", ".dat"):
            message = f"{quoted(name)} cannot be read; save it as .npy, .csv, .tsv, .txt or .dat"
        elif "\0" in name or not path.resolve().is_relative_to(self.folder.resolve()):
            message = f"{quoted(name)} is outside the example's folder; move it there, or below"
        elif not path.is_file():
            message = f"there is no file {quoted(name)} in the example's folder"
        else:
            return path
        raise InputError(message, line=name.line)


def _array(path: Path, line: int) -> Any:
    import numpy as np

    try:
        mapped = np.lib.format.open_memmap(path, "r")  # which checks the size before reading
    except (OSError, ValueError):
        mapped = None
    if mapped is None or mapped.dtype.kind not in "iufU":
        cure = "save numbers or names with np.save, and never objects"
        raise InputError(f"{quoted(path.name)} is not a plain NumPy array; {cure}", line=line)
    limits.require(mapped.size, limits.PARAMETERS, f"the size of {quoted(path.name)}")
    return np.array(mapped, ndmin=1)
