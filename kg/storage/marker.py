"""The file that marks a folder as a graph, and names the format of what users gave it."""

from pathlib import Path

import orjson

from kg.support.files import write_whole

FORMAT_VERSION = 2
"""Of `inputs`, the manifest and `review`. Raise it where an earlier release would misread them, and add a migration."""

MARKER = "mathkg.json"
MARK = orjson.dumps({"format": FORMAT_VERSION})


def marked_format(graph: Path) -> int | None:
    """None where the marker is missing or damaged."""
    try:
        version = orjson.loads((graph / MARKER).read_bytes())["format"]
    except (FileNotFoundError, NotADirectoryError, KeyError, TypeError, ValueError):
        return None
    return version if isinstance(version, int) and version > 0 else None


def mark(graph: Path) -> None:
    """From now on, releases that know only earlier formats refuse the graph."""
    if marked_format(graph) != FORMAT_VERSION:
        write_whole(graph / MARKER, MARK)
