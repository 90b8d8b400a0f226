"""Tables that say whether the first suggestion's confidence can be believed."""

from typing import Any

import numpy as np

from kg.model.calibration.confidence import CALIBRATED_RANKERS, Profile
from kg.model.calibration.promises import Promises
from queries.evaluation.metrics import calibration_bins, most_at_precision, share
from queries.evaluation.table import ReportTable
from queries.evaluation.trial import Trial

PRECISIONS = (0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 0.99)


def calibration(trial: Trial) -> ReportTable:
    rows = ((level, *found) for level in trial.levels for found in calibration_bins(*_firsts(trial, level)))
    return ReportTable("level from to documents confidence right", rows)


def automation(trial: Trial) -> ReportTable:
    """What `predict --precision` marks `auto` and how often that is right; and the most that any threshold passes."""
    rows = []
    for level in trial.levels:
        confidences, right = _firsts(trial, level)
        for precision in PRECISIONS:
            promised: tuple[Any, ...] = (None, None, None)
            if trial.options.ranker in CALIBRATED_RANKERS:
                auto = _automated(trial, level, precision)
                count = int(auto.sum())
                promised = count, count / len(trial.outcomes), share(right[auto].sum(), count)
            best = most_at_precision(confidences, right, precision) / len(trial.outcomes)
            rows.append((level, precision, *promised, best))
    return ReportTable("level precision documents automated right automated_in_hindsight", rows)


def _firsts(trial: Trial, level: int) -> tuple[np.ndarray, np.ndarray]:
    """For the documents with a suggestion: the first one's confidence, and whether it is right."""
    answered = [outcome for outcome in trial.outcomes if outcome.suggested.codes]
    return (
        np.array([o.suggested.first_confidences[level - 1] for o in answered], float),
        np.array([o.suggested.assigned[level - 1][0] in trial.at_level(o.true, level) for o in answered], bool),
    )


def _automated(trial: Trial, level: int, precision: float) -> np.ndarray:
    """For the documents with a suggestion."""
    model, options, decisions = trial.generation.model, trial.options, []
    promises = [
        Promises(model.record, model.calibration.ranker_for(options.ranker, profile), options.all_codes, profile)
        for profile in Profile
    ]
    for outcome in trial.outcomes:
        if (suggested := outcome.suggested).codes and (document := outcome.circumstances):
            first = trial.generation.class_numbers[suggested.assigned[level - 1][0]]
            decide = promises[document.profile].decide
            decisions.append(decide(document, level, precision, first, suggested.first_confidences[level - 1]).auto)
    return np.array(decisions, bool)
