"""What the `full` ranker measures for each candidate class of a document."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kg.index import Edges, Knowledge
from kg.sparse import from_columns, padded_columns, paired_products, row_sums, strongest
from kg.terms import Kind, kinds_of

CANDIDATES = 80
NEIGHBOURS = 50
_SEARCH_TERMS = 30
_LEADERS = 8
_TINY = np.float32(1e-12)

SIGNALS = {
    # name: (the kind of evidence that it is shown as, the value below which it hardly differs from none)
    "graph": ("terms", 0.003),
    "learnt": ("terms", 0.0003),
    "centroid": ("terms", 0.01),
    "caption": ("caption", 0.02),
    "same words": ("similar", 0.01),
    "similar": ("similar", 0.01),
    "most similar": ("similar", 0.01),
    "companion": ("companion", 0.003),
    "parent": ("branch", 0.01),
    "top class": ("branch", 0.01),
}
_FLOORS = np.array([floor for _, floor in SIGNALS.values()], np.float32)
SOURCES = np.array([source for source, _ in SIGNALS.values()] * 2 + ["terms"])
"""The kind of evidence behind each of the first features: each signal's logarithm, its share of the best, and the
raw output of the learnt model. The remaining features describe the class and the document, and are no evidence."""
NO_EVIDENCE = np.concatenate([np.log(_FLOORS), np.zeros(len(SIGNALS) + 1, np.float32)])
FEATURE_COUNT = len(SOURCES) + 8


@dataclass(frozen=True)
class Compared:
    """A batch of documents beside the examples that resemble them."""

    strengths: csr_array
    embedded: np.ndarray
    periods: np.ndarray
    """Rows of `Knowledge.trends`."""
    neighbours: np.ndarray
    word_cosines: np.ndarray
    similarities: np.ndarray
    """By document and neighbour: the cosine of their terms times that of their embeddings."""


@dataclass(frozen=True)
class Measured:
    compared: Compared
    features: np.ndarray
    """By document, candidate and feature."""
    leads: np.ndarray
    """By document and candidate: a first guess, with which the candidates support their companions and branches."""


def embed(strengths: csr_array, embedding_rows: np.ndarray, term_embeddings: np.ndarray) -> np.ndarray:
    shape = strengths.shape[0], len(term_embeddings)
    return csr_array((strengths.data, embedding_rows[strengths.indices], strengths.indptr), shape) @ term_embeddings


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(np.vecdot(vectors, vectors))[:, None] + _TINY)


def find_neighbours(knowledge: Knowledge, strengths: csr_array) -> np.ndarray:
    """The examples that share most of each document's strongest terms."""
    overlaps = strongest(strengths, _SEARCH_TERMS) @ knowledge.postings
    return padded_columns(strongest(overlaps, NEIGHBOURS), NEIGHBOURS, knowledge.examples.shape[0] - 1)


def compare(
    knowledge: Knowledge, strengths: csr_array, years: Sequence[int | None], neighbours: np.ndarray | None = None
) -> Compared:
    neighbours = find_neighbours(knowledge, strengths) if neighbours is None else neighbours
    embedded = embed(strengths, knowledge.embedding_rows, knowledge.term_embeddings)
    word_cosines = paired_products(strengths, knowledge.examples, neighbours)
    sense_cosines = (knowledge.example_embeddings[neighbours] @ unit_rows(embedded)[..., None])[..., 0]
    dates = np.array([year or 0 for year in years])
    periods = np.where(dates, np.minimum(np.searchsorted(knowledge.years, dates), len(knowledge.years) - 1), -1)
    return Compared(strengths, embedded, periods, neighbours, word_cosines, word_cosines * np.maximum(sense_cosines, 0))


def measure(
    edges: Edges, knowledge: Knowledge, compared: Compared, candidates: np.ndarray, graph_scores: np.ndarray
) -> Measured:
    """A candidate whose graph score is zero is padding, and has no effect on the others."""
    strengths, present = compared.strengths, graph_scores > 0
    signals = np.empty((len(SIGNALS), *candidates.shape), np.float32)
    graph, learnt, centroid, caption, same_words, similar, most_similar, companion, parent, top_class = signals
    cells = candidates + np.arange(len(candidates))[:, None] * len(knowledge.class_biases)

    def at_candidates(matrix: csr_array) -> np.ndarray:
        return matrix.toarray().take(cells)

    def votes(likeness: np.ndarray, power: int) -> np.ndarray:
        weights = _shares((likeness / (likeness.max(1, keepdims=True) + _TINY)) ** power)
        return at_candidates(from_columns(compared.neighbours, weights, len(knowledge.example_embeddings)) @ labels)

    graph[:] = graph_scores
    affinity = (knowledge.class_embeddings[candidates] @ compared.embedded[..., None])[..., 0]
    logits = np.where(present, affinity + knowledge.class_biases[candidates], np.float32(-1e4))
    learnt[:] = _shares(np.exp(logits - logits.max(1, keepdims=True)))
    centroid[:] = at_candidates(strengths @ knowledge.centroids)
    caption[:] = paired_products(strengths, knowledge.captions, candidates)
    labels = knowledge.example_labels
    same_words[:] = votes(compared.word_cosines, 3)
    similar[:], most_similar[:] = votes(compared.similarities, 2), votes(compared.similarities, 6)

    leads = _shares(learnt * np.square(graph))
    leaders = strongest(from_columns(candidates, leads, len(knowledge.class_biases)), _LEADERS)
    companion[:] = at_candidates(leaders @ knowledge.companions)
    for signal, ancestors in zip((top_class, parent), edges.ancestors, strict=True):
        signal[:] = np.maximum(branch_sums(ancestors[candidates], leads) - leads, 0)

    signals *= present
    features = np.empty((FEATURE_COUNT, *candidates.shape), np.float32)
    np.log(signals + _FLOORS[:, None, None], out=features[: len(SIGNALS)])
    np.divide(signals, signals.max(2, keepdims=True) + _TINY, out=features[len(SIGNALS) : 2 * len(SIGNALS)])
    features[len(SOURCES) - 1] = affinity
    features[len(SOURCES) : -5] = knowledge.class_traits[:, candidates]
    features[-5] = knowledge.trends[compared.periods[:, None], candidates]
    cited = kinds_of(edges.hashes[strengths.indices]) == Kind.REFERENCE
    features[-4] = row_sums(strengths, np.square(strengths.data) * cited)[:, None]
    features[-3] = np.log1p(np.diff(strengths.indptr))[:, None]
    features[-2] = compared.similarities.max(1, keepdims=True)
    features[-1] = leads.max(1, keepdims=True)
    return Measured(compared, np.moveaxis(features, 0, -1), leads)


def branch_sums(branches: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each entry, the sum of the values in its row that lie in the same branch."""
    cells = branches + np.arange(len(branches))[:, None] * (int(branches.max()) + 1)
    groups = np.unique(cells.ravel(), return_inverse=True)[1]
    return np.bincount(groups, values.ravel())[groups].reshape(values.shape)


def _shares(values: np.ndarray) -> np.ndarray:
    return values / (values.sum(1, keepdims=True) + np.float32(1e-30))
