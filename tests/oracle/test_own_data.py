"""`check --data`: an implementation on the user's own model and sequences."""

from fractions import Fraction

import numpy as np
import pytest

from exacthmm.oracle.cases.given import hmm_case
from tests.oracle.implementations import ARRAYS, CORRECT, FAULTY
from tests.oracle.support import command, reported

FILES = {path.stem: path for path in (*ARRAYS, *CORRECT, *FAULTY)}
RNG = np.random.default_rng(0)
CHAIN = {"startprob_": RNG.dirichlet([1] * 6), "transmat_": RNG.dirichlet([1] * 6, 6)}
MODEL = CHAIN | {"emission": RNG.dirichlet([1] * 40, 6), "X": RNG.integers(0, 40, (300, 1))}


def saved(folder, **arrays):
    np.savez(folder / "model.npz", **arrays)
    return "--data", folder / "model.npz"


@pytest.mark.parametrize(("name", "least", "most"), [("log_numpy", 13, 16), ("log_float32", 5, 8)])
def test_it_says_how_many_digits_are_right(name, least, most, tmp_path):
    data = saved(tmp_path, **MODEL, lengths=[100, 200])
    report = reported(FILES[name], *data)
    assert report["ok"]
    assert report["grid"]["log_likelihood"] == {"data": {"right": 2}}
    assert least <= report["digits"]["log_likelihood"] <= most
    assert "digits are right" in command(FILES[name], *data).stdout


def test_a_failure_is_shrunk_from_the_data(tmp_path):
    failure = reported(FILES["forward_transposed"], *saved(tmp_path, **MODEL))["failures"][0]
    assert (len(failure["case"]["initial"]), len(failure["case"]["observations"])) == (2, 2)
    assert failure["cause"] == "transposed-transition"


def test_gaussians_may_come_as_hmmlearn_has_them(tmp_path):
    covariances = RNG.uniform(1, 2, (6, 2, 1)) * np.eye(2)
    arrays = {
        "means_": RNG.normal(size=(6, 2)),
        "covars_": covariances,
        "X": RNG.normal(size=(9, 2)),
    }
    assert reported(FILES["gaussian_loops"], *saved(tmp_path, **CHAIN, **arrays))["checks"] == 3


def test_a_ctc_batch_is_taken_as_it_is_under_any_convention(tmp_path):
    batch = {"log_probs": np.log(RNG.dirichlet([1] * 3, (1, 4))), "targets": [[0, 1]]}
    data = saved(tmp_path, **batch, input_lengths=[4], target_lengths=[2])
    assert reported(FILES["ctc_batched_blank_last"], *data)["ok"]
    assert "holds the blank" in command(FILES["ctc_loops"], *data).stderr


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        (CHAIN, "it has no `emission`"),
        (MODEL | {"lengths": [5]}, "sum to the 300 observations"),
        (MODEL | {"X": np.array([[0], [1, 2]], object)}, "not a .npz of plain arrays"),
        (MODEL | {"X": [40]}, "unknown symbol"),
    ],
)
def test_unusable_data_is_refused_with_its_file(arrays, message, tmp_path):
    done = command(FILES["log_numpy"], *saved(tmp_path, **arrays))
    assert done.returncode == 2
    assert message in " ".join(done.stderr.split())
    assert "model.npz" in done.stderr


def test_a_large_table_is_taken_at_its_binary_values():
    emission, observations = RNG.dirichlet([1] * 2_000, 6), [7, 1_999]
    arrays = dict(zip(("initial", "transition"), CHAIN.values(), strict=True))
    run = (
        hmm_case("data/one", arrays | {"emission": emission, "observations": observations})
        .problem()
        .run()
    )
    start, moves, emits = (np.vectorize(Fraction)(a) for a in (*CHAIN.values(), emission))
    assert run.chain.is_lazy
    assert run.likelihood() == (start * emits[:, 7]) @ moves @ emits[:, 1_999]


@pytest.mark.parametrize("name", ["log_float32", "forward_transposed"])
def test_a_large_model_is_judged_and_shrunk_like_a_small_one(name, tmp_path):
    large = MODEL | {"emission": RNG.dirichlet([1] * 2_000, 6)}
    report = reported(FILES[name], *saved(tmp_path, **large))
    causes = [failure["cause"] for failure in report["failures"]]
    assert causes == ([] if name == "log_float32" else ["transposed-transition"])
