"""A queue as the list that its editor takes away, in the order of the uploaded file."""

import csv
import io
from collections.abc import Iterator

from kg.documents import Document
from kg.review.queues import Queue
from kg.support.spreadsheets import as_text

# Only `primary` and `classes` are names that a load reads as classes, so that it learns nothing unconfirmed.
_WIDTHS = {"line": 6, "id": 22, "title": 70, "doi": 28, "status": 11, "assigned": 24, "suggested": 11}
_WIDTHS |= {"confidence": 11, "primary": 9, "classes": 24, "rejected": 16, "decided": 21, "message": 60}


def as_csv(queue: Queue) -> bytes:
    csv.writer(text := io.StringIO()).writerows(map(as_text, row) for row in _rows(queue))
    return text.getvalue().encode("utf-8-sig")


def as_workbook(queue: Queue) -> bytes:
    """Its cells are typed, where a spreadsheet that opens CSV takes a code such as 65E05 for a number."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Decisions")
    sheet.freeze_panes = "A2"
    for column, width in enumerate(_WIDTHS.values(), 1):
        sheet.column_dimensions[get_column_letter(column)].width = width

    def typed(value: object) -> object:
        if not isinstance(value, str) or not value:
            return value or None
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        cell.data_type = "s"  # Never a formula.
        return cell

    for row in _rows(queue):
        sheet.append(list(map(typed, row)))
    book.save(file := io.BytesIO())
    return file.getvalue()


FORMS = {
    "csv": (as_csv, "text/csv"),
    "xlsx": (as_workbook, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}


def _rows(queue: Queue) -> Iterator[tuple[object, ...]]:
    yield tuple(_WIDTHS)
    for place, arrival in sorted(queue.upload.arrivals.items(), key=lambda item: item[1].record):
        document = queue.upload.documents.get(place) or Document(queue.upload.erased[place].id)
        decision = queue.decisions[place]
        classes = decision.accepted if decision.status == "confirmed" else []
        assigned = arrival.code if decision.status == "auto" else "; ".join(classes)
        yield (
            *(arrival.line, document.id, document.title, document.doi, decision.status, assigned),
            *(arrival.code, arrival.confidence),
            *("; ".join(codes) for codes in (classes[:1], classes, decision.rejected)),
            *(decision.time, arrival.message),
        )
