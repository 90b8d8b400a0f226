"""Finding the documents that are copies of one work, though retyped, shortened or stored under another id.

Comparing all pairs would take too long. So each document names its rarest terms, its probes, and is compared only
with the documents that have two of them.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, vstack

from kg.support.parallel import batches
from kg.support.sparse import keeping, row_blocks, row_lengths, rows_of, strongest, with_values
from loaders.counting.bands import Bands
from loaders.counting.partitions import PARTITIONS_IN_BAND, Partition, read_partitions

_PROBES = 6
_PROBES_SHARED = 2
_MOST_HOLDERS = 50
"""A term that more documents have is no probe, so a stock sentence makes no two works one."""
_MOST_COMPARISONS = 4
"""For each document. Copies of copies still join up."""
_FEWEST_SHARED = 5
_PASSAGE_TERMS, _CONTAINED = 12, 0.85
"""So many shared terms make two texts one, whatever their cosine, if they are this share of the shorter."""
_SAME_ABSTRACT, _SAME_HEADINGS, _SAME_HEADINGS_ALONE, _SAME_BOTH = 0.7, 0.95, 0.8, 1.35
"""Likenesses that make a copy: of the abstracts; of the other fields; of those where an abstract is lacking; and
the sum of both. A title is so short that those of different works come closer."""
_COMPARED_AT_ONCE = 8_000_000
"""In terms."""


@dataclass(frozen=True)
class TermTally:
    """Terms by their sorted hashes, and the number of documents that have each."""

    hashes: np.ndarray
    documents: np.ndarray


def find_works(folders: Sequence[Path], terms: TermTally, keys: Sequence[np.ndarray], scratch: Path) -> np.ndarray:
    """A number for each document of the partitions in `folders`, which it shares with its copies.

    Documents that have the same value in one of `keys`, other than zero, are copies too.
    """
    from scipy.sparse.csgraph import connected_components

    shared = TermTally(terms.hashes[terms.documents > 1], terms.documents[terms.documents > 1])
    pairs = [_with_equal(key) for key in keys]
    if len(shared.hashes):
        abstracts = _Texts(folders, Partition.abstract_terms, shared, scratch / "abstracts")
        headings = _Texts(folders, Partition.heading_terms, shared, scratch / "headings")
        codes = np.unique(np.concatenate([*abstracts.worth_comparing(), *headings.worth_comparing()]))
        tried = np.array(np.divmod(codes, len(keys[0])))
        by_abstract, by_headings = abstracts.likeness(tried), headings.likeness(tried)
        enough = np.where(abstracts.sizes[tried].min(0) < _FEWEST_SHARED, _SAME_HEADINGS_ALONE, _SAME_HEADINGS)
        same = (by_abstract >= _SAME_ABSTRACT) | (by_headings >= enough) | (by_abstract + by_headings >= _SAME_BOTH)
        pairs.append(tried[:, same])
        shutil.rmtree(scratch)
    first, second = np.concatenate(pairs, axis=1)
    links = csr_array((np.ones(len(first), bool), (first, second)), (len(keys[0]),) * 2)
    return connected_components(links, directed=False)[1]


def count_works(documents: csr_array, works: np.ndarray) -> np.ndarray:
    """For each term, the different works that have it. `documents` is by terms, and `works` has each row's work."""
    distinct, which = np.unique(works, return_inverse=True)
    members = csr_array((np.ones(len(works), bool), (which, np.arange(len(works)))), (len(distinct), len(works)))
    return np.bincount((members @ documents.astype(bool)).indices, minlength=documents.shape[1])


def _with_equal(key: np.ndarray) -> np.ndarray:
    _, firsts, which = np.unique(key, return_index=True, return_inverse=True)
    pairs = np.stack([firsts[which], np.arange(len(key))])
    return pairs[:, (key != 0) & (pairs[0] != pairs[1])]


class _Texts:
    """One field of every document, as its set of terms."""

    def __init__(
        self, folders: Sequence[Path], field: Callable[[Partition], csr_array], shared: TermTally, scratch: Path
    ) -> None:
        self._terms, sizes, probes = Bands(scratch), [], []
        rarity = np.maximum(_MOST_HOLDERS + 1 - shared.documents, 0).astype(np.uint8)
        for group in batches(folders, PARTITIONS_IN_BAND):
            parts = []
            for partition in read_partitions(group):
                sizes.append(row_lengths(own := field(partition)))
                parts.append(part := _ones(partition.renumbered(own, shared.hashes)))
                rarities = rarity[part.indices]
                probes.append(_ones(strongest(keeping(part, rarities > 0, rarities), _PROBES)))
            self._terms.append(vstack(parts, format="csr"))
        self.sizes, self._probes = np.concatenate(sizes), vstack(probes, format="csr")

    def worth_comparing(self) -> Iterator[np.ndarray]:
        """Pairs of documents, each as the first's number times the number of documents, plus the second's."""
        probed = np.zeros(self._probes.shape[1], bool)
        probed[self._probes.indices] = True
        holders = vstack([keeping(band, probed[band.indices]) for band in self._terms], format="csr").T.tocsr()
        for block in row_blocks(self._probes.indptr):
            votes = self._probes[block] @ holders
            votes = keeping(votes, (votes.data >= _PROBES_SHARED) & (votes.indices != rows_of(votes) + block.start))
            votes.sort_indices()
            votes = strongest(votes, _MOST_COMPARISONS)
            first, second = np.sort([rows_of(votes) + block.start, votes.indices], axis=0).astype(np.int64)
            yield first * len(self.sizes) + second

    def likeness(self, pairs: np.ndarray) -> np.ndarray:
        """For pairs of documents, as columns: the cosine between their sets, or 1 where one holds the other."""
        sizes, common = self.sizes[pairs].astype(np.float64), np.zeros(pairs.shape[1])
        for block in row_blocks(np.append(0, sizes.sum(0).cumsum()), _COMPARED_AT_ONCE):
            first, second = map(self._terms.rows, pairs[:, block])
            common[block] = row_lengths(first.multiply(second))
        cosines = common * (common >= _FEWEST_SHARED) / np.sqrt(np.maximum(sizes.prod(0), 1))
        return np.where((common >= _PASSAGE_TERMS) & (common >= _CONTAINED * sizes.min(0)), 1, cosines)


def _ones(matrix: csr_array) -> csr_array:
    return with_values(matrix, np.ones(matrix.nnz, np.uint8))
