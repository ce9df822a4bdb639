"""Rounded at every step, the worksheet gives -2.6 for a forward cell whose literal value rounds to
-2.7.

Method: the recurrence, with each sum's logarithm rounded to one certified decimal.
Covers: one model, K = 3 and T = 4.
"""

from decimal import Decimal
from fractions import Fraction

from exacthmm import HMM
from exacthmm.core.engine import recurrence
from exacthmm.core.engine.semirings import SUM_PRODUCT
from exacthmm.core.numbers.irrational import power
from exacthmm.core.numbers.rounding import Rounding
from proofs.tools.worksheet import LOGS, NAMES, OBSERVED, decimals

written = Rounding(places=1, scale="ln")

# Products of one-decimal logarithms need no rounding; only sums do.
ON_PAPER = SUM_PRODUCT._replace(total=lambda terms: power("ln", Fraction(written(sum(terms)))))


def test_rounding_is_carried_into_later_cells():
    run = HMM(**NAMES, **LOGS, scale="ln").observe(OBSERVED)

    # 1. The forward table.
    forward = [list(map(written, column)) for _, column in recurrence.sweep(ON_PAPER, run.chain)]
    assert forward == decimals(
        "-2.3 -1.3 -1.8", "-3.2 -2.2 -2.0", "-3.8 -2.9 -2.6", "-3.6 -4.9 -3.3"
    )

    # 2. It parts from the literal reading, rounded once, in just one cell.
    assert run.forward(scale="ln", places=1) == [
        *forward[:2],
        *decimals("-3.8 -2.9 -2.7"),
        forward[3],
    ]

    # 3. The backward table.
    mirror = run.chain.reversed()
    backward = [list(map(written, column)) for column, _ in recurrence.sweep(ON_PAPER, mirror)][
        ::-1
    ]
    assert backward == decimals("-2.2 -1.9 -2.1", "-1.5 -1.3 -1.4", "-0.6 -0.8 -0.7", "0 0 0")

    # 4. Either table gives ln P(y) = -2.6, and A is the most probable state on day 1.
    assert written(recurrence.total(ON_PAPER, run.chain)) == Decimal("-2.6")
    assert written(recurrence.total(ON_PAPER, mirror)) == Decimal("-2.6")
    h, a, o = (f + b for f, b in zip(forward[0], backward[0], strict=True))
    assert a > max(h, o)
