"""The records of zbMATH Open's REST API."""

from collections.abc import Mapping
from typing import Any

from loaders.formats.cells import given
from loaders.formats.faults import Rejected
from loaders.readers.records import FROM_ZBMATH, Entry, Found


def is_zbmath_record(record: Mapping[str, Any]) -> bool:
    title = record.get("title")
    return "editorial_contributions" in record or (isinstance(title, dict) and "title" in title)


def zbmath_entry(record: Mapping[str, Any], line: int, raw: str | None) -> Found:
    try:
        title = record.get("title") or {}
        cited = (reference.get("zbmath") or {} for reference in record.get("references") or ())
        links = record.get("links") or ()
        fields = {
            "id": record.get("id"),
            "title": ". ".join(given([title.get("title"), title.get("subtitle")])),
            "abstract": "\n".join(given(part.get("text") for part in record.get("editorial_contributions") or ())),
            "keywords": record.get("keywords"),
            "references": [code for work in cited for code in work.get("msc") or ()],
            "msc": record.get("msc"),
            "doi": next((link.get("identifier") for link in links if link.get("type") == "doi"), None),
            "year": record.get("year"),
        }
    except (AttributeError, TypeError):
        return Rejected(line, "the record is not laid out as zbMATH's API lays it out", raw or str(record))
    return Entry(line, fields, raw or record, zbmath=True, origin=FROM_ZBMATH)
