"""From the graph's candidates to scores and confidences, for a batch of documents."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from kg.generation import Generation
from queries import reranking
from queries.signals import Compared, Measured, measure
from queries.trust import graph_inputs

SCORE_DIGITS = 9
_FULL_SCORE_DIGITS = 4


@dataclass(frozen=True)
class Ranked:
    """Arrays by document and candidate, in the graph's order. A candidate whose graph score is zero is padding."""

    candidates: np.ndarray
    graph_scores: np.ndarray
    scores: np.ndarray
    confidences: np.ndarray
    measured: Measured | None = None


def rank_by_graph(generation: Generation, candidates: np.ndarray, scores: np.ndarray) -> Ranked:
    confidences = reranking.logistic(graph_inputs(scores) @ generation.trust.graph_calibration)
    return Ranked(candidates, scores, np.round(scores, SCORE_DIGITS), confidences * (scores > 0))


def rank_as_paper(candidates: np.ndarray, scores: np.ndarray, terms: csr_array) -> Ranked:
    """The paper's confidence is a count over the greatest; for several keywords, the mean of these."""
    confidences = np.minimum(scores / np.maximum(np.diff(terms.indptr), 1)[:, None], 1)
    return Ranked(candidates, scores, np.round(scores, SCORE_DIGITS), confidences)


def rerank(generation: Generation, candidates: np.ndarray, graph_scores: np.ndarray, compared: Compared) -> Ranked:
    measured = measure(generation.edges, generation.knowledge, compared, candidates, graph_scores)
    scores = np.round(reranking.scores(generation.reranker, measured.features), _FULL_SCORE_DIGITS)
    confidences = reranking.confidences(scores) * (graph_scores > 0)
    return Ranked(candidates, graph_scores, scores, confidences, measured)
