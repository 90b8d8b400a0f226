"""One document as plain text, as pasted or piped."""

import re
from collections.abc import Iterator

from loaders.formats.input_file import InputFile
from loaders.formats.options import ReadOptions
from loaders.readers.records import Entry, Found

MAX_TITLE_CHARS = 300
_HEADING = re.compile(
    r"^[ \t]*(title|abstract|key ?words?)(?: and phrases)?[ \t]*(?:[:.]|$)", re.IGNORECASE | re.MULTILINE
)


def text_entries(input_file: InputFile, options: ReadOptions) -> Iterator[Found]:
    """One document. A short first line above a gap is its title, and headings such as `Keywords:` are followed."""
    text = input_file.whole_text().strip()
    opening, *sections = _HEADING.split(text)
    parts: dict[str, list[str]] = {"title": [], "abstract": [], "keywords": []}
    first, *rest = re.split(r"\n\s*\n", opening.strip(), maxsplit=1)
    headed = {heading.lower() for heading in sections[::2]}
    if "title" not in headed and (rest or "abstract" in headed) and len(first) <= MAX_TITLE_CHARS:
        parts["title"], parts["abstract"] = [first], rest
    else:
        parts["abstract"] = [opening]
    for heading, section in zip(sections[::2], sections[1::2], strict=True):
        field = heading.lower() if heading.lower() in parts else "keywords"
        first, *rest = [section] if field == "abstract" else re.split(r"\n\s*\n", section.strip(), maxsplit=1)
        parts[field].append(first)
        parts["abstract"] += rest
    keywords = "; ".join(" ".join(part.split()).rstrip(".") for part in parts["keywords"])
    abstract = "\n\n".join(filter(None, map(str.strip, parts["abstract"])))
    yield Entry(1, {"title": " ".join(parts["title"]), "abstract": abstract, "keywords": keywords}, text)
