"""Runs the examples of every page, in order, in a scratch folder that holds the fixtures.

A block with `title="name"` is saved as that file. A python block is executed, or run as a doctest
if it has prompts. In a console block, each `$ ` line must print the lines under it, in which `...`
is a wildcard.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from exacthmm import limits
from exacthmm.render import indexes
from exacthmm.render.tables import render_table
from tests.examples import FIXTURES, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def run_console(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, expected in re.findall(
        r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE
    ):
        done = subprocess.run(
            command, shell=True, capture_output=True, text=True, env=os.environ | {"PATH": path}
        )
        got = re.sub(r" +$", "", done.stdout + done.stderr, flags=re.MULTILINE)
        pattern = ".*".join(map(re.escape, expected.strip("\n").split("...")))
        assert re.fullmatch(pattern, got.strip("\n"), re.DOTALL), f"$ {command}\n{got}"


def run_python(block, names):
    if ">>>" not in block:
        exec(block, names)
        return
    test = doctest.DocTestParser().get_doctest(block, names, "page", None, 0)
    assert (
        not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed
    )
    names.update(test.globs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_and_links(page, tmp_path, monkeypatch):
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    text, names = page.read_text(), {}
    for language, title, block in BLOCK.findall(text):
        if title:
            Path(title).parent.mkdir(exist_ok=True)
            Path(title).write_text(block)
        elif language == "console":
            run_console(block)
        elif language == "python":
            run_python(block, names)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", text)):
        assert (page.parent / target).exists(), target


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("what", ["quantities", "mistakes"])
def test_the_tables_of_names_are_current(what):
    assert (
        render_table(indexes.INDEXES[what](), "markdown") in (ROOT / f"docs/{what}.md").read_text()
    )


def test_the_page_of_limits_is_current():
    listed = re.findall(
        r"^\| `([A-Z_]+)` \| ([\d,]+) \|", (ROOT / "docs/limits.md").read_text(), re.MULTILINE
    )
    assert dict(listed) == {
        name: f"{value:,}" for name, value in vars(limits).items() if name.isupper()
    }
