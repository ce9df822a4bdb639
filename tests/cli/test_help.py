"""Help speaks of options and not of Python, in whole words."""

import re

import pytest

from exacthmm.cli import COMMANDS
from tests.examples import run


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_shows_no_types_and_splits_no_words(command, capsys, monkeypatch):
    pages = []
    for columns in ("45", "100"):
        monkeypatch.setenv("COLUMNS", columns)
        pages.append(run(capsys, *command.split(), "--help").out)
    assert pages[0] != pages[1]
    assert pages[0].split() == pages[1].split()
    assert not re.search(r"<\w+.*>|None", pages[0])
