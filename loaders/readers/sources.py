"""Where documents come from: a file, a data frame, or mappings."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, Union, cast

from kg.schemes import Scheme
from kg.support.progress import Progress, silent
from loaders.formats.input_file import shown_name
from loaders.formats.options import ReadOptions
from loaders.readers.assembly import OnExport
from loaders.readers.documents import read_documents, read_frame, read_mappings
from loaders.readers.records import Record

if TYPE_CHECKING:
    import pandas

DocumentSource: TypeAlias = Union[str, "os.PathLike[str]", "pandas.DataFrame", Iterable[Mapping[str, Any]]]


def source_name(source: DocumentSource) -> str:
    if isinstance(source, str | os.PathLike):
        return shown_name(source)
    return "the frame" if hasattr(source, "columns") else "the records"


def read_source(
    source: DocumentSource,
    options: ReadOptions,
    scheme: Scheme | None,
    progress: Progress = silent,
    on_export: OnExport | None = None,
) -> Iterator[Record]:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        size = path.stat().st_size if path.is_file() else None
        stage = f"Reading {shown_name(path.name)}"
        return read_documents(
            path, options, scheme, on_bytes=lambda done: progress(stage, done, size), on_export=on_export
        )
    if hasattr(source, "columns"):
        return read_frame(cast("pandas.DataFrame", source), options, scheme, on_export)
    rows = [source] if isinstance(source, Mapping) else source
    return read_mappings(cast(Iterable[Mapping[str, Any]], rows), options, scheme, on_export)
