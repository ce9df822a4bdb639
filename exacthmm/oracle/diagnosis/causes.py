"""Names the likely cause of one operation's failures. A name never changes a verdict."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from exacthmm.mistakes import CATALOGUE, Mistake
from exacthmm.mistakes.mistake import Variant
from exacthmm.mistakes.symptoms import Symptoms
from exacthmm.oracle.bounds import UNIT_ROUNDOFF
from exacthmm.oracle.cases.case import EXTREME
from exacthmm.oracle.diagnosis.predicting import predicts
from exacthmm.oracle.judging.checks import Check

# A mistake is tried on so many failures and passes, and may miss this share of them: the wrong
# computation has ties and empty rows of its own, which the implementation may settle differently.
_FAILURES, _PASSES = (8, 1 / 4), (20, 1 / 10)


@dataclass(frozen=True)
class Cause:
    """A mistake of the catalogue, and a test of whether another failure has the same cause."""

    mistake: Mistake
    explains: Callable[[Check], bool]

    @property
    def id(self) -> str:
        return self.mistake.id

    @property
    def lacks(self) -> str | None:
        return self.mistake.signs.lacks if self.mistake.signs else None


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
    # Near ties differ only in their gap, so the true mistake must reproduce every one of them.
    allowed = 0 if groups == {"ties"} else int(len(wrong) * _FAILURES[1])
    for mistake in (each for each in CATALOGUE.values() if each.in_code and wrong):
        for variant in (*mistake.variants, *mistake.in_programs):
            if (missed := _misses(variant, wrong, allowed)) > allowed:
                continue
            if _misses(variant, right, most) <= most:
                found = Cause(mistake, partial(_explains, variant))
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
    telling = set(map(id, _most_telling(failures, _FAILURES[0])))
    seen = [_symptoms(check, id(check) in telling) for check in failures]
    known = sorted((m.signs, m) for m in CATALOGUE.values() if m.signs)
    found = next(((signs, m) for signs, m in known if signs.show(seen, len(passes))), None)
    return found and Cause(found[1], lambda check: found[0].fit(_symptoms(check)))


def _symptoms(check: Check, is_telling: bool = False) -> Symptoms:
    instance, judgement, dtype = check.instance, check.judgement, check.instance.conventions.dtype
    return Symptoms(
        "recursion" if "RecursionError" in check.reply.message else check.verdict,
        check.group,
        check.group in EXTREME,
        is_telling,
        judgement.got,
        judgement.error,
        judgement.tolerance * UNIT_ROUNDOFF["float32"] / UNIT_ROUNDOFF[dtype],
        _is_proportional(check),
        [reference.best_score for reference in instance.references],
        -math.log(np.finfo(dtype).tiny),
        instance.case.has_zeros,
        min(np.min(each, where=each > 0, initial=1) for each in instance.floats.values()),
    )


def _is_proportional(check: Check) -> bool:
    judgement = check.judgement
    if check.verdict != "wrong" or check.operation.kind not in ("posterior", "model"):
        return False
    got, expected = (np.atleast_2d(each) for each in (judgement.got, judgement.expected))
    got, expected = (each.reshape(len(each), -1) for each in (got, expected))
    with np.errstate(all="ignore"):
        shares = got / got.sum(axis=1, keepdims=True)
    return bool(np.abs(shares - expected).max() <= judgement.tolerance)
