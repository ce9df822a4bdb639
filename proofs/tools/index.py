"""The table of proofs/README.md, from the proofs' docstrings: `python -m proofs.tools.index`."""

import ast
import re
from pathlib import Path

FOLDER = Path(__file__).parents[1]
README = FOLDER / "README.md"
GROUPS = ("identities", "optimality", "counterexamples", "examples")


def proof_files():
    return sorted(FOLDER.rglob("test_*.py"), key=lambda f: (GROUPS.index(f.parent.name), f.name))


def row(file):
    """A docstring opens with the statement, and ends with `Method:` and `Covers:`."""
    docstring = ast.get_docstring(ast.parse(file.read_text(encoding="utf-8")))
    fields = re.fullmatch(r"(.*?)\n\n.*?^Method: (.*)^Covers: (.*)", docstring, re.S | re.M)
    statement, method, coverage = (" ".join(field.split()) for field in fields.groups())
    name = file.relative_to(FOLDER).as_posix()
    return (
        f"| {statement} | {method.rstrip('.')} | {coverage.rstrip('.')} | [{file.name}]({name}) |"
    )


def readme():
    """The README as it should be: its own text, around the current table."""
    lines = ["| statement | method | coverage | file |", "|---|---|---|---|"]
    table = "".join(f"{line}\n" for line in [*lines, *map(row, proof_files())])
    return re.sub(r"(?m)(^\|.*\n)+", lambda _: table, README.read_text(encoding="utf-8"))


if __name__ == "__main__":
    README.write_text(readme(), encoding="utf-8")
