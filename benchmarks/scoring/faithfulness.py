"""Whether the term that an explanation names first is the one that matters most."""

import math
from enum import Enum

from kg.model.candidates import CANDIDATES
from kg.text.terms import Kind
from mathkg import Graph
from scoring.bench import Record

_TERM_KINDS = {kind.label for kind in Kind}


class Verdict(Enum):
    MOST = "it lowers the class more than any other term"
    TIED = "another term lowers it just as much"
    LESS = "another term lowers it more, or it lowers nothing"


def judge(graph: Graph, document: Record, all_codes: bool) -> Verdict | None:
    """Strike out each term that the answer names, in turn. None for a document with no suggestion."""
    request = {
        "title": document.get("title") or "",
        "abstract": document.get("abstract") or "",
        "keywords": document.get("keywords", ()),
        "references": document.get("refs", ()),
        "all_codes": all_codes,
        "engine": "matrix",
    }
    if not (classes := graph.answer(**request, explain=True)["classes"]):
        return None
    named = [[line["label"] for line in found["evidence"] if line["kind"] in _TERM_KINDS] for found in classes]
    if not named[0]:
        return Verdict.LESS

    def score_without(label: str) -> float:
        # A longer list would bring in more candidates, and so change the scores.
        listed = graph.answer(**request, without=(label,), top=CANDIDATES)["classes"]
        return next((found["score"] for found in listed if found["code"] == classes[0]["code"]), -math.inf)

    scores = {label: score_without(label) for label in {label for labels in named for label in labels}}
    first = scores.pop(named[0][0])
    rival = min(scores.values(), default=math.inf)
    if first >= classes[0]["score"] or first > rival:
        return Verdict.LESS
    return Verdict.MOST if first < rival else Verdict.TIED
