"""Unknown non-negative weights for z3, and running ordinary Python on them.

A weight is either 0 or has a real logarithm. Products then become sums and order is kept, so every
question about products and maxima is one of linear arithmetic, which z3 decides.
"""

import operator
from contextvars import ContextVar
from functools import cache, reduce

import z3

from exacthmm.core.engine.semirings import Semiring
from proofs.tools.weights import Weights

PATIENCE = 120_000  # milliseconds for one question


def _solver(*facts):
    solver = z3.Solver()
    solver.set(timeout=PATIENCE)
    solver.add(*facts)
    return solver


def _satisfiable(solver, *facts):
    answer = solver.check(*facts)
    if answer == z3.unknown:
        raise AssertionError(f"the solver gave up: {solver.reason_unknown()}")
    return answer == z3.sat


def prove(claim, given=()):
    """Fails unless `claim` holds whenever all of `given` do, and they can hold."""
    if not _satisfiable(_solver(*given)):
        raise AssertionError("the assumptions contradict each other")
    if _satisfiable(solver := _solver(*given, z3.Not(claim))):
        raise AssertionError(f"false where {solver.model()}")


class Weight:
    """A non-negative real. Comparing one in Python splits the run into cases: see `cases`."""

    def __init__(self, positive, log):
        self.positive = positive
        self.log = log

    @classmethod
    def named(cls, name):
        return cls(z3.Bool(f"{name} > 0"), z3.Real(f"log {name}"))

    def __mul__(self, other):
        return _times(_Same(self), _Same(other))

    __rmul__ = __mul__

    def __bool__(self):
        return _decide(self.positive)

    def __eq__(self, other):
        return _decide(equal(self, other))

    def __le__(self, other):
        return _decide(at_most(self, other))

    def __ge__(self, other):
        return _decide(at_most(other, self))

    def __lt__(self, other):
        return not self >= other

    def __gt__(self, other):
        return not self <= other

    __hash__ = object.__hash__


ZERO, ONE = (Weight(z3.BoolVal(positive), z3.RealVal(0)) for positive in (False, True))


class _Same:
    """Keys a cache by identity. Building z3's terms anew in every case is slow."""

    def __init__(self, weight):
        self.weight = weight if isinstance(weight, Weight) else {0: ZERO, 1: ONE}[weight]

    def __hash__(self):
        return id(self.weight)

    def __eq__(self, other):
        return self.weight is other.weight


@cache
def _times(left, right):
    a, b = left.weight, right.weight
    return Weight(z3.And(a.positive, b.positive), a.log + b.log)


@cache
def _at_most(left, right):
    a, b = left.weight, right.weight
    return z3.Implies(a.positive, z3.And(b.positive, a.log <= b.log))


@cache
def _equal(left, right):
    return z3.And(_at_most(left, right), _at_most(right, left))


def at_most(a, b):
    """The formula a <= b."""
    return _at_most(_Same(a), _Same(b))


def equal(a, b):
    """The formula a = b."""
    return _equal(_Same(a), _Same(b))


def _larger(a, b):
    second = at_most(a, b)
    return Weight(z3.If(second, b.positive, a.positive), z3.If(second, b.log, a.log))


# Max-product as one formula, without cases.
MAXIMUM = Semiring(ZERO, ONE, lambda weights: reduce(_larger, weights, ZERO), operator.mul)


def unknown_weights(widths):
    return Weights.unknown(widths, Weight.named)


def is_maximum(value, candidates):
    """The formula that no candidate exceeds `value`, and one attains it."""
    candidates = list(candidates)
    bounded = z3.And([at_most(candidate, value) for candidate in candidates])
    return z3.And(bounded, z3.Or([equal(candidate, value) for candidate in candidates]))


class _Search:
    """A depth-first walk over the outcomes of the comparisons that a function makes."""

    def __init__(self, given):
        self.solver = _solver(*given)
        self.choices = []  # (formula, outcome, whether the other outcome is still to come)
        self.position = 0

    def decide(self, formula):
        if self.position == len(self.choices):
            outcome = _satisfiable(self.solver, formula)
            self.choose(formula, outcome, outcome and _satisfiable(self.solver, z3.Not(formula)))
        asked, outcome, _ = self.choices[self.position]
        if not asked.eq(formula):
            raise AssertionError("the function does not repeat itself, so cases could be missed")
        self.position += 1
        return outcome

    def choose(self, formula, outcome, is_open):
        self.choices.append((formula, outcome, is_open))
        self.solver.push()
        self.solver.add(formula if outcome else z3.Not(formula))

    def next_case(self):
        self.position = 0
        while self.choices:
            formula, _, is_open = self.choices.pop()
            self.solver.pop()
            if is_open:
                self.choose(formula, False, False)
                return True
        return False


_search = ContextVar("search")


def _decide(formula):
    return _search.get().decide(formula)


def cases(claim, given=()):
    """Call `claim()` once for each way in which its comparisons of weights can come out.

    Fails unless the formula that it returns holds for all the weights that lead to that case.
    Together the cases cover all weights that satisfy `given`. Returns how many there were.
    """
    search, count = _Search(given), 0
    if not _satisfiable(search.solver):
        raise AssertionError("the assumptions contradict each other")
    token = _search.set(search)
    try:
        while not count or search.next_case():
            count += 1
            if _satisfiable(search.solver, z3.Not(claim())):
                raise AssertionError(f"false where {search.solver.model()}")
    finally:
        _search.reset(token)
    return count
