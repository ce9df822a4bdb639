"""The engine against a plain Fraction loop and hmmlearn, from making the model to the answer."""

import logging
import math
import random
import re
import subprocess
import sys
from fractions import Fraction
from pathlib import Path
from pydoc_data.topics import topics
from typing import NamedTuple

import numpy as np
from hmmlearn.hmm import CategoricalHMM

from exacthmm import HMM
from tests.benchmarks.timing import duration, ratio, show, timed


class Case(NamedTuple):
    initial: list
    transition: list
    emission: list
    observations: list

    def run(self):
        return HMM(*self[:3]).observe(self.observations)

    def floats(self):
        """hmmlearn's model, in its default mode, and its form of the observations."""
        model = CategoricalHMM(len(self.initial), n_features=len(self.emission[0]))
        model.startprob_, model.transmat_, model.emissionprob_ = (
            np.array(p, float) for p in self[:3]
        )
        return model, np.array(self.observations).reshape(-1, 1)

    def plain_loop(self, combine):
        initial, transition, emission = self[:3]
        states = range(len(initial))
        column = [initial[j] * emission[j][self.observations[0]] for j in states]
        for symbol in self.observations[1:]:
            column = [
                combine(column[i] * transition[i][j] for i in states) * emission[j][symbol]
                for j in states
            ]
        return combine(column)


def case(seed, length, k=4, m=4, shape="random"):
    rng = random.Random(seed)

    def row(size):
        if shape == "floats":
            weights = [rng.random() for _ in range(size)]
            return [weight / sum(weights) for weight in weights]
        units = 100 if size <= 50 else 100 * size
        cuts = [0, *sorted(rng.sample(range(1, units), size - 1)), units]
        return [Fraction(cuts[i + 1] - cuts[i], units) for i in range(size)]

    def moves(i):
        targets = {"left-to-right": range(i, min(i + 2, k)), "identity": [i]}.get(shape, range(k))
        targets = rng.sample(range(k), 3) if shape == "sparse" else targets
        weights = dict(zip(targets, row(len(targets)), strict=True))
        if shape == "sticky":
            weights = {j: w / 100 + Fraction(99 * (i == j), 100) for j, w in weights.items()}
        return [weights.get(j, Fraction(0)) for j in range(k)]

    observations = [rng.randrange(m) for _ in range(length)]
    if shape == "uniform":
        even = [Fraction(1, k)] * k
        return Case(even, [even] * k, [[Fraction(1, m)] * m] * k, observations)
    return Case(row(k), [moves(i) for i in range(k)], [row(m) for _ in range(k)], observations)


def trained_case(seed, k, m, length):
    rng = np.random.default_rng(seed)
    rows = rng.dirichlet([1] * k), rng.dirichlet([1] * k, k), rng.dirichlet([1] * m, k)
    return Case(*rows, rng.integers(0, m, length))


def fitted_case(seed, k, symbol, length):
    """Trained on the letters or words of Python's own help, which leaves many tiny weights."""
    text = re.sub("[^a-z]+", " ", " ".join(topics.values()).lower())
    _, observations = np.unique(re.findall(symbol, text)[:length], return_inverse=True)
    model = CategoricalHMM(
        k, n_iter=200, tol=-math.inf, implementation="scaling", random_state=seed
    )
    logging.getLogger("hmmlearn").setLevel(logging.ERROR)
    model.fit(observations[:, None])
    return Case(model.startprob_, model.transmat_, model.emissionprob_, observations)


def log(fraction):
    return math.log(fraction.numerator) - math.log(fraction.denominator)


def close(ours, theirs):
    return np.allclose(np.array(ours, float), theirs, rtol=1e-8, atol=1e-7)


def equally_good(example, ours, theirs):
    return close(example.run().path_probability(ours, scale="ln"), theirs[0])


# name: (ours, hmmlearn's method, whether the answers agree)
JOBS = {
    "exact likelihood": (lambda run: run.likelihood(), "score", lambda _, a, b: close(log(a), b)),
    "log-likelihood, 17 digits": (
        lambda run: run.likelihood(digits=17, scale="ln"),
        "score",
        lambda _, a, b: close(a, b),
    ),
    "best path": (lambda run: run.best_path(), "decode", equally_good),
    "posteriors, 17 digits": (
        lambda run: run.smoothed(digits=17),
        "predict_proba",
        lambda _, a, b: close(a, b),
    ),
}


def against_hmmlearn(example, name):
    job, method, agree = JOBS[name]
    model, column = example.floats()
    ours, theirs = timed(lambda: job(example.run())), timed(lambda: getattr(model, method)(column))
    assert agree(example, ours.answer, theirs.answer), f"{name}: the answers differ"
    return ours.seconds, theirs.seconds


def against_the_loop(example, method, combine):
    ours = timed(lambda: getattr(example.run(), method)())
    theirs = timed(lambda: example.plain_loop(combine))
    assert ours.answer == theirs.answer, f"{method}: the answers differ"
    return ours.seconds, theirs.seconds


def targets(seed):
    rows = []
    for method, combine in (("likelihood", sum), ("best_path_probability", max)):
        ours, theirs = against_the_loop(case(seed, 2_000), method, combine)
        speed = f"{ratio(theirs / ours)} as fast"
        rows.append([f"exact {method}", "2,000", duration(ours), "Fraction loop", speed])
    for name, (_, method, _) in JOBS.items():
        ours, theirs = against_hmmlearn(case(seed, 100_000), name)
        rows.append(
            [name, "100,000", duration(ours), f"`{method}`", f"{ratio(ours / theirs)} its time"]
        )
    show("K=4, M=4, random hundredths", ["job", "T", "time", "baseline", "ratio"], rows)


TRAINED = ((4, 4, 100_000), (15, 64, 20_000), (45, 10_000, 2_000))
FITTED = ((4, ".", 50_000), (15, ".", 20_000), (30, "[a-z]+", 10_000))
OF_ARRAYS = {
    "log-likelihood, 12 digits": (lambda run: run.likelihood(digits=12, scale="ln"), "score"),
    "log-likelihood, 17 digits": (lambda run: run.likelihood(digits=17, scale="ln"), "score"),
    "exact best path": (lambda run: run.best_path(), "predict"),
    "posteriors, as bounds": (lambda run: run.smoothed(bounds=True)[0], "predict_proba"),
}


def trained(seed):
    """From NumPy arrays to the answer."""

    def cell(job, method, example):
        ours, (model, column), shares = timed(lambda: job(example.run())), example.floats(), []
        for model.implementation in ("log", "scaling"):
            theirs = timed(lambda: getattr(model, method)(column))
            shares.append(ratio(ours.seconds / theirs.seconds))
            is_tied = method == "predict" and equally_good(
                example, ours.answer, model.decode(column)
            )
            assert is_tied or close(ours.answer, theirs.answer), "the answers differ"
        return f"{duration(ours.seconds)}: {shares[0]} ({shares[1]})"

    for title, examples in (
        ("Dirichlet-random", [trained_case(seed, *size) for size in TRAINED]),
        ("Baum-Welch", [fitted_case(seed, *size) for size in FITTED]),
    ):
        sizes = ((*each.emission.shape, len(each.observations)) for each in examples)
        header = ["K, M, T", *(", ".join(f"{n:,}" for n in size) for size in sizes)]
        rows = ([name, *(cell(*job, e) for e in examples)] for name, job in OF_ARRAYS.items())
        show(f"{title} models, beside hmmlearn's default mode (and its `scaling`)", header, rows)


SHAPES = [
    ("random", 2, 4, 100_000), ("random", 8, 4, 50_000), ("random", 16, 4, 20_000),
    ("random", 64, 4, 2_000), ("random", 256, 4, 500), ("random", 4, 5_000, 50_000),
    ("floats", 4, 4, 50_000), ("sticky", 4, 4, 50_000), ("left-to-right", 8, 4, 50_000),
    ("identity", 4, 4, 50_000), ("uniform", 4, 4, 50_000), ("sparse", 256, 4, 2_000),
]  # fmt: skip


def shapes(seed):
    def row(shape, k, m, length):
        times = [against_hmmlearn(case(seed, length, k, m, shape), name) for name in JOBS]
        return [f"{shape}, K={k}, M={m:,}, T={length:,}", *(ratio(a / b) for a, b in times)]

    show(
        "Other shapes, as multiples of hmmlearn's time", ["shape", *JOBS], (row(*s) for s in SHAPES)
    )


def uses(seed):
    rows = []

    def add(name, ours, theirs, baseline):
        rows.append([name, duration(ours), baseline, ratio(ours / theirs)])

    for k, length in ((2, 3), (3, 5), (4, 10)):
        add(
            f"likelihood, K={k}, T={length}",
            *against_the_loop(case(seed, length, k, 2), "likelihood", sum),
            "Fraction loop",
        )

    example = case(seed, 100_000)
    sequences = [example.observations[i : i + 10] for i in range(0, 100_000, 10)]
    model, column = example.floats()
    ours = timed(lambda: HMM(*example[:3]).observe_all(sequences).likelihood(scale="ln"))
    theirs = timed(lambda: model.score(column, [10] * 10_000))
    assert close(ours.answer, theirs.answer)
    add("log-likelihood of 10,000 sequences of 10", ours.seconds, theirs.seconds, "`score`")

    tagger = trained_case(seed, 45, 10_000, 20_000)
    sentences, (model, column) = np.split(tagger.observations, 1_000), tagger.floats()
    for job, method in (
        (lambda runs: runs.likelihood(digits=12, scale="ln"), "score"),
        (lambda runs: [state for run in runs for state in run.best_path()], "predict"),
    ):
        ours = timed(lambda job=job: job(HMM(*tagger[:3]).observe_all(sentences)))
        theirs = timed(lambda method=method: getattr(model, method)(column, [20] * 1_000))
        assert close(ours.answer, theirs.answer)
        what = "log-likelihood, 12 digits," if method == "score" else "best paths"
        add(f"{what} of a tagger's 1,000 sentences", ours.seconds, theirs.seconds, f"`{method}`")

    example = case(seed, 1_000)
    matrices = [case(seed + t, 1).transition for t in range(999)]

    def varying_loop():
        column = Case(*example[:3], example.observations[:1]).plain_loop(list)
        for rows_, symbol in zip(matrices, example.observations[1:], strict=True):
            moved = [
                sum(c * row[j] for c, row in zip(column, rows_, strict=True)) for j in range(4)
            ]
            column = [
                value * row[symbol] for value, row in zip(moved, example.emission, strict=True)
            ]
        return sum(column)

    ours = timed(
        lambda: HMM(*example[:3]).observe(example.observations, transitions=matrices).likelihood()
    )
    theirs = timed(varying_loop)
    assert ours.answer == theirs.answer
    add(
        "likelihood, another matrix at each of 1,000 steps",
        ours.seconds,
        theirs.seconds,
        "Fraction loop",
    )
    show("Other uses", ["job", "time", "baseline", "multiple of its time"], rows)


def growth(seed):
    def row(name):
        command = [sys.executable, "-m", __spec__.name, name, str(seed)]
        short, long, peak = map(float, subprocess.check_output(command).split())
        return [name, duration(short), duration(long), ratio(long / short), f"{peak:,.0f} MiB"]

    header = ["job", "T=100,000", "T=1,000,000", "growth", "peak memory of the process"]
    show("Growth, K=4", header, map(row, JOBS))


if __name__ == "__main__":  # one job of `growth`, in a process of its own to measure its memory
    for steps in (100_000, 1_000_000):
        sized = case(int(sys.argv[2]), steps)
        print(timed(lambda sized=sized: JOBS[sys.argv[1]][0](sized.run()), budget=1.5).seconds)
    # getrusage would report the parent's peak, which a child inherits.
    print(int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1024)
