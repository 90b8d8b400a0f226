"""The two ways to sum edge weights: by SPARQL in the store, and in a matrix that caches the same weights.

Both take terms as sparse rows and give sums in whole units of `UNIT`, so that they agree to the last digit.
"""

import csv
import io
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from pyoxigraph import NamedNode, QueryResultsFormat
from scipy.sparse import csr_array

from kg.iris import name_of
from kg.model.weights.counts import paper_weights
from kg.model.weights.edges import UNIT
from kg.model.weights.strengths import STRENGTH_DIGITS
from kg.storage.generation import Generation
from kg.support.sparse import row_lengths, with_values
from queries.sparql import solutions
from queries.templates import render

_FEWEST_TERMS_TO_SHARE = 6


class MatrixEngine:
    def __init__(self, generation: Generation, paper: bool) -> None:
        self._generation, self._paper = generation, paper

    def sums(self, terms: csr_array, all_codes: bool, limit: int | None) -> csr_array:
        """Documents by classes. At least the `limit` best of the classes that may be suggested are there."""
        return totals(terms, self.parts(terms)) if self._paper else terms @ self._generation.edges.weights

    def parts(self, terms: csr_array) -> csr_array:
        """What each stored term adds to each class."""
        if self._paper:
            shares = paper_weights(self._generation.counts.cooccurrences[terms.indices])
            return with_values(shares, np.floor(shares.data * round(1 / UNIT) + 0.5))
        weights = self._generation.edges.weights[terms.indices]
        return with_values(weights, weights.data * terms.data.repeat(row_lengths(weights)))


class SparqlEngine:
    """The same, for one document at a time."""

    def __init__(self, generation: Generation, paper: bool) -> None:
        self._generation, self._paper = generation, paper
        self._suffix = "_paper" if paper else ""

    def query(self, terms: csr_array, **options: Any) -> str:
        return render(f"predict{self._suffix}", self._generation.iris, self._values(terms), **options)

    def sums(self, terms: csr_array, all_codes: bool, limit: int | None) -> csr_array:
        found = self._rows(self.query(terms, all_codes=all_codes, limit=limit))
        numbers = self._generation.class_numbers
        return self._matrix(((0, numbers[code], score) for code, score in found), 1)

    def parts(self, terms: csr_array) -> csr_array:
        values, iris, numbers = self._values(terms), self._generation.iris, self._generation.class_numbers
        places = {row[0].value: place for place, row in enumerate(values)}

        def rows(some: list[tuple[Any, ...]]) -> list[list[str]]:
            return self._rows(render(f"explain{self._suffix}", iris, some))

        if self._generation.remote or len(values) < _FEWEST_TERMS_TO_SHARE:
            found = rows(values)
        else:
            # The store runs a query on one core, and the terms are independent.
            with ThreadPoolExecutor(1) as pool:
                others = pool.submit(rows, values[1::2])
                found = rows(values[::2]) + others.result()
        start = len(iris.concept(""))
        cells = ((places[term], numbers[name_of(iri[start:])], part) for iri, term, part in found)
        return self._matrix(cells, len(values))

    def _rows(self, query: str) -> list[list[str]]:
        """By way of text, which the store writes without Python's lock and without an object for each value."""
        text = solutions(self._generation, query).serialize(format=QueryResultsFormat.CSV) or b""
        return list(csv.reader(io.StringIO(text.decode(), newline="")))[1:]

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


def totals(terms: csr_array, parts: csr_array) -> csr_array:
    """Documents by classes: the sum of the parts of each document's terms."""
    places = np.arange(terms.nnz, dtype=np.int32)
    return csr_array((np.ones(terms.nnz), places, terms.indptr), (terms.shape[0], terms.nnz)) @ parts
