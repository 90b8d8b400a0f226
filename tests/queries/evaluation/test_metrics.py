import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kg.documents import Document
from queries.evaluation.metrics import calibration_bins, calibration_error, most_at_precision, ranking_scores
from queries.evaluation.views import evidence_views, formula_views

codes = st.sampled_from("abcdefghijklmnop")
pairs = st.tuples(st.sets(codes, min_size=1), st.lists(codes, unique=True))


@given(st.lists(pairs, min_size=1, max_size=5), st.integers(1, 10))
def test_the_measures_follow_their_definitions(cases, k):
    for (true, ranked), scores in zip(cases, ranking_scores(cases), strict=True):
        gain = sum(1 / math.log2(place + 2) for place, code in enumerate(ranked[:k]) if code in true)
        ideal = sum(1 / math.log2(place + 2) for place in range(min(k, len(true))))
        hits = len(true.intersection(ranked[:k]))
        precision, recall = hits and hits / len(ranked[:k]), hits / len(true)
        f1 = hits and 2 * precision * recall / (precision + recall)
        assert scores[:, k - 1] == pytest.approx([gain / ideal, precision, recall, f1])


def test_calibration_error_weighs_each_bin_by_its_size():
    bins = calibration_bins(np.array([0.2, 0.9, 0.95, 1.0]), np.array([False, True, False, True]))
    assert [(found.lowest, found.size) for found in bins] == [(0.2, 1), (0.9, 3)]
    assert calibration_error(bins) == pytest.approx((0.2 + 3 * (0.95 - 2 / 3)) / 4)


def test_no_threshold_separates_equal_confidences():
    confidences, right = np.array([0.9, 0.5, 0.5, 0.1]), np.array([True, True, False, True])
    assert [most_at_precision(confidences, right, precision) for precision in (0.9, 0.75)] == [1, 4]


def test_views_hold_one_kind_of_evidence_and_no_class():
    document = Document("1", "Heat", r"We solve $u_t=\Delta u$ on \(S^2\) now", ("flow",), ("X",), ("Y",), "Y")
    assert evidence_views(document) == {
        "keywords": Document("1", keywords=("flow",)),
        "text": Document("1", title="Heat", abstract=document.abstract),
        "references": Document("1", references=("X",)),
    }
    assert formula_views(document) == {
        "text only": Document("1", title="Heat", abstract="We solve  .  on  .  now", keywords=("flow",)),
        "formulae only": Document("1", abstract=r"$u_t=\Delta u$ . \(S^2\)"),
        "both": Document("1", title="Heat", abstract=document.abstract, keywords=("flow",)),
    }
    assert formula_views(Document(title="No formula")) == {}
