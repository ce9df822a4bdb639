"""Sums over paths in hardware floats stay within their stated relative error.

A value is "within e" if it lies between 1 - e and 1 / (1 - e) times the truth. Assumes IEEE 754
rounding to nearest, a matrix product that adds products in some order, and no underflow, which the
code prevents. Every value is then a sum of non-negative terms with a known count of roundings.

Method: induction and z3.
Covers: all non-negative weights, every K and every length, while the error is under 1/10.
"""

import z3

from exacthmm.core.engine.fast import hardware
from proofs.tools.smt import prove

x, y, true_x, true_y, e, f, d = z3.Reals("x y true_x true_y e f d")
SMALL = z3.And(e >= 0, f >= 0, e + f <= z3.Q(1, 10), true_x >= 0, true_y >= 0)


def within(computed, truth, error):
    return z3.And(computed >= (1 - error) * truth, computed * (1 - error) <= truth)


def test_errors_add_in_products_and_do_not_grow_in_sums():
    # 1. One rounding multiplies by 1 + d, with |d| at most the roundoff e.
    prove(within(1 + d, 1, e), given=[z3.And(SMALL, -e <= d, d <= e)])
    # 2. So does a factor of any other origin: a second operand, or the seam between two lanes.
    prove(within(x * y, 1, e + f), given=[SMALL, within(x, 1, e), within(y, 1, f)])
    # 3. Nothing cancels.
    prove(
        within(x + y, true_x + true_y, e),
        given=[SMALL, within(x, true_x, e), within(y, true_y, e)],
    )


def test_the_count_of_roundings_covers_every_step():
    states, steps, so_far = z3.Ints("K T so_far")
    # Reading a weight is at most two roundings. A step reads the evidence and multiplies by it,
    # then reads a transition, multiplies, and makes at most K - 1 additions.
    one_step = 2 + 1 + 2 + 1 + (states - 1)
    prove(hardware.roundings(0, states) >= 2, given=[states >= 1])
    prove(
        so_far + one_step <= hardware.roundings(steps + 1, states),
        given=[z3.And(states >= 1, steps >= 0), so_far <= hardware.roundings(steps, states)],
    )


def test_a_share_under_lower_evidence_is_off_by_no_more_than_the_total():
    # Raising evidence raises every path, so a part gains no more than the whole does.
    part, whole, true_part, true_whole, lacking = z3.Reals("part whole PART WHOLE lacking")
    lower, upper = hardware.around_share(part / whole, 0, lacking)
    prove(
        z3.And(lower <= true_part / true_whole, true_part / true_whole <= upper),
        given=[
            z3.And(part >= 0, part <= whole, whole > 0, true_whole <= whole * (1 + lacking)),
            z3.And(part <= true_part, true_part - part <= true_whole - whole),
        ],
    )


def test_the_radii_enclose_a_total_and_a_share():
    total, share = hardware.TOTAL_RADIUS, hardware.SHARE_RADIUS
    prove(
        z3.And(x * (1 - total * e) <= 1, x * (1 + total * e) >= 1), given=[SMALL, within(x, 1, e)]
    )
    # A share is x / y. Half of e is left for rounding the two bounds themselves.
    spare = (share - z3.Q(1, 2)) * e
    prove(
        z3.And(x * (1 - spare) <= y, x * (1 + spare) >= y),
        given=[SMALL, within(x, 1, e), within(y, 1, e)],
    )
