"""The two ways to sum edge weights: by SPARQL in the store, and in a matrix that caches the same weights.

Both take terms as sparse rows and give sums in whole units of `UNIT`, so that they agree to the last digit.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from pyoxigraph import NamedNode
from scipy.sparse import csr_array

from kg.generation import Generation
from kg.iris import name_of
from kg.sparse import with_values
from kg.weights import STRENGTH_DIGITS, WEIGHT_DIGITS, paper_weights
from queries.sparql import solutions
from queries.templates import render

UNIT = 10.0 ** -(STRENGTH_DIGITS + WEIGHT_DIGITS)


class MatrixEngine:
    def __init__(self, generation: Generation, paper: bool) -> None:
        self._generation, self._paper = generation, paper

    def sums(self, terms: csr_array, all_codes: bool, limit: int | None) -> csr_array:
        """Documents by classes. At least the `limit` best of the classes that may be suggested are there."""
        if not self._paper:
            return terms @ self._generation.edges.weights
        places = np.arange(terms.nnz, dtype=np.int32)
        return csr_array((np.ones(terms.nnz), places, terms.indptr), (terms.shape[0], terms.nnz)) @ self.parts(terms)

    def parts(self, terms: csr_array) -> csr_array:
        """What each stored term adds to each class."""
        if self._paper:
            shares = paper_weights(self._generation.counts.cooccurrences[terms.indices])
            return with_values(shares, np.floor(shares.data * round(1 / UNIT) + 0.5))
        weights = self._generation.edges.weights[terms.indices]
        return with_values(weights, weights.data * terms.data.repeat(np.diff(weights.indptr)))


class SparqlEngine:
    """The same, for one document at a time."""

    def __init__(self, generation: Generation, paper: bool) -> None:
        self._generation, self._paper = generation, paper
        self._suffix = "_paper" if paper else ""

    def query(self, terms: csr_array, **options: Any) -> str:
        return render(f"predict{self._suffix}", self._generation.iris, self._values(terms), **options)

    def sums(self, terms: csr_array, all_codes: bool, limit: int | None) -> csr_array:
        found = solutions(self._generation, self.query(terms, all_codes=all_codes, limit=limit))
        numbers = self._generation.class_numbers
        return self._matrix(((0, numbers[row[0].value], row[1].value) for row in found), 1)

    def parts(self, terms: csr_array) -> csr_array:
        values, iris, numbers = self._values(terms), self._generation.iris, self._generation.class_numbers
        places = {row[0]: place for place, row in enumerate(values)}
        found = solutions(self._generation, render(f"explain{self._suffix}", iris, values))
        start = len(iris.concept(""))
        cells = ((places[term], numbers[name_of(iri.value[start:])], part.value) for iri, term, part in found)
        return self._matrix(cells, len(values))

    def _values(self, terms: csr_array) -> list[tuple[Any, ...]]:
        named = self._generation.vocabulary.at(terms.indices.tolist())
        nodes = [NamedNode(self._generation.iris.term(term.path)) for term in named]
        if self._paper:
            return [(node,) for node in nodes]
        strengths = (f"{units / 10**STRENGTH_DIGITS:.{STRENGTH_DIGITS}f}" for units in terms.data.tolist())
        return list(zip(nodes, strengths, strict=True))

    def _matrix(self, cells: Iterable[tuple[int, int, str]], height: int) -> csr_array:
        rows, columns, decimals = list(zip(*cells, strict=True)) or [()] * 3
        values = np.rint(np.array([float(decimal) for decimal in decimals]) / UNIT)
        places = np.array(rows, np.int32), np.array(columns, np.int32)
        return csr_array((values, places), (height, len(self._generation.codes)))


def leading(sums: csr_array, admitted: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's `count` best admitted classes, by score and then code, and their scores. A zero score is padding."""
    bits = sums.shape[1].bit_length()
    lengths = np.diff(sums.indptr)
    keys = np.zeros((len(lengths), max(count, lengths.max())), np.int64)
    ranked = (sums.indices - (sums.data.astype(np.int64) << bits)) * admitted[sums.indices]
    keys[np.arange(keys.shape[1]) < lengths[:, None]] = ranked
    keys.sort()
    best = keys[:, :count]
    return (best & ((1 << bits) - 1)).astype(np.int32), -(best >> bits) * UNIT
