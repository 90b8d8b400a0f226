"""A graph's size, and the statistics of Scharpf et al. 2024, 4.1."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from kg.generation import Generation
from kg.sparse import row_sums
from kg.terms import Kind, kinds_of


def statistics(generation: Generation) -> dict[str, Any]:
    """From the cached counts; `keyword_statistics.rq` and `class_statistics.rq` give the same by SPARQL."""
    keywords = generation.counts.cooccurrences[np.flatnonzero(kinds_of(generation.edges.hashes) == Kind.KEYWORD)]
    classes_per_keyword, keyword_entropy = _means(keywords)
    keywords_per_class, class_entropy = _means(keywords.T.tocsr())
    manifest = generation.manifest
    return {
        **manifest.sizes,
        "classes_with_documents": int(np.count_nonzero(generation.counts.class_documents)),
        "keyword_cooccurrences": keywords.nnz,
        "classes_per_keyword": classes_per_keyword,
        "keywords_per_class": keywords_per_class,
        "keyword_entropy": keyword_entropy,
        "class_entropy": class_entropy,
        "scheme": generation.scheme.title,
        "base_iri": manifest.base_iri,
        "changed": manifest.loads[-1].time,
    }


def _means(counts: csr_array) -> tuple[float, float]:
    """Over the rows that have entries: their mean number, and the mean entropy of their distribution in bits."""
    lengths = np.diff(counts.indptr)
    filled = max(1, int(np.count_nonzero(lengths)))
    shares = counts.data / row_sums(counts, counts.data).repeat(lengths)
    return round(counts.nnz / filled, 4), round(float(np.sum(shares * np.log2(1 / shares))) / filled, 4)
