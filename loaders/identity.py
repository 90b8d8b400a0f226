"""Whether two records under one id are plainly the same work."""

import re
from collections.abc import Iterable

from kg.documents import Document
from kg.folding import TOKEN, is_word, keyword_key, stem

_SAME_WORDS = 0.7
_SAME_LIST = 0.5
_TELLING_ABSTRACT = 10
"""In words. "No abstract available" identifies nothing."""
_PART_NUMBER = re.compile(r"\b(?:\d+|[IVX]+)\b")


def same_work(old: Document, new: Document) -> bool:
    """A DOI settles it. Otherwise the titles or abstracts must be alike or, for want of those, the lists."""
    if old.doi and new.doi:
        return old.doi == new.doi
    have_abstracts = bool(old.abstract and new.abstract)
    same_abstract = have_abstracts and _alike(old.abstract, new.abstract)
    if old.title and new.title:
        parts = [set(_PART_NUMBER.findall(document.title)) for document in (old, new)]
        if all(parts) and parts[0] != parts[1]:
            return False
        if _alike(old.title, new.title):
            # Many works are called "Editorial".
            return " " in old.title or same_abstract or not have_abstracts
        return same_abstract and len(set(_words(old.abstract))) >= _TELLING_ABSTRACT
    if have_abstracts:
        return same_abstract
    keywords = _overlap(map(keyword_key, old.keywords), map(keyword_key, new.keywords))
    return max(keywords, _overlap(old.references, new.references)) >= _SAME_LIST


def _alike(first: str, second: str) -> bool:
    return first == second or _overlap(_words(first), _words(second)) >= _SAME_WORDS


def _words(text: str) -> Iterable[str]:
    return map(stem, filter(is_word, TOKEN.findall(text)))


def _overlap(first: Iterable[str], second: Iterable[str]) -> float:
    """Dice's coefficient."""
    left, right = set(first), set(second)
    return 2 * len(left & right) / max(len(left) + len(right), 1)
