"""An evaluation's scores as tables."""

from typing import Any

from mathkg.output.console import print_table
from queries.evaluation.metrics import CUTOFFS

_MEASURES = {"nDCG": "ndcg", "precision": "p", "recall": "r", "F1": "f1"}


def print_scores(summary: dict[str, Any]) -> None:
    _print_sides(f"Documents: {summary['documents']:,}. Ranker: {summary['ranker']}.", {"": summary})
    if second := summary.get("second_opinion"):
        print()
        sides = {"mathkg\n": second["mathkg"], "human\n": second["human"]}
        _print_sides(f"Documents with a second opinion: {second['documents']:,}.", sides)


def _print_sides(title: str, sides: dict[str, dict[str, float]]) -> None:
    """A row for each cutoff, and each side's measures beside each other."""
    headers = ["k", *(f"{side}{name}" for side in sides for name in _MEASURES)]
    keys = [(figures, key) for figures in sides.values() for key in _MEASURES.values()]
    rows = ([k, *(f"{figures[f'{key}@{k}']:.3f}" for figures, key in keys)] for k in CUTOFFS)
    print_table(headers, rows, right=headers, title=title)
