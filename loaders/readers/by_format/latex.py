"""A LaTeX manuscript's title, abstract, keywords and subject classes."""

import re
from collections.abc import Iterator
from typing import Any

from kg.errors import InputError
from loaders.formats.cells import split_items
from loaders.formats.faults import FieldError
from loaders.formats.input_file import InputFile
from loaders.formats.options import ReadOptions
from loaders.readers.by_format.tex_text import MAX_TEX_CHARS, tex_to_text
from loaders.readers.records import Entry, Found

MAX_MACRO_DEPTH = 4
MAX_MACROS = 2000
_HEADING_SEARCH_CHARS = 20 * MAX_TEX_CHARS
_LONGEST_PARAGRAPH = 2000
_COMMENT = re.compile(r"(\\.)|%.*\n?[ \t]*")
_OPTION = r"\*?\s*(?:\[[^\]]{0,1000}\]\s*)?"
_DEFINITION = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|def|(DeclareMathOperator))\*?\s*\{?\\([A-Za-z]+)\}?"
    r"((?:\[[^\]]{0,100}\]|#\d){0,9})\s*(?=\{)"
)
_ASIDE = re.compile(rf"\\(?:thanks|footnote|footnotetext|tnoteref|label|[vh]space){_OPTION}(?=\{{)")
_SEPARATOR = re.compile(r"\\(?:and|sep)(?![A-Za-z])|\$\\cdot\$|\\textperiodcentered")
_KEYWORDS = "keywords?|Keywords?|kwd|IEEEkeywords|KEYWORDS"
_CLASSES = "subjclass|subclass|MSC(?:codes)?|msc|AMS|amscode|classification"
_LEAD = r"(?:\\(?:noindent|textbf|textit|textsc|emph|bf|it|em|sc|small|bfseries)\b|[{\s]){0,12}"
_KEYWORDS_HEADING = re.compile(
    rf"{_LEAD}(?:Key ?-?[Ww]ords?(?: and [Pp]hrases)?|Index [Tt]erms) ?(?:[:.]\}}*|\}}+ ?[:.]?)"
)
_CLASSES_HEADING = re.compile(
    rf"{_LEAD}(?:(?:\d{{4}} |AMS |Mathematics ){{1,3}}[Ss]ubject [Cc]lassifications?|MSC)"
    r"[\s(]*(?:\d{4}\)?)?(?:[:.]\}*|\}+ ?[:.]?)"
)
_ELSEVIER_MSC = re.compile(r"\\MSC\b(?:\[\d+\])?")
_PARAGRAPH_END = re.compile(
    r"\n\s*\n|\\\\|\\(?:par|end|begin|section|maketitle|MSC|PACS|JEL|subjclass|(?:med|big|small)skip)\b"
)


def latex_entries(input_file: InputFile, options: ReadOptions) -> Iterator[Found]:
    tex = _COMMENT.sub(lambda match: match[1] or "", input_file.whole_text())
    try:
        fields = _manuscript_fields(tex)
    except FieldError as error:
        raise InputError(str(error), input_file.name) from None
    if not (fields["title"] or fields["abstract"] or fields["keywords"]):
        raise InputError("has no \\title, abstract or keywords; give the manuscript's main file", input_file.name)
    yield Entry(1, fields)


def _manuscript_fields(tex: str) -> dict[str, Any]:
    macros, tex = _take_macros(tex)
    abstract = next(_parts(tex, "abstract"), "")
    notes = []
    if re.search(r"\\(?:input|include)\b", abstract):
        notes.append("the abstract takes text from another file, which was not read")
        abstract = re.sub(r"\\(?:input|include)\s*\{[^{}]*\}", "", abstract)
    # Many authors end the abstract with its keywords and classes, which must not count as its text.
    for ending in (_KEYWORDS_HEADING, _CLASSES_HEADING, re.compile(rf"\\(?:begin\{{)?(?:{_KEYWORDS}|{_CLASSES})\b")):
        abstract = ending.split(abstract, maxsplit=1)[0]
    listed = list(_parts(tex, _KEYWORDS)) or _paragraph(tex, _KEYWORDS_HEADING)
    lists = (re.split(r"\\(?:MSC|PACS|JEL)\b", part)[0] for part in listed)
    items = (item for part in lists for item in split_items(" ".join(_SEPARATOR.sub(";", part).split())))
    classes = list(_parts(tex, _CLASSES)) or _paragraph(tex, _CLASSES_HEADING) or _paragraph(tex, _ELSEVIER_MSC)
    return {
        "title": _text(next(_parts(tex, "title"), ""), macros),
        "abstract": _text(abstract, macros),
        "keywords": [_text(item, macros).rstrip(".") for item in items],
        "msc": "; ".join(classes),
        "notes": notes,
    }


def _group(tex: str, start: int) -> tuple[str, int]:
    """The inside of the braces that open at `start`, and where they end."""
    depth = 0
    for match in re.compile(r"\\.|[{}]").finditer(tex, start, start + MAX_TEX_CHARS):
        depth += (match[0] == "{") - (match[0] == "}")
        if not depth:
            return tex[start + 1 : match.start()], match.end()
    raise FieldError(f"the brace before {' '.join(tex[start + 1 : start + 40].split())} is never closed")


def _parts(tex: str, names: str) -> Iterator[str]:
    """The contents of each command or environment with one of `names`."""
    opening = re.compile(rf"\\(?:{names}){_OPTION}(?=\{{)|\\begin\s*\{{({names})\}}(?:\[[^\]]{{0,100}}\])?")
    position = 0
    while match := opening.search(tex, position):
        if match[1]:
            end = re.compile(rf"\\end\s*\{{{match[1]}\}}").search(tex, match.end())
            if not end:
                raise FieldError(f"the {match[1]} environment is never closed")
            # Some journals wrap each keyword in \kwd, and list the classes in an environment of the same name.
            part, position = tex[match.end() : end.start()], end.end()
            if "class=" in match[0]:
                continue
            part = ";".join(_parts(part, "kwd")) or part
        else:
            part, position = _group(tex, match.end())
        if part.strip() and "#1" not in part:
            yield part


def _paragraph(tex: str, heading: re.Pattern[str]) -> list[str]:
    """What follows a heading that the author set by hand."""
    if not (match := heading.search(tex, 0, _HEADING_SEARCH_CHARS)):
        return []
    rest = tex[match.end() : match.end() + _LONGEST_PARAGRAPH].lstrip()
    for ending in (_PARAGRAPH_END, _KEYWORDS_HEADING, _CLASSES_HEADING):
        rest = ending.split(rest, maxsplit=1)[0]
    return [rest]


def _take_macros(tex: str) -> tuple[dict[str, str], str]:
    """The author's abbreviations that take no argument, and the manuscript without their definitions."""
    macros: dict[str, str] = {}
    kept: list[str] = []
    position = 0
    while len(kept) < MAX_MACROS and (match := _DEFINITION.search(tex, position)):
        body, end = _group(tex, match.end())
        if not match[3]:
            macros[match[2]] = rf"\operatorname{{{body}}}" if match[1] else body
        kept.append(tex[position : match.start()])
        position = end
    return macros, "".join(kept) + tex[position:]


def _text(tex: str, macros: dict[str, str]) -> str:
    room = MAX_TEX_CHARS

    def expand(match: re.Match[str]) -> str:
        nonlocal room
        body = macros.get(match[1], match[0])
        room -= len(body) - len(match[0])
        if room < 0:
            raise FieldError(f"the macros expand past the limit of {MAX_TEX_CHARS:,} characters")
        return body

    for _ in range(MAX_MACRO_DEPTH):
        tex = re.sub(r"\\([A-Za-z]+|\\)", expand, tex[: MAX_TEX_CHARS + 1])
    while match := _ASIDE.search(tex):
        tex = tex[: match.start()] + tex[_group(tex, match.end())[1] :]
    return tex_to_text(tex)
