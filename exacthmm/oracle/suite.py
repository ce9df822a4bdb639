"""Runs the cases on a target, and gathers what came of them."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from exacthmm.core import tracked
from exacthmm.errors import InputError, unknown
from exacthmm.oracle.cases import fixed_cases, random_cases
from exacthmm.oracle.cases.case import GROUPS, CheckCase
from exacthmm.oracle.conventions import Conventions
from exacthmm.oracle.diagnosis.faults import Fault, distinct_faults
from exacthmm.oracle.judging.checks import Check
from exacthmm.oracle.judging.instance import Instance
from exacthmm.oracle.known import Known
from exacthmm.oracle.operations import OPERATIONS, Operation
from exacthmm.oracle.targets.target import Target

BUDGET = 100  # random cases
# An operation is left alone after so many: for the rest of the run, and for the rest of a group.
_MOST_TIMEOUTS, _MOST_CRASHES = 2, 2


@dataclass(frozen=True)
class Selection:
    """Which groups and operations run, and which random cases."""

    groups: Sequence[str] = GROUPS
    operations: Sequence[str] = tuple(OPERATIONS)
    seed: int = 0
    budget: int = BUDGET

    @classmethod
    def of(
        cls, only: Iterable[str] = (), skip: Iterable[str] = (), seed: int = 0, budget: int = BUDGET
    ) -> "Selection":
        """From names of groups and operations, each of which may be several with commas."""
        wanted, unwanted = _names(only), _names(skip)
        unwanted |= {name for name, each in OPERATIONS.items() if each.home in unwanted}

        def chosen(names: Iterable[str]) -> list[str]:
            listed = [name for name in names if name in wanted] or names
            return [name for name in listed if name not in unwanted]

        return cls(chosen(GROUPS), chosen(OPERATIONS), seed, budget)

    def cases(self) -> list[CheckCase]:
        """Group by group, so that the quick ones come first."""
        cases = [*fixed_cases(self.groups), *random_cases(self.seed, self.budget, self.groups)]
        return sorted(cases, key=lambda case: GROUPS.index(case.group))


@dataclass(frozen=True)
class SuiteResult:
    """`excused` are known failures, and `stale` the entries that no longer excuse any."""

    target: Target
    selection: Selection
    checks: Sequence[Check]
    faults: Sequence[Fault] = ()
    excused: Sequence[Check] = ()
    stale: Sequence[Known] = ()
    abandoned: Counter[str] = field(default_factory=Counter)  # calls not made, by operation
    seconds: float = 0.0

    @property
    def ok(self) -> bool:
        judged = any(check.verdict != "unjudged" for check in self.checks)
        return judged and not self.faults and not self.stale

    @property
    def zero_evidence_choices(self) -> dict[str, list[str]]:
        """Each acceptable answer to an impossible sequence, with the operations that gave it."""
        choices: dict[str, dict[str, None]] = {}
        for check in self.checks:
            if check.verdict == "undefined":
                choices.setdefault(check.judgement.detail, {})[check.operation.name] = None
        return {choice: list(names) for choice, names in choices.items()}

    @property
    def cells(self) -> dict[tuple[str, str], list[Check]]:
        """The checks of each operation and group, in the order of both."""
        cells: dict[tuple[str, str], list[Check]] = {
            (name, group): [] for name in self.target.greeting.operations for group in GROUPS
        }
        for each in self.checks:
            cells[each.operation.name, each.group].append(each)
        return {cell: checks for cell, checks in cells.items() if checks}


def check(
    target: Target, selection: Selection | None = None, known: Sequence[Known] = ()
) -> SuiteResult:
    """Run the selected cases on a target that is open, then name and shrink each fault."""
    started, selection = time.perf_counter(), selection or Selection()
    abandoned: Counter[str] = Counter()
    checks = list(_checks(target, selection, abandoned))
    excused: list[Check] = []
    failures: list[Check] = []
    for each in (each for each in checks if not each.ok):
        (excused if any(entry.excuses(each) for entry in known) else failures).append(each)
    stale = [
        entry
        for entry in known
        if _was_tried(entry, selection, checks) and not any(map(entry.excuses, excused))
    ]
    faults = distinct_faults(target, failures, [each for each in checks if each.ok])
    seconds = time.perf_counter() - started
    return SuiteResult(target, selection, checks, faults, excused, stale, abandoned, seconds)


def _checks(target: Target, selection: Selection, abandoned: Counter[str]) -> Iterator[Check]:
    operations = [OPERATIONS[n] for n in target.greeting.operations if n in selection.operations]
    deaths: Counter[tuple[str, ...]] = Counter()
    cases = selection.cases()
    for case in tracked(cases, len(cases), "checking"):
        instances: dict[Conventions, Instance] = {}
        for operation in operations:
            conventions = target.greeting.conventions.of(operation.name)
            if not operation.takes(case, conventions):
                continue
            hangs, crashes = (operation.name,), (operation.name, case.group)
            if deaths[hangs] >= _MOST_TIMEOUTS or deaths[crashes] >= _MOST_CRASHES:
                abandoned[operation.name] += 1
                continue
            if conventions not in instances:
                instances[conventions] = Instance(case, conventions)
            done = _checked(target, operation, instances[conventions])
            deaths[hangs] += done.verdict == "timeout"
            deaths[crashes] += done.verdict == "crash"
            yield done


def _checked(target: Target, operation: Operation, instance: Instance) -> Check:
    """Large answers are dropped once judged, since only small ones help to name a cause."""
    done = target.check(operation, instance)
    return done if instance.case.is_small else replace(done, reply=replace(done.reply, result=None))


def _was_tried(entry: Known, selection: Selection, checks: Sequence[Check]) -> bool:
    """An entry cannot be stale if the failure that it means may lie in what was skipped."""
    every_group = entry.group or entry.case or len(selection.groups) == len(GROUPS)
    every_operation = entry.quantity or len(selection.operations) == len(OPERATIONS)
    return bool(every_group and every_operation) and any(map(entry.covers, checks))


def _names(given: Iterable[str]) -> set[str]:
    listed = [given] if isinstance(given, str) else given
    names = {name.strip() for text in listed for name in text.split(",")}
    for name in sorted(names - {*GROUPS, *OPERATIONS}):
        raise InputError(unknown("group or operation", name, [*GROUPS, *OPERATIONS]))
    return names
