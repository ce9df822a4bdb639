"""Installed from a wheel or from git, away from the checkout, the package does its main job."""

import os
import shutil
import site
import subprocess
import sys

import pytest

from tests.examples import FIXTURES, ROOT

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def as_wheel(source):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", source / "dist", source], check=True)
    return next((source / "dist").glob("*.whl"))


def as_git_url(source):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        subprocess.run([*git, *step], check=True)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("packaged", [as_wheel, as_git_url])
def test_installed_copy_verifies_an_example(packaged, tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT / "exacthmm", source / "exacthmm")
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, source)
    subprocess.run([*PIP, "install", *OFFLINE, "--target", target, packaged(source)], check=True)
    data = {f.relative_to(ROOT) for f in (ROOT / "exacthmm").rglob("*.*") if f.suffix != ".pyc"}
    assert [file for file in data if not (target / file).exists()] == []
    # With -S, the editable install's path file is not read, so only the new copy can be found.
    path = os.pathsep.join([str(target), *site.getsitepackages()])
    command = [
        sys.executable,
        "-S",
        target / "bin/exacthmm",
        "verify",
        FIXTURES / "founding/1-ledgers.yaml",
    ]
    out = subprocess.check_output(
        command, cwd=target / "bin", env=os.environ | {"PYTHONPATH": path}, text=True
    )
    assert "ok: 31 values" in out
