"""The `full` ranker's model: from a candidate's features to its score, and back to what each feature added."""

import math

import numpy as np

from kg.index import Reranker

EVEN_SCORE = math.log(1000)
"""A score is the logarithm of the odds times 1,000, so a class with no evidence starts near zero."""


def standardised(model: Reranker, features: np.ndarray) -> np.ndarray:
    return (np.clip(features, model.lowest, model.highest) - model.means) / model.scales


def layers(model: Reranker, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each network's three layers before activation, for rows of standardised features."""
    first = inputs @ model.first_weights + model.first_biases
    second = np.maximum(first, 0) @ model.second_weights + model.second_biases
    return first, second, np.maximum(second, 0) @ model.last_weights + model.last_biases


def scores(model: Reranker, features: np.ndarray) -> np.ndarray:
    log_odds = layers(model, standardised(model, features.reshape(-1, features.shape[-1])))[-1].mean(0)
    return log_odds.reshape(features.shape[:-1]).astype(np.float64) + EVEN_SCORE


def confidences(scores: np.ndarray) -> np.ndarray:
    return logistic(scores - EVEN_SCORE)


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def attribute(model: Reranker, features: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """What each feature adds to the score of each row, over its `baseline`. The parts add up to the difference.

    Between two inputs, every unit of the network acts as the straight line through its two outputs. So the whole
    network acts as one linear function, and a feature's part is its change times its coefficient.
    """
    inputs, reference = (standardised(model, rows).astype(np.float64) for rows in (features, baseline))
    first, second = (
        _secants(*pair) for pair in zip(layers(model, inputs)[:2], layers(model, reference)[:2], strict=True)
    )
    coefficients = (second * model.last_weights.mT) @ model.second_weights.mT
    coefficients = (first * coefficients) @ model.first_weights.mT
    return coefficients.mean(0) * (inputs - reference)


def _secants(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    change = values - reference
    return (np.maximum(values, 0) - np.maximum(reference, 0)) / np.where(change == 0, 1, change)
