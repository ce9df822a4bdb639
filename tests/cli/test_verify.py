"""`exacthmm verify`: what it prints, and its exit status."""

import csv
import subprocess
import sys

import pytest

from tests.examples import FIXTURES, MODEL, pasted, run, with_claims


@pytest.fixture
def write(tmp_path):
    def write(text, name="example.yaml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_the_fixtures_hold(capsys):
    outcome = run(capsys, "verify", FIXTURES)
    assert (outcome.status, outcome.err) == (0, "")
    assert "1-ledgers.yaml: ok: 31 values" in outcome.out
    assert "cross-checked by enumeration of 8 paths" in outcome.out


def test_a_wrong_value_shows_its_place_its_correction_and_the_fraction(write, capsys):
    file = write(with_claims("best_path: A A A", "likelihood: 0.0849"))
    outcome = run(capsys, "verify", file)
    assert outcome.status == 1
    assert outcome.out.splitlines()[:2] == [
        f"{file}:9: wrong: likelihood is printed as 0.0849, should be 0.0894",
        "  exact value: 559/6250 = 0.08944",
    ]
    assert "best_path" not in outcome.out
    assert f"{file}:8: exact: best_path" in run(capsys, "verify", file, "-v").out


def test_json(write, capsys):
    file = write(with_claims("{viterbi: 0.56, t: 2, state: B}", "best_path: AAA"))
    document = run(capsys, "verify", file, "--format", "json").json
    keys = ("file", "line", "quantity", "t", "state", "printed", "verdict", "exact", "cause")
    assert document["ok"] is False
    assert [[result[key] for key in keys] for result in document["results"]] == [
        [str(file), 8, "viterbi", 2, "B", "0.56", "wrong", "7/125", "decimal-slip"],
        [str(file), 9, "best_path", None, None, ["A"] * 3, "exact", ["A"] * 3, None],
    ]


def test_a_wrong_path_stands_beside_the_best(write, capsys):
    rows = [
        line.split()
        for line in run(capsys, "verify", write(with_claims("best_path: A B A"))).out.splitlines()
    ]
    assert ["2", "B", "0.2", "x", "0.8", "A", "0.8", "x", "0.4"] in rows
    assert ["product", "0.00864", "0.04608"] in rows


def test_later_errors_are_listed_under_the_first(write, capsys):
    table = pasted("forward", "t A B\n1 .3 .1\n2 .208 .104\n3 .11856 .02288")
    out = run(capsys, "verify", write(with_claims(table))).out
    assert out.count(": wrong: ") == 1
    assert "worked on from it" in out and "line 12: forward(t=3, state=B)" in out


@pytest.mark.parametrize(("shift", "heading"), [(0.003, "close: 30"), (0.3, "wrong: 27")])
def test_many_inexact_values_are_grouped_each_with_its_line(write, capsys, shift, heading):
    model = MODEL.replace("x y x", "x" * 30).replace("0.8, 0.2], [0.3, 0.7", "1/3, 2/3], [1/3, 2/3")
    rows = "".join(f"\n      {t} {0.6 + shift / 3 + t % 2 * shift / 3:.3f} ?" for t in range(1, 31))
    model = model.replace("[0.5, 0.5]", "[1/3, 2/3]")
    out = run(
        capsys, "verify", write(with_claims(f"filtered: |\n      t A B{rows}", model=model))
    ).out
    assert f"{heading} values of filtered" in out
    assert f"  line 39: {0.6 + shift / 3:.3f} should be 0.600" in out.splitlines()


@pytest.mark.parametrize(
    ("printed", "verdict", "statuses"),
    [("0.0705...", "truncated", [1, 0, 0]), ("0.0705", "close", [1, 1, 0])],
)
def test_an_inexact_value_is_listed_whether_or_not_it_passes(
    write, capsys, printed, verdict, statuses
):
    file = write(with_claims(f"{{forward: {printed}, t: 3, state: A}}"))
    outcomes = [run(capsys, "verify", file, *flag) for flag in (["--strict"], [], ["--lenient"])]
    assert [outcome.status for outcome in outcomes] == statuses
    finding = (
        f"{file}:8: {verdict}: forward(t=3, state=A) is printed as {printed}, should be 0.0706"
    )
    assert {outcome.out.splitlines()[0] for outcome in outcomes} == {finding}


def test_checking_nothing_is_no_success(write, tmp_path, capsys):
    assert run(capsys, "verify", tmp_path).status == 1
    assert run(capsys, "verify", write(MODEL)).status == 1
    assert (
        run(capsys, "verify", write(with_claims("likelihood: ?")), "--format", "json").json["ok"]
        is False
    )
    assert run(capsys, "verify", tmp_path / "absent.yaml").status == 2


def test_marking_homework_against_one_model(write, tmp_path, capsys):
    model = write(MODEL, "model.yaml")
    write("claims:\n  - likelihood: 0.0894\n", "student2.yaml")
    write("claims:\n  - {likelihood: 0.04608, expect: wrong}\n", "student10.yaml")
    write("claims:\n  - likelihood: [\n", "student3.yaml")
    write(
        with_claims(
            "likelihood: 0.7", model="transition: [[1]]\ninitial: [1]\nobservations: [0]\n"
        ),
        "z.yaml",
    )
    outcome = run(capsys, "verify", tmp_path, "--model", model)
    assert outcome.status == 2
    assert "student3.yaml:" in outcome.err and "Traceback" not in outcome.err
    assert "max-for-sum in 1 file" in outcome.out
    sheet = run(capsys, "verify", tmp_path, "--model", model, "--format", "csv").out
    assert [
        (row["file"].split("/")[-1], row["status"], row["causes"])
        for row in csv.DictReader(sheet.splitlines())
    ] == [
        ("student2.yaml", "ok", ""),
        ("student10.yaml", "FAILED", "max-for-sum"),
        ("z.yaml", "FAILED", ""),
        ("student3.yaml", "unusable", ""),
    ]


def test_an_answer_past_pythons_limit_on_digits_prints(write, capsys):
    file = write(with_claims("likelihood: 1/2", model=MODEL.replace("x y x", "xy" * 3000)))
    assert len(run(capsys, "verify", file, "--format", "json").json["results"][0]["exact"]) > 8600
    assert len(run(capsys, "verify", file, "-v").out) > 8600
    assert len(run(capsys, "solve", file, "--show", "likelihood").out) > 8600


def test_a_plain_run_loads_no_slow_library_and_pipes_no_colour():
    program = (
        "import sys, exacthmm.cli\n"
        "try: exacthmm.cli.main()\n"
        "finally: print({'sympy', 'numpy', 'hypothesis', 'tabulate'} & set(sys.modules))"
    )
    file = FIXTURES / "founding/1-ledgers.yaml"
    out = subprocess.check_output([sys.executable, "-c", program, "verify", file], text=True)
    assert out.endswith("set()\n") and "\x1b" not in out


def test_out_never_overwrites_unasked(write, tmp_path, capsys):
    file, report = write(with_claims("likelihood: 0.5")), tmp_path / "report.html"
    assert run(capsys, "verify", file, "--format", "html", "--out", report) == (1, "", "")
    page = report.read_text()
    assert "0.5" in page
    assert run(capsys, "solve", file, "--out", report).status == 2
    assert run(capsys, "solve", file, "--show", "nothing", "--out", report, "--force").status == 2
    assert report.read_text() == page
    assert run(capsys, "solve", file, "--out", report, "--force").status == 0
    assert "559/6250" in report.read_text()


@pytest.mark.parametrize(
    ("extra", "claim", "verdict"),
    [
        ("pseudocount: 1", "{reestimated_initial: 0.7299, state: A}", "wrong"),
        ("update: emission", "{reestimated_initial: 0.73, state: A}", "wrong"),
        ("parameters: p", "{backward: 0.52, t: 2, state: A}", "exact"),
        ("parameters: p", "{backward: 0.9, t: 3, state: A}", "wrong"),
    ],
)
def test_options_of_the_file_reach_the_verdict(extra, claim, verdict, write, capsys):
    model = MODEL.replace("[0.5, 0.5]", "[p, 1 - p]") if "parameters" in extra else MODEL
    file = write(with_claims(claim, model=f"{extra}\n{model}"))
    assert run(capsys, "verify", file, "--format", "json").json["results"][0]["verdict"] == verdict
