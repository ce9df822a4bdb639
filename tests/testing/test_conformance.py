import subprocess
import sys

import pytest

from exacthmm import InputError
from exacthmm.oracle.shipped import STARTERS
from exacthmm.testing import conformance
from tests.oracle.implementations.correct import log_numpy, products_loops
from tests.oracle.support import RIGHT

test_log_space = conformance(log_numpy, skip=["wide", "long"], budget=10)
test_in_a_child = conformance(STARTERS["python"][0], only="ties")


def outcome(folder, model, options):
    (folder / "model.py").write_text(model)
    (folder / "test_model.py").write_text(
        "import model\nfrom exacthmm.testing import conformance\n"
        f"test_model = conformance(model, {options})\n"
    )
    command = [sys.executable, "-m", "pytest", "-q", "-rx", "-W", "error"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_a_fault_fails_its_own_tests_and_is_named(tmp_path):
    output = outcome(tmp_path, RIGHT + "\nsmoothed = filtered\n", "only='basic'")
    assert "test_model[smoothed-basic]" in output
    assert "(filtered-for-smoothed)" in output
    assert "1 failed, 5 passed" in output


def test_known_failures_are_expected_and_stale_ones_fail(tmp_path):
    (tmp_path / "known.yaml").write_text(
        "version: 1\nknown:\n"
        "- {quantity: smoothed, group: basic, reason: not written yet}\n"
        "- {quantity: filtered, group: basic, reason: mended long ago}\n"
    )
    options = "only='basic', known='known.yaml'"
    output = outcome(tmp_path, RIGHT + "\nsmoothed = filtered\n", options)
    assert "known.yaml:4: this known failure no longer happens" in output
    assert "not written yet" in output
    assert "1 failed, 4 passed, 1 xfailed" in output


def test_checking_nothing_is_an_error():
    with pytest.raises(InputError, match="nothing to check"):
        conformance(object())
    with pytest.raises(InputError, match="nothing is left"):
        conformance(products_loops, only="top_paths")
