"""Documents in XML: PubMed's, and those that zbMATH and arXiv give through OAI-PMH."""

import re
from collections.abc import Iterator
from typing import Any

from kg.errors import InputError
from loaders.formats.cells import given
from loaders.formats.faults import Rejected
from loaders.formats.input_file import InputFile
from loaders.formats.options import ReadOptions
from loaders.formats.xml_records import Element, local_name, text, texts, xml_records
from loaders.readers.records import FROM_PUBMED, FROM_ZBMATH, PUBMED, UNSTATED, Deleted, Entry, Found
from loaders.schemes.notations import MSC, notation_of

_RECORDS = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation", "DeleteDocument", "record", "error")


def xml_entries(input_file: InputFile, options: ReadOptions) -> Iterator[Found]:
    what = "PubMed articles or OAI-PMH records"
    for record in xml_records(input_file, *_RECORDS, what=what, containers=("PubmedArticleSet", "OAI-PMH")):
        match local_name(record):
            case "record":
                yield _oai_record(record)
            case "error":
                if record.get("code") != "noRecordsMatch":
                    raise InputError(
                        f"is a server's error reply: {text(record, '.')}", input_file.name, record.sourceline
                    )
            case "DeleteCitation" | "DeleteDocument":
                yield from (Deleted(text(pmid, "."), pmid.sourceline, PUBMED) for pmid in record.iterfind("PMID"))
            case _:
                yield Entry(record.sourceline, _pubmed_fields(record), origin=FROM_PUBMED)


def _pubmed_fields(record: Element) -> dict[str, Any]:
    """Paths are spelt out, since the cited works in a record have ids and DOIs too."""
    article = "MedlineCitation/Article"
    abstract = [
        *record.iterfind(f"{article}/Abstract/AbstractText"),
        *record.iterfind("BookDocument/Abstract/AbstractText"),
    ]
    headings = record.iterfind("MedlineCitation/MeshHeadingList/MeshHeading/DescriptorName")
    title = text(record, f"{article}/ArticleTitle", "BookDocument/ArticleTitle", "BookDocument/Book/BookTitle")
    return {
        "id": text(record, "*/PMID"),
        "title": text(record, f"{article}/VernacularTitle") if title in ("", "[Not Available].") else title,
        "abstract": " ".join(text(section, ".") for section in abstract),
        "keywords": texts(record, "*/KeywordList/Keyword"),
        "mesh": [heading.get("UI") or text(heading, ".") for heading in headings],
        "doi": text(record, "*/ArticleIdList/ArticleId[@IdType='doi']", f"{article}/ELocationID[@EIdType='doi']"),
        "year": text(record, f"{article}/Journal/JournalIssue/PubDate/*", "BookDocument/Book/PubDate/Year"),
    }


def _oai_record(record: Element) -> Found:
    line = record.sourceline
    oai_identifier = text(record, "{*}header/{*}identifier")
    identifier = re.sub(r"^oai:(?:zbmath|arxiv)\.org:", "", oai_identifier, flags=re.IGNORECASE)
    origin = FROM_ZBMATH if oai_identifier.lower().startswith("oai:zbmath.org:") else UNSTATED
    if identifier and record.find("{*}header[@status='deleted']") is not None:
        return Deleted(identifier, line, origin.registry)
    metadata = record.find("{*}metadata/*")
    match None if metadata is None else local_name(metadata):
        case "zbmath":
            return Entry(line, {"id": identifier} | _zbmath_fields(metadata), zbmath=True, origin=origin)
        case "dc":
            return Entry(line, {"id": identifier} | _dublin_core_fields(metadata, oai_identifier), origin=origin)
        case "arXiv" | "arXivRaw":
            return Entry(line, {"id": identifier} | _arxiv_fields(metadata))
    cause = "the record has no metadata in oai_zb_preview, oai_dc, arXiv or arXivRaw"
    return Rejected(line, cause, text(record, "."), identifier)


def _zbmath_fields(metadata: Element) -> dict[str, Any]:
    return {
        "title": ". ".join(given([text(metadata, "{*}document_title"), text(metadata, "{*}document_subtitle")])),
        "abstract": "\n".join(given(texts(metadata, ".//{*}review_text"))),
        "keywords": texts(metadata, "{*}keywords/{*}keyword"),
        "references": texts(metadata, ".//{*}ref_classification"),
        "msc": texts(metadata, "{*}classifications/{*}classification"),
        "doi": text(metadata, "{*}doi"),
        "year": text(metadata, "{*}publication_year"),
    }


def _dublin_core_fields(metadata: Element, oai_identifier: str) -> dict[str, Any]:
    subjects = texts(metadata, "{*}subject")
    codes = [subject for subject in subjects if notation_of([subject]) == MSC]
    # arXiv's other subjects are the names of its categories, and no keywords of the paper.
    keywords = (
        [] if "arxiv.org" in oai_identifier.lower() else [subject for subject in subjects if subject not in codes]
    )
    links = texts(metadata, "{*}identifier")
    return {
        "title": text(metadata, "{*}title"),
        "abstract": "\n".join(part for part in texts(metadata, "{*}description") if not part.startswith("Comment:")),
        "keywords": keywords,
        "msc": codes,
        "doi": next((link for link in links if re.match(r"doi:|https?://(?:dx\.)?doi\.org/|10\.\d+/", link)), None),
        "year": text(metadata, "{*}date"),
    }


def _arxiv_fields(metadata: Element) -> dict[str, Any]:
    names = {"title": "title", "abstract": "abstract", "msc": "msc-class", "categories": "categories", "doi": "doi"}
    fields = {field: text(metadata, f"{{*}}{name}") for field, name in names.items()}
    return fields | {"year": text(metadata, "{*}created", "{*}version/{*}date"), "ranked": "categories"}
