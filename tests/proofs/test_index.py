import re
from pathlib import Path

import exacthmm
from proofs.tools import index


def test_the_table_is_in_step_with_the_proofs():
    written = index.README.read_text(encoding="utf-8")
    assert written == index.readme(), "run `python -m proofs.tools.index`"
    linked = re.findall(r"\]\((\w+/test_\w+\.py)\)", written)
    assert [index.FOLDER / name for name in linked] == index.proof_files()


def test_the_package_never_imports_z3():
    sources = list(Path(exacthmm.__file__).parent.rglob("*.py"))
    assert sources
    imports = re.compile(r"^\s*(import|from) (z3|proofs)\b", re.M)
    assert [file for file in sources if imports.search(file.read_text(encoding="utf-8"))] == []
