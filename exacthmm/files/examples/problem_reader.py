"""Builds the model and trellises that the keys of an example file describe."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from exacthmm.core import HMM, Labels, Problem, Scale, Training, Trellis, split
from exacthmm.core.inputs.hmm_parameters import is_stationary
from exacthmm.core.inputs.labels import Where
from exacthmm.core.inputs.silent_states import emitters, listed_as_silent
from exacthmm.core.models.markov.profile import Profile
from exacthmm.errors import InputError, one_of
from exacthmm.files.examples import parameters as forms
from exacthmm.files.examples.ctc import alignments_of
from exacthmm.files.examples.keys import HMM_KEYS, KEYS, TRELLIS_KEYS
from exacthmm.files.examples.sequences import as_pasted, names_node
from exacthmm.files.notation.vocabulary import Vocabulary
from exacthmm.files.stored import Stored
from exacthmm.files.tables.headings import Margin
from exacthmm.files.tables.large import large_table
from exacthmm.files.yaml_tree import Entries, Items, Node, Text, bare

_OF_A_PROFILE = ("alignment", "threshold", "pseudocount", "added_to")
_REPLACED_BY_A_PROFILE = (
    "states", "initial", "prior", "transition", "emission", "final", "silent", "gaussian",
    "poisson",
)  # fmt: skip


class ProblemReader:
    """Reads `keys`, and gives any error from the core the line of the entry that caused it."""

    def __init__(self, keys: Entries, file: str) -> None:
        self.keys = keys
        self.stored = Stored(file)
        self.labels: list[Labels] = []
        self.parameters: Sequence[str] = ()
        self.values = {
            name: key.kind.read(keys[name], name) for name, key in KEYS.items() if name in keys
        }
        self.scale: Scale = self.values.get("scale", "linear")

    def problem(self) -> Problem:
        with self.locating():
            self.stored.read_into(self.keys)
            if "parameters" in self.keys:
                from exacthmm.files.notation.formulas import checked_names

                self.parameters = self._names("parameters", "parameter").names
                with self.locating("parameters"):
                    checked_names(self.parameters)
            if "ctc" in self.keys:
                return self._ctc()
            return self._trellis() if any(key in self.keys for key in TRELLIS_KEYS) else self._hmm()

    @contextmanager
    def locating(self, *default: object) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if error.line is None:
                error.line = self._line(error.where or default)
            self.stored.locate(error)
            raise

    def _line(self, where: Where) -> int:
        if where and where[0] in self.stored.arrays:
            return self.stored.lines[str(where[0])]
        node: Any = self.keys
        line = self.keys.line
        for depth, part in enumerate(where):
            if isinstance(node, Entries):
                names = [part]
                if isinstance(part, int) and where[0] not in ("known", "ctc"):
                    lists = [labels.names for labels in self.labels[:: 1 if depth < 2 else -1]]
                    names = [each[part] for each in lists if part < len(each)]
                if (key := next(filter(None, map(node.key, names)), None)) is None:
                    break
                node, line = node[key], key.line
            elif isinstance(node, Items) and isinstance(part, int) and part < len(node):
                node = node[part]
                line = node.line
        return line

    def _trellis(self) -> Problem:
        keys = self.keys
        for key in HMM_KEYS:
            if key in keys:
                raise InputError(f"a bare trellis has no `{key}`; remove it, or `layers`", (key,))
        if "layers" not in keys:
            raise InputError("`edges` needs `layers`: the vertices, layer by layer", ("edges",))
        weights = {key: self._weights(key) for key in ("initial", "final", "evidence")}
        edges = self._weights("edges") or []
        return Problem.of(Trellis(bare(keys["layers"]), edges=edges, scale=self.scale, **weights))

    def _ctc(self) -> Problem:
        others = {*HMM_KEYS, *TRELLIS_KEYS, "initial", "final", "evidence"} - {"symbols"}
        for key in sorted(others & self.keys.keys()):
            raise InputError(f"a CTC model has no `{key}`; remove it", (key,))
        symbols = self._names("symbols", "symbol") if "symbols" in self.keys else None
        weights_of = partial(forms.weights_of, parameters=self.parameters)
        options = {"scale": self.scale, "stochastic": self.values.get("stochastic", True)}
        return Problem.of(alignments_of(self.keys["ctc"], symbols, weights_of, **options))

    def _hmm(self) -> Problem:
        keys = self.keys
        if "profile" in keys:
            model: HMM = self._profile()
        elif "paths" in keys and not {"transition", "initial", "prior"} & keys.keys():
            model = HMM.uniform(self._names("states", "state").names, bare(keys.get("symbols")))
        else:
            model = self._model()
        self.labels = [model.state_labels, model.symbol_labels]
        paths = self._paths()
        options = {k: self.values[k] for k in ("update", "pseudocount", "unvisited") if k in keys}
        with self.locating("pseudocount"):
            training = Training(**options)
        return Problem(self._runs(model, paths), model, training, paths)

    def _profile(self) -> Profile:
        node = self.keys["profile"]
        for key in _REPLACED_BY_A_PROFILE:
            if key in self.keys:
                raise InputError(f"a profile makes its own `{key}`; remove it", (key,))
        settings = bare(node) if isinstance(node, Entries) else {"alignment": bare(node)}
        given = {
            one_of(_OF_A_PROFILE, "key", key.lower(), "profile", key): value
            for key, value in settings.items()
        }
        if "alignment" not in given:
            raise InputError("`profile` needs an `alignment`; list its rows", ("profile",))
        symbols = bare(names_node(self.keys["symbols"])) if "symbols" in self.keys else None
        return Profile(**given, symbols=symbols)

    def _model(self) -> HMM:
        keys = self.keys
        if "transition" not in (*keys, *self.stored.arrays) and "transitions" in keys:
            first = keys["transitions"][0] if isinstance(keys["transitions"], Items) else None
            if not first or (isinstance(first, Items) and isinstance(first[0], Text)):
                message = "write `transition` for one matrix; `transitions` lists one a step"
                raise InputError(message, ("transitions",))
            keys[Text.at("transition", first.line)] = first
        orientation = self.values.get("orientation", "rows")
        for key in {"transition", "emission"} & keys.keys():
            keys[key] = as_pasted(keys[key])
        states, symbols = self._declared("states", "transition", None), None
        if states is not None:
            symbols = self._declared("symbols", "emission", states)
            self.labels = [states, symbols or states]
            orientation = self._read_tables(states, symbols, orientation)
        return HMM(
            **{
                key: self._weights(key)
                for key in ("initial", "prior", "transition", "emission", "final")
            },
            states=states.names if states else None,
            symbols=symbols.names if symbols else bare(keys.get("symbols")),
            orientation=orientation,
            scale=self.scale,
            stochastic=self.values.get("stochastic", True),
            silent=self._silent(states),
            **{
                key: forms.density_parts(keys[key])
                for key in ("gaussian", "poisson")
                if key in keys
            },
        )

    def _silent(self, states: Labels | None) -> Any:
        node = self.keys.get("silent")
        return node and bare(names_node(node, states.texts if states else ()))

    def _declared(self, key: str, table: str, states: Labels | None) -> Labels | None:
        """The states or symbols: as listed, or as the matrix names or counts them."""
        kind, node = key[:-1], self.keys.get(table)
        if key in self.keys:
            return self._names(key, kind)
        if states is None and table in self.stored.arrays:
            return Labels(range(len(self.stored.arrays[table])), kind, (table,))
        if isinstance(node, Text) and forms.is_table(node):
            return Labels(forms.headings_of(node, states), kind, (table,))
        if states is None and isinstance(node, Entries | Items):
            return Labels(
                bare(list(node)) if isinstance(node, Entries) else range(len(node)), kind, (table,)
            )
        return None

    def _read_tables(self, states: Labels, symbols: Labels | None, orientation: str) -> str:
        """Replace pasted tables by mappings. Gives the orientation that is still to be applied."""
        keys, by_columns = self.keys, orientation == "columns"
        for key, columns in (("transition", states), ("emission", symbols)):
            if (node := keys.get(key)) is None or columns is None:
                continue
            if not isinstance(node, Text) or not forms.is_table(node):
                if key == "transition" or not by_columns:
                    keys[key] = forms.rows_node(node, columns)
                if (
                    key == "transition"
                    and not by_columns
                    and (ends := forms.without_ends(keys[key], states))
                ):
                    self._adopt("final", ends, key)
                continue
            large = large_table(node) if self.scale == "linear" and not by_columns else None
            if rows := large and large.rows(states, columns):
                self.stored.arrays[key], self.stored.lines[key] = rows, keys.pop(key).line
                continue
            axes = "state", "to" if key == "transition" else "symbol"
            with self.locating(key):
                labelled: Any = forms.labelled_node(node, axes, Vocabulary(states, symbols))
                parts = (
                    {None: labelled}
                    if labelled
                    else self._matrix_nodes(key, states, columns, by_columns)
                )
            table = parts.pop(None)
            keys[key] = _flipped(table) if by_columns else table
            for margin, vector in parts.items():
                self._adopt("initial" if margin is Margin.START else "final", vector, key)
        for key in ("initial", "prior", "final"):
            if key in keys and not is_stationary(keys[key]):
                with self.locating(key):
                    keys[key] = forms.vector_node(keys[key], states)
        return orientation

    def _matrix_nodes(
        self, key: str, states: Labels, columns: Labels, by_columns: bool
    ) -> dict[Margin | None, Entries]:
        """Emissions may be only for the states that emit, also where no label says so."""
        table: Any = self.keys[key]
        try:
            return forms.matrix_nodes(table, states, columns, by_columns)
        except InputError:
            silent = listed_as_silent(self._silent(states), states)
            for names in emitters(states, silent) if key == "emission" else ():
                with suppress(InputError):
                    return forms.matrix_nodes(table, Labels(names, "state"), columns, by_columns)
            raise

    def _adopt(self, key: str, vector: Entries, table: str) -> None:
        if table != "transition":
            raise InputError("only `transition` may have a start row or an end column", (table,))
        if key in self.keys:
            raise InputError(f"`{key}` is also given by the transition table; remove one", (key,))
        self.keys[Text.at(key, next(iter(vector)).line)] = vector

    def _runs(self, model: HMM, paths: tuple[Any, ...] | None) -> tuple[Trellis, ...]:
        keys = self.keys
        extras = {key: self._weights(key) for key in ("evidence", "transitions") if key in keys}
        if "known" in keys:
            extras["known"] = bare(keys["known"])
        if "sequences" in keys:
            for key in ("observations", *extras):
                if key in keys or key in self.stored.arrays:
                    raise InputError(f"`sequences` cannot go with `{key}`; remove one", (key,))
            sequences = _one_a_line(keys["sequences"])
            if model.densities and not isinstance(keys["sequences"], Entries):
                sequences = [forms.measurements(each) for each in sequences]
            return model.observe_all(sequences)
        if "observations" in self.stored.arrays:
            return (model.observe(self.stored.arrays["observations"], **extras),)
        if "observations" in keys or extras:
            observations = keys.get("observations")
            if observations and model.densities:
                return (model.observe(forms.measurements(observations), **extras),)
            listed = observations and names_node(observations, model.symbol_labels.texts)
            return (model.observe(bare(listed), **extras),)
        return model.observe_all(paths) if paths and "symbols" not in keys else ()

    def _paths(self) -> tuple[Any, ...] | None:
        if "paths" not in self.keys:
            return None
        return tuple(_one_a_line(self.keys["paths"]))

    def _weights(self, key: str) -> Any:
        if key in self.stored.arrays:
            return self.stored.arrays[key]
        node = self.keys.get(key)
        if key == "initial" and is_stationary(node):
            return node
        return None if node is None else forms.weights_of(node, self.parameters)

    def _names(self, key: str, kind: str) -> Labels:
        if key not in self.keys:
            raise InputError(f"`{key}` is missing; list them")
        node = names_node(self.keys[key])
        names = split(node) if isinstance(node, Text) else bare(node)
        if isinstance(names, list):
            names = [name.strip() if isinstance(name, str) else name for name in names]
        return Labels(names, kind, (key,))


def _one_a_line(node: Node) -> Any:
    if isinstance(node, Text):
        return [line for line in node.splitlines() if line.strip()]
    return bare(node)


def _flipped(table: Entries) -> Entries:
    flipped = Entries()
    for row, cells in table.items():
        for column, cell in cells.items():
            flipped.setdefault(column, Entries())[row] = cell
    return flipped
