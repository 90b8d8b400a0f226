"""Predictions for records, and their forms: JSON Lines, rows and tables."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from kg.documents import Document
from kg.spreadsheets import as_text
from loaders.readers import Accepted, Record, Rejected
from mathkg.console import print_table, printable
from queries.answers import Answer, Evidence
from queries.options import Options
from queries.prediction import Predictor

_EVIDENCE_IN_TABLE = 3
_EVIDENCE_IN_FULL = 6


def answer_records(predictor: Predictor, records: Sequence[Record]) -> list[Answer]:
    """One answer for each record. That of an unreadable one is empty, and says why."""
    documents = [record.document if isinstance(record, Accepted) else Document(record.id) for record in records]
    answers = list(predictor.many(documents))
    for record, answer in zip(records, answers, strict=True):
        if isinstance(record, Rejected):
            answer["message"] = f"line {record.line}: {record.cause}" if record.line else record.cause
    return answers


def columns(options: Options) -> list[str]:
    extra = ["decision"] * bool(options.precision) + ["evidence"] * options.explain
    return ["id", "rank", "code", "label", "score", "confidence", "primary", *extra, "message"]


def as_rows(answers: Iterable[Answer]) -> Iterator[dict[str, Any]]:
    """A row for each suggestion, and one for a document that has none."""
    for answer in answers:
        shared = {"id": answer["id"], "decision": answer.get("decision"), "message": answer.get("message")}
        for rank, suggestion in enumerate(answer["classes"], 1):
            yield {**shared, "rank": rank, "primary": suggestion["code"] == answer["primary"], **suggestion}
        if not answer["classes"]:
            yield shared


def as_jsonl(answers: Iterable[Answer], options: Options) -> bytes:
    return b"".join([orjson.dumps(answer, option=orjson.OPT_APPEND_NEWLINE) for answer in answers])


def as_csv(answers: Iterable[Answer], options: Options) -> bytes:
    text, names = io.StringIO(), columns(options)
    rows = ({**row, "evidence": "; ".join(map(_signed, row.get("evidence", ())))} for row in as_rows(answers))
    csv.writer(text, lineterminator="\n").writerows([as_text(row.get(name)) for name in names] for row in rows)
    return text.getvalue().encode()


def print_answer(answer: Answer, *, explain: bool) -> None:
    """The table shows the leading evidence; with `explain`, the arithmetic and the query."""
    rows = []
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
    print(printable(f"\nPrimary: {answer['primary']}. The first class lies in {' > '.join(dict.fromkeys(path))}.\n"))
    if explain and "sparql" in answer:
        print(answer["sparql"])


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
