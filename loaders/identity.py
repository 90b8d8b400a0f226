"""Whether two records under one id are plainly the same work, and what becomes of the older one."""

import re
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from difflib import SequenceMatcher
from typing import Any

from kg.documents import Document
from kg.folding import TOKEN, is_word, keyword_key, stem

_ALIKE = 0.6
_SAME_BUT_FOR_A_TYPO = 0.95
_TELLING_TITLE, _TELLING_ABSTRACT = 3, 10
"""In words. "Book review" and "No abstract available" identify nothing."""
_LONGEST_COMPARED = 500
_PART = re.compile(r"\b[IVX]+\b|(?<=[Pp]art )\d+")
_NUMBER = re.compile(r"\d+")


def same_work(old: Document, new: Document) -> bool:
    """A DOI settles it. Otherwise the titles or abstracts must be alike or, for want of those, the lists."""
    if old.doi and new.doi:
        return old.doi == new.doi
    have_abstracts = bool(old.abstract and new.abstract)
    same_abstract = have_abstracts and _alike(_words(old.abstract), _words(new.abstract))
    if old.title and new.title:
        if _numbered_apart(old.title, new.title):
            return False
        if _same_title(old.title, new.title):
            telling = len(_words(old.title)) >= _TELLING_TITLE or bool(set(old.classes) & set(new.classes))
            return same_abstract or not have_abstracts or (telling and " " in old.title)
        return same_abstract and len(_words(old.abstract)) >= _TELLING_ABSTRACT
    if have_abstracts:
        return same_abstract
    return _alike(_keys(old.keywords), _keys(new.keywords)) or _alike(set(old.references), set(new.references))


def completed(old: Document, new: Document) -> Document | None:
    """`new` with the fields that only `old` has, if it contradicts none: a poorer copy is no correction."""
    given = {field.name: value for field in fields(new) if (value := getattr(new, field.name))}
    readings: dict[str, Callable[[Any], object]] = {
        "keywords": _keys,
        "references": set,
        "classes": set,
        "title": keyword_key,
    }
    for name, value in given.items():
        read = readings.get(name, str)
        if getattr(old, name) and read(getattr(old, name)) != read(value):
            return None
    return replace(old, **given)


def _numbered_apart(first: str, second: str) -> bool:
    numbers = [_NUMBER.findall(title) for title in (first, second)]
    return _PART.findall(first) != _PART.findall(second) or (all(numbers) and numbers[0] != numbers[1])


def _same_title(first: str, second: str) -> bool:
    """Words may be added or a typo mended, but one word in place of another makes another title."""
    left, right = _words(first), _words(second)
    if (left <= right or right <= left) and _alike(left, right):
        return True
    one, other = (title.casefold()[:_LONGEST_COMPARED] for title in (first, second))
    return SequenceMatcher(None, one, other, autojunk=False).ratio() >= _SAME_BUT_FOR_A_TYPO


def _words(text: str) -> set[str]:
    return set(map(stem, filter(is_word, TOKEN.findall(text))))


def _keys(keywords: Iterable[str]) -> set[str]:
    return set(map(keyword_key, keywords))


def _alike(left: set[str], right: set[str]) -> bool:
    """By Dice's coefficient."""
    return bool(left) and 2 * len(left & right) >= _ALIKE * (len(left) + len(right))
