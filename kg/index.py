"""The graph's numbers as arrays: a cache for batches, and what the `full` ranker knows beyond the edges.

Terms are numbered in the order of their hashes, and classes in the order of their IRIs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kg.documents import Document
from kg.terms import extract
from kg.weights import frequencies, locate, strengths


@dataclass(frozen=True)
class Edges:
    """What the `graph` ranker needs."""

    hashes: np.ndarray
    idf: np.ndarray
    weights: csr_array
    """Terms by classes, as `kg.weights.edge_weights` gives them."""
    top_weights: np.ndarray
    """The greatest of each term's weights."""
    suggested: np.ndarray
    """Two masks of classes: those that may be suggested by default, and with `all_codes`."""
    ancestors: np.ndarray
    """Each class's ancestor at level 1, and at level 2."""

    def strengths(self, documents: Sequence[Document]) -> csr_array:
        occurrences = extract(documents)
        counted = frequencies(occurrences, locate(self.hashes, occurrences.hashes), len(self.hashes))
        return strengths(counted, self.idf, self.hashes)


@dataclass(frozen=True)
class Counts:
    """The published counts, to which neither captions nor retired codes add."""

    cooccurrences: csr_array
    """Terms by classes, whole for keywords and references and empty for other terms."""
    strong_counts: np.ndarray
    """The count of each edge in `Edges.weights`."""
    term_documents: np.ndarray
    class_documents: np.ndarray
    companions: csr_array
    """Classes by classes: the documents that have both."""


@dataclass(frozen=True)
class Knowledge:
    """The sources of the `full` ranker's signals."""

    captions: csr_array
    """Classes by terms."""
    centroids: csr_array
    """Terms by classes: the leading terms of each class's mean document."""
    companions: csr_array
    """Classes by classes: the share of the first's documents that have the second too."""
    class_traits: np.ndarray
    years: np.ndarray
    trends: np.ndarray
    """By year and class: the logarithm of how much more than usual it was used. The last row, zero, is for no year."""
    postings: csr_array
    """Terms by examples: the examples in which each term is strongest."""
    examples: csr_array
    """The documents that a new one is compared with, by terms. The last row is empty, for padding."""
    example_labels: csr_array
    example_embeddings: np.ndarray
    """Of unit length."""
    example_rows: np.ndarray
    """Each example's row in the table of documents."""
    embedding_rows: np.ndarray
    """Each term's row in `term_embeddings`. Row 0 is zero, for the terms that have none."""
    term_embeddings: np.ndarray
    class_embeddings: np.ndarray
    class_biases: np.ndarray


@dataclass(frozen=True)
class Reranker:
    """Small networks, stacked along the first axis, whose mean output is the log-odds that a class is right."""

    means: np.ndarray
    scales: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    """Features are held within the range that fitting saw."""
    first_weights: np.ndarray
    first_biases: np.ndarray
    second_weights: np.ndarray
    second_biases: np.ndarray
    last_weights: np.ndarray
    last_biases: np.ndarray
    fitted_profiles: np.ndarray
    """Whether there were documents to fit on for each kind of input."""


@dataclass(frozen=True)
class Trust:
    """How the `graph` and `full` rankers did on the held-out documents. Their axis has `graph` first."""

    graph_calibration: np.ndarray
    level_calibration: np.ndarray
    """By ranker and level."""
    profiles: np.ndarray
    """The kind of input of each held-out document."""
    first_confidence: np.ndarray
    """By ranker, `all_codes`, level and document."""
    first_right: np.ndarray
    recall_curves: np.ndarray
    """By ranker, `all_codes`, profile and the share of confidence that a list holds."""
