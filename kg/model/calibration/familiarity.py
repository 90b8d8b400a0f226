"""How a document stands to the corpus: what must be alike if a promise is to hold for it."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from kg.model.batch import Batch
from kg.model.calibration.confidence import Profile
from kg.model.evidence.neighbours import CLOSEST, Neighbours

NEARBY_YEARS = 2
_RARE_YEARS = 0.005
"""So small a share of documents at either end may be misdated, and shows little of its years."""


class Era(Enum):
    COVERED = "of the corpus's years, or the corpus has none"
    RECENT = "a little later than the corpus"
    UNDATED = "with no year, where the corpus has years"
    DISTANT = "far from the corpus's years"


class Circumstances(NamedTuple):
    profile: Profile
    era: Era
    known_share: float
    """Of its terms, each as often as it occurs."""
    closeness: float
    """Its mean similarity to the closest training documents."""
    nearest: float
    """Its similarity to the very closest."""


def covered_years(years: np.ndarray) -> np.ndarray:
    """The first and the last year of a corpus; empty where most of its documents have none."""
    dated = years[years > 0]
    if 2 * len(dated) <= len(years):
        return np.zeros(0, np.int32)
    return np.quantile(dated, [_RARE_YEARS, 1 - _RARE_YEARS], method="nearest").astype(np.int32)


def familiarity(batch: Batch) -> np.ndarray:
    """For each document: its `known_share`, `closeness` and `nearest`."""
    occurrences, terms = batch.occurrences, batch.term_numbers
    is_known = (terms >= 0) & (batch.edges.idf[terms] > 0)
    known, total = (np.bincount(occurrences.documents, occurrences.weights * of, len(batch)) for of in (is_known, 1))
    share = known / np.maximum(total, 1e-9)
    closest = np.sort(batch.reading(Neighbours).similarities, 1)[:, -CLOSEST:]
    # Strengths have unit length over the known terms alone, which makes a strange document look close.
    return np.stack([share, closest.mean(1) * share, closest[:, -1] * share], 1)


def circumstances(batch: Batch, years: np.ndarray) -> list[Circumstances]:
    """`years` is from `covered_years`."""
    span = years.tolist()
    measured = zip(batch.documents, familiarity(batch).tolist(), strict=True)
    return [Circumstances(Profile.of(document), _era(document.year, span), *values) for document, values in measured]


def _era(year: int | None, span: list[int]) -> Era:
    if not span:
        return Era.COVERED
    if not year:
        return Era.UNDATED
    if not span[0] - NEARBY_YEARS <= year <= span[1] + NEARBY_YEARS:
        return Era.DISTANT
    return Era.RECENT if year > span[1] else Era.COVERED
