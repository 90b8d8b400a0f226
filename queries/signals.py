"""What the `full` ranker measures for each candidate class of a document."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kg.index import Edges, Knowledge
from kg.sparse import from_columns, padded_columns, paired_products, row_sums, strongest
from kg.terms import Kind, kinds_of

CANDIDATES = 60
NEIGHBOURS = 40
_SEARCH_TERMS = 30
_LEADERS = 8
_TINY = np.float32(1e-12)

SIGNALS = {
    # name: (the kind of evidence that it is shown as, the value below which it hardly differs from none)
    "graph": ("terms", 0.003),
    "learnt": ("terms", 0.0003),
    "caption": ("caption", 0.02),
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
FEATURE_COUNT = len(SOURCES) + 7


@dataclass(frozen=True)
class Measured:
    features: np.ndarray
    """By document, candidate and feature."""
    similarities: np.ndarray
    """By document and neighbour."""
    leads: np.ndarray
    """By document and candidate: a first guess, with which the candidates support their companions."""


def find_neighbours(knowledge: Knowledge, strengths: csr_array) -> np.ndarray:
    """The examples that share most of each document's strongest terms."""
    overlaps = strongest(strengths, _SEARCH_TERMS) @ knowledge.postings
    return padded_columns(strongest(overlaps, NEIGHBOURS), NEIGHBOURS, knowledge.examples.shape[0] - 1)


def measure(
    edges: Edges,
    knowledge: Knowledge,
    strengths: csr_array,
    candidates: np.ndarray,
    graph_scores: np.ndarray,
    neighbours: np.ndarray,
) -> Measured:
    """A candidate whose graph score is zero is padding, and has no effect on the others."""
    count, present = len(candidates), graph_scores > 0
    signals = np.empty((len(SIGNALS), *candidates.shape), np.float32)
    graph, learnt, caption, similar, most_similar, companion, parent, top_class = signals

    def at_candidates(matrix: csr_array) -> np.ndarray:
        return np.take_along_axis(matrix.toarray(), candidates, 1)

    graph[:] = graph_scores
    embedded = csr_array(
        (strengths.data, knowledge.embedding_rows[strengths.indices], strengths.indptr),
        (count, len(knowledge.term_embeddings)),
    )
    affinity = (knowledge.class_embeddings[candidates] @ (embedded @ knowledge.term_embeddings)[..., None])[..., 0]
    logits = np.where(present, affinity + knowledge.class_biases[candidates], np.float32(-1e4))
    learnt[:] = _shares(np.exp(logits - logits.max(1, keepdims=True)))
    caption[:] = paired_products(strengths, knowledge.captions, candidates)

    similarities = paired_products(strengths, knowledge.examples, neighbours)
    nearest = similarities.max(1, keepdims=True)
    closeness = np.square(similarities / (nearest + _TINY))
    votes = _shares(np.concatenate([closeness, closeness * closeness * closeness]))
    voters = from_columns(np.concatenate([neighbours, neighbours]), votes, knowledge.examples.shape[0])
    tallies = voters @ knowledge.example_labels
    similar[:], most_similar[:] = np.take_along_axis(tallies.toarray(), np.tile(candidates, (2, 1)), 1).reshape(
        2, count, -1
    )

    leads = _shares(learnt * np.square(graph))
    leaders = strongest(from_columns(candidates, leads, len(knowledge.class_biases)), _LEADERS)
    companion[:] = at_candidates(leaders @ knowledge.companions)
    for signal, ancestors in zip((top_class, parent), edges.ancestors, strict=True):
        signal[:] = branch_sums(ancestors[candidates], leads)

    signals *= present
    features = np.empty((FEATURE_COUNT, *candidates.shape), np.float32)
    np.log(signals + _FLOORS[:, None, None], out=features[: len(SIGNALS)])
    np.divide(signals, signals.max(2, keepdims=True) + _TINY, out=features[len(SIGNALS) : 2 * len(SIGNALS)])
    features[len(SOURCES) - 1] = affinity
    features[len(SOURCES) : -4] = knowledge.class_traits[:, candidates]
    cited = kinds_of(edges.hashes[strengths.indices]) == Kind.REFERENCE
    features[-4] = row_sums(strengths, np.square(strengths.data) * cited)[:, None]
    features[-3] = np.log1p(np.diff(strengths.indptr))[:, None]
    features[-2] = nearest
    features[-1] = leads.max(1, keepdims=True)
    return Measured(np.moveaxis(features, 0, -1), similarities, leads)


def branch_sums(branches: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each entry, the sum of the values in its row that lie in the same branch."""
    cells = branches + np.arange(len(branches))[:, None] * (int(branches.max()) + 1)
    groups = np.unique(cells.ravel(), return_inverse=True)[1]
    return np.bincount(groups, values.ravel())[groups].reshape(values.shape)


def _shares(values: np.ndarray) -> np.ndarray:
    return values / (values.sum(1, keepdims=True) + np.float32(1e-30))
