"""The shape of the package: its imports, its folders and what its types tell an editor."""

import ast
from collections import Counter
from graphlib import CycleError, TopologicalSorter

import pytest
from mypy import api

from tests.examples import ROOT

FILES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for file in (ROOT / "exacthmm").rglob("*.py")
}


def imported(source):
    """Our modules that the source imports anywhere: also in functions, and only for types."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from FILES.keys() & {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module in FILES:
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in names)


def import_graph():
    return {name: set(imported(file.read_text())) for name, file in FILES.items()}


def test_no_imports_run_in_a_circle():
    assert len(list(TopologicalSorter(import_graph()).static_order())) == len(FILES)


def test_a_circle_through_a_function_would_be_seen():
    graph = import_graph()
    graph["exacthmm.errors"] = set(imported("def f():\n    from exacthmm.core import problem"))
    with pytest.raises(CycleError):
        TopologicalSorter(graph).prepare()


def test_a_folder_holds_about_a_dozen_modules():
    sizes = Counter(file.parent for file in FILES.values() if file.stem != "__init__")
    assert max(sizes.values()) <= 13


def test_editors_know_what_a_quantity_is(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    program = """
from decimal import Decimal
from fractions import Fraction
from typing import assert_type

from exacthmm import HMM

run = HMM([1], [[1]], [[0.5, 0.5]]).observe([0, 1])
assert_type(run.likelihood(), Fraction)
assert_type(run.likelihood(digits=5), Decimal)
assert_type(run.path_probability([0, 0], scale="ln"), Decimal)
assert_type(run.smoothed(), list[list[Fraction]])
assert_type(run.forward(t=2, places=3), list[Decimal])
assert_type(run.viterbi(2, 0), Fraction)
assert_type(run.model.stochastic, bool)
"""
    options = ["--follow-imports=silent", "--config-file=", "--cache-dir", str(tmp_path)]
    assert api.run([*options, "-c", program])[0] == "Success: no issues found in 1 source file\n"
