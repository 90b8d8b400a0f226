"""The files of a run."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from kg.iris import WIKIDATA
from kg.support.files import write_whole
from kg.support.spreadsheets import as_text
from wikidata_seed.seeding.proposals import Proposal
from wikidata_seed.seeding.quickstatements import Statement, StatementBatch, digest, removals
from wikidata_seed.seeding.runs import OPEN, Run

PROPOSALS = "proposals.csv"
UNDO_ENDING = ".UNDO-removes-statements.txt"
COLUMNS = (
    *("qid", "code", "decision", "item_label", "class_label", "item_description", "status", "also_on", "existing"),
    *("documents", "in_class", "share_bound", "rival", "in_rival", "backed_off_from", "terms", "link_confidence"),
    *("cites", "batch", "url"),
)

_BATCH_FILE = re.compile(rf"(batch-\d{{3,}}-[0-9a-f]{{6}})(?:\.qs|\.qs\.csv|\.link\.txt|{re.escape(UNDO_ENDING)})")


def write_run(out: Path, run: Run) -> list[StatementBatch]:
    """Replace the files of an earlier run. Other files in the folder stay."""
    out.mkdir(parents=True, exist_ok=True)
    batches = run.batches()
    batch_of = {statement.qid: batch.name for batch in batches for statement in batch.statements}
    files = {
        PROPOSALS: _table(run.open, batch_of),
        "disagreements.csv": _table([p for p in run.proposals if p.status == "disagrees"], batch_of),
        "skipped.csv": _table([p for p in run.proposals if p.status not in (*OPEN, "disagrees")], batch_of),
    }
    for batch in batches:
        texts = {".qs": batch.v1, ".qs.csv": batch.csv, ".link.txt": batch.url + "\n", UNDO_ENDING: batch.undo}
        files |= {batch.name + ending: text for ending, text in texts.items()}
    # The old batches go first: a run that is cut short must leave no rejected row ready to run.
    for path in out.iterdir():
        if _BATCH_FILE.fullmatch(path.name) and path.name not in files:
            path.unlink()
    for name, text in files.items():
        write_whole(out / name, text.encode())
    return batches


def file_away(out: Path, batch_file: Path, statements: Sequence[Statement]) -> Path:
    """Remove a submitted batch from the folder, and keep its undoing where no later run replaces it."""
    undo = out / "submitted" / f"batch-{digest(statements)}{UNDO_ENDING}"
    undo.parent.mkdir(parents=True, exist_ok=True)
    write_whole(undo, removals(statements).encode())
    if (own := _BATCH_FILE.fullmatch(batch_file.name)) and batch_file.parent.samefile(out):
        for path in out.glob(f"{own[1]}.*"):
            if _BATCH_FILE.fullmatch(path.name):
                path.unlink()
    return undo


def _table(proposals: Iterable[Proposal], batch_of: dict[str, str]) -> str:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(COLUMNS)
    for proposal in proposals:
        row = vars(proposal) | {"decision": "", "batch": batch_of.get(proposal.qid, ""), "url": WIKIDATA + proposal.qid}
        writer.writerow(as_text("; ".join(row[name]) if isinstance(row[name], list) else row[name]) for name in COLUMNS)
    return text.getvalue()
