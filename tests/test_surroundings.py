"""Answers do not depend on threads, the caller's decimal context, the locale or the platform."""

import decimal
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import flint
import pytest

from exacthmm import load
from exacthmm.cli import check
from exacthmm.files.loading import parse
from tests.examples import MODEL, THIRDS, run, with_claims


def test_threads_at_different_precisions_agree_with_one_thread():
    example = parse(MODEL.replace("x y x", "x y y x x " * 60))

    def job(digits):
        trellis = example.problem.hmm().observe(example.trellis.observations)
        return [
            (trellis.smoothed(digits=digits), trellis.likelihood(digits=digits, scale="ln"))
            for _ in range(5)
        ]

    asked, before, interval = [5, 60] * 4, flint.ctx.prec, sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(job, asked))
    finally:
        sys.setswitchinterval(interval)
    assert together == [job(5), job(60)] * 4
    assert flint.ctx.prec == before


MISPRINTS = with_claims(
    "likelihood: 47.12%", "{likelihood: -0.7669, scale: ln}",
    "forward: [[3.16e-1, 0.3], [0.358, 0.9]]",
    "{viterbi: [[-1.66, -1.74], [-1.98, -3.5]], scale: log2}", "best_path: B A",
    "{smoothed: 0.31667 x 0.815 / 0.46458 = 0.5555, t: 1, state: A}", model=THIRDS,
)  # fmt: skip


@pytest.mark.parametrize(
    "command",
    [
        "verify -v", "verify --format json", "solve --digits 6", "solve --places 3 --scale log2",
        "solve --places 3 --round-each-step", "render --as trellis --format svg",
        "render --as key --format html --digits 3",
    ],
)  # fmt: skip
def test_the_callers_decimal_context_changes_nothing(command, tmp_path, capsys):
    (file := tmp_path / "example.yaml").write_text(MISPRINTS)
    usual = run(capsys, *command.split(), file)
    assert usual.status < 2, usual.err
    every_signal = list(decimal.getcontext().traps)
    with decimal.localcontext(
        prec=1, rounding=decimal.ROUND_UP, Emax=1, Emin=-1, capitals=0, traps=every_signal
    ):
        assert run(capsys, *command.split(), file) == usual


def redirected(*arguments):
    command = [sys.executable, "-m", "exacthmm", *map(str, arguments)]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    return subprocess.run(command, env=environment, capture_output=True, check=True).stdout


def test_redirected_output_is_utf_8_in_any_locale(tmp_path):
    (file := tmp_path / "example.yaml").write_text(MODEL.replace("A, B", "é, 晴"), "utf-8")
    drawing = ElementTree.fromstring(redirected("render", file, "--format", "svg"))
    assert {"é", "晴"} <= set(drawing.itertext())
    file.write_bytes(redirected("generate", "--states", "é,晴"))
    assert load(file).problem.hmm().states == ("é", "晴")


@pytest.mark.parametrize(
    ("platform", "words"),
    [
        ("win32", [r"C:\my tools\hmm.exe", r".\model"]),
        ("linux", [r"C:\my tools\hmm.exe", ".model"]),
    ],
)
def test_a_command_is_split_as_the_platform_would(platform, words, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    assert check._words(r'"C:\my tools\hmm.exe" .\model') == words


@pytest.mark.parametrize(("steps", "kind"), [(53, int), (54, str), (15_000, str)])
def test_a_count_that_a_double_would_round_is_text_in_json(steps, kind, tmp_path, capsys):
    uniform = "initial: [1/2, 1/2]\ntransition: [[1/2, 1/2], [1/2, 1/2]]\nemission: [[1], [1]]\n"
    (file := tmp_path / "example.yaml").write_text(f"{uniform}observations: {[0] * steps}")
    answer = run(capsys, "solve", file, "--show", "best_path_count", "--format", "json").json
    assert type(count := answer["best_path_count"]) is kind
    assert flint.fmpz(count) == 2**steps
