"""Numbers, trellises, models and learning. Nothing here reads or writes.

The names below are those that the rest of the package uses most.
"""

from exacthmm.core.engine.arithmetic import Value
from exacthmm.core.engine.computation import Digits, Form
from exacthmm.core.inputs.labels import Label, Labels, path_text, split
from exacthmm.core.models.markov.hmm import HMM, Run
from exacthmm.core.models.markov.reestimation import PARTS, Parameters, Training
from exacthmm.core.models.runner import TableFormula, Values
from exacthmm.core.models.trellis import NamedPath, Trellis
from exacthmm.core.numbers.irrational import Irrational, power
from exacthmm.core.numbers.printed import Printed
from exacthmm.core.numbers.rationals import exact_text
from exacthmm.core.numbers.reals import SCALES, Enclosed, Real, Scale, compare, is_zero
from exacthmm.core.numbers.rounding import Rounding, approximate
from exacthmm.core.problem import Problem, Query
from exacthmm.core.progress import tracked

__all__ = [
    "HMM", "PARTS", "SCALES", "Digits", "Enclosed", "Form", "Irrational", "Label", "Labels",
    "NamedPath", "Parameters", "Printed", "Problem", "Query", "Real", "Rounding", "Run", "Scale",
    "TableFormula", "Training", "Trellis", "Value", "Values", "approximate", "compare",
    "exact_text", "is_zero", "path_text", "power", "split", "tracked",
]  # fmt: skip
