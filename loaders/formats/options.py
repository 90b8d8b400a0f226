"""How a user wants a file read."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    """UTF-8 where None."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our name for a field, to the file's header for it."""
    format: str | None = None
    """Overrides the format that the file's name and first bytes suggest."""
    labelled: bool = True
    """False for prediction, which ignores the file's labels, bad ones too."""


DEFAULT_OPTIONS = ReadOptions()
