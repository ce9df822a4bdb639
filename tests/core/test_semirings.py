"""The laws that the recurrence relies on, for every semiring."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from exacthmm.core.engine.semirings import MAX_PRODUCT, REACHABILITY, SUM_PRODUCT, top_k
from tests.strategies import weights

rankings = st.lists(weights.filter(bool), max_size=3).map(
    lambda values: [(value, ()) for value in sorted(values, reverse=True)]
)


@pytest.mark.parametrize(
    ("semiring", "elements", "meaning"),
    [
        (SUM_PRODUCT, weights, lambda x: x),
        (MAX_PRODUCT, weights, lambda x: x),
        (REACHABILITY, st.booleans(), lambda x: x),
        (top_k(3), rankings, lambda ranking: [weight for weight, _ in ranking]),
    ],
    ids=["sum", "max", "reachability", "top 3"],
)
@given(st.data())
def test_laws(semiring, elements, meaning, data):
    a, b, c = (data.draw(elements) for _ in range(3))
    zero, one, total, times = semiring
    laws = [
        (total([]), zero),
        (total([a, zero]), a),
        (total([a, b]), total([b, a])),
        (total([total([a, b]), c]), total([a, total([b, c])])),
        (times(a, one), a),
        (times(one, a), a),
        (times(a, zero), zero),
        (times(times(a, b), c), times(a, times(b, c))),
        (times(total([a, b]), c), total([times(a, c), times(b, c)])),
        (times(a, total([b, c])), total([times(a, b), times(a, c)])),
    ]
    assert [meaning(left) for left, _ in laws] == [meaning(right) for _, right in laws]
