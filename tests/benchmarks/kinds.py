"""Profiles against a plain Fraction loop, and Gaussians against hmmlearn."""

import random
from math import isclose

import numpy as np
from hmmlearn.hmm import GaussianHMM

from exacthmm import HMM, Profile
from tests.benchmarks.timing import duration, ratio, show, timed

ACIDS = "ACDEFGHIKLMNPQRSTVWY"


def plain_viterbi(profile, text):
    into = [
        [(i, row[j]) for i, row in enumerate(profile.transition) if row[j]]
        for j in range(len(profile.states))
    ]
    column = []
    for symbol in [None, *map(profile.symbols.index, text)]:
        before, column = column, []
        for j, name in enumerate(profile.states):
            if name[0] not in "MI":
                column.append(max((column[i] * w for i, w in into[j]), default=symbol is None))
            elif symbol is None:
                column.append(0)
            else:
                column.append(max(before[i] * w for i, w in into[j]) * profile.emission[j][symbol])
    return column[-1]


def family(seed):
    """An alignment of 200 columns, and one more relative."""
    rng = random.Random(seed)
    consensus = rng.choices(ACIDS, k=200)

    def relative(others):
        return "".join(c if rng.random() < 0.6 else rng.choice(others) for c in consensus)

    return [relative(ACIDS + "-" * 6) for _ in range(30)], relative(ACIDS)


def profiles(seed):
    alignment, text = family(seed)

    def decoded(text):
        return Profile(alignment, 0.5, 0.01, symbols=ACIDS).observe(text).best_path_probability()

    ours, longer = timed(lambda: decoded(text)), timed(lambda: decoded(text * 10))
    theirs = timed(lambda: plain_viterbi(Profile(alignment, 0.5, 0.01, symbols=ACIDS), text))
    assert ours.answer == theirs.answer
    job = "exact best path, a profile of 200 columns, T="
    yield f"{job}200", ours.seconds, "Fraction loop", theirs.seconds
    yield f"{job}2,000", longer.seconds, "T=200", ours.seconds


def gaussians(seed):
    rng = np.random.default_rng(seed)
    model = GaussianHMM(4)
    model.startprob_, model.transmat_ = rng.dirichlet([1] * 4), rng.dirichlet([1] * 4, 4)
    model.means_, variances = rng.normal(0, 2, (4, 1)), rng.uniform(0.5, 2, (4, 1))
    model.covars_, data = variances, rng.normal(0, 2, (10_000, 1))

    def run():
        gaussian = {"mean": model.means_, "variance": variances}
        return HMM(model.startprob_, model.transmat_, gaussian=gaussian).observe(data)

    ours, theirs = timed(lambda: run().likelihood(scale="ln")), timed(lambda: model.score(data))
    assert isclose(ours.answer, theirs.answer)
    yield "log-likelihood, 4 Gaussians, T=10,000", ours.seconds, "`score`", theirs.seconds
    ours, theirs = timed(lambda: run().best_path()), timed(lambda: model.predict(data))
    assert list(ours.answer) == list(theirs.answer)
    yield "exact best path, 4 Gaussians, T=10,000", ours.seconds, "`predict`", theirs.seconds


def kinds(seed):
    rows = [
        [job, duration(ours), baseline, ratio(ours / theirs)]
        for job, ours, baseline, theirs in (*profiles(seed), *gaussians(seed))
    ]
    show("Other kinds of model", ["job", "time", "baseline", "multiple of its time"], rows)
