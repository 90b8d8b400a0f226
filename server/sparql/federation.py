"""Refusing `SERVICE`, by asking the store's own parser. Every check on the text alone misses some spelling."""

import re
import secrets
import string
from typing import Any

from pyoxigraph import Store

_WORD = re.compile("(?<=s)ervic(?=e)", re.IGNORECASE)
_NEVER_VALID = "\n\0"
_POSITION = re.compile(r"\d+:\d+")


class Federated(Exception):
    """The query uses `SERVICE`."""


def refuse_federation(query: str, **options: Any) -> None:
    """Return only for a query that needs no `SERVICE` keyword to parse.

    With the word misspelt throughout, a variable, name, string or comment is as valid as before; the keyword is not.
    """
    if not _WORD.search(query):
        return
    misspelt = _misspelt(query)
    if error := _syntax_error(misspelt, options):
        # With an ending that never parses, nothing runs. The parser gets further only through the keyword.
        with_word, without = (_syntax_error(text + _NEVER_VALID, options) for text in (query, misspelt))
        raise error if _POSITION.findall(str(with_word))[:1] == _POSITION.findall(str(without))[:1] else Federated


def _syntax_error(query: str, options: dict[str, Any]) -> SyntaxError | None:
    try:
        Store().query(query, **options)
    except SyntaxError as error:
        return error
    return None


def _misspelt(query: str) -> str:
    """Names stay distinct and keep their length, and the query's author cannot foresee them."""
    letters = ""
    while letters in query.lower():
        letters = "".join(secrets.choice(string.ascii_lowercase) for _ in range(5))

    def in_same_case(found: re.Match[str]) -> str:
        return "".join(new.upper() if old.isupper() else new for old, new in zip(found[0], letters, strict=True))

    return _WORD.sub(in_same_case, query)
