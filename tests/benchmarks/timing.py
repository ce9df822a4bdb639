"""Times a job against its baseline, in the same run."""

import gc
import time
from typing import NamedTuple

from tabulate import tabulate


class Timed(NamedTuple):
    seconds: float
    answer: object


def timed(job, budget=0.6, clock=time.process_time):
    """The least time of as many calls as fit the budget, and what the job returned."""
    best, spent, calls = float("inf"), 0.0, 1
    while spent < budget:
        answer = None
        if best > 0.05:  # a collection takes about as long
            gc.collect()
        start = clock()
        for _ in range(calls):
            answer = job()
        elapsed = clock() - start
        best, spent = min(best, elapsed / calls), spent + elapsed
        calls = max(calls, min(10 * calls, int(0.02 / max(best, 1e-7))))
    return Timed(best, answer)


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.2f} s"
    return f"{seconds * 1e3:.3g} ms" if seconds >= 1e-3 else f"{seconds * 1e6:.0f} µs"


def ratio(value):
    return f"{value:,.0f}x" if value >= 20 else f"{value:.2g}x"


def show(title, header, rows):
    print(
        f"\n{title}\n\n{tabulate(list(rows), header, 'github', disable_numparse=True)}", flush=True
    )
