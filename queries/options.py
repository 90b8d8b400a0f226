"""What a user can ask of a prediction."""

from dataclasses import dataclass

from kg.errors import InputError

RANKERS = ("full", "graph", "paper")
ENGINES = ("sparql", "matrix")
LEVELS = (1, 2, 3)
"""The top of the hierarchy, the level below it, and the classes themselves."""
MOST_CLASSES = 1000
MOST_LISTED = 200
"""The most branches or struck terms in one request."""


@dataclass(frozen=True, kw_only=True)
class Options:
    top: int = 10
    ranker: str = "full"
    engine: str | None = None
    """By default SPARQL for one document, and the matrix for several."""
    explain: bool = False
    all_codes: bool = False
    precision: float | None = None
    level: int = 3
    """The level at which `precision` is promised."""
    recall: float | None = None
    """Replaces `top` by the shortest list expected to hold this share of the true classes."""
    within: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    """Codes of branches."""
    without: tuple[str, ...] = ()
    """Labels of evidence to strike out of the document."""
    language: str | None = None

    def __post_init__(self) -> None:
        choices = ("ranker", RANKERS), ("engine", (None, *ENGINES)), ("level", LEVELS)
        for name, allowed in choices:
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} must be one of {', '.join(str(choice) for choice in allowed if choice)}")
        if not isinstance(self.top, int) or not 1 <= self.top <= MOST_CLASSES:
            raise InputError(f"top must be a whole number from 1 to {MOST_CLASSES}")
        for name in ("precision", "recall"):
            if (share := getattr(self, name)) is not None:
                if not 0 < share < 1:
                    raise InputError(f"{name} must lie between 0 and 1, such as 0.9")
                if self.ranker == "paper":
                    raise InputError(f"{name} needs a calibrated ranker: full or graph")
        for name in ("within", "exclude", "without"):
            listed = getattr(self, name)
            object.__setattr__(self, name, (listed,) if isinstance(listed, str) else tuple(listed or ()))
            if len(getattr(self, name)) > MOST_LISTED:
                raise InputError(f"{name} takes at most {MOST_LISTED} entries")
