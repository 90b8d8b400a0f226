"""Tables that judge each document's list as a whole."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from queries.evaluation.metrics import CUTOFFS, Tally, ranking_scores
from queries.evaluation.outcomes import Outcome
from queries.evaluation.results import TOP, Results
from queries.evaluation.table import ReportTable
from queries.evaluation.views import EVERYTHING, EVIDENCE_VIEWS, FORMULA_VIEWS

ALL, REVIEWED = "all", "with a second opinion"
HUMAN = "second opinion"


def ranking(results: Results) -> ReportTable:
    """Each kind of evidence on the documents that have it; and again, beside the second opinion, where there is one."""
    reviewed = [outcome for outcome in results.outcomes if outcome.id in results.second_opinion]
    rows: list[Sequence[Any]] = []
    for subset, outcomes in ((ALL, results.outcomes), (REVIEWED, reviewed)):
        for view in (EVERYTHING, *EVIDENCE_VIEWS):
            rows += _means(subset, view, _scores(outcomes, view))
    rows += _means(REVIEWED, HUMAN, ranking_scores((o.true, results.second_opinion[o.id]) for o in reviewed))
    return ReportTable("subset evidence documents k ndcg precision recall f1", rows)


def documents(results: Results) -> ReportTable:
    ndcgs = _scores(results.outcomes, EVERYTHING)[:, 0, -1].tolist()
    rows = (
        (outcome.id, "; ".join(outcome.true), "; ".join(outcome.suggested.codes), ndcg)
        for outcome, ndcg in zip(results.outcomes, ndcgs, strict=True)
    )
    return ReportTable("id true_classes suggested ndcg_at_10", rows)


def formulae(results: Results) -> ReportTable:
    """Barthel et al.'s Table 1, on the documents that have a formula: overall, then for each top-level class."""
    outcomes = [outcome for outcome in results.outcomes if FORMULA_VIEWS[0] in outcome.views]
    members = defaultdict(list)
    for place, outcome in enumerate(outcomes):
        for code in results.at_level(outcome.true, TOP):
            members[code].append(place)
    ndcgs = [_scores(outcomes, view)[:, 0, -1] for view in FORMULA_VIEWS]
    tallies = [results.tallies(TOP, view) for view in FORMULA_VIEWS]

    def row(code: str | None, label: str, places: Sequence[int]) -> tuple[Any, ...]:
        f1s = [(Tally.total(by_code.values()) if code is None else by_code[code]).f1 for by_code in tallies]
        return code, label, len(places), *(float(ndcg[list(places)].mean()) for ndcg in ndcgs), *f1s

    rows = [row(None, "All classes", range(len(outcomes)))] if outcomes else []
    rows += (row(code, results.scheme.label(code), members[code]) for code in sorted(members))
    return ReportTable("code label documents ndcg_text ndcg_formulae ndcg_both f1_text f1_formulae f1_both", rows)


def _scores(outcomes: Sequence[Outcome], view: str) -> np.ndarray:
    return ranking_scores((outcome.true, outcome.views[view].codes) for outcome in outcomes if view in outcome.views)


def _means(subset: str, evidence: str, scores: np.ndarray) -> Iterator[tuple[Any, ...]]:
    if len(scores):
        for k, means in zip(CUTOFFS, scores.mean(0).T.tolist(), strict=True):
            yield subset, evidence, len(scores), k, *means
