"""The co-occurrences as N-Triples. They are most of a graph, so Arrow writes them, a block at a time."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from kg.index import Counts, Edges
from kg.iris import segment
from kg.sparse import rows_of, with_values
from kg.vocabulary import Vocabulary
from kg.weights import WEIGHT_DIGITS
from loaders.triples import Names

_EDGES_AT_ONCE = 50_000


def edge_count(edges: Edges, counts: Counts) -> int:
    return (edges.weights.astype(bool) + counts.cooccurrences.astype(bool)).nnz


def edge_triples(
    names: Names, vocabulary: Vocabulary, codes: Sequence[str], edges: Edges, counts: Counts
) -> Iterator[tuple[memoryview, int]]:
    """Pieces of text, each with its number of triples."""
    iris, classes = names.iris, pa.array([segment(code) for code in codes])
    strong_counts = with_values(edges.weights, counts.strong_counts)
    sizes = edges.weights.indptr.astype(np.int64) + counts.cooccurrences.indptr
    bounds = np.unique([*np.searchsorted(sizes, np.arange(0, sizes[-1], _EDGES_AT_ONCE)), len(sizes) - 1]).tolist()
    for start, stop in pairwise(bounds):
        weights, whole = edges.weights[start:stop], counts.cooccurrences[start:stop]
        union = weights.astype(bool) + whole.astype(bool)
        weight, counted = _aligned(weights, union), _aligned(whole, union)
        count = np.maximum(counted, _aligned(strong_counts[start:stop], union))
        paths = pa.array([term.path for term in vocabulary.at(list(range(start, stop)))]).take(rows_of(union))
        code = classes.take(union.indices)
        node = _join(f"<{iris.base}cooccurrence/", paths, "/", code, "> ")
        term = _join(f" <{iris.term('')}", paths, "> .\n")
        decimal = _join(
            _digits(weight // 10**WEIGHT_DIGITS),
            ".",
            pc.utf8_lpad(_digits(weight % 10**WEIGHT_DIGITS), WEIGHT_DIGITS, "0"),
        )
        lines = _join(
            *(node, f"{names['mk:class']} <{iris.concept('')}", code, "> .\n"),
            *(node, f'{names["mk:count"]} "', _digits(count), f'"^^{names["xsd:integer"]} .\n'),
            pc.if_else(counted > 0, _join(node, names["mk:term"], term), ""),
            pc.if_else(
                weight > 0,
                _join(
                    node,
                    names["mk:strongTerm"],
                    term,
                    node,
                    f'{names["mk:weight"]} "',
                    decimal,
                    f'"^^{names["xsd:decimal"]} .\n',
                ),
                "",
            ),
        )
        _, offsets, data = lines.buffers()
        yield (
            memoryview(data)[: np.frombuffer(offsets, np.int32)[len(lines)]],
            2 * union.nnz + whole.nnz + 2 * weights.nnz,
        )


def _aligned(matrix: csr_array, pattern: csr_array) -> np.ndarray:
    """The matrix's values at each cell of `pattern`, which has all of its cells."""
    return (matrix.astype(np.int64) + pattern.astype(np.int64)).data - 1


def _digits(numbers: np.ndarray) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def _join(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
