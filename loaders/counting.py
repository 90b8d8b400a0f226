"""From the table of documents to one matrix of terms and one of classes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import orjson
from scipy.sparse import csr_array

from kg.arrays import map_arrays, save_arrays
from kg.corpus import Corpus, digest
from kg.documents import Document
from kg.layout import Layout
from kg.parallel import ordered_map
from kg.progress import Progress
from kg.schemes import Scheme
from kg.sparse import keeping
from kg.terms import Kind, term_hash
from kg.weights import is_frequent, locate
from loaders.partitions import PARTITION_SIZE, Partition, count_partition

_SYNONYMS_IN_CAPTION = 8


@dataclass(frozen=True)
class Labelling:
    """The documents in the order of their ids, which makes a graph independent of the order of its loads."""

    rows: np.ndarray
    lots: np.ndarray
    """A random number that depends on the id alone."""
    years: np.ndarray
    """Zero where unknown."""
    classes: list[tuple[str, ...]]
    cited: set[str]


@dataclass(frozen=True)
class Counted:
    hashes: np.ndarray
    frequencies: csr_array
    """Documents by terms."""
    labels: csr_array
    """Documents by classes, as the documents state them."""
    captions: csr_array
    """Classes by terms, for the classes that can be assigned."""
    cited: csr_array
    """Terms by classes: one where the term is a citation of that class."""


def read_labelling(corpus: Corpus) -> Labelling:
    rows, lots, years, classes, cited = [], [], [], [], set()
    lists: dict[str, tuple[str, ...]] = {}
    query = "SELECT rowid, id, year, classes, cited_classes FROM documents ORDER BY id"
    for row, identifier, year, own, references in corpus.stream(query):
        rows.append(row)
        lots.append(digest(identifier.encode()))
        years.append(year or 0)
        classes.append(lists.get(own) or lists.setdefault(own, tuple(orjson.loads(own))))
        cited.update(orjson.loads(references))
    return Labelling(np.array(rows, np.int64), np.array(lots, np.int64), np.array(years, np.int32), classes, cited)


def count_terms(layout: Layout, labelling: Labelling, scheme: Scheme, progress: Progress) -> tuple[Counted, list[Path]]:
    """The matrices, and the folders of the partitions, which still hold the terms' spellings."""
    total = len(labelling.rows)

    def count_documents(start: int) -> Path:
        documents = Corpus(layout.documents).at(labelling.rows[start : start + PARTITION_SIZE].tolist())
        save_arrays(folder := layout.scratch / f"documents-{start}", count_partition(documents))
        return folder

    folders: list[Path] = []
    for folder in ordered_map(count_documents, range(0, total, PARTITION_SIZE)):
        folders.append(folder)
        progress("Finding terms", min(len(folders) * PARTITION_SIZE, total), total)
    save_arrays(caption_folder := layout.scratch / "captions", count_partition(_captions(scheme)))
    captions = map_arrays(caption_folder, Partition)

    seen, document_counts = _document_counts(_partitions(folders))
    frequent = is_frequent(seen, document_counts, total)
    hashes = np.union1d(seen[frequent], captions.hashes)
    del seen, document_counts
    numbers = {code: number for number, code in enumerate(scheme.concepts)}
    assignable = [code for code, concept in scheme.concepts.items() if concept.assignable]
    citations = locate(hashes, np.array([term_hash(Kind.REFERENCE, code) for code in assignable], np.uint64))
    cells = citations, np.array([numbers[code] for code in assignable], np.int32)
    counted = Counted(
        hashes=hashes,
        frequencies=_stacked(folders, hashes),
        labels=_label_matrix(labelling.classes, numbers),
        captions=_stacked([caption_folder], hashes),
        cited=csr_array((np.ones(len(assignable), np.float32), cells), (len(hashes), len(numbers))),
    )
    return counted, [*folders, caption_folder]


def _captions(scheme: Scheme) -> list[Document]:
    """Each class as a document: its captions, its other names, and a citation of itself."""
    return [
        Document(
            title=" ; ".join(concept.labels.values()),
            abstract=" ; ".join(concept.synonyms[:_SYNONYMS_IN_CAPTION]),
            references=(code,),
        )
        if concept.assignable
        else Document()
        for code, concept in scheme.concepts.items()
    ]


def _partitions(folders: Iterable[Path]) -> Iterator[Partition]:
    return (map_arrays(folder, Partition) for folder in folders)


def _document_counts(partitions: Iterable[Partition]) -> tuple[np.ndarray, np.ndarray]:
    """Every term's hash and its number of documents. Tallies of like size are merged, which keeps the work n log n."""

    def merged(tallies: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
        hashes, counts = map(np.concatenate, zip(*tallies, strict=True))
        order = np.argsort(hashes, kind="stable")
        hashes = hashes[order]
        starts = np.flatnonzero(np.concatenate([[True], hashes[1:] != hashes[:-1]])[: len(hashes)])
        return hashes[starts], np.add.reduceat(counts[order], starts, dtype=np.int32)

    tallies = []
    for partition in partitions:
        counts = np.bincount(partition.frequencies.indices, minlength=len(partition.hashes)).astype(np.int32)
        tallies.append((np.array(partition.hashes), counts))
        while len(tallies) > 1 and len(tallies[-2][0]) < 2 * len(tallies[-1][0]):
            tallies[-2:] = [merged(tallies[-2:])]
    return merged(tallies)


def _stacked(folders: Sequence[Path], hashes: np.ndarray) -> csr_array:
    """The partitions' frequencies, one below the other, with the terms numbered as in `hashes`."""
    room = sum(partition.frequencies.nnz for partition in _partitions(folders))
    values, columns, lengths, filled = np.empty(room, np.float32), np.empty(room, np.int32), [], 0
    for partition in _partitions(folders):
        numbers = locate(hashes, partition.hashes)
        kept = keeping(partition.frequencies, numbers[partition.frequencies.indices] >= 0)
        values[filled : filled + kept.nnz], columns[filled : filled + kept.nnz] = kept.data, numbers[kept.indices]
        lengths.append(np.diff(kept.indptr))
        filled += kept.nnz
    indptr = np.concatenate([[0], *lengths]).cumsum().astype(np.int32 if filled < 2**31 else np.int64)
    return csr_array((values[:filled], columns[:filled], indptr), (len(indptr) - 1, len(hashes)))


def _label_matrix(classes: list[tuple[str, ...]], numbers: dict[str, int]) -> csr_array:
    columns = np.fromiter((numbers[code] for code in chain.from_iterable(classes)), np.int32)
    indptr = np.cumsum([0, *map(len, classes)], dtype=np.int32)
    labels = csr_array((np.ones(len(columns), np.float32), columns, indptr), (len(classes), len(numbers)))
    labels.sort_indices()
    return labels
