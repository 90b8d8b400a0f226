"""The `paper` ranker's terms and confidences (Scharpf et al. 2024, 3.2). The engines work out its sums."""

import numpy as np
from scipy.sparse import csr_array

from kg.model.batch import Batch
from kg.model.candidates import Candidates
from kg.model.model import GRAPH_DIGITS, Scored
from kg.storage.generation import Generation
from kg.support.sparse import keeping, row_lengths


def counted_terms(generation: Generation, batch: Batch) -> csr_array:
    """The keywords and references that the graph has counts for."""
    starts, strengths = generation.counts.cooccurrences.indptr, batch.strengths
    return keeping(strengths, starts[strengths.indices + 1] > starts[strengths.indices])


def score(candidates: Candidates, terms: csr_array) -> Scored:
    """The paper's confidence is a count over the greatest; for several keywords, the mean of these."""
    confidences = np.minimum(candidates.graph_scores / np.maximum(row_lengths(terms), 1)[:, None], 1)
    return Scored(candidates, np.round(candidates.graph_scores, GRAPH_DIGITS), confidences)
