""" "Impossible" is said only where no case exists."""

from itertools import combinations_with_replacement

import pytest

from exacthmm.generate import PHENOMENA, ImpossibleError, NotFoundError, generate
from exacthmm.generate.candidates.drafts import draft_count, every_draft
from exacthmm.generate.impossibility import obstacle
from exacthmm.generate.request import Request
from tests.generate.by_definition import enumerated, every_case

FULL, ORDERED = "full", "left-to-right"
SMALL = [  # states, symbols, length, denominator, topology
    (1, 1, 3, 4, FULL),
    (1, 3, 3, 4, FULL),
    (1, 3, 2, 2, ORDERED),
    (2, 1, 2, 10, FULL),
    (2, 1, 4, 7, FULL),
    (2, 2, 1, 4, FULL),
    (2, 2, 2, 4, FULL),
    (2, 2, 3, 3, FULL),
    (2, 3, 1, 2, FULL),
    (2, 2, 1, 6, ORDERED),
    (2, 2, 2, 6, ORDERED),
    (2, 2, 3, 5, ORDERED),
    (3, 1, 1, 2, FULL),
    (3, 1, 2, 3, FULL),
    (3, 2, 2, 3, ORDERED),
]


def options_of(size):
    return dict(zip(("states", "symbols", "length", "denominator", "topology"), size, strict=True))


def existing(size):
    """The sets of phenomena that occur, of which only zero evidence counts as itself."""
    cases = every_case(*size[:4], left_to_right=size[4] == ORDERED)
    return {frozenset(enumerated(raw)) for raw in cases}


def can_be_met(wanted, found):
    wants_none = "zero-evidence" in wanted
    return any(set(wanted) <= shown and ("zero-evidence" in shown) == wants_none for shown in found)


@pytest.mark.parametrize("size", SMALL, ids=str)
def test_no_case_gets_past_an_obstacle(size):
    shape, found = Request.of((), **options_of(size)).shape, existing(size)
    for wanted in combinations_with_replacement(PHENOMENA, 2):
        assert not (obstacle(shape, wanted) and can_be_met(wanted, found)), wanted


@pytest.mark.parametrize("size", [(2, 2, 2, 2, FULL), (2, 1, 3, 4, FULL), (2, 2, 3, 3, ORDERED)])
def test_a_small_space_is_decided_either_way(size):
    found = existing(size)
    for wanted in [*zip(PHENOMENA), ("tie", "greedy-fails"), ("modes-differ", "unreachable")]:
        if can_be_met(wanted, found):
            assert generate(wanted, **options_of(size)).phenomena == wanted
        else:
            with pytest.raises(ImpossibleError):
                generate(wanted, **options_of(size))


@pytest.mark.parametrize("size", [(2, 3, 2, 3, FULL), (3, 2, 2, 2, ORDERED)])
def test_trying_every_draft_misses_none(size):
    shape = Request.of((), **options_of(size)).shape
    drafts = [(draft.rows, draft.sequences[0]) for draft in every_draft(shape)]
    cases = every_case(*size[:4], left_to_right=size[4] == ORDERED)
    assert set(drafts) == {(tuple(raw.rows), raw.observations) for raw in cases}
    assert len(drafts) == len(set(drafts)) == draft_count(shape)


def test_the_least_length_for_underflow_is_sharp():
    assert float(10**-324) == 0 < float(10**-322)  # 162 and 161 steps of 1/10 x 1/10
    with pytest.raises(ImpossibleError, match="at least 162"):
        generate("underflow", length=161)
    assert obstacle(Request.of((), length=162).shape, ["underflow"]) is None


def test_end_weights_lift_the_obstacles_of_plain_models():
    with pytest.raises(ImpossibleError, match="length of at least 2"):
        generate("filter-differs", length=1)
    run = generate("filter-differs", exposes="final-ignored", length=1).run.enumerate()
    filtered, smoothed = run.filtered()[0], run.smoothed()[0]
    assert filtered.index(max(filtered)) != smoothed.index(max(smoothed))


def test_giving_up_is_not_called_impossible():
    with pytest.raises(NotFoundError) as raised:
        generate(where=lambda run: False)
    assert "may exist" in str(raised.value)
    assert "impossible" not in str(raised.value)


def test_a_mistake_that_stays_hidden_is_named():
    with pytest.raises(NotFoundError, match="exposes nan-from-zero"):
        generate("all-positive", exposes="nan-from-zero max-for-sum")
