"""Seeds, variants, predicates, names, and how pleasant a case is to work by hand."""

from collections import Counter
from fractions import Fraction

import pytest

from exacthmm import InputError, TooLargeError
from exacthmm.files.loading import load, parse
from exacthmm.generate import NotFoundError, generate, generate_variants
from exacthmm.generate.candidates.drafts import every_draft
from exacthmm.generate.random_choices import RandomChoices
from exacthmm.generate.request import Request
from exacthmm.quantities import QUANTITIES
from exacthmm.verify import verify_example
from tests.generate.by_definition import Raw, enumerated


def test_a_seed_gives_the_same_case_on_every_python():
    document = generate("modes-impossible tie", seed=7).document()
    assert document["initial"] == ["0.6", "0.1", "0.3"]
    assert document["transition"] == [
        ["0.1", "0.6", "0.3"],
        ["0.5", "0", "0.5"],
        ["0.2", "0.6", "0.2"],
    ]
    assert document["observations"] == ["y", "x", "y", "y"]


def test_seeds_differ():
    assert len({generate(seed=seed).model for seed in range(-3, 4)}) == 7


def test_splits_are_uniform():
    chance = RandomChoices(0)
    counts = Counter(tuple(chance.split(5, 3)) for _ in range(6000))
    assert all(sum(split) == 5 and min(split) > 0 for split in counts)
    assert len(counts) == 6
    assert all(880 < count < 1120 for count in counts.values())  # four standard deviations


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", ["unique-best", "modes-differ", "greedy-fails", "tie"])
def test_a_case_suits_work_by_hand(name, seed):
    case = generate(name, seed=seed)
    raw = Raw.of(case.document())
    assert all(0 < value < 1 for row in raw.rows for value in row)
    assert len(set(map(tuple, raw.transition))) == len(set(map(tuple, raw.emission))) == 3
    assert set(raw.observations) == {0, 1}
    assert len(raw.best_paths()) == 1 + (name == "tie")
    second, first = sorted(set(raw.paths().values()))[-2:]
    assert f"{float(first):.1e}" != f"{float(second):.1e}"
    for column in case.run.enumerate().smoothed():
        second, first = sorted(column)[-2:]
        assert round(first, 2) > round(second, 2)


@pytest.mark.parametrize("seed", range(3))
def test_zero_evidence_is_not_just_a_symbol_that_nothing_emits(seed):
    raw = Raw.of(generate("zero-evidence", seed=seed).document())
    assert all(map(any, zip(*raw.emission, strict=True)))
    assert any(raw.paths(3).values())


def test_variants_are_more_than_relabellings_even_in_a_cramped_space():
    cases = generate_variants(12, "unique-best", states=2, length=2, denominator=3)
    raws = [Raw.of(case.document()) for case in cases]
    assert len({raw.canonical() for raw in raws}) == 12
    assert all("unique-best" in enumerated(raw) for raw in raws)


def test_relabellings_share_a_fingerprint():
    prints = {}
    for draft in every_draft(Request.of((), states=2, length=2, denominator=2).shape):
        raw = Raw(draft.rows[0], draft.transition, draft.emission, draft.sequences[0])
        assert prints.setdefault(raw.canonical(), draft.fingerprint()) == draft.fingerprint()


def test_more_variants_leave_the_first_ones_alone():
    three, two = generate_variants(3, "tie"), generate_variants(2, "tie")
    assert [case.model for case in three[:2]] == [case.model for case in two]
    assert two[0].model == generate("tie").model


def test_too_many_variants():
    with pytest.raises(NotFoundError, match="only 1 of 2"):
        generate_variants(2, states=1, symbols=1)


def test_a_predicate_of_the_caller():
    def visits_every_state(run):
        return len(set(run.best_path())) == 3 and run.best_path_posterior() > Fraction(1, 2)

    raw = Raw.of(generate("greedy-fails", where=visits_every_state).document())
    (best,) = raw.best_paths()
    assert len(set(best)) == 3
    assert 2 * raw.weight(best) > sum(raw.paths().values())
    assert "greedy-fails" in enumerated(raw)


def test_a_predicate_may_want_what_is_usually_avoided():
    case = generate(where=lambda run: 1 in run.model.transition[0] and run.best_path_count() > 2)
    assert 1 in case.model.transition[0]
    assert len(Raw.of(case.document()).best_paths()) > 2


@pytest.mark.parametrize("suffix", ["yaml", "json"])
@pytest.mark.parametrize(
    "names", [["<b>", "a_b&c", "x|y"], ["=1+1", "no", "null"], ["very wet", "0.10", "é: #"]]
)
def test_names_survive_the_file(names, suffix, tmp_path):
    generate("tie", states=names, symbols=names[:2]).save(tmp_path / f"case.{suffix}")
    example = load(tmp_path / f"case.{suffix}")
    assert list(example.problem.model.states) == names
    assert verify_example(example, strict=True).ok


@pytest.mark.parametrize("phenomenon", ["tie", "zero-evidence"])
@pytest.mark.parametrize("name", QUANTITIES)
def test_a_quantity_is_claimed_rightly_or_refused(name, phenomenon):
    try:
        case = generate(phenomenon, show=name, states=2, length=3, seed=1)
    except InputError as error:
        assert "cannot claim" in str(error)
    else:
        assert [next(iter(claim)) for claim in case.claims] == [name]
        assert verify_example(parse(case.text()), strict=True).ok


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"phenomena": "ties"}, "did you mean 'tie'"),
        ({"exposes": "no-tracback"}, "did you mean 'no-traceback'"),
        ({"topology": "left-right"}, "did you mean 'left-to-right'"),
        ({"show": "forwards"}, "did you mean 'forward'"),
        ({"states": 0}, "at least 1"),
        ({"states": 2.5}, "must be a list"),
        ({"states": "A,A"}, "named twice"),
        ({"symbols": "x,?"}, "cannot be named"),
        ({"length": 0}, "at least 1"),
        ({"denominator": 1}, "at least 2"),
        ({"effort": 0}, "at least 1"),
    ],
)
def test_unusable_requests(options, message):
    with pytest.raises(InputError, match=message):
        generate(**options)


@pytest.mark.parametrize(
    "options",
    [{"states": 10**9}, {"length": 10**9}, {"denominator": 10**30}, {"states": 60, "length": 9000}],
)
def test_requests_past_the_limits(options):
    with pytest.raises(TooLargeError):
        generate(**options)


def test_a_misspelt_option_is_not_ignored():
    with pytest.raises(TypeError, match="lenght"):
        generate(lenght=3)
