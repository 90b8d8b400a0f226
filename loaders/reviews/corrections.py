"""Files' records of papers that editors have confirmed: what they take over from a queue, and how they are counted."""

from collections import Counter
from dataclasses import replace

from kg.documents import Document
from loaders.intake.documents import Intake
from loaders.intake.merging import DESCRIPTIVE_FIELDS, updated
from loaders.reviews.confidential import ConfidentialPapers

_SCHEMA = """
CREATE TABLE IF NOT EXISTS borrowed (  -- the fields that a file's document has only on a queue's word
    id TEXT, field TEXT, PRIMARY KEY (id, field)
);
DELETE FROM borrowed WHERE id NOT IN (SELECT id FROM documents);
"""


def keep_borrowed_for_good(intake: Intake) -> None:
    """With no queue left, nothing can become confidential."""
    intake.connection.execute("DROP TABLE IF EXISTS borrowed")


class Corrections:
    """Make it before the files are read. `shown` is the lifted layer, by id."""

    def __init__(self, intake: Intake, shown: dict[str, Document | None]) -> None:
        self._intake, self._run, self._shown = intake, intake.connection.execute, shown
        intake.connection.executescript(_SCHEMA)
        self._updates = intake.watched = {identifier: [] for identifier in (*shown, *self._borrowers())}

    def note_borrowed(self) -> None:
        """Call it once the files are read."""
        self._intake.watched = {}
        for identifier, updates in self._updates.items():
            for update in updates:
                for name in DESCRIPTIVE_FIELDS:
                    if getattr(update.record, name) or not update.earlier:
                        self._run("DELETE FROM borrowed WHERE id = ? AND field = ?", (identifier, name))
                    elif update.lifted and getattr(update.earlier, name):
                        self._run("REPLACE INTO borrowed VALUES (?, ?)", (identifier, name))

    def withdraw(self, confidential: ConfidentialPapers) -> dict[str, Document]:
        """A confidential paper keeps only what files gave. Returns these papers as they were."""
        reduced = {}
        for identifier in self._borrowers():
            if not (document := self._intake.get(identifier)) or document not in confidential:
                continue
            borrowed = self._run("SELECT field FROM borrowed WHERE id = ?", [identifier]).fetchall()
            self._run("DELETE FROM borrowed WHERE id = ?", [identifier])
            self._intake.reduce(replace(document, **{name: getattr(Document(), name) for (name,) in borrowed}))
            self._intake.summary.withdrawn += identifier not in self._shown
            reduced[identifier] = document
        return reduced

    def recount(self, identifier: str, old: Document | None, new: Document) -> bool:
        """Count a confirmed paper's records by what the graph shows, not by what lies under the review.

        Returns whether that accounts for the change from `old` to `new`.
        """
        if not (updates := self._updates.get(identifier)):
            return False
        summary = self._intake.summary
        reasons = [update.reason for update in updates if update.reason]
        summary.overruled += updated(new, updates[-1].record) != new
        if old and reasons and replace(old, classes=new.classes, primary=new.primary) != new:
            return (old.classes, old.primary) == (new.classes, new.primary)
        summary.replaced -= Counter(reasons)
        summary.unchanged += len(reasons)
        return False

    def _borrowers(self) -> list[str]:
        return [identifier for (identifier,) in self._run("SELECT DISTINCT id FROM borrowed")]
