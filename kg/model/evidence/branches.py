"""The support for the other candidates under a class's parent, and under its top class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from kg.model.batch import Batch
from kg.model.candidates import Candidates, branch_sums
from kg.model.source import EvidenceSource, Explained, Line, Measures


@dataclass(frozen=True)
class Branches(EvidenceSource):
    kind = "branch"
    signals: ClassVar = {"parent": 0.01, "top class": 0.01}

    def measure(self, batch: Batch, candidates: Candidates, earlier: Measures) -> Measures:
        guesses, branches = earlier["first guess"], batch.edges.ancestors.take(candidates.classes, 1)
        top_class, parent = np.maximum(branch_sums(branches, guesses) - guesses, 0)
        return {"parent": parent, "top class": top_class}

    def explain(self, explained: Explained, contributions: Sequence[float]) -> list[Line]:
        names, tops = explained.names, explained.batch.edges.ancestors[0, explained.classes].tolist()
        lines = []
        for top, part in zip(tops, contributions, strict=True):
            words = "has rivals in {}" if part < 0 else "other classes of {} fit too"
            lines.append({"label": words.format(names.described(top)), "code": names.code(top)})
        return lines
