"""Predictions on standard output, and what there is to say about them on standard error."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from kg.errors import InputError
from kg.storage.generation import Generation
from kg.support.parallel import batches, ordered_map
from loaders.answering import add_faults, as_typed, document_of
from loaders.readers import Accepted, Deleted, Record, Rejected
from loaders.readers.typed import checked_record
from mathkg.output.answers import as_csv, as_jsonl, columns, print_answer
from mathkg.output.console import note
from queries.predict.answers import Answer
from queries.predict.options import Options
from queries.predict.predictor import BATCH_SIZE, Predictor

_FAULTS_SHOWN = 10
_MADE_ID = re.compile(r"doc-[0-9a-f]{16}")
_EXPLAINED_AT_ONCE = 8

Rendered = bytes | list[Answer]
"""Finished text, or answers for the table."""


class Printer:
    def __init__(self, generation: Generation, options: Options, output_format: str) -> None:
        self._options, self._format = options, output_format
        self._predictor = Predictor(generation, replace(options, explain=True) if output_format == "table" else options)
        self._header = (",".join(columns(options)) + "\n").encode() if output_format == "csv" else b""
        self._read = self._unreadable = self._faults = self._made_ids = 0

    def print_one(self, fields: Mapping[str, Any]) -> None:
        record = checked_record(self._predictor.generation.scheme, fields)
        answer = as_typed(self._predictor.one(record.document), record, fields)
        self._print(self._rendered([answer]))
        if "message" in answer:
            note(answer["message"])

    def print_all(self, records: Iterable[Record], file: str) -> None:
        def answer(batch: list[Record]) -> tuple[Rendered, Counter[str]]:
            answers = list(self._predictor.many(map(document_of, batch)))
            # A record's own faults are noted as it is read, with its line.
            read = (found for found, record in zip(answers, batch, strict=True) if isinstance(record, Accepted))
            messages = Counter(found["message"] for found in read if "message" in found)
            add_faults(answers, batch)
            return self._rendered(answers), messages

        size = _EXPLAINED_AT_ONCE if self._predictor.options.explain else BATCH_SIZE
        groups = batches(self._watched(records, file), size)
        messages: Counter[str] = Counter()
        # The store's threads do not survive a fork.
        for rendered, said in (map if self._options.engine == "sparql" else ordered_map)(answer, groups):
            self._print(rendered)
            messages += said
        for message, count in messages.most_common(_FAULTS_SHOWN):
            note(f"{count:,} of {self._read:,} documents: {message}")
        if self._made_ids == self._read > 1:
            note(f"{file}: found no ids, so made them; answers are in the file's order. Use --column id=HEADER")
        if not self._read:
            raise InputError("holds no documents", file)
        if self._unreadable > self._read / 2:
            raise InputError(f"{self._unreadable:,} of {self._read:,} records are unreadable", file)
        if self._faults > _FAULTS_SHOWN:
            note(f"{file}: {self._faults - _FAULTS_SHOWN:,} more faults")

    def _watched(self, records: Iterable[Record], file: str) -> Iterator[Record]:
        for record in records:
            if isinstance(record, Deleted):
                continue
            self._read += 1
            self._unreadable += isinstance(record, Rejected)
            self._made_ids += isinstance(record, Accepted) and bool(_MADE_ID.fullmatch(record.document.id))
            for fault in record.notes if isinstance(record, Accepted) else [record.cause]:
                self._faults += 1
                if self._faults <= _FAULTS_SHOWN:
                    note(str(InputError(fault, file, record.line)))
            yield record

    def _rendered(self, answers: list[Answer]) -> Rendered:
        if self._format == "table":
            return answers
        return (as_csv if self._format == "csv" else as_jsonl)(answers, self._options)

    def _print(self, output: Rendered) -> None:
        if isinstance(output, bytes):
            sys.stdout.buffer.writelines([self._header, output])
            sys.stdout.buffer.flush()
            self._header = b""
        else:
            for answer in output:
                print_answer(answer, self._options)
