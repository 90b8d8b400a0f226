"""The `graph` ranker's score: the sum over the terms of strength times edge weight."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kg.model.batch import Batch
from kg.model.candidates import Candidates
from kg.model.source import TERMS, EvidenceSource, Measures


@dataclass(frozen=True)
class GraphScore(EvidenceSource):
    kind = TERMS
    signals: ClassVar = {"graph": 0.003}

    def measure(self, batch: Batch, candidates: Candidates, earlier: Measures) -> Measures:
        return {"graph": candidates.graph_scores.astype(np.float32)}
