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


def keeping(matrix: csr_array, keep: np.ndarray) -> csr_array:
    """The stored values for which `keep` is true."""
    kept = np.flatnonzero(keep)
    indptr = np.searchsorted(kept, matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array((matrix.data[kept], matrix.indices[kept], indptr), matrix.shape)


def strongest(matrix: csr_array, count: int) -> csr_array:
    return keeping(matrix, among_strongest(matrix, count))


def among_strongest(matrix: csr_array, count: int) -> np.ndarray:
    """Which values, none negative, are among the `count` greatest of their row. Among equals, the first stored win."""
    lengths = np.diff(matrix.indptr)
    if not matrix.nnz or lengths.max() <= count:
        return np.ones(matrix.nnz, bool)
    # The bits of a positive float sort as the float does, and one plain sort is several times faster than lexsort.
    keys = (np.arange(len(lengths), dtype=np.uint64) << np.uint64(32)).repeat(lengths)
    keys |= ~matrix.data.astype(np.float32, copy=False).view(np.uint32)
    ordered = np.sort(keys)
    room = np.minimum(lengths, count)
    weakest = ordered[matrix.indptr[:-1] + room - 1]
    limit = weakest.repeat(lengths)
    keep = keys < limit
    tied = np.flatnonzero(keys == limit)
    tied_rows = (keys[tied] >> np.uint64(32)).astype(np.int64)
    places_left = room - (np.searchsorted(ordered, weakest) - matrix.indptr[:-1])
    keep[tied[np.arange(len(tied)) - np.searchsorted(tied_rows, tied_rows) < places_left[tied_rows]]] = True
    return keep


def cells_at(matrix: csr_array, columns: np.ndarray) -> np.ndarray:
    """These columns of a matrix with few rows, as a table."""
    return matrix.toarray()[:, columns]


def from_columns(columns: np.ndarray, values: np.ndarray, width: int) -> csr_array:
    """The matrix whose row `r` has `values[r]` at `columns[r]`."""
    indptr = np.arange(len(columns) + 1, dtype=np.int32) * np.int32(columns.shape[1])
    return csr_array((values.ravel(), columns.ravel().astype(np.int32, copy=False), indptr), (len(columns), width))


def padded_columns(matrix: csr_array, width: int, padding: int) -> np.ndarray:
    """The columns of each row, which has at most `width` values, as a table filled up with `padding`."""
    table = np.full((matrix.shape[0], width), padding, np.int32)
    table[np.arange(width) < np.diff(matrix.indptr)[:, None]] = matrix.indices
    return table


def paired_products(queries: csr_array, rows: csr_array, picks: np.ndarray) -> np.ndarray:
    """The dot product of each query with each of the rows that `picks` names for it."""
    columns, places = np.unique(queries.indices, return_inverse=True)
    width = len(columns) + 1
    table = np.zeros(queries.shape[0] * width, np.float32)
    table[rows_of(queries) * width + places + 1] = queries.data
    place_of = np.zeros(queries.shape[1], np.int32)
    place_of[columns] = np.arange(1, width)
    picked = rows[picks.ravel()]
    starts = np.arange(len(picks), dtype=np.int32) * np.int32(width)
    cells = place_of.take(picked.indices) + starts.repeat(np.diff(picked.indptr[:: picks.shape[1]]))
    return (csr_array((picked.data, cells, picked.indptr), (picks.size, len(table))) @ table).reshape(picks.shape)
