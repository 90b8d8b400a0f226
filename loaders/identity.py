"""Whether two records under one id are plainly the same work."""

from collections.abc import Iterable

from kg.documents import Document
from kg.folding import TOKEN, is_word, keyword_key, stem

_SAME_WORDS = 0.7
_SAME_LIST = 0.5


def same_work(old: Document, new: Document) -> bool:
    """A DOI settles it. Otherwise the titles or abstracts must be alike or, for want of those, the lists."""
    if old.doi and new.doi:
        return old.doi == new.doi
    texts = [pair for pair in ((old.title, new.title), (old.abstract, new.abstract)) if all(pair)]
    if texts:
        return any(a == b or _overlap(_words(a), _words(b)) >= _SAME_WORDS for a, b in texts)
    keywords = _overlap(map(keyword_key, old.keywords), map(keyword_key, new.keywords))
    return max(keywords, _overlap(old.references, new.references)) >= _SAME_LIST


def _words(text: str) -> Iterable[str]:
    return map(stem, filter(is_word, TOKEN.findall(text)))


def _overlap(first: Iterable[str], second: Iterable[str]) -> float:
    """Dice's coefficient."""
    left, right = set(first), set(second)
    return 2 * len(left & right) / max(len(left) + len(right), 1)
