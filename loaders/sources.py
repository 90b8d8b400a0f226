"""Where documents come from: a file, a data frame, or mappings."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union, cast

from kg.progress import Progress, silent
from kg.schemes import Scheme
from loaders.readers import ReadOptions, Record, read_documents, read_frame, read_mappings

if TYPE_CHECKING:
    import pandas

Source: TypeAlias = Union[str, "os.PathLike[str]", "pandas.DataFrame", Iterable[Mapping[str, Any]]]


def source_name(source: Source) -> str:
    if isinstance(source, str | os.PathLike):
        return "standard input" if os.fspath(source) == "-" else os.fspath(source)
    return "the frame" if hasattr(source, "columns") else "the records"


def read_source(
    source: Source, options: ReadOptions, scheme: Scheme | None, progress: Progress = silent
) -> Iterator[Record]:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        size = path.stat().st_size if path.is_file() else None
        return read_documents(path, options, scheme, on_bytes=lambda done: progress(f"Reading {path.name}", done, size))
    if hasattr(source, "columns"):
        return read_frame(cast("pandas.DataFrame", source), options, scheme)
    rows = [source] if isinstance(source, Mapping) else source
    return read_mappings(cast(Iterable[Mapping[str, Any]], rows), options, scheme)
