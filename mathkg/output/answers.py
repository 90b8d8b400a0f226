"""Predictions for records, and their forms: JSON Lines, rows and tables."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from kg.support.spreadsheets import as_text
from loaders.answering import add_faults, document_of
from loaders.readers import Record
from mathkg.output.console import print_table, printable
from queries.predict.answers import Answer, Branch, Evidence
from queries.predict.options import Options
from queries.predict.predictor import Predictor

_EVIDENCE_IN_TABLE = 3
_EVIDENCE_IN_FULL = 6


def answer_records(predictor: Predictor, records: Sequence[Record]) -> list[Answer]:
    """One answer for each record. That of an unreadable one is empty, and says why."""
    answers = list(predictor.many(map(document_of, records)))
    add_faults(answers, records)
    return answers


def columns(options: Options) -> list[str]:
    extra = ["decision"] * bool(options.precision) + ["evidence"] * options.explain
    return ["id", "rank", "code", "label", "score", "confidence", "primary", *extra, "message"]


def as_rows(answers: Iterable[Answer], options: Options) -> Iterator[dict[str, Any]]:
    """A row for each suggestion, and one for a document that has none.

    Only the row of what is assigned says `auto`. Where that is a branch, it gets a row of its own, with no rank.
    """
    for answer in answers:
        shared = {"id": answer["id"], "decision": answer.get("decision"), "message": answer.get("message")}
        assigned = _assigned(answer, options.level)
        if assigned and assigned["code"] != answer["classes"][0]["code"]:
            yield {**shared, "primary": False, **assigned}
            shared["decision"] = None
        for rank, suggestion in enumerate(answer["classes"], 1):
            yield {**shared, "rank": rank, "primary": suggestion["code"] == answer["primary"], **suggestion}
            if assigned:
                shared["decision"] = None
        if not answer["classes"]:
            yield shared


def _assigned(answer: Answer, level: int) -> Branch | None:
    """What `auto` vouches for: the first class, which need not be the primary one, or its ancestor at `level`."""
    if answer.get("decision") != "auto":
        return None
    by_level: list[Sequence[Branch]] = [*(above["classes"] for above in answer["levels"]), answer["classes"]]
    return by_level[level - 1][0]


def as_jsonl(answers: Iterable[Answer], options: Options) -> bytes:
    return b"".join([orjson.dumps(answer, option=orjson.OPT_APPEND_NEWLINE) for answer in answers])


def as_csv(answers: Iterable[Answer], options: Options) -> bytes:
    text, names = io.StringIO(), columns(options)
    rows = ({**row, "evidence": "; ".join(map(_signed, row.get("evidence", ())))} for row in as_rows(answers, options))
    csv.writer(text, lineterminator="\n").writerows([as_text(row.get(name)) for name in names] for row in rows)
    return text.getvalue().encode()


def print_answer(answer: Answer, options: Options) -> None:
    """The table shows the leading evidence; with `explain`, the arithmetic and the query."""
    rows, explain = [], options.explain
    for suggestion in answer["classes"]:
        lines = suggestion.get("evidence", [])
        leading = [
            line
            for line in lines
            if line["contribution"] > 0 and ("term" in line or "spans" in line or line["kind"] == "keyword")
        ]
        evidence = _arithmetic(lines) if explain else ", ".join(line["label"] for line in leading[:_EVIDENCE_IN_TABLE])
        if explain and (retired := suggestion.get("inherits")):
            evidence += "\nincludes retired " + ", ".join(
                old["code"] + " (inferred)" * old["inferred"] for old in retired
            )
        rows.append(
            (
                suggestion["code"],
                suggestion["label"],
                f"{suggestion['score']:.3f}",
                f"{suggestion['confidence']:.0%}",
                evidence,
            )
        )
    title = f"{answer['id']} [{answer['decision']}]".lstrip() if "decision" in answer else answer["id"]
    if not rows:
        print(printable(f"{title}: no suggestion" if title else "No suggestion."))
        return
    print_table(
        ("code", "caption", "score", "confidence", "evidence"), rows, right=("score", "confidence"), title=title
    )
    path = [level["classes"][0]["code"] for level in answer["levels"]]
    ending = f"Primary: {answer['primary']}. The first class lies in {' > '.join(dict.fromkeys(path))}."
    if assigned := _assigned(answer, options.level):
        ending += f" Assigned: {assigned['code']}."
    print(printable(f"\n{ending}\n"))
    if explain and "sparql" in answer:
        print(printable(answer["sparql"]))


def _arithmetic(lines: list[Evidence]) -> str:
    largest = sorted(lines, key=lambda line: -abs(line["contribution"]))[:_EVIDENCE_IN_FULL]
    shown = [_signed(line) for line in lines if line in largest]
    if rest := [line for line in lines if line not in largest]:
        total = sum(line["contribution"] for line in rest)
        shown.append(_signed(rest[0]) if len(rest) == 1 else f"{total:+.3f} from {len(rest)} smaller parts")
    return "\n".join(shown)


def _signed(line: Evidence) -> str:
    cited = "cites " if line["kind"] == "reference" else ""
    return f"{line['contribution']:+.3f} {cited}{line['label']}" + (f" ({line['qid']})" if "qid" in line else "")
