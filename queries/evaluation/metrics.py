"""The measures, on plain lists and arrays."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

CUTOFFS = range(1, 11)
MEASURES = ("ndcg", "precision", "recall", "f1")
CALIBRATION_BINS = 10

_RANKS = np.array(CUTOFFS)
_GAINS = 1 / np.log2(_RANKS + 1)


def ranking_scores(pairs: Iterable[tuple[Collection[str], Sequence[str]]]) -> np.ndarray:
    """By document, measure and cutoff, for pairs of true classes and distinct suggestions. An empty list scores 0.

    Gain is binary and the ideal list is cut too. Precision counts the classes that were listed, which may be fewer.
    """
    found, sizes = bytearray(), []
    for true, ranked in pairs:
        found += bytes([code in true for code in ranked[: len(CUTOFFS)]]).ljust(len(CUTOFFS), b"\0")
        sizes.append((len(true), len(ranked)))
    right = np.frombuffer(found, np.uint8).reshape(-1, len(CUTOFFS))
    true_counts, lengths = np.array(sizes, int).reshape(-1, 2).T[:, :, None]
    hits, listed = right.cumsum(1), np.minimum(lengths, _RANKS)
    ndcg = (right * _GAINS).cumsum(1) / _GAINS.cumsum()[np.minimum(true_counts, _RANKS) - 1]
    return np.stack([ndcg, hits / np.maximum(listed, 1), hits / true_counts, 2 * hits / (listed + true_counts)], 1)


class Tally(NamedTuple):
    """How often a class, or a group of classes, was true, was assigned, and was both."""

    true: int
    assigned: int
    right: int

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        return cls(*map(sum, zip((0, 0, 0), *tallies, strict=True)))

    @property
    def f1(self) -> float:
        return share(2 * self.right, self.true + self.assigned) or 0.0

    @property
    def scores(self) -> tuple[float | None, float | None, float]:
        """Precision, recall and F1."""
        return share(self.right, self.assigned), share(self.right, self.true), self.f1


class Bin(NamedTuple):
    lowest: float
    highest: float
    size: int
    confidence: float
    right: float


def calibration_bins(confidences: np.ndarray, right: np.ndarray) -> list[Bin]:
    """The bins of equal width that hold anything, each with its mean confidence and the share that was right."""
    places = np.minimum((confidences * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    bins = []
    for place in np.unique(places).tolist():
        inside = places == place
        edges = place / CALIBRATION_BINS, (place + 1) / CALIBRATION_BINS
        bins.append(Bin(*edges, int(inside.sum()), float(confidences[inside].mean()), float(right[inside].mean())))
    return bins


def calibration_error(bins: Sequence[Bin]) -> float | None:
    """The expected calibration error: the mean gap between confidence and being right."""
    return share(sum(b.size * abs(b.confidence - b.right) for b in bins), sum(b.size for b in bins))


def most_at_precision(confidences: np.ndarray, right: np.ndarray, precision: float) -> int:
    """The most documents that any threshold on confidence passes at this precision."""
    order = np.argsort(-confidences, kind="stable")
    taken = np.arange(1, len(order) + 1)
    last_of_equals = np.diff(confidences[order], append=-1) != 0
    return int(taken[(right[order].cumsum() / taken >= precision) & last_of_equals].max(initial=0))


def share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
