"""From what the evidence sources measure to the network's inputs."""

from collections.abc import Iterable

import numpy as np

from kg.model.source import TINY, EvidenceSource, Measures


class Features:
    """Their order: each signal's logarithm, each signal's share of the best, the margins, and the context."""

    def __init__(self, sources: Iterable[type[EvidenceSource]]) -> None:
        sources = list(sources)
        signals = [(name, source) for source in sources for name in source.signals]
        margins = [(name, source) for source in sources for name in source.margins]
        context = [name for source in sources for name in source.context]
        self._signals = [name for name, _ in signals]
        self._floors = np.array([source.signals[name] for name, source in signals], np.float32)
        self._plain = [name for name, _ in margins] + context
        self.names = [f"{name}: {form}" for form in ("log", "share") for name in self._signals] + self._plain
        if len(set(self._signals + self._plain)) < len(self._signals + self._plain):
            raise ValueError(f"two evidence sources have a feature of the same name: {self.names}")
        self.owners = [source for _, source in signals * 2 + margins]
        """The source of each feature that is evidence. These come first."""

    def of(self, measures: Measures, present: np.ndarray) -> np.ndarray:
        """By document, candidate and feature."""
        count = len(self._signals)
        signals = np.array([measures[name] for name in self._signals], np.float32)
        signals *= present
        features = np.empty((len(self.names), *present.shape), np.float32)
        np.log(signals + self._floors[:, None, None], out=features[:count])
        np.divide(signals, signals.max(2, keepdims=True) + TINY, out=features[count : 2 * count])
        for feature, name in zip(features[2 * count :], self._plain, strict=True):
            feature[:] = measures[name]
        return features.transpose(1, 2, 0)

    def without_evidence(self, features: np.ndarray) -> np.ndarray:
        """The features that these candidates would have if nothing spoke for them."""
        baseline = features.copy()
        baseline[..., : len(self.owners)] = 0
        baseline[..., : len(self._floors)] = np.log(self._floors)
        return baseline
