"""How soon `generate` answers, against drawing models blindly until one fits.

Run with `python -m tests.benchmarks.generate`. Times are processor seconds.
"""

import resource
import subprocess
import sys
from contextlib import suppress
from statistics import median
from time import process_time

from tabulate import tabulate

from exacthmm.generate import UnmetError, generate, generate_cover, generate_variants
from exacthmm.generate.candidates.drafts import drawn
from exacthmm.generate.random_choices import Chance
from exacthmm.generate.request import Request

SEEDS = range(100, 120)
BLIND_SECONDS = 5  # for one seed; a blind time is a lower bound where this cuts it short
REQUESTS = [
    ("modes-differ", {}),
    ("modes-impossible", {}),
    ("modes-impossible tie", {}),
    ("modes-impossible tie greedy-fails filter-differs", {}),
    ("modes-impossible tie", {"states": 5, "symbols": 4, "length": 10}),
    ("underflow", {}),
]


def seconds(work, *arguments, **options):
    start = process_time()
    with suppress(UnmetError):
        work(*arguments, **options)
    return process_time() - start


def draw_blindly(phenomena, seed, **options):
    """The first fit, however ugly, with the engine judging each draw."""
    request, chance = Request.of(phenomena, **options), Chance(seed)
    deadline = process_time() + BLIND_SECONDS
    while process_time() < deadline:
        run = drawn(request.shape, chance, sparse="impossible" in phenomena).problem().runs[0]
        if run.likelihood() and all(phenomenon.holds(run) for phenomenon in request.phenomena):
            return


def command_seconds(*arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, "-m", "exacthmm", *arguments], capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main():
    rows = []
    for phenomena, options in REQUESTS:
        ours = [seconds(generate, phenomena, seed=seed, **options) for seed in SEEDS]
        blind = [seconds(draw_blindly, phenomena, seed, **options) for seed in SEEDS]
        rows.append([phenomena, options or "", median(ours), max(ours), median(blind), max(blind)])
    headers = ["request", "size", "median", "worst", "blind median", "blind worst"]
    print(tabulate(rows, headers, floatfmt=".3f"), end="\n\n")
    jobs = {
        "30 variants, greedy-fails": seconds(generate_variants, 30, "greedy-fails"),
        "30 variants, modes-impossible tie": seconds(generate_variants, 30, "modes-impossible tie"),
        "exposing all": seconds(generate_cover),
        "giving up": seconds(generate, where=lambda run: False),
        "command: --version": command_seconds("--version"),
        "command: modes-impossible": command_seconds("generate", "--with", "modes-impossible"),
        "command: vectors": command_seconds("vectors"),
    }
    print(tabulate(jobs.items(), ["job", "seconds"], floatfmt=".2f"))


if __name__ == "__main__":
    main()
