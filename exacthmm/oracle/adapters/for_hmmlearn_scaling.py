"""hmmlearn's CategoricalHMM with `implementation="scaling"`, which does not affect Viterbi."""

from functools import partial

import for_hmmlearn as default  # type: ignore[import-not-found]

NAME = default.NAME

log_likelihood = partial(default.log_likelihood, mode="scaling")
smoothed = partial(default.smoothed, mode="scaling")
reestimate = partial(default.reestimate, mode="scaling")
