"""Where a graph may lie."""

from pathlib import Path

from kg.errors import InputError


def checked_graph_path(path: str) -> str:
    """The store opens no folder whose path is in another encoding, such as Latin-1."""
    whole = str(Path(path).expanduser().absolute())
    try:
        whole.encode()
    except UnicodeEncodeError:
        raise InputError(
            "a graph's path must be valid UTF-8; rename it, or link to it by another name", whole
        ) from None
    return path
