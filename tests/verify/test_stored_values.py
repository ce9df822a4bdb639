"""Matrices and observations that an example keeps in files beside it."""

from fractions import Fraction

import numpy as np
import pytest

from exacthmm import HMM, InputError
from exacthmm.files.loading import load
from exacthmm.verify import verify_example

MOVES, EMITS = [[0.8, 0.2], [0.3, 0.7]], [[0.6, 0.4], [0.2, 0.8]]


@pytest.fixture
def example(tmp_path):
    (folder := tmp_path / "chapter").mkdir()
    (folder / "data").mkdir()
    np.save(folder / "a.npy", MOVES)
    np.save(folder / "data/b.npy", np.array(EMITS, np.float32))
    np.save(folder / "y.npy", [0, 1, 0])
    np.save(folder / "objects.npy", np.array([{}], object))
    np.save(tmp_path / "outside.npy", MOVES)
    np.savetxt(folder / "a.txt", MOVES, "%.1f")
    (folder / "link.npy").symlink_to(tmp_path / "outside.npy")
    (folder / "b.csv").write_text("0,6;0,4\r\n0,2;0,8\r\n\r\n")
    (folder / "bad.csv").write_text("0.8,0.2\n0.3,oops\n")
    (folder / "y.csv").write_text("0\n1\n0\n")

    def loaded(transition, emission="data/b.npy", observations="y.npy"):
        (path := folder / "example.yaml").write_text(
            f"initial: [0.5, 0.5]\ntransition: {{file: {transition}}}\n"
            f"emission: {{file: {emission}}}\nobservations: {{file: {observations}}}\n"
            "claims:\n  - likelihood: 0.08944\n"
        )
        return load(path)

    return loaded


@pytest.mark.parametrize("transition", ["a.npy", "a.txt"])
@pytest.mark.parametrize("emission", ["data/b.npy", "b.csv"])
@pytest.mark.parametrize("observations", ["y.npy", "y.csv"])
def test_every_kind_of_file_gives_the_same_model(example, transition, emission, observations):
    (result,) = verify_example(example(transition, emission, observations)).results
    assert result.verdict == "exact"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("../outside.npy", "outside the example's folder"),
        ("link.npy", "outside the example's folder"),
        ("objects.npy", "not a plain NumPy array"),
        ("model.pkl", "save it as"),
        ("absent.csv", "there is no file"),
        ("y.npy", "must be a list|entries"),
    ],
)
def test_a_file_that_cannot_serve_is_refused_at_its_line(example, name, message):
    with pytest.raises(InputError, match=message) as caught:
        example(name)
    assert caught.value.file.endswith("example.yaml")
    assert caught.value.line == 2 or name == "y.npy"


def test_an_error_in_a_table_names_that_file_and_line(example):
    with pytest.raises(InputError) as caught:
        example("bad.csv")
    assert (caught.value.file[-7:], caught.value.line) == ("bad.csv", 2)


TAGS, WORDS = list("NVAD"), [f"w{n}" for n in range(700)]


def saved_tagger(folder, top, side, separator=",", turned=False, form="{!r}", corner="", slip=0):
    """Its example, and the exact emissions."""
    table = np.random.default_rng(0).dirichlet([1] * len(WORDS), len(TAGS))
    table[2, 5] += slip
    cells = [[*map(form.format, row)] for row in table.tolist()]
    grid = [[name] * bool(side) + row for name, row in zip(side or TAGS, cells, strict=True)]
    grid = [[corner] * bool(side) + top] * bool(top) + grid
    grid = zip(*grid, strict=True) if turned else grid
    (folder / "b.csv").write_text("".join(separator.join(row) + "\r\n" for row in grid))
    (folder / "tagger.yaml").write_text(
        f"states: {TAGS}\nsymbols: {WORDS}\ninitial: [1, 0, 0, 0]\ntransition: {[[0.25] * 4] * 4}\n"
        "emission: {file: b.csv}\nobservations: w5 w9\n"
    )
    return folder / "tagger.yaml", tuple(tuple(map(Fraction, row)) for row in cells)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("top", "side", "options"),
    [
        ([], [], {}),
        ([], [], {"separator": " ", "form": "{:.18e}"}),
        (WORDS, TAGS, {}),
        (WORDS, [], {"separator": "\t"}),
        ([], TAGS, {"separator": ";"}),
    ],
)
def test_a_large_table_is_read_as_it_is_written_but_lazily(tmp_path, top, side, options, turned):
    path, emission = saved_tagger(tmp_path, top, side, turned=turned, **options)
    problem = load(path).problem
    assert problem.run().chain.is_lazy
    assert problem.model.emission == emission
    assert problem.run().likelihood() == emission[0][5] * sum(row[9] for row in emission) / 4


def test_a_large_table_in_another_order_goes_by_its_labels(tmp_path):
    path, emission = saved_tagger(tmp_path, WORDS[::-1], TAGS[::-1], corner="state")
    assert load(path).model.emission == tuple(row[::-1] for row in emission[::-1])
    path, _ = saved_tagger(tmp_path, WORDS, TAGS[::-1])
    assert load(path).model.emission == emission[::-1]


def test_the_rows_of_a_large_table_are_still_checked(tmp_path):
    with pytest.raises(InputError, match=r"row 'A' of `emission` sums to about 1\.01") as caught:
        load(saved_tagger(tmp_path, WORDS, TAGS, slip=0.01)[0])
    assert caught.value.file.endswith("b.csv")


@pytest.mark.parametrize(("length", "is_exact"), [(30, True), (2_000, False)])
def test_an_exact_value_is_reported_unless_it_would_be_slow(length, is_exact):
    rng = np.random.default_rng(0)
    arrays = (rng.dirichlet([1] * 45, shape) for shape in (None, 45, 45))
    run = HMM(*arrays).observe(rng.integers(0, 45, length))
    assert isinstance(run.likelihood(lazy=True), Fraction) == is_exact


def test_a_header_that_looks_like_weights_is_not_taken_for_a_row(tmp_path):
    """It would stand in for the row that a silent state leaves out."""
    centres, rows = [f"{n}.5" for n in range(2_000)], [[f"0.00{n}5"] * 2_000 for n in range(4)]
    (tmp_path / "b.csv").write_text("\n".join(map(",".join, [centres, *rows])))
    (path := tmp_path / "bins.yaml").write_text(
        f"states: [a, b, c, d, e]\nsymbols: {centres}\nsilent: [e]\nstochastic: false\n"
        f"initial: [1, 0, 0, 0, 0]\ntransition: {[[1, 1, 1, 1, 0]] * 5}\n"
        "emission: {file: b.csv}\n"
    )
    assert [row[7] for row in load(path).model.emission] == [*(Fraction(r[7]) for r in rows), 0]


def saved_chain(folder, matrix):
    np.savetxt(folder / "a.txt", matrix)
    (path := folder / "chain.yaml").write_text(
        f"initial: {[1] + [0] * (len(matrix) - 1)}\n"
        "transition: {file: a.txt}\nobservations: 0 1\n"
    )
    return path


def test_a_zero_in_a_large_table_is_no_edge(tmp_path):
    ring = (np.eye(60) + np.roll(np.eye(60), 1, axis=1)) / 2
    assert load(saved_chain(tmp_path, ring)).problem.run().chain.matrices[0].edge_count == 120


def test_a_large_table_by_columns_is_recognised_as_that(tmp_path):
    columns = np.random.default_rng(0).dirichlet([1] * 60, 60).T
    with pytest.raises(InputError, match="its columns do"):
        load(saved_chain(tmp_path, columns))
    with pytest.raises(InputError, match="its columns do"):
        HMM([1] + [0] * 59, columns)
