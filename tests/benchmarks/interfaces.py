"""Each feature through the command line and pytest, at a usual size and at ten times that.

A job writes its files into a folder, and returns the words that follow `python -m`.
"""

import csv
import random
import tempfile
from pathlib import Path

import numpy as np

from tests.benchmarks.commands import seconds, write
from tests.benchmarks.engine import case, trained_case
from tests.benchmarks.kinds import ACIDS, family
from tests.benchmarks.timing import duration, ratio, show
from tests.oracle.implementations import ARRAYS, CORRECT

NAMES = ("initial", "transition", "emission", "observations")
IMPLEMENTATIONS = {path.stem: path for path in (*CORRECT, *ARRAYS)}


def verifying(folder, text):
    (folder / "example.yaml").write_text(text)
    return "exacthmm", "verify", folder / "example.yaml"


def stored_tagger(suffix, error):
    def job(folder, length, seed):
        tagger, text = trained_case(seed, 45, 10_000, length), ""
        for name, array in zip(NAMES, tagger, strict=True):
            if suffix == "npy":
                np.save(folder / name, array)
            else:
                rows = (map(repr, row) for row in np.atleast_2d(array).tolist())
                (folder / f"{name}.csv").write_text("\n".join(map(",".join, rows)))
            text += f"{name}: {{file: {name}.{suffix}}}\n"
        claim = tagger.run().likelihood(digits=10, scale="ln") + error
        return verifying(folder, f"{text}claims:\n  - log_likelihood: {claim}\n")

    return job


def wrong_chain(folder, length, seed):
    """One slip at the first step, and every later value worked from it."""
    example = case(seed, length)
    slipped = example._replace(initial=example.initial[::-1]).run()
    path = write(folder / "chain.yaml", example.run(), [{"forward": slipped.forward(digits=6)}])
    return "exacthmm", "verify", path


def wrong_training(folder, steps, seed):
    claim = {"reestimated_transition": 0.123456, "state": 0, "to": 1, "iteration": steps}
    return "exacthmm", "verify", write(folder / "em.yaml", case(seed, 500, 2).run(), [claim])


def gaussians(folder, length, seed):
    data = np.random.default_rng(seed).normal(1, 2, length).round(4)
    model = "initial: [0.5, 0.5]\ntransition: [[0.9, 0.1], [0.2, 0.8]]\n"
    model += "gaussian: {mean: [0, 2], variance: [1, 4]}\n"
    (folder / "example.yaml").write_text(f"{model}observations: {' '.join(map(str, data))}\n")
    return "exacthmm", "solve", folder / "example.yaml", "--show", "likelihood", "--scale", "ln"


def profile(folder, length, seed):
    alignment, text = family(seed)
    model = f"symbols: {' '.join(ACIDS)}\nprofile: {{alignment: {alignment}, pseudocount: 0.01}}\n"
    (folder / "example.yaml").write_text(f"{model}observations: {(text * 10)[:length]}\n")
    return "exacthmm", "solve", folder / "example.yaml", "--show", "best_path"


def marking(folder, students, seed):
    """Each has 48 cells, and three in five slip in some."""
    run, rng = case(seed, 8, 3, 3).run(), random.Random(seed)
    tables = {"forward": run.forward(digits=4), "backward": run.backward(digits=4)}
    exam = write(folder / "exam.yaml", run, [{name: table} for name, table in tables.items()])

    def script(slips):
        def cell(value):
            return f"{float(value) * (rng.uniform(0.5, 2) if rng.random() < slips else 1):.4g}"

        return ["; ".join(" ".join(map(cell, row)) for row in t) for t in tables.values()]

    with (folder / "form.csv").open("w", newline="") as file:
        rows = ([f"s{n}", 1, *script(rng.choice([0, 0, 0.1, 0.1, 0.3]))] for n in range(students))
        csv.writer(file).writerows([["student", "variant", "Q1", "Q2"], *rows])
    return "exacthmm", "mark", folder / "form.csv", "--exam", exam


def own_data(folder, length, seed):
    np.savez(
        folder / "data", **dict(zip(NAMES, trained_case(seed, 45, 10_000, length), strict=True))
    )
    return "exacthmm", "check", "hmmlearn", "--data", folder / "data.npz"


def asserting(folder, implementation, operations, arrays):
    np.savez(folder / "data", **arrays)
    (folder / "test_it.py").write_text(
        "import runpy, numpy, pytest\n"
        "from exacthmm.testing import assert_answer\n"
        f"@pytest.mark.parametrize('name', {operations})\n"
        "def test(name):\n"
        f"    arrays = numpy.load({str(folder / 'data.npz')!r}).values()\n"
        f"    function = runpy.run_path({str(IMPLEMENTATIONS[implementation])!r})[name]\n"
        "    assert_answer(name, function(*arrays), *arrays)\n"
    )
    return "pytest", "-q", folder / "test_it.py"


def hmm_assertions(folder, length, seed):
    arrays = dict(zip(NAMES, trained_case(seed, 45, 10_000, length), strict=True))
    return asserting(folder, "log_numpy", ["log_likelihood", "best_path", "smoothed"], arrays)


def crf_assertions(folder, length, seed):
    normal = np.random.default_rng(seed).normal
    arrays = {"emissions": normal(size=(32, length, 9)), "mask": np.ones((32, length), bool)}
    arrays |= {"transitions": normal(size=(9, 9)), "start": normal(size=9), "end": normal(size=9)}
    names = ["crf_log_partition", "crf_best_path", "crf_marginals"]
    return asserting(folder, "crf_batched", names, arrays)


def ctc_assertions(folder, length, seed):
    rng = np.random.default_rng(seed)
    arrays = {"log_probs": np.log(rng.dirichlet([1] * 29, (4, length)))}
    arrays |= {"targets": rng.integers(1, 29, (4, 20)), "input_lengths": [length] * 4}
    arrays |= {"target_lengths": [20] * 4}
    return asserting(folder, "ctc_loops", ["ctc_loss", "ctc_gradient"], arrays)


JOBS = {
    "`verify`, a tagger in `.npy` files, right": (stored_tagger("npy", 0), "T", 2_000),
    "`verify`, a tagger in `.npy` files, wrong": (stored_tagger("npy", 3), "T", 2_000),
    "`verify`, a tagger in `.csv` files, right": (stored_tagger("csv", 0), "T", 2_000),
    "`verify`, a chain of wrong values": (wrong_chain, "T", 400),
    "`verify`, a wrong re-estimate, T=500": (wrong_training, "steps", 10),
    "`solve`, a Gaussian log-likelihood": (gaussians, "T", 10_000),
    "`solve`, a profile's best path": (profile, "T", 200),
    "`mark`": (marking, "students", 50),
    "`check hmmlearn --data`, a tagger": (own_data, "T", 2_000),
    "pytest, 3 assertions on a tagger": (hmm_assertions, "T", 2_000),
    "pytest, 3 assertions on 32 CRF sequences": (crf_assertions, "T", 50),
    "pytest, 2 assertions on 4 CTC sequences": (ctc_assertions, "T", 100),
}


def interfaces(seed):
    baseline, rows = seconds("-c", "import sympy"), []
    for name, (job, what, size) in JOBS.items():
        row = [name, f"{what}={size:,}"]
        for each in (size, 10 * size):
            with tempfile.TemporaryDirectory() as folder:
                statuses = (0, 1) if job is own_data else (int("wrong" in name),)
                spent = seconds("-m", *job(Path(folder), each, seed), statuses=statuses)
            row.append(f"{duration(spent)}: {ratio(spent / baseline)}")
        rows.append(row)
    title = f"Features, as multiples of importing sympy, which takes {duration(baseline)}"
    show(title, ["job", "usual size", "at that size", "at ten times it"], rows)
