"""Names the likely cause of one operation's failures. A name never changes a verdict."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median

import numpy as np

from exacthmm.mistakes import CATALOGUE
from exacthmm.mistakes.mistake import Variant
from exacthmm.oracle.bounds import UNIT_ROUNDOFF
from exacthmm.oracle.cases.case import EXTREME
from exacthmm.oracle.diagnosis.predicting import predicts
from exacthmm.oracle.judging.checks import Check

# A mistake is tried on so many failures and passes, and may miss this share of them: the wrong
# computation has ties and empty rows of its own, which the implementation may settle differently.
_FAILURES, _PASSES = (8, 1 / 4), (20, 1 / 10)
_LARGEST_FLOOR = 1e-5


@dataclass(frozen=True)
class Cause:
    """An id of the catalogue, and a test of whether another failure has the same cause."""

    id: str
    explains: Callable[[Check], bool]


def diagnose(failures: Sequence[Check], passes: Sequence[Check]) -> Cause | None:
    """The mistake that reproduces the wrong answers and the right ones, or else fits the signs."""
    return _reproduced(failures, passes) or _by_symptoms(failures, passes)


def _reproduced(failures: Sequence[Check], passes: Sequence[Check]) -> Cause | None:
    wrong = _most_telling(failures, _FAILURES[0])
    passes = [check for check in passes if check.verdict == "right"]
    right = _most_telling(passes, _PASSES[0])
    if len(groups := {check.group for check in failures} - set(EXTREME)) == 1:
        # The passes next to the failures are the ones that tell similar mistakes apart.
        right += [c for c in passes if c.group in groups and c.instance.case.is_small]
    most = min(int(len(right) * _PASSES[1]), int(len(failures) * _FAILURES[1]))
    found: Cause | None = None
    # Near ties are all alike, so a mistake that misses one of them has the wrong threshold.
    allowed = 0 if groups == {"ties"} else int(len(wrong) * _FAILURES[1])
    for mistake in (each for each in CATALOGUE.values() if each.in_code and wrong):
        for variant in (*mistake.variants, *mistake.in_programs):
            if (missed := _misses(variant, wrong, allowed)) > allowed:
                continue
            if _misses(variant, right, most) <= most:
                found = Cause(mistake.id, partial(_explains, variant))
                if not missed:
                    return found
                allowed = missed - 1
    return found


def _explains(variant: Variant, check: Check) -> bool:
    return check.instance.case.is_small and predicts(variant, check)


def _most_telling(checks: Iterable[Check], count: int) -> list[Check]:
    """Small cases with room for mistakes to differ, and without zeros and ties if possible."""

    def blurring(check: Check) -> tuple[bool, ...]:
        case = check.instance.case
        return (
            case.group in EXTREME,
            case.has_zeros or case.group == "ties",
            min(case.states, case.symbols) < 2,
            case.steps < 3,
        )

    return sorted((check for check in checks if check.instance.case.is_small), key=blurring)[:count]


def _misses(variant: Variant, checks: Sequence[Check], most: int) -> int:
    """Counting stops once there are more than `most`."""
    missed = 0
    for check in checks:
        missed += not predicts(variant, check)
        if missed > most:
            break
    return missed


def _by_symptoms(failures: Sequence[Check], passes: Sequence[Check]) -> Cause | None:
    """Floating-point mistakes come in too many forms to reproduce, but each has its signs."""
    ordinary = [check for check in failures if check.group not in EXTREME]
    if all(map(_underflows, failures)) and any(check.group == "range" for check in failures):
        return Cause("underflow", _underflows)
    if not ordinary:
        return None
    if all(map(_is_nan_among_zeros, ordinary)):
        return Cause("nan-from-zero", _is_nan_among_zeros)
    # A posterior for an impossible sequence says little alone, but much beside slight errors.
    verdicts = {check.verdict for check in ordinary}
    is_suggested = any(map(_is_floor, ordinary)) or verdicts >= {"zero-evidence", "wrong"}
    if is_suggested and all(map(_could_be_floor, failures)):
        return Cause("zero-floored", _could_be_floor)
    single = [check for check in ordinary if _is_single_rounding(check)]
    rest = [check for check in ordinary if not _is_single_rounding(check)]
    if len(single) > len(passes) and all(map(_underflows_single, rest)):
        errors = [check.judgement.error for check in single]
        if median(errors) > UNIT_ROUNDOFF["float32"] / 32:
            return Cause("single-precision", _is_single_rounding)
    telling = _most_telling(failures, _FAILURES[0])
    if telling and all(map(_is_proportional, telling)):
        return Cause("unnormalized", _is_proportional)
    return None


def _underflows(check: Check, dtype: str | None = None) -> bool:
    """Whether the weight of the best path is outside the range of normal floats."""
    if check.verdict in ("shape", "timeout", "crash") or "RecursionError" in check.reply.message:
        return False
    limit = -math.log(np.finfo(dtype or check.instance.conventions.dtype).tiny)
    return any(limit < abs(each.best_score) < math.inf for each in check.instance.references)


def _underflows_single(check: Check) -> bool:
    return _underflows(check, "float32")


def _is_proportional(check: Check) -> bool:
    """Whether each step or row would be right if it were divided by its sum."""
    judgement = check.judgement
    if check.verdict != "wrong" or check.operation.kind not in ("posterior", "model"):
        return False
    got, expected = (np.atleast_2d(each) for each in (judgement.got, judgement.expected))
    got, expected = (each.reshape(len(each), -1) for each in (got, expected))
    with np.errstate(all="ignore"):
        shares = got / got.sum(axis=1, keepdims=True)
    return bool(np.abs(shares - expected).max() <= judgement.tolerance)


def _is_nan_among_zeros(check: Check) -> bool:
    return check.verdict == "nan" and check.instance.case.has_zeros


def _is_floor(check: Check) -> bool:
    """A tiny positive weight where 0 is due, or an impossible path for a very unlikely one."""
    if check.verdict == "impossible":
        return _could_be_floor(check)
    got = check.judgement.got
    return check.verdict == "zero-evidence" and isinstance(got, float) and _is_tiny(got)


def _could_be_floor(check: Check) -> bool:
    case, judgement = check.instance.case, check.judgement
    if check.verdict == "zero-evidence":
        return not isinstance(judgement.got, float) or _is_tiny(judgement.got)
    if check.verdict in ("wrong", "suboptimal") and judgement.error < 1e3 * _LARGEST_FLOOR:
        return True
    unlikely = any(_is_tiny(each.best_score) for each in check.instance.references)
    # Raising the zeros cannot make one possible path beat another.
    weights = (w for row in case.rows() for w in row if w or check.verdict != "suboptimal")
    smallest = min(weights, default=0)
    return check.verdict != "nan" and smallest < _LARGEST_FLOOR and unlikely


def _is_tiny(logarithm: float) -> bool:
    return logarithm < math.log(_LARGEST_FLOOR)


def _is_single_rounding(check: Check) -> bool:
    judgement = check.judgement
    widening = UNIT_ROUNDOFF["float32"] / UNIT_ROUNDOFF[check.instance.conventions.dtype]
    return (
        check.verdict in ("wrong", "suboptimal")
        and judgement.error <= widening * judgement.tolerance
    )
