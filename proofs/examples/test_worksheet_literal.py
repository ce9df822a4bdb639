"""With its logarithms taken literally, the worksheet's likelihood is a polynomial in e^(-1/10), and
three paths tie.

Method: polynomial identity; certified digits.
Covers: one model, K = 3 and T = 4.
"""

from decimal import Decimal
from fractions import Fraction as F
from itertools import product

import sympy

from exacthmm import HMM
from exacthmm.core.numbers.irrational import power
from proofs.tools.worksheet import LOGS, NAMES, OBSERVED, decimals

x = sympy.Symbol("x")


def in_x(logs):
    return x ** int(-10 * F(logs)) if isinstance(logs, str) else [in_x(each) for each in logs]


def test_the_likelihood_is_a_polynomial():
    run = HMM(**NAMES, **LOGS, scale="ln").observe(OBSERVED)

    # 1. With x = e^(-1/10), every weight is a power of x, and so is each of the 81 paths.
    powers = {part: in_x(logs) for part, logs in LOGS.items()}
    symbolic = HMM(**NAMES, **powers, stochastic=False).observe(OBSERVED)
    paths = {path: symbolic.path_probability(path) for path in product("HAO", repeat=4)}
    likelihood = sympy.Poly(symbolic.likelihood(), x)
    assert likelihood.as_expr() == sum(paths.values())
    assert likelihood(1) == 81

    # 2. At that x, the polynomial is exactly the likelihood of the logarithms.
    terms = [int(count) * power("ln", F(-n, 10)) for (n,), count in likelihood.terms()]
    assert run.likelihood() == sum(terms)
    assert run.likelihood(scale="ln", digits=6) == Decimal("-2.64263")

    # 3. Since x < 1, the lowest power is the heaviest. Three paths have it.
    assert likelihood.terms()[-1] == ((53,), 3)
    tied = {path for path, weight in paths.items() if weight == x**53}
    assert set(run.best_paths()) == tied == {tuple("AOOO"), tuple("AAOO"), tuple("AAAO")}

    # 4. The answers to the worksheet's questions.
    assert run.forward(scale="ln", digits=6)[2:] == decimals(
        "-3.77225 -2.87827 -2.65355", "-3.59926 -4.92997 -3.30762"
    )
    assert run.backward(scale="ln", digits=6)[:3] == decimals(
        "-2.21664 -1.9253 -2.0871", "-1.51396 -1.3103 -1.42183", "-0.602227 -0.845809 -0.71487"
    )
    assert paths[tuple("AOOH")] == x**55
    assert run.path_posterior("A O O H", digits=6) == Decimal("0.0574195")
    assert run.modes()[0] == ("A",)
    assert run.smoothed(t=1, state="A", digits=6) == Decimal("0.558402")
