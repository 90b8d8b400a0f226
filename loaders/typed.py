"""A document or a list of branches as someone typed it: at the command line, in Python, or into a request."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from kg.documents import Document
from kg.errors import InputError
from kg.schemes import Scheme
from loaders.readers.records import MAX_FIELD_CHARS, MAX_KEYWORD_CHARS, MAX_LIST_ITEMS
from loaders.schemes import read_codes
from queries.options import Options


def typed_document(
    scheme: Scheme,
    *,
    id: str = "",
    title: str = "",
    abstract: str = "",
    keywords: Iterable[str] = (),
    references: Iterable[str] = (),
) -> Document:
    """Title and abstract stay as they are, so that spans refer to the caller's text. Each reference may be a list."""
    keywords, references = ([items] if isinstance(items, str) else list(items) for items in (keywords, references))
    for value in (id, title, abstract, *keywords, *references):
        if not isinstance(value, str):
            raise InputError(
                f"the id, title, abstract, keywords and references must be strings, and {value!r:.40} is none"
            )
    sizes = (
        ("the title", len(title), MAX_FIELD_CHARS, "characters"),
        ("the abstract", len(abstract), MAX_FIELD_CHARS, "characters"),
        ("a keyword", max(map(len, keywords), default=0), MAX_KEYWORD_CHARS, "characters"),
        ("the list of keywords", len(keywords), MAX_LIST_ITEMS, "entries"),
        ("the list of references", len(references), MAX_LIST_ITEMS, "entries"),
    )
    for name, size, limit, unit in sizes:
        if size > limit:
            raise InputError(f"{name} has {size:,} {unit}; the limit is {limit:,}")
    try:
        "".join([id, title, abstract, *keywords, *references]).encode()
    except UnicodeEncodeError:
        raise InputError("the text is not valid Unicode") from None
    return Document(
        id=id,
        title=title if title.strip() else "",
        abstract=abstract if abstract.strip() else "",
        keywords=tuple(dict.fromkeys(filter(None, map(str.strip, keywords)))),
        references=_codes(scheme, references, "reference"),
    )


def typed_options(scheme: Scheme, **options: Any) -> Options:
    """`Options`, with the branches read as codes: `35` is `35-XX`, and `05c` is `05Cxx`."""
    given = Options(**options)
    within, exclude = _codes(scheme, given.within, "branch"), _codes(scheme, given.exclude, "branch")
    if unknown := [code for code in within + exclude if code not in scheme.concepts]:
        raise InputError(f"the graph has no branch {unknown[0]}")
    return replace(given, within=within, exclude=exclude)


def _codes(scheme: Scheme, entries: Iterable[str], role: str) -> tuple[str, ...]:
    codes: list[str] = []
    for entry in entries:
        if entry in scheme.concepts:
            codes.append(entry)
            continue
        found = read_codes(entry, scheme)
        if found.problems:
            raise InputError(f"bad {role}: {found.problems[0]}")
        codes += found.codes
    return tuple(codes)
