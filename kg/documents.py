"""The one document type that every reader yields and every ranker takes."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Document:
    """A work to learn from or to classify. Missing text is the empty string."""

    id: str = ""
    title: str = ""
    abstract: str = ""
    keywords: tuple[str, ...] = ()
    references: tuple[str, ...] = ()
    """The class codes of cited works, in order, with repeats."""
    classes: tuple[str, ...] = ()
    """The document's own class codes, distinct, in the order given."""
    primary: str | None = None
    """One of `classes`, only where the format defines a primary class or the record marks one."""
    doi: str | None = None
    """Bare and lower-case, such as `10.1000/xyz`."""
    year: int | None = None

    @property
    def has_evidence(self) -> bool:
        return bool(self.title or self.abstract or self.keywords or self.references)
