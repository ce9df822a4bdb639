"""Targets that hang, crash, print or remember, and a run that is interrupted."""

import os
import signal
import subprocess
import sys
import textwrap
import time

import pytest

from exacthmm import limits
from exacthmm.oracle import suite
from exacthmm.oracle.targets.target import Program
from tests.oracle.support import EXACTHMM, RIGHT


def misbehaving(folder, body):
    """Right, except that `log_likelihood` first runs `body`."""
    path = folder / "model.py"
    path.write_text(
        f"{RIGHT}\nimport os, signal, subprocess, sys, time\n_right = log_likelihood\n"
        "def log_likelihood(initial, transition, emission, observations):\n"
        f"{textwrap.indent(textwrap.dedent(body), '    ')}\n"
        "    return _right(initial, transition, emission, observations)\n"
    )
    return path


def run(path, timeout=10):
    selection = suite.Selection.of(["basic", "log_likelihood", "best_path"], budget=0)
    with Program.of_python(str(path), timeout=timeout) as target:
        return suite.check(target, selection)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return bool(state.stdout.strip()) and not state.stdout.startswith("Z")


def eventually(condition):
    for _ in range(600):
        if condition():
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    ("action", "verdict", "said"),
    [
        ("time.sleep(1000)", "timeout", "no reply within"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "crash", "in log_likelihood"),
        ("print('last words', flush=True); os._exit(3)", "crash", "last words"),
        ("sys.exit(0)", "exception", "SystemExit"),
        ("[][0]", "exception", 'model.py", line'),
    ],
)
def test_a_failure_gets_its_verdict_and_the_run_goes_on(tmp_path, action, verdict, said):
    path = misbehaving(tmp_path, f"if emission.shape == (2, 5): {action}")
    report = run(path, timeout=1 if verdict == "timeout" else 10)
    (fault,) = report.faults
    reply = fault.example.reply
    assert fault.example.verdict == verdict
    assert said in reply.message + reply.traceback
    assert "worker.py" not in reply.traceback or verdict == "crash"
    assert [check.instance.case.id for check in fault.failures] == ["basic/k2-m5-t7"]
    assert not report.abandoned


def test_an_operation_that_always_dies_is_given_up(tmp_path):
    report = run(misbehaving(tmp_path, "os._exit(1)"))
    assert list(report.abandoned) == ["log_likelihood"]
    assert all(check.ok for check in report.cells["best_path", "basic"])
    assert not report.ok


def test_one_stall_is_not_a_hang(tmp_path):
    body = f"""
    if not os.path.exists({str(tmp_path / "stalled")!r}):
        open({str(tmp_path / "stalled")!r}, "w").close()
        time.sleep(1000)
    """
    assert run(misbehaving(tmp_path, body), timeout=1).ok


def test_printing_reading_and_changing_the_inputs_are_harmless(tmp_path):
    body = """
    print('{"id": 1, "result": 0}', "x" * 100_000, flush=True)
    os.write(1, b"\\xff no newline")
    print("warning", file=sys.stderr)
    sys.stdin.read()
    result = _right(initial, transition, emission, observations)
    initial[:], transition[:], emission[:], observations[:] = 0, 0, 0, 0
    return result
    """
    assert run(misbehaving(tmp_path, body)).ok


def test_a_fault_that_needs_earlier_calls_says_so(tmp_path):
    body = "transition = globals().setdefault(f'_cached{len(initial)}', transition)"
    (fault,) = run(misbehaving(tmp_path, body)).faults
    assert fault.needs_history


def test_a_line_past_the_limit_is_not_read_to_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PROTOCOL_LINE_BYTES", 10_000)
    program = tmp_path / "endless.py"
    program.write_text(
        "input()\n"
        """print('{"id":0,"result":{"protocol":1,"operations":["smoothed"]}}', flush=True)\n"""
        "input()\nwhile True: print('x' * 1000, end='')\n"
    )
    with Program([sys.executable, str(program)]) as target:
        (fault,) = suite.check(target, suite.Selection.of(["basic"])).faults
    assert "past the limit of 10,000 bytes" in fault.example.judgement.detail


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_process(tmp_path, ending):
    pids = tmp_path / "pids"
    body = f"""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    with open({str(pids)!r}, "w") as file:
        file.write(f"{{os.getpid()}} {{helper.pid}}")
    time.sleep(100)
    """
    with subprocess.Popen(
        [*EXACTHMM, "check", misbehaving(tmp_path, body), "--timeout", "100"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert eventually(lambda: pids.exists() and pids.read_text())
        assert all(map(is_running, pids.read_text().split()))
        os.kill(process.pid, ending)
        assert process.communicate(timeout=30)[1] == b""
    assert process.returncode == 130
    assert eventually(lambda: not any(map(is_running, pids.read_text().split())))
