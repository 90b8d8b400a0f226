"""From an uploaded file to a queue, least certain document first."""

import re
import tempfile
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from flask import abort, request

from kg.documents import Document
from kg.errors import InputError
from kg.reviews import Fault, Queue
from loaders.readers import Accepted, ReadOptions, Record, Rejected, read_documents
from server.api.predicting import predict_many
from server.settings import MEGABYTE
from server.state import current_generation, live_graph

MOST_MEGABYTES = 32
MOST_RECORDS = 10_000
COLUMN_FIELDS = ("id", "title", "abstract", "keywords", "references")

_SUFFIXES = re.compile(r"(?:\.[A-Za-z0-9]{1,8}){0,2}$")
_OPTIONS_AS_FIELDS = {
    r"--column (\w+)=HEADER": "“Columns” under “Reading options”",
    r"--encoding": "“Encoding” under “Reading options”",
}


def queue_of_upload() -> Queue:
    if (request.content_length or 0) > MOST_MEGABYTES * MEGABYTE:
        abort(413, f"the file is larger than {MOST_MEGABYTES} MB; split it")
    if not (file := request.files.get("file")) or not file.filename:
        raise InputError("choose a file to upload")
    name, form = PurePosixPath(file.filename).name[-200:], request.form
    columns = {field: header for field in COLUMN_FIELDS if (header := form.get(field, "").strip())}
    options = ReadOptions(encoding=form.get("encoding", "").strip() or None, columns=columns, labelled=False)
    with tempfile.TemporaryDirectory(prefix="mathkg-upload-") as scratch:
        file.save(path := Path(scratch) / ("upload" + _SUFFIXES.findall(name)[0]))
        try:
            documents, faults = _sorted_out(read_documents(path, options, current_generation().scheme))
        except InputError as error:
            raise InputError(_in_the_forms_words(error.cause), name, error.line) from None
    answers = predict_many(documents, top=1)
    certainty = [answer["classes"][0]["confidence"] if answer["classes"] else 0 for answer in answers]
    order = sorted(range(len(documents)), key=certainty.__getitem__)
    return Queue.create(live_graph().folder, name, [documents[at] for at in order], faults)


def _sorted_out(records: Iterable[Record]) -> tuple[list[Document], list[Fault]]:
    documents, faults, size = [], [], 0
    for count, record in enumerate(records, 1):
        if isinstance(record, Accepted) and (document := record.document).has_evidence:
            documents.append(document)
            faults += [Fault(record.line, f"{note} (kept without it)") for note in record.notes]
            size += sum(map(len, (document.title, document.abstract, *document.keywords, *document.references)))
        else:
            cause = record.cause if isinstance(record, Rejected) else "no title, abstract, keywords or references"
            faults.append(Fault(record.line, f"{cause} (skipped)"))
        if count > MOST_RECORDS or size > MOST_MEGABYTES * MEGABYTE:
            raise InputError(f"holds more than {MOST_RECORDS:,} records or {MOST_MEGABYTES} MB of text; split it")
    if not documents and faults:
        raise InputError(f"no record can be used; {faults[0].cause}", line=faults[0].line)
    if not documents:
        raise InputError("holds no documents")
    return documents, faults


def _in_the_forms_words(cause: str) -> str:
    for option, field in _OPTIONS_AS_FIELDS.items():
        cause = re.sub(option, field, cause)
    return cause
