"""Which current classes take over from a retired one, judged by the two editions' captions and hierarchies."""

import math
import re
import unicodedata
from collections import Counter, defaultdict

import Stemmer

from kg.schemes import Scheme

MAX_SUCCESSORS = 5
MIN_SCORE = 0.15
MIN_SHARE_OF_BEST = 0.5
CONTEXT_WEIGHT = 0.35
"""How much a parent's caption counts beside the class's own."""
OLD_CLASS_WEIGHT = 0.6
"""A class that both editions have is a less likely heir than one made in the revision."""
NEARNESS = (0.45, 0.9, 1.0)
"""By the number of ancestors in common."""

_FILLER = frozenset(
    "a an and as at by eg etc for from ie in including into its of on or other over pertaining such the their to via "
    "with above but none not this section miscellaneous general topics e g".split()
)
Vector = dict[str, float]


def infer_successors(scheme: Scheme, previous: Scheme) -> dict[str, tuple[str, ...]]:
    """For each retired class, up to `MAX_SUCCESSORS` current ones, likeliest first."""
    heirs = [code for code, concept in scheme.concepts.items() if concept.current and concept.assignable]
    stemmer = Stemmer.Stemmer("english")
    new_words = {code: _words(scheme, code, stemmer) for code in scheme.concepts}
    old_words = {code: _words(previous, code, stemmer) for code in previous.concepts}
    frequency = Counter(word for words in new_words.values() for word in words)
    rarity = defaultdict(lambda: 1.0, {word: math.log(1 + len(new_words) / count) for word, count in frequency.items()})
    index: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for code in heirs:
        for word, weight in _vector(scheme, code, new_words, rarity).items():
            index[word].append((code, weight))
    successors = {}
    for code, old in previous.concepts.items():
        if not old.assignable or (code in scheme.concepts and scheme.concepts[code].current):
            continue
        likeness: dict[str, float] = defaultdict(float)
        for word, weight in _vector(previous, code, old_words, rarity).items():
            for heir, other in index.get(word, ()):
                likeness[heir] += weight * other
        scores = {
            heir: value * _prior(scheme, heir, previous, code) for heir, value in likeness.items() if value >= MIN_SCORE
        }
        floor = max(MIN_SCORE, MIN_SHARE_OF_BEST * max(scores.values(), default=0))
        ranked = sorted((heir for heir in scores if scores[heir] >= floor), key=lambda heir: (-scores[heir], heir))
        successors[code] = tuple(ranked[:MAX_SUCCESSORS])
    return successors


def _words(scheme: Scheme, code: str, stemmer: Stemmer.Stemmer) -> list[str]:
    text = unicodedata.normalize("NFKD", scheme.label(code).casefold())
    words = re.findall(r"[^\W_]+", re.sub(r"\\[a-z]+|[\u0300-\u036f]", "", text))
    return list(dict.fromkeys(stemmer.stemWords([word for word in words if word not in _FILLER])))


def _vector(scheme: Scheme, code: str, words: dict[str, list[str]], rarity: Vector) -> Vector:
    vector = {
        word: CONTEXT_WEIGHT * rarity[word] for parent in scheme.concepts[code].broader[:1] for word in words[parent]
    }
    vector |= {word: rarity[word] for word in words[code]}
    length = math.hypot(*vector.values())
    return {word: weight / length for word, weight in vector.items()}


def _prior(scheme: Scheme, heir: str, previous: Scheme, code: str) -> float:
    old, new = previous.concepts[code], scheme.concepts[heir]
    shared = len(set(scheme.path(heir)) & set(previous.path(code)))
    prior = NEARNESS[min(shared, 2)] if old.broader else 1.0
    if heir in previous.concepts:
        prior *= OLD_CLASS_WEIGHT
    if (new.residual, new.document_type) != (old.residual, old.document_type):
        prior *= 0.5
    return prior
