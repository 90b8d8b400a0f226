"""From counted terms to weighted edges and published counts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from kg.index import Counts, Edges
from kg.schemes import Scheme
from kg.sparse import keeping, rows_of, with_values
from kg.terms import COUNTED_KINDS, kinds_of
from kg.weights import edge_weights, inverse_document_frequency, is_frequent, strengths
from loaders.counting import Counted
from loaders.inheritance import inherited_labels

_VALUES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Training:
    """The documents that a graph, or a trial graph with some held out, learns from."""

    strengths: csr_array
    by_term: csr_array
    """The transpose of `strengths`."""
    labels: csr_array
    """Only classes that can be assigned, with the inherited ones."""
    captions: csr_array
    """Strengths, classes by terms."""
    idf: np.ndarray


def row_blocks(matrix: csr_array, values: int = _VALUES_AT_ONCE) -> Iterator[slice]:
    """Runs of rows that are small enough to work on at once."""
    cuts = np.searchsorted(matrix.indptr, np.arange(values, matrix.nnz, values))
    bounds = np.unique([0, *cuts, matrix.shape[0]]).tolist()
    return map(slice, bounds, bounds[1:])


def training_set(counted: Counted, scheme: Scheme, documents: np.ndarray | None = None) -> Training:
    """`documents` are the rows to learn from, by default all. The others leave no trace, not even in the idf."""
    frequencies = counted.frequencies if documents is None else counted.frequencies[documents]
    stated = counted.labels if documents is None else counted.labels[documents]
    hashes, size = counted.hashes, frequencies.shape[0]
    document_counts = np.zeros(len(hashes), np.int32)
    np.add.at(document_counts, frequencies.indices, np.int32(1))
    known = is_frequent(hashes, document_counts, counted.frequencies.shape[0])
    known[counted.captions.indices] = True
    idf = inverse_document_frequency(document_counts, size) * known
    vectors = vstack([strengths(frequencies[block], idf, hashes) for block in row_blocks(frequencies)], format="csr")
    del frequencies
    captions = strengths(counted.captions, idf, hashes)
    labels = training_labels(scheme, stated, vectors, captions)
    return Training(vectors, vectors.T.tocsr(), labels, captions, idf)


def weigh(counted: Counted, training: Training, scheme: Scheme) -> Edges:
    by_term, labels = training.by_term, training.labels
    caption_terms, sizes = training.captions.T.tocsr(), labels.sum(axis=0)
    blocks = [edge_weights(by_term[b], labels, caption_terms[b], counted.cited[b], sizes) for b in row_blocks(by_term)]
    weights = vstack(blocks, format="csr").astype(np.float64)
    concepts = scheme.concepts.values()
    used = np.bincount(counted.labels.indices, minlength=len(concepts)) > 0
    current = np.array([concept.assignable and concept.current for concept in concepts])
    added = np.array([concept.new for concept in concepts])
    numbers = {code: number for number, code in enumerate(scheme.concepts)}
    return Edges(
        hashes=counted.hashes,
        idf=training.idf,
        weights=weights,
        top_weights=weights.max(axis=1).toarray().astype(np.float32),
        suggested=np.stack([current, (current & ~added) | (used & _assignable(scheme))]),
        ancestors=np.array([[numbers[scheme.at_level(code, level)] for code in numbers] for level in (1, 2)], np.int32),
    )


def training_labels(scheme: Scheme, stated: csr_array, vectors: csr_array, captions: csr_array) -> csr_array:
    labels = keeping(stated, _assignable(scheme)[stated.indices]) + inherited_labels(scheme, stated, vectors, captions)
    return with_values(labels, np.ones(labels.nnz, np.float32))


def published_counts(counted: Counted, training: Training, weights: csr_array) -> Counts:
    labels = counted.labels.astype(np.int32)
    counted_in_full = np.isin(kinds_of(counted.hashes), COUNTED_KINDS)
    whole, strong = [], []
    for block in row_blocks(training.by_term):
        having = training.by_term[block]
        counts = with_values(having, np.ones(having.nnz, np.int32)) @ labels
        counts.sort_indices()
        whole.append(keeping(counts, counted_in_full[block][rows_of(counts)]))
        # One more than the count keeps the edges that have none, so the values line up with the weights.
        edges = with_values(weights[block], np.ones(weights[block].nnz, np.int32))
        strong.append((counts.multiply(edges) + edges).data - 1)
    companions = (labels.T @ labels).tocsr()
    return Counts(
        cooccurrences=vstack(whole, format="csr"),
        strong_counts=np.concatenate(strong),
        term_documents=np.diff(training.by_term.indptr),
        class_documents=np.bincount(labels.indices, minlength=labels.shape[1]),
        companions=keeping(companions, companions.indices != rows_of(companions)),
    )


def _assignable(scheme: Scheme) -> np.ndarray:
    return np.array([concept.assignable for concept in scheme.concepts.values()])
