"""Sorts failed checks into distinct faults, each with a cause and a small example."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from exacthmm.core import tracked
from exacthmm.oracle.cases.case import EXTREME
from exacthmm.oracle.conventions import Conventions
from exacthmm.oracle.diagnosis.causes import Cause, diagnose
from exacthmm.oracle.judging.checks import ABOUT_VALUES, Check
from exacthmm.oracle.judging.instance import Instance
from exacthmm.oracle.targets.target import Target

_RETRIED = 6  # checks of each operation, under another convention
_PLAINLY_WRONG = ("wrong", "suboptimal", "impossible")
_STAND_IN = -1e8  # a logarithm below this is no accident


@dataclass(frozen=True)
class Fault:
    """`declaration` would cure the failures. With `needs_history`, the example passes alone."""

    failures: Sequence[Check]
    example: Check
    cause: Cause | None = None
    declaration: str | None = None
    needs_history: bool = False

    @property
    def operations(self) -> list[str]:
        return list(dict.fromkeys(check.operation.name for check in self.failures))

    @property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(check.group for check in self.failures))


def distinct_faults(
    target: Target, failures: Sequence[Check], passes: Sequence[Check]
) -> list[Fault]:
    """Failures count as one fault if they share a cause, a raising line, or their cases."""
    merged: dict[Hashable, Fault] = {}
    for name in target.greeting.operations:
        own, right = ([c for c in each if c.operation.name == name] for each in (failures, passes))
        for fault in _of_one_operation(own, right):
            if fault.cause is None:
                fault = replace(fault, cause=_named_elsewhere(fault, merged.values()))
            first = merged.setdefault(key := _identity(fault), fault)
            if first is not fault:
                merged[key] = replace(first, failures=[*first.failures, *fault.failures])
    faults = tracked(merged.values(), len(merged), "shrinking")
    return [_worked_out(target, fault, passes) for fault in faults]


def _of_one_operation(failures: Sequence[Check], passes: Sequence[Check]) -> Iterator[Fault]:
    families: dict[str, list[Check]] = {}
    for check in failures:
        families.setdefault(_family(check), []).append(check)
    clusters = _split(families.pop("values", []))
    earlier: Cause | None = None
    for cluster in filter(None, [families.pop("shape", []), *clusters, *families.values()]):
        example = min(cluster, key=_preference)
        cause = earlier if earlier and earlier.explains(example) else diagnose(cluster, passes)
        earlier = earlier or cause
        if cause is not None:
            example = next(filter(cause.explains, sorted(cluster, key=_preference)), example)
        yield Fault(cluster, example, cause)


def _named_elsewhere(fault: Fault, others: Iterable[Fault]) -> Cause | None:
    """Evidence too thin to name a cause may still fit one that another operation has shown."""
    telling = sorted(fault.failures, key=_preference)[:_RETRIED]
    causes = (other.cause for other in others if other.cause is not None)
    return next((cause for cause in causes if all(map(cause.explains, telling))), None)


def _split(failures: list[Check]) -> list[list[Check]]:
    """One cluster if even a case without zeros is wrong; otherwise one for each symptom."""
    ordinary = [check for check in failures if check.group not in EXTREME]
    if any(c.verdict in _PLAINLY_WRONG and not c.instance.case.has_zeros for c in ordinary):
        return [failures]
    symptoms = sorted({check.verdict for check in ordinary} - set(_PLAINLY_WRONG))
    clusters = [[check for check in failures if check.verdict == each] for each in symptoms]
    return [*clusters, [check for check in failures if check.verdict not in symptoms]]


def _family(check: Check) -> str:
    if check.verdict in ABOUT_VALUES:
        return "values"
    return check.reply.message.partition(":")[0] if check.verdict == "exception" else check.verdict


def _preference(check: Check) -> tuple[bool | int, ...]:
    """A plainly wrong answer to an ordinary case teaches the most."""
    case = check.instance.case
    odd = check.verdict not in _PLAINLY_WRONG
    return case.group in ("wide", *EXTREME), odd, case.has_zeros, case.group == "ties", case.work


def _identity(fault: Fault) -> Hashable:
    if fault.cause is not None:
        return fault.cause.id
    places = [line for line in fault.example.reply.traceback.splitlines() if "File " in line]
    if fault.example.verdict == "exception" and places:
        return _family(fault.example), places[-1]
    return _family(fault.example), *(check.instance.case.id for check in fault.failures)


def _worked_out(target: Target, fault: Fault, passes: Sequence[Check]) -> Fault:
    from exacthmm.oracle.diagnosis.shrinking import shrink  # Hypothesis is slow to import

    cause, first = fault.cause, fault.example
    if cause is not None and not cause.explains(first):
        cause = None  # then it cannot guide the shrinking

    def is_alike(check: Check) -> bool:
        return _family(check) == _family(first) and (cause is None or cause.explains(check))

    fault = replace(fault, example=shrink(target, first, is_alike))
    if first.verdict in ("crash", "timeout"):
        return fault
    if declaration := _missing_declaration(target, fault, passes):
        return replace(fault, declaration=declaration)
    if fault.cause is not None:
        return fault
    target.forget()
    alone = target.check(first.operation, fault.example.instance)
    return replace(fault, example=first, needs_history=True) if alone.ok else fault


def _missing_declaration(target: Target, fault: Fault, passes: Sequence[Check]) -> str | None:
    """One that cures the failures that we try again, and spoils none of the passes."""
    example = fault.example
    alternatives = list(example.instance.conventions.alternatives())
    if fault.cause is None or fault.cause.lacks != "precision":
        # A wider tolerance hides any small error, whatever its cause.
        alternatives = [each for each in alternatives if each[0] != "dtype"]
    if isinstance(got := example.judgement.got, float) and -1e308 < got < _STAND_IN:
        alternatives.append(("log_zero", got))
    retried = [example]
    for name in target.greeting.operations:
        for checks in (fault.failures, passes):
            own = [c for c in checks if c.operation.name == name and c.group not in EXTREME]
            own = [check for check in own if check.instance.case.is_small]
            retried += own[:: len(own) // _RETRIED + 1]
    for name, value in alternatives:
        if all(_passes_with(target, check, name, value) for check in retried):
            return target.declaration(name, value)
    return None


def _passes_with(target: Target, check: Check, name: str, value: object) -> bool:
    conventions: Conventions = replace(check.instance.conventions, **{name: value})  # type: ignore[arg-type]
    case = check.instance.case
    if case.transitions is not None and not conventions.time_varying:
        return True
    return target.check(check.operation, Instance(case, conventions)).ok
