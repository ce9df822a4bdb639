"""What the oracle's tests share."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from exacthmm.oracle import suite
from exacthmm.oracle.targets.target import Target
from tests.oracle.implementations.correct import log_numpy

EXACTHMM = [sys.executable, "-m", "exacthmm"]
QUICK = ["--only", "basic", "--budget", "0"]
RIGHT = Path(log_numpy.__file__).read_text()


def constants(path):
    """What an implementation says about itself for the tests' sake."""
    found = re.findall(r"(?m)^(CAUSE|LOGIC|SKIP) = (.*)$", path.read_text())
    return {name: ast.literal_eval(value) for name, value in found}


def checked(only=("basic",), budget=0, **members):
    """The report on some functions and declarations, called in this process."""
    with Target(SimpleNamespace(**members)) as target:
        return suite.check(target, suite.Selection.of(only, budget=budget))


def command(*arguments, cwd=None):
    return subprocess.run(
        [*EXACTHMM, "check", *map(str, arguments)], capture_output=True, text=True, cwd=cwd
    )


def reported(*arguments, cwd=None):
    """The report as strict JSON."""
    done = command(*arguments, "--format", "json", cwd=cwd)
    report = json.loads(done.stdout, parse_constant=pytest.fail)
    assert done.returncode == (0 if report["ok"] else 1)
    return report


def require(program):
    if shutil.which(program) is None:
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"{program} is not installed")
