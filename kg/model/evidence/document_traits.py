"""How long a document is, and how much of it is references."""

from dataclasses import dataclass

import numpy as np

from kg.model.batch import Batch
from kg.model.candidates import Candidates
from kg.model.source import EvidenceSource, Measures
from kg.support.sparse import row_lengths, row_sums
from kg.text.terms import Kind, kinds_of


@dataclass(frozen=True)
class DocumentTraits(EvidenceSource):
    context = ("share of references", "length")

    def measure(self, batch: Batch, candidates: Candidates, earlier: Measures) -> Measures:
        strengths = batch.strengths
        cited = kinds_of(batch.edges.hashes[strengths.indices]) == Kind.REFERENCE
        return {
            "share of references": row_sums(strengths, np.square(strengths.data) * cited)[:, None],
            "length": np.log1p(row_lengths(strengths))[:, None],
        }
