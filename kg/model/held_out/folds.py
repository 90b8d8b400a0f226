"""Which documents are held out of the model, and in which forms they are put to it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kg.documents import Document

HELD_OUT_TARGET = 10_000
SCARCE = 3000
"""With fewer works than this, all are held out in turn, each in every form."""
_FOLDS = 6
_MOST_FOLDS_OF_A_LARGER_CORPUS = 2


class Fold(NamedTuple):
    """Places in the order of ids."""

    held_out: np.ndarray
    """Whole works, with all their copies."""
    judged: np.ndarray
    """One document of each."""


def hash_split(id_hashes: np.ndarray, works: np.ndarray) -> list[Fold]:
    """The folds to hold out, one after the other. Each is small, so that its model is nearly the final one."""
    order = np.argsort(id_hashes, kind="stable")
    firsts = order[np.sort(np.unique(works[order], return_index=True)[1])]
    size = min(HELD_OUT_TARGET, len(firsts) // _FOLDS)
    count = _FOLDS if len(firsts) < SCARCE else min(_MOST_FOLDS_OF_A_LARGER_CORPUS, round(HELD_OUT_TARGET / size))
    judged = [np.sort(firsts[fold * size : (fold + 1) * size]) for fold in range(count if size else 0)]
    return [Fold(np.flatnonzero(np.isin(works, works[some])), some) for some in judged]


def views(document: Document, id_hash: int, scarce: bool) -> Iterator[Document]:
    """The document whole, and cut down as users may give it: in every way if documents are scarce, else in one.

    Different bits of the id's hash stand in for random choices.
    """
    undated, few, chosen = id_hash % 8 == 0, id_hash >> 6, id_hash >> 10
    yield replace(document, year=None) if undated else document
    parts = [
        Document(title=document.title),
        Document(abstract=document.abstract),
        Document(keywords=document.keywords),
        Document(keywords=document.keywords[: 1 + few % 2]),
        Document(references=document.references),
        Document(references=document.references[: 1 + few % 3]),
    ]
    whole = replace(document, id="", classes=(), primary=None, doi=None, year=None)
    partial = list(dict.fromkeys(part for part in parts if part.has_evidence and part != whole))
    if scarce:
        yield from partial
    elif id_hash % 2 and partial:
        yield partial[chosen % len(partial)]
