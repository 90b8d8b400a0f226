"""What kind of class a candidate is, and how much it is used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from kg.model.batch import Batch
from kg.model.candidates import Candidates
from kg.model.renumbering import CLASS, by
from kg.model.source import EvidenceSource, Measures
from kg.model.training import Training


@dataclass(frozen=True)
class ClassTraits(EvidenceSource):
    context = ("class size", "residual class", "document type")

    traits: np.ndarray = field(metadata=by(None, CLASS))

    @classmethod
    def fit(cls, training: Training, fitted: Mapping[type, Any]) -> Self:
        kinds = ((concept.residual, concept.document_type) for concept in training.scheme.concepts.values())
        return cls(np.array([np.log1p(training.labels.sum(axis=0)), *zip(*kinds, strict=True)], np.float32))

    def measure(self, batch: Batch, candidates: Candidates, earlier: Measures) -> Measures:
        return dict(zip(self.context, self.traits.take(candidates.classes, 1), strict=True))
