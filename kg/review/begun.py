"""Which logs a graph has had. The record lies outside the `review` folder, so that it outlasts that folder's loss."""

from contextlib import suppress
from pathlib import Path

from kg.errors import GraphError
from kg.support.files import PRIVATE_FILE, flush


def note_begun(log: Path) -> None:
    """A server may have leave to write only to `review`. The graph's next change then notes its logs."""
    note = _notes(log) / log.stem
    with suppress(OSError):
        if not note.exists():
            note.parent.mkdir(exist_ok=True)
            note.touch(PRIVATE_FILE)
            flush(note.parent)
            flush(note.parent.parent)


def require_not_lost(log: Path) -> None:
    """For a log that is not there. The line names every lost log, since one step gives them all up."""
    notes = _notes(log)
    if not (notes / log.stem).exists():
        return
    logs = (log.with_stem(note.name) for note in sorted(notes.glob("[!.]*")))
    if lost := [one for one in logs if not one.exists()]:
        seals = [one.with_suffix(".seal") for one in lost]
        to_delete = " and ".join(str(path) for path in (*filter(Path.exists, seals), notes))
        raise GraphError(
            f"{log.parent} has lost {' and '.join(one.name for one in lost)}; restore each with its .seal from a "
            f"backup, or delete {to_delete} to go on without those decisions"
        )


def _notes(log: Path) -> Path:
    return log.parent.with_name("review-logs")
