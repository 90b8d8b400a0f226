"""Fitting a graph's model: once without each held-out fold, to see how it does, and then on all documents."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from kg.model.calibration.track_record import TrackRecord
from kg.model.held_out.fitting import calibrated
from kg.model.held_out.folds import SCARCE, Fold, hash_split
from kg.model.held_out.out_of_fold import HeldOut, OutOfFold, predict_out_of_fold
from kg.model.model import Learnt, Model
from kg.model.weights.edges import Edges
from kg.schemes import Scheme
from kg.support.progress import Progress
from loaders.counting.terms import Counted
from loaders.fitting.training import documents_at, training_set

_STAGE = "Fitting the ranker"


def fit(counted: Counted, scheme: Scheme, edges: Edges, scratch: Path, progress: Progress) -> tuple[Model, int]:
    """The model with these edges, and the number of works that were held out."""
    labelling = counted.labelling
    folds = hash_split(labelling.id_hashes, counted.copies.works)
    record = TrackRecord.empty(scheme, counted.labels, labelling.years, counted.work_count)
    batches: list[list[OutOfFold]] = []
    warm_starts: dict[type, Any] = {}
    for done, fold in enumerate(folds):
        progress(_STAGE, done, len(folds) + 1)
        batches += _predict_fold(counted, scheme, fold, record, scratch, warm_starts := {})
    progress(_STAGE, len(folds), len(folds) + 1)
    predictions = [OutOfFold.joined(parts) for parts in zip(*batches, strict=True)]
    del batches
    learnt = calibrated(edges, record, predictions)
    del predictions

    training = training_set(counted, scheme, scratch)
    unseen_rows = labelling.rows[folds[-1].held_out] if folds else labelling.rows
    unseen = np.flatnonzero(np.isin(training.example_rows, unseen_rows))
    model = Model.fit(replace(training, warm_starts=warm_starts, unseen_examples=unseen), edges, learnt)
    shutil.rmtree(scratch)
    return model, sum(len(fold.judged) for fold in folds)


def _predict_fold(
    counted: Counted, scheme: Scheme, fold: Fold, record: TrackRecord, scratch: Path, warm_starts: dict[type, Any]
) -> list[list[OutOfFold]]:
    training = replace(training_set(counted, scheme, scratch, fold.held_out), warm_starts=warm_starts)
    model = Model.fit(training, Edges.fit(training), Learnt.nothing(record))
    shutil.rmtree(scratch)
    del training
    documents = (document for _, document in documents_at(counted, fold.judged))
    held_out = HeldOut(fold.judged, counted.labelling.id_hashes[fold.judged], counted.labels[fold.judged], documents)
    return list(predict_out_of_fold(model, scheme, held_out, scarce=counted.work_count < SCARCE))
