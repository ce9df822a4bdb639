"""Reads and checks the layers of a bare trellis."""

from itertools import pairwise

from exacthmm import limits
from exacthmm.core.engine.chain import ONE, Chain, Matrix, Vector
from exacthmm.core.inputs.labels import Labels, as_list, require_steps
from exacthmm.core.inputs.weights import Listed, WeightReader
from exacthmm.core.pooled import Pooled
from exacthmm.errors import InputError


def read_layers(given: Listed) -> list[Labels]:
    """Layers that are given as one object share their labels, and so their vectors and edges."""
    layers = as_list(given, ("layers",))
    require_steps(len(layers), ("layers",))
    read: dict[int, Labels] = {}
    for step, names in enumerate(layers):
        if id(names) not in read:
            read[id(names)] = Labels(names, "state", ("layers", step))
            limits.require(len(read[id(names)]), limits.STATES, "the number of states")
    return [read[id(names)] for names in layers]


def read_chain(
    reader: WeightReader, labels: list[Labels],
    initial: Listed | None, edges: Listed, evidence: Listed | None, final: Listed | None,
) -> Chain:  # fmt: skip
    edges = as_list(edges, ("edges",))
    if len(edges) != len(labels) - 1:
        raise InputError(
            f"{len(labels)} layers need {len(labels) - 1} sets of edges, but `edges` has "
            f"{len(edges)}; give one for each pair of neighbouring layers",
            ("edges",),
        )
    rows = [None] * len(labels) if evidence is None else as_list(evidence, ("evidence",))
    if len(rows) != len(labels):
        raise InputError("`evidence` needs one row for each layer", ("evidence",))
    ones = {layer: Vector([ONE] * len(layer)) for layer in set(labels)}

    def vector(given: object, layer: Labels, *where: object) -> Vector:
        return ones[layer] if given is None else Vector(reader.vector(given, layer, where))

    read: dict[tuple[int, Labels, Labels], Matrix] = {}
    keys = [(id(given), *pair) for given, pair in zip(edges, pairwise(labels), strict=True)]
    for step, key in enumerate(keys):
        if key not in read:
            read[key] = Matrix.from_rows(reader.matrix(edges[step], *key[1:], ("edges", step)))
    return Chain(
        vector(initial, labels[0], "initial"),
        Pooled.of(map(read.__getitem__, keys)),
        Pooled.of(vector(rows[t], layer, "evidence", t) for t, layer in enumerate(labels)),
        vector(final, labels[-1], "final"),
    )
