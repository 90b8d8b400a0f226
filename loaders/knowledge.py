"""Building the sources of the `full` ranker's signals."""

import numpy as np
from scipy.sparse import csr_array, vstack

from kg.index import Knowledge
from kg.schemes import Scheme
from kg.sparse import keeping, rows_of, strongest, with_values
from loaders.embedding import learn_embeddings
from loaders.weighting import Training, row_blocks

_POSTINGS_PER_TERM = 150
_COMPANIONS_PER_CLASS = 50
_COMPANION_SMOOTHING = 5


def gather_knowledge(training: Training, scheme: Scheme, table_rows: np.ndarray) -> Knowledge:
    """`table_rows` has each training document's row in the table of documents."""
    strengths, labels, by_term = training.strengths, training.labels, training.by_term
    sizes = labels.sum(axis=0)
    together = (labels.T @ labels).tocsr()
    together = keeping(together, together.indices != rows_of(together))
    companions = with_values(together, together.data / (sizes[rows_of(together)] + _COMPANION_SMOOTHING))
    traits = [np.log1p(sizes), *zip(*((c.residual, c.document_type) for c in scheme.concepts.values()), strict=True)]
    embedding_rows, term_embeddings, class_embeddings, class_biases = learn_embeddings(
        strengths, labels, training.captions
    )
    return Knowledge(
        captions=training.captions,
        companions=strongest(companions, _COMPANIONS_PER_CLASS),
        class_traits=np.array(traits, np.float32),
        postings=vstack([strongest(by_term[block], _POSTINGS_PER_TERM) for block in row_blocks(by_term)], format="csr"),
        examples=_with_empty_row(strengths),
        example_labels=_with_empty_row(labels),
        example_rows=table_rows,
        embedding_rows=embedding_rows,
        term_embeddings=term_embeddings,
        class_embeddings=class_embeddings,
        class_biases=class_biases,
    )


def _with_empty_row(matrix: csr_array) -> csr_array:
    indptr = np.append(matrix.indptr, matrix.indptr[-1:])
    return csr_array((matrix.data, matrix.indices, indptr), (matrix.shape[0] + 1, matrix.shape[1]))
