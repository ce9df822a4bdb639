"""NLTK's HiddenMarkovModelTagger."""

from typing import Any

import nltk
from nltk.probability import DictionaryConditionalProbDist, DictionaryProbDist
from nltk.tag.hmm import HiddenMarkovModelTagger, HiddenMarkovModelTrainer
from numpy.typing import NDArray

Array = NDArray[Any]

NAME = f"nltk {nltk.__version__}"
LOG_BASE = 2
LOG_ZERO = -1e300
DTYPE = {"best_path": "float32"}
KEEPS_INITIAL = True


def build(initial: Array, transition: Array, emission: Array) -> Any:
    def distribution(row: Array) -> Any:
        return DictionaryProbDist(dict(enumerate(row.tolist())))

    def conditional(rows: Array) -> Any:
        return DictionaryConditionalProbDist(dict(enumerate(map(distribution, rows))))

    states, symbols = map(range, emission.shape)
    return HiddenMarkovModelTagger(
        symbols, states, conditional(transition), conditional(emission), distribution(initial)
    )


def untagged(observations: Array) -> Any:
    return [(symbol, None) for symbol in observations.tolist()]


def log_likelihood(initial: Array, transition: Array, emission: Array, observations: Array) -> Any:
    return build(initial, transition, emission).log_probability(untagged(observations))


def best_path(initial: Array, transition: Array, emission: Array, observations: Array) -> Any:
    return build(initial, transition, emission).best_path(observations.tolist())


def reestimate(initial: Array, transition: Array, emission: Array, sequences: list[Array]) -> Any:
    model = HiddenMarkovModelTrainer().train_unsupervised(
        [*map(untagged, sequences)], model=build(initial, transition, emission), max_iterations=1
    )
    states, symbols = map(range, emission.shape)
    # The tagger has no public way to read its parameters.
    return (
        [model._priors.prob(state) for state in states],
        [[model._transitions[state].prob(to) for to in states] for state in states],
        [[model._outputs[state].prob(symbol) for symbol in symbols] for state in states],
    )
