"""Finding the documents that are copies of one work, though retyped, shortened or stored under another id.

Comparing all pairs would take too long. So each work names its rarest terms, its probes, and is compared only with
the works that have two of them.
"""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from kg.support.parallel import batches
from kg.support.sparse import keeping, only_rows, row_blocks, row_lengths, rows_of, strongest, with_values
from loaders.counting.bands import Bands
from loaders.counting.partitions import PARTITIONS_IN_BAND, Partition, read_partitions

_PROBES = 6
_PROBES_SHARED = 2
_MOST_HOLDERS = 50
"""A term that more works have is no probe, so a stock sentence makes no two works one."""
_ROUNDS = 2
"""Near copies take up each other's probes. Once they are one work, it can find a more distant version."""
_FEWEST_SHARED = 5
_PASSAGE_TERMS, _CONTAINED = 12, 0.85
"""So many shared terms make two texts one, whatever their cosine, if they are this share of the shorter."""
_SAME_ABSTRACT, _SAME_HEADINGS, _SAME_HEADINGS_ALONE, _SAME_BOTH = 0.7, 0.95, 0.8, 1.35
"""Likenesses that make a copy: of the abstracts; of the other fields; of those where an abstract is lacking; and
the sum of both. A title is so short that those of different works come closer."""
_QUOTED_TERMS, _REWORKED = 3, 0.5
"""An abstract may be another's version if that holds nearly all of it, however short, or half of a whole passage."""
_COMPARED_AT_ONCE = 8_000_000
"""In terms."""


@dataclass(frozen=True)
class TermTally:
    """Terms by their sorted hashes, and the number of documents that have each."""

    hashes: np.ndarray
    documents: np.ndarray


class Copies(NamedTuple):
    """Numbers by document, equal for those that belong together."""

    works: np.ndarray
    versions: np.ndarray
    """Wider groups, whose abstracts share much text. In doubt, withheld text must not be published by its draft."""


def find_copies(folders: Sequence[Path], terms: TermTally, keys: Sequence[np.ndarray], scratch: Path) -> Copies:
    """Of the partitions in `folders`. Documents that have the same value in a key, other than zero, are copies too."""
    count, same = len(keys[0]), [_with_equal(key) for key in keys]
    works, akin = _groups(same, count), []
    if (is_shared := terms.documents > 1).any():
        shared = TermTally(terms.hashes[is_shared], terms.documents[is_shared])
        abstracts = _Texts(folders, Partition.abstract_terms, shared.hashes, scratch / "abstracts")
        headings = _Texts(folders, Partition.heading_terms, shared.hashes, scratch / "headings")
        for _ in range(_ROUNDS):
            holders = works_by_term(folders, shared, works)
            codes = [code for texts in (abstracts, headings) for code in texts.worth_comparing(works, holders)]
            tried = np.array(np.divmod(np.unique(np.concatenate(codes)), count))
            by_abstract = abstracts.overlap(tried)
            same.append(tried[:, _are_copies(by_abstract, headings.overlap(tried))])
            is_version = by_abstract.holds(_QUOTED_TERMS, _CONTAINED) | by_abstract.holds(_PASSAGE_TERMS, _REWORKED)
            akin.append(tried[:, is_version])
            works = _groups(same, count)
        shutil.rmtree(scratch)
    return Copies(works, _groups(same + akin, count))


def count_works(documents: csr_array, works: np.ndarray) -> np.ndarray:
    """For each term, the different works that have it. `documents` is by terms, and `works` has each row's work."""
    distinct, which = np.unique(works, return_inverse=True)
    members = csr_array((np.ones(len(works), bool), (which, np.arange(len(works)))), (len(distinct), len(works)))
    return np.bincount((members @ documents.astype(bool)).indices, minlength=documents.shape[1])


def works_by_term(folders: Sequence[Path], terms: TermTally, works: np.ndarray) -> np.ndarray:
    """Each term's documents, with those of one work counted once."""
    is_copied, parts, end = np.bincount(works)[works] > 1, [], 0
    for partition in read_partitions(folders):
        own = is_copied[end : (end := end + partition.frequencies.shape[0])]
        parts.append(partition.renumbered(partition.frequencies[own].astype(bool), terms.hashes))
    copies = vstack(parts, format="csr")
    alone = terms.documents - np.bincount(copies.indices, minlength=len(terms.hashes))
    return alone + count_works(copies, works[is_copied])


class _Overlap(NamedTuple):
    """For pairs of texts, in terms."""

    common: np.ndarray
    sizes: np.ndarray

    def holds(self, fewest: int, share: float) -> np.ndarray:
        return (self.common >= fewest) & (self.common >= share * self.sizes.min(0))

    @property
    def likeness(self) -> np.ndarray:
        """The cosine between the two sets, or 1 where one holds the other."""
        cosines = self.common * (self.common >= _FEWEST_SHARED) / np.sqrt(np.maximum(self.sizes.prod(0), 1))
        return np.where(self.holds(_PASSAGE_TERMS, _CONTAINED), 1, cosines)


def _are_copies(abstracts: _Overlap, headings: _Overlap) -> np.ndarray:
    by_abstract, by_headings = abstracts.likeness, headings.likeness
    enough = np.where(abstracts.sizes.min(0) < _FEWEST_SHARED, _SAME_HEADINGS_ALONE, _SAME_HEADINGS)
    return (by_abstract >= _SAME_ABSTRACT) | (by_headings >= enough) | (by_abstract + by_headings >= _SAME_BOTH)


def _with_equal(key: np.ndarray) -> np.ndarray:
    _, firsts, which = np.unique(key, return_index=True, return_inverse=True)
    pairs = np.stack([firsts[which], np.arange(len(key))])
    return pairs[:, (key != 0) & (pairs[0] != pairs[1])]


def _groups(pairs: list[np.ndarray], count: int) -> np.ndarray:
    from scipy.sparse.csgraph import connected_components

    first, second = np.concatenate(pairs, axis=1)
    return connected_components(csr_array((np.ones(len(first), bool), (first, second)), (count, count)), False)[1]


class _Texts:
    """One field of every document, as its set of terms."""

    def __init__(
        self, folders: Sequence[Path], field: Callable[[Partition], csr_array], hashes: np.ndarray, scratch: Path
    ) -> None:
        self._terms, sizes = Bands(scratch), []
        for group in batches(folders, PARTITIONS_IN_BAND):
            parts = []
            for partition in read_partitions(group):
                sizes.append(row_lengths(own := field(partition)))
                parts.append(_ones(partition.renumbered(own, hashes)))
            self._terms.append(vstack(parts, format="csr"))
        self._sizes = np.concatenate(sizes)

    def worth_comparing(self, works: np.ndarray, holders: np.ndarray) -> Iterator[np.ndarray]:
        """Pairs of documents, each as the first's number times the number of documents, plus the second's.

        A work is represented by its longest text. `holders` has each term's number of works.
        """
        longest_first = np.argsort(-self._sizes, kind="stable")
        represents = np.zeros(len(works), bool)
        represents[longest_first[np.unique(works[longest_first], return_index=True)[1]]] = True
        rarity = np.where(holders > 1, np.maximum(_MOST_HOLDERS + 1 - holders, 0), 0).astype(np.uint8)

        def bands(values: np.ndarray) -> Iterator[csr_array]:
            for rows, band in self._terms.stacked():
                own = values[band.indices]
                yield only_rows(keeping(band, own > 0, own), represents[rows])

        probes = vstack([_ones(strongest(band, _PROBES)) for band in bands(rarity)], format="csr")
        probed = np.zeros(len(holders), np.uint8)
        probed[probes.indices] = 1
        having = vstack(list(bands(probed)), format="csr").T.tocsr()
        for block in row_blocks(probes.indptr):
            votes = probes[block] @ having
            votes = keeping(votes, (votes.data >= _PROBES_SHARED) & (votes.indices != rows_of(votes) + block.start))
            first, second = np.sort([rows_of(votes) + block.start, votes.indices], axis=0).astype(np.int64)
            yield first * len(works) + second

    def overlap(self, pairs: np.ndarray) -> _Overlap:
        """For pairs of documents, as columns."""
        sizes, common = self._sizes[pairs].astype(np.float64), np.zeros(pairs.shape[1])
        for block in row_blocks(np.append(0, sizes.sum(0).cumsum()), _COMPARED_AT_ONCE):
            first, second = map(self._terms.rows, pairs[:, block])
            common[block] = row_lengths(first.multiply(second))
        return _Overlap(common, sizes)


def _ones(matrix: csr_array) -> csr_array:
    return with_values(matrix, np.ones(matrix.nnz, np.uint8))
