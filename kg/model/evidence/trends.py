"""How much each class was used around a document's year."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from kg.model.batch import Batch
from kg.model.candidates import Candidates
from kg.model.renumbering import CLASS, by
from kg.model.source import EvidenceSource, Measures
from kg.model.training import Training
from kg.support.sparse import row_lengths

_DECAY_YEARS = 1.5
_SMOOTHING = 3
_YEARS_KEPT = 100


@dataclass(frozen=True)
class Trends(EvidenceSource):
    context = ("trend",)

    years: np.ndarray
    trends: np.ndarray = field(metadata=by(None, CLASS))
    """By year: the logarithm of how much more than usual a class was used. The last row, zero, is for no year."""

    @classmethod
    def fit(cls, training: Training, fitted: Mapping[type, Any]) -> Self:
        labels, years = training.labels, training.years
        dated = np.flatnonzero(years * row_lengths(labels))
        known = np.unique(years[dated])[-_YEARS_KEPT:]
        cells = np.searchsorted(known, years[dated]), dated
        uses = (csr_array((np.ones(len(dated)), cells), (len(known), len(years))) @ labels).toarray()
        uses = np.exp(-np.abs(known[:, None] - known) / _DECAY_YEARS) @ uses
        usual = uses.sum(1, keepdims=True) * uses.sum(0) / max(uses.sum(), 1)
        trends = np.log((uses + _SMOOTHING) / (usual + _SMOOTHING))
        return cls(known, np.vstack([trends, np.zeros(labels.shape[1])]).astype(np.float32))

    def measure(self, batch: Batch, candidates: Candidates, earlier: Measures) -> Measures:
        years = np.array([document.year or 0 for document in batch.documents])
        rows = np.where(years, np.minimum(np.searchsorted(self.years, years), len(self.years) - 1), -1)
        return {"trend": self.trends[rows[:, None], candidates.classes]}
