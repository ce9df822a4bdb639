"""Examples, and the outside programs that read what we write."""

import os
import shutil
import subprocess
from fractions import Fraction
from html.parser import HTMLParser
from pathlib import Path
from random import Random

import pytest

from exacthmm import HMM, Trellis

ROOT = Path(__file__).parents[2]
AWKWARD = ["<b>", "a_b&c", "x|y", "=1+1"]

LEDGER = HMM(
    ["1/2", "1/2"], [[0.8, 0.2], [0.3, 0.7]], [[0.6, 0.4], [0.2, 0.8]], states="A B", symbols="x y"
).observe("x y x")
LOGS = HMM(
    [-1.1, -1.1, -1.1],
    [[-0.5, -1.6, -1.6], [-2.3, -1.2, -0.5], [-1.2, -1.6, -0.7]],
    [[-0.4, -1.2], [-1.6, -0.2], [-0.7, -0.7]],
    states="H A O",
    symbols="S T",
    scale="ln",
).observe("T T T S")
TIE = Trellis(
    ["s", "a b c", "t"],
    edges=[{"s": {"a": 2, "b": 2}}, {"a": {"t": 3}, "b": {"t": 3}, "c": {"t": 100}}],
)
CASINO = HMM(
    [0.5, 0.5], [[0.9, 0.1], [0.1, 0.9]], [[0.5, 0.5], [0.75, 0.25]], states="F B", symbols="H T"
).observe("H H T H H H")
IMPOSSIBLE = HMM([0.5, 0.5], [[0.5, 0.5]] * 2, [[1, 0]] * 2, states="u v").observe([0, 1])

LEDGER_FILE = """\
states: [A, B]
symbols: [x, y]
initial: [1/2, 1/2]
transition: [[0.8, 0.2], [0.3, 0.7]]
emission: [[0.6, 0.4], [0.2, 0.8]]
observations: x y x
"""
AWKWARD_FILE = """\
title: "</title><script>alert(1)</script> \\\\input{x} 100% Été"
states: ["<b>", "a_b&c"]
symbols: ["x|y", "=1+1"]
initial: [1/2, 1/2]
transition: [[0.8, 0.2], [0.3, 0.7]]
emission: [[0.6, 0.4], [0.2, 0.8]]
observations: ["x|y", "=1+1"]
"""


def dense(states, symbols=2, seed=0):
    """Every transition allowed, in hundredths. `states` and `symbols` are counts or names."""
    states, symbols = (range(n) if isinstance(n, int) else n for n in (states, symbols))
    random = Random(seed)

    def row(names):
        return [Fraction(random.randint(1, 99), 100) for _ in names]

    return HMM(
        row(states),
        [row(states) for _ in states],
        [row(symbols) for _ in states],
        states=list(states),
        symbols=list(symbols),
        stochastic=False,
    )


def program(name):
    if found := shutil.which(name):
        return found
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return None


def output(*command, **options):
    return subprocess.run(command, capture_output=True, check=True, text=True, **options).stdout


def pdf_text(path):
    return output(program("pdftotext"), "-layout", path, "-")


def compiled(source, folder):
    """The text of the PDF that pdflatex makes, and its log."""
    (folder / "page.tex").write_text(source, encoding="utf-8")
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    finished = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert finished.returncode == 0, finished.stdout[-2000:]
    return pdf_text(folder / "page.pdf"), (folder / "page.log").read_text(errors="replace")


def in_chromium(page, folder):
    """The page as headless Chromium holds it after loading."""
    (folder / "page.html").write_text(page, encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--dump-dom"]
    flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    profile, address = f"--user-data-dir={folder / 'profile'}", (folder / "page.html").as_uri()
    return Page(output(program("chromium"), *flags, profile, address, timeout=120))


class Page(HTMLParser):
    """`texts[tag]` holds the text of each such element, and `tags` every element's attributes."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.texts, self._open = [], {}, []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag not in ("meta", "br"):
            self._open.append((tag, []))

    def handle_data(self, data):
        for _, parts in self._open:
            parts.append(data)

    def handle_endtag(self, tag):
        opened, parts = self._open.pop()
        assert opened == tag
        self.texts.setdefault(tag, []).append("".join(parts).strip())
