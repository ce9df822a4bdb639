"""Each verdict, at its edges. True values are those of founding example 1 unless stated."""

import pytest

from tests.examples import MODEL, THIRDS, pasted, results_of, verdicts_of


def one_state(weight):
    """A model whose likelihood is `weight`."""
    return f"layers: [[s]]\ninitial: [{weight}]\n"


@pytest.mark.parametrize(
    ("true", "printed", "verdict"),
    [
        ("0.108", "0.108", "exact"), ("0.108", "0.10800", "exact"), ("0.108", "27/250", "exact"),
        ("0.108", "10.8%", "exact"), ("0.108", "0.11", "rounded"), ("0.108", "11%", "rounded"),
        ("0.108", "1.1e-1", "rounded"), ("0.108", "0.10", "close"), ("0.108", "0.12", "wrong"),
        ("0.108", "0.09", "wrong"), ("0.108", "0.109", "wrong"), ("0.108", "0.107", "wrong"),
        ("0.108", "1/9", "wrong"), ("0.108", "-0.108", "wrong"), ("0.108", "-inf", "wrong"),
        ("0.108", "0", "wrong"), ("0.7", "1", "wrong"), ("0.001", "0", "wrong"),
        ("6.4", "6", "rounded"), ("0.125", "0.12", "rounded"), ("0.125", "0.13", "rounded"),
        ("0.12499999999999", "0.13", "close"), ("0.12500000000001", "0.12", "close"),
        ("0.13", "0.12", "wrong"), ("1/3", "0.33333333333333331", "noise"),
        ("1/3", "0.33333333333343", "wrong"), ("1/3", "0.333333333323", "wrong"),
        ("0.108", "0.10...", "truncated"), ("0.108", "0.10…", "truncated"),
        ("1/3", "3333333333333333/10000000000000000", "wrong"), ("0", "5e-16", "wrong"),
        ("1e-30", "1.0000000000000002e-30", "noise"), ("1e-30", "3.0000000000000002e-30", "wrong"),
        ("0", "0.000", "exact"), ("1", "undefined", "wrong"),
    ],
)  # fmt: skip
def test_linear(true, printed, verdict):
    assert verdicts_of(f"likelihood: {printed}", model=one_state(true)) == [verdict]


@pytest.mark.parametrize(
    ("true", "scale", "printed", "verdict"),
    [
        ("1/8", "log2", "-3", "exact"), ("1/8", "log2", "−3.00", "exact"),
        ("1", "ln", "0", "exact"),
        ("0.001", "log10", "-3.0", "exact"), ("0.15", "log2", "-2.74", "rounded"),
        ("0.15", "log2", "-2.73", "close"), ("0.15", "log2", "-2.77", "wrong"),
        ("0.1", "log2", "-3.35", "wrong"), ("0", "ln", "−∞", "exact"), ("0", "ln", "-999", "wrong"),
        ("0.1", "ln", "-inf", "wrong"), ("0.1", "ln", "-2.3025850929940455", "noise"),
        ("0.1", "ln", "-2.3025850929945", "wrong"), ("1", "ln", "-2.2e-16", "noise"),
    ],
)  # fmt: skip
def test_logarithm(true, scale, printed, verdict):
    claim = f"{{likelihood: {printed}, scale: {scale}}}"
    assert verdicts_of(claim, model=one_state(true)) == [verdict]


def test_logarithms_as_parameters_are_exact_even_on_a_half():
    model = one_state("-1.25") + "scale: ln\n"
    claims = [f"likelihood: {printed}" for printed in ("-1.25", "-1.2", "-1.3", "-1.4")]
    assert verdicts_of(*claims, model=model) == ["exact", "rounded", "rounded", "wrong"]


@pytest.mark.parametrize(("printed", "verdict"), [("5e-16", "noise"), ("1e-12", "wrong")])
def test_noise_on_an_impossible_state(printed, verdict):
    model = MODEL.replace("[0.5, 0.5]", "[1, 0]")
    assert verdicts_of(f"{{smoothed: {printed}, t: 1, state: B}}", model=model) == [verdict]


@pytest.mark.parametrize(
    ("rows", "wrong"),
    [
        ("0.3 0.1 / 0.108 0.104 / 0.07056 0.01888", []),
        ("0.3 0.1 / 0.108 0.104 / 0.0706 0.0189", []),
        ("0.3 0.1 / 0.11 0.1 / 0.07 0.02", []),
        ("0.30000 0.10000 / 0.11 0.10 / 0.07056 0.01888", []),
        ("0.30000 0.10000 / 0.1 0.10400 / 0.07056 0.01888", ["0.1"]),
        ("0.30000 0.10000 / 0.11 0.10400 / 0.07056 0.01888", ["0.11"]),
        ("0.30000 0.10000 / 0.1 0.1 / 0.07056 0.01888", ["0.1", "0.1"]),
        ("0.3 0.1 / 0.1 0.104 / 0.07056 0.01888", ["0.1"]),
        ("0.3 0.1 / 0.108 0.104 / 0.07056 0", ["0"]),
    ],
)
def test_short_numbers_are_held_to_their_neighbours(rows, wrong):
    results = results_of(pasted("forward", rows.replace(" / ", "\n")))
    assert [result.printed for result in results if result.verdict == "wrong"] == wrong


def test_carried_from_printed_cells():
    # Truly 0.355458; by hand (0.32 x 0.85 + 0.30 x 0.35) x 0.95 = 0.35815.
    first = "{forward: [0.32, 0.30], t: 1}"
    assert verdicts_of(first, "{forward: 0.358, t: 2, state: A}", model=THIRDS)[2] == "carried"
    assert verdicts_of(first, "{forward: 0.359, t: 2, state: A}", model=THIRDS)[2] == "close"
    assert verdicts_of("{forward: 0.358, t: 2, state: A}", model=THIRDS) == ["wrong"]


@pytest.mark.parametrize(
    ("row", "verdicts"),
    [
        # Truly 0.316667, 0.355458 and 0.109125; the likelihood is 0.464583.
        ("0.3166, ?], [0.3554, 0.1091", ["truncated", "truncated", "rounded"]),
        ("0.3166, ?], [?, 0.1091", ["close", "rounded"]),  # one value is no habit
        ("0.3166, ?], [0.3554, 0.10913", ["close", "close", "rounded"]),  # one is rounded up
    ],
)
def test_cutting_off_must_be_the_habit_of_the_file(row, verdicts):
    assert verdicts_of(f"forward: [[{row}]]".replace("?", '"?"'), model=THIRDS) == verdicts


def test_carried_into_a_ratio_and_a_logarithm():
    claims = ["best_path_probability: 0.046", "likelihood: 0.089"]
    assert verdicts_of(*claims, "best_path_posterior: 0.5169")[2] == "carried"
    assert verdicts_of(*claims, "{likelihood: -2.419, scale: ln}")[2] == "carried"


def test_what_passes_by_default_and_with_strict_or_lenient():
    values = ["0.0894", "0.08944000000000001", "0.0893", "0.0800"]

    def failing(**options):
        return [results_of(f"likelihood: {value}", **options)[0].fails for value in values]

    assert failing(strict=True) == [False, True, True, True]
    assert failing() == [False, False, True, True]
    assert failing(lenient=True) == [False, False, False, True]


@pytest.mark.parametrize(
    ("printed", "expect", "fails"),
    [
        ("0.5", "wrong", False), ("0.08944", "wrong", True), ("0.5", "close", True),
        ("0.0893", "close", False), ("0.0893", "wrong", False), ("0.0893", "truncated", False),
        ("0.0893", "rounded", True),
    ],
)  # fmt: skip
def test_expect(printed, expect, fails):
    (result,) = results_of(f"{{likelihood: {printed}, expect: {expect}}}", strict=True)
    assert result.fails is fails


TIE = """\
layers: [[s], [a, b, c], [t]]
edges: [{s: {a: 2, b: 2, c: 1}}, {a: {t: 3}, b: {t: 3}, c: {t: 1}}]
"""


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("best_path: s b t", "exact"), ("best_path: s c t", "wrong"),
        ("posterior_path: s b t", "exact"), ("posterior_path: s c t", "wrong"),
        ("best_paths: [s b t, s a t]", "exact"), ("best_paths: [s b t]", "wrong"),
        ("best_paths: [s b t, s b t]", "wrong"), ("best_paths: [s b t, s c t]", "wrong"),
        ("top_paths: [s b t, s a t, s c t]", "exact"), ("top_paths: [s b t, s c t]", "wrong"),
        ("top_paths: [s b t, s b t]", "wrong"), ("{top_paths: [s b t], k: 2}", "wrong"),
        ("best_path_count: 2", "exact"), ("best_path_count: 1", "wrong"),
        ("{backpointer: b, t: 3, state: t}", "exact"),
        ("{backpointer: [a, b], t: 3, state: t}", "exact"),
        ("{backpointer: a/c, t: 3, state: t}", "wrong"),
        ("{backpointer: none, t: 3, state: t}", "wrong"),
        ("{backpointer: s, t: 1, state: s}", "wrong"), ("best_path: undefined", "wrong"),
    ],
)  # fmt: skip
def test_any_tied_answer_is_right(claim, verdict):
    assert verdicts_of(claim, model=TIE) == [verdict]


def test_a_tie_is_reported():
    assert results_of("best_path: s b t", model=TIE)[0].note == "2 paths tie for best"
    assert results_of("best_path: A A A")[0].note is None


def test_zero_evidence_has_no_posteriors_but_may_have_early_filters():
    model = MODEL.replace("[[0.6, 0.4], [0.2, 0.8]]", "[[1, 0], [1, 0]]")
    right = [
        "likelihood: 0",
        "smoothed: undefined",
        "best_path_count: 0",
        "best_path_probability: 0",
    ]
    right += ["best_path_probability: undefined", "filtered: [[0.5, 0.5], [undefined, ?], [?, ?]]"]
    assert set(verdicts_of(*right, model=model)) == {"exact"}
    wrong = ["best_path: A A A", "{smoothed: 0.5, t: 1, state: A}", "likelihood: undefined"]
    results = results_of(*wrong, model=model)
    assert [(r.verdict, r.correction) for r in results] == [
        ("wrong", "undefined"),
        ("wrong", "undefined"),
        ("wrong", "0"),
    ]
    assert "step 2" in results[0].note


@pytest.mark.parametrize(
    ("printed", "correction"),
    [("0.0899", "0.0894"), ("9.9e-2", "8.9e-2"), ("12%", "9%"), ("1/11", "559/6250")],
)
def test_correction_has_the_printed_digits(printed, correction):
    (result,) = results_of(f"likelihood: {printed}")
    assert (result.correction, result.exact) == (correction, "559/6250")


def test_formulas_are_checked_as_identities():
    model = "parameters: [p]\n" + MODEL.replace("[0.5, 0.5]", "[p, 1 - p]").replace("x y x", "x")
    claims = [
        "likelihood: (2p + 1)/5",
        "likelihood: 0.6p + 0.2(1-p)",
        "likelihood: 0.6p",
        "likelihood: 0.4",
    ]
    assert verdicts_of(*claims, model=model) == ["exact", "exact", "wrong", "wrong"]


def test_a_long_sequence_is_judged_through_balls():
    model = MODEL.replace("[[0.6, 0.4], [0.2, 0.8]]", "[[0.25, 0.75], [0.25, 0.75]]")
    model = model.replace("x y x", "x" * 20_000)
    claims = ["{likelihood: -40000, scale: log2}", "{likelihood: -40000.001, scale: log2}"]
    claims += [f"{{smoothed: {p}, t: 20000, state: A}}" for p in ("0.600", "0.601")]
    assert verdicts_of(*claims, model=model) == ["exact", "wrong", "rounded", "close"]
