"""The few operations on sparse rows that scipy lacks."""

import numpy as np
from scipy.sparse import csr_array


def rows_of(matrix: csr_array) -> np.ndarray:
    """The row of each stored value."""
    return np.arange(matrix.shape[0], dtype=np.int32).repeat(np.diff(matrix.indptr))


def row_sums(matrix: csr_array, values: np.ndarray) -> np.ndarray:
    """The sum in each row of `values`, which stand where the matrix's own do."""
    return np.bincount(rows_of(matrix), values, matrix.shape[0])


def with_values(matrix: csr_array, values: np.ndarray) -> csr_array:
    return csr_array((values, matrix.indices, matrix.indptr), matrix.shape)


def keeping(matrix: csr_array, keep: np.ndarray, values: np.ndarray | None = None) -> csr_array:
    """The cells for which `keep` is true, with their own values or with `values`."""
    kept = np.flatnonzero(keep)
    indptr = np.searchsorted(kept, matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array(((matrix.data if values is None else values)[kept], matrix.indices[kept], indptr), matrix.shape)


def strongest(matrix: csr_array, count: int) -> csr_array:
    return keeping(matrix, among_strongest(matrix.data, matrix.indptr, count))


def among_strongest(values: np.ndarray, indptr: np.ndarray, count: int) -> np.ndarray:
    """Which values, none negative, are among the `count` greatest of their row. Among equals, the first stored win."""
    lengths = indptr[1:] - indptr[:-1]
    if not len(values) or lengths.max() <= count:
        return np.ones(len(values), bool)
    # The bits of a positive float sort as the float does, and one plain sort is several times faster than lexsort.
    keys = (np.arange(len(lengths), dtype=np.uint64) << np.uint64(32)).repeat(lengths)
    keys |= ~values.astype(np.float32, copy=False).view(np.uint32)
    ordered = np.sort(keys)
    room = np.minimum(lengths, count)
    weakest = ordered[indptr[:-1] + room - 1]
    limit = weakest.repeat(lengths)
    keep = keys < limit
    tied = np.flatnonzero(keys == limit)
    tied_rows = (keys[tied] >> np.uint64(32)).astype(np.int64)
    places_left = room - (np.searchsorted(ordered, weakest) - indptr[:-1])
    keep[tied[np.arange(len(tied)) - np.searchsorted(tied_rows, tied_rows) < places_left[tied_rows]]] = True
    return keep


def positions_in(matrix: csr_array, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the values of these rows are stored, row after row, and how many each row has."""
    starts = matrix.indptr.take(rows)
    lengths = matrix.indptr.take(rows + 1) - starts
    positions = (starts - lengths.cumsum() + lengths).repeat(lengths)
    positions += np.arange(len(positions))
    return positions, lengths


def cells_at(matrix: csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A small table of the matrix's values at these rows and distinct columns."""
    positions, lengths = positions_in(matrix, rows)
    places = np.full(matrix.shape[1], len(columns), np.int32)
    places[columns] = np.arange(len(columns))
    table = np.zeros((len(rows), len(columns) + 1), matrix.dtype)
    table[np.arange(len(rows)).repeat(lengths), places[matrix.indices[positions]]] = matrix.data[positions]
    return table[:, :-1]


def strongest_columns(matrix: csr_array, count: int, padding: int) -> np.ndarray:
    """The columns of each row's `count` greatest values, as a table filled up with `padding`."""
    table = np.full((matrix.shape[0], count), padding, np.int32)
    kept = matrix.indices[among_strongest(matrix.data, matrix.indptr, count)]
    table[np.arange(count) < np.diff(matrix.indptr)[:, None]] = kept
    return table


class Queries:
    """Sparse rows, laid out for dot products with chosen rows of other matrices."""

    def __init__(self, rows: csr_array) -> None:
        columns = np.unique_counts(rows.indices).values  # By sorting, which is faster here than `unique`'s hashing.
        self._width = len(columns) + 1
        self._places = np.zeros(rows.shape[1], np.int32)
        self._places[columns] = np.arange(1, self._width)
        self._table = np.zeros(rows.shape[0] * self._width, np.float32)
        self._table[rows_of(rows) * self._width + self._places[rows.indices]] = rows.data

    def times(self, matrix: csr_array, picks: np.ndarray) -> np.ndarray:
        """The dot product of each query with each of the matrix's rows that `picks` names for it."""
        positions, lengths = positions_in(matrix, picks.ravel())
        cells = self._places.take(matrix.indices.take(positions))
        cells += (np.arange(len(picks), dtype=np.int32) * self._width).repeat(lengths.reshape(picks.shape).sum(1))
        products = np.zeros(picks.size, np.float32)
        if len(filled := np.flatnonzero(lengths)):
            values = self._table.take(cells) * matrix.data.take(positions)
            products[filled] = np.add.reduceat(values, (lengths.cumsum() - lengths)[filled])
        return products.reshape(picks.shape)
