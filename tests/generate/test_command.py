"""`exacthmm generate`."""

import json
import os
import shlex
import subprocess
import sys

import pytest
import yaml

from exacthmm.cli import main
from tests.generate.by_definition import Raw, enumerated


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(line):
        with pytest.raises(SystemExit) as exit_:
            main(shlex.split(line))
        return exit_.value.code, *capsys.readouterr()

    return call


def test_json_is_an_example_file(run, tmp_path):
    status, out, err = run(
        "generate --with modes-impossible --with tie --states 3 --symbols 3 --length 4 "
        "--denominator 10 --seed 5 --format json"
    )
    assert (status, err) == (0, "")
    assert {"modes-impossible", "tie"} <= enumerated(Raw.of(json.loads(out)))
    (tmp_path / "case.json").write_text(out)
    assert run("verify case.json --strict")[0] == 0


def test_the_source_is_the_command_that_repeats_it(run):
    _, first, _ = run("generate --with tie,greedy-fails --states 'very wet,dry' --show forward")
    assert yaml.safe_load(first)["states"] == ["very wet", "dry"]
    assert run(yaml.safe_load(first)["source"].removeprefix("exacthmm "))[1] == first


def test_output_does_not_depend_on_hashing():
    line = shlex.split("generate --with tie --with modes-differ --exposes no-traceback --count 2")
    outputs = {
        subprocess.run(
            [sys.executable, "-m", "exacthmm", *line],
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
        ).stdout
        for seed in "12"
    }
    assert len(outputs) == 1


def test_an_exam(run, tmp_path):
    assert run("generate --with greedy-fails --count 30 --out exam/")[0] == 0
    files = sorted((tmp_path / "exam").iterdir())
    assert [file.name for file in files] == [f"variant-{n:02}.yaml" for n in range(1, 31)]
    documents = [yaml.load(file.read_text(), yaml.BaseLoader) for file in files]
    assert len({Raw.of(document).canonical() for document in documents}) == 30
    assert run("verify exam --strict")[0] == 0


def test_several_cases_without_a_folder(run):
    assert len(json.loads(run("generate --count 3 --format json")[1])) == 3
    assert len(list(yaml.safe_load_all(run("generate --count 3")[1]))) == 3


def test_exposing_all(run, tmp_path):
    status, out, err = run("generate --exposes all --states 2 --length 3 --out all --format json")
    assert status == 0
    assert sorted(json.loads(out)["files"]) == sorted(f"all/{name}" for name in os.listdir("all"))
    assert "underflow" in err
    assert run("verify all")[0] == 0


def test_nothing_is_overwritten_or_half_written(run, tmp_path):
    (tmp_path / "exam").mkdir()
    (mine := tmp_path / "exam" / "variant-02.yaml").write_text("mine")
    status, _, err = run("generate --count 3 --out exam")
    assert (status, "--force" in err) == (2, True)
    assert (os.listdir("exam"), mine.read_text()) == ([mine.name], "mine")
    assert run("generate --count 3 --out exam --force")[0] == 0
    assert "Variant 2" in mine.read_text()
    assert (
        "remain, starting at exam/variant-03.yaml"
        in run("generate --count 2 --out exam --force")[2]
    )


def test_the_name_of_the_file_chooses_its_format(run, tmp_path):
    assert run("generate --out case.json")[0] == 0
    assert json.loads((tmp_path / "case.json").read_text())["states"] == ["A", "B", "C"]


def test_an_impossible_request(run):
    status, out, err = run("generate --with modes-impossible --states 2 --out case.yaml")
    assert (status, out, os.listdir()) == (1, "", [])
    assert err.startswith("error: impossible: `modes-impossible` needs three states")


def test_a_failure_in_json(run):
    status, out, _ = run("generate --count 2 --states 1 --symbols 1 --format json")
    assert (status, json.loads(out)["ok"], json.loads(out)["verdict"]) == (1, False, "not found")


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        ("--count 2 --out case.yaml", "need a folder"),
        ("--format json --out case.yaml", "drop --format"),
        ("--exposes all --count 2", "drop --count"),
        ("--count 0", "at least 1"),
        ("--count 999999999 --out exam", "past the limit"),
        ("--states -1", "at least 1"),
        ("--states 2.5", "whole number"),
        ("--with ties", "did you mean"),
    ],
)
def test_unusable_calls(run, arguments, cure):
    status, out, err = run(f"generate {arguments}")
    assert (status, out, os.listdir()) == (2, "", [])
    assert cure in err
