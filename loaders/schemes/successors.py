"""Which current classes take over from a retired one, judged by the two editions' captions, notes and hierarchies."""

import math
import re
import unicodedata
from collections import Counter, defaultdict

import Stemmer

from kg.schemes import Scheme

MAX_SUCCESSORS = 5
MIN_SCORE = 0.15
MIN_SHARE_OF_BEST = 0.4
CONTEXT_WEIGHT = 0.35
"""How much a parent's caption counts beside the class's own."""
EXAMPLE_WEIGHT = 0.5
"""How much the words in a caption's brackets count."""
FIELD_WEIGHT = 0.7
"""How much the words count that a caption shares with its top class."""
HEADING_WEIGHT = 0.4
"""What a class gains where the retired caption lives on as that of its heading."""
REDIRECTION_WEIGHT = 0.4
OLD_CLASS_WEIGHT = 0.55
"""A class that both editions have is a less likely heir than one made in the revision."""
OTHER_KIND_WEIGHT = 0.35
NEARNESS = (0.45, 0.9, 1.0)
"""By the number of ancestors in common."""

_FILLER = re.compile(
    "an?|and|as|at|by|e|g|etc|for|from|in|including|into|its|of|on|or|other|over|pertaining|such|the|their|to|via|with"
    "|above|but|none|not|this|section|miscellaneous|general|topics|theory|aspects|problems|related"
)
Weights = dict[str, float]


def infer_successors(scheme: Scheme, previous: Scheme) -> dict[str, tuple[str, ...]]:
    """For each retired class, up to `MAX_SUCCESSORS` current ones, likeliest first."""
    current = {code for code, concept in scheme.concepts.items() if concept.current}
    heirs = {code for code in current if scheme.concepts[code].assignable}
    retired = {code for code, concept in previous.concepts.items() if concept.assignable and code not in current}
    likeness = _caption_likeness(scheme, sorted(heirs), previous, sorted(retired))
    redirections = _redirections(scheme, heirs, previous, retired)
    headings = defaultdict(list)
    for code in current - heirs:
        headings[_plain(scheme.label(code))].append(code)
    scores: dict[str, Weights] = {}
    for code in retired:
        alike, redirected = likeness[code], redirections[code]
        namesakes = headings.get(_plain(previous.label(code)), [])
        if len(namesakes) == 1 and namesakes[0] not in previous.path(code):
            for heir in scheme.children(namesakes[0]):
                alike[heir] += HEADING_WEIGHT / _nearness(scheme, heir, previous, code)
        scores[code] = {}
        for heir in {heir for heir, value in alike.items() if value >= MIN_SCORE} & heirs | redirected.keys():
            score = alike.get(heir, 0) * _nearness(scheme, heir, previous, code)
            score = (score + REDIRECTION_WEIGHT * redirected.get(heir, 0)) * _fitness(scheme, heir, previous, code)
            scores[code][heir] = score
    return _leading(scores, scheme, previous)


def _leading(scores: dict[str, Weights], scheme: Scheme, previous: Scheme) -> dict[str, tuple[str, ...]]:
    best_claim: Weights = defaultdict(float)
    for found in scores.values():
        best_claim.update({heir: max(score, best_claim[heir]) for heir, score in found.items()})
    successors = {}
    for code, found in scores.items():
        # A class that plainly continues another retired class is the less likely to continue this one.
        shares = {
            heir: score * math.sqrt(score / best_claim[heir]) for heir, score in found.items() if score >= MIN_SCORE
        }
        ranked = sorted(shares, key=lambda heir: (-shares[heir], heir))
        floor = max(MIN_SCORE, MIN_SHARE_OF_BEST * max(shares.values(), default=0))
        # Beside the likeliest heir's field and its own, a caption's words mostly mean something else.
        fields = {previous.path(code)[0], *(scheme.path(heir)[0] for heir in ranked[:1])}
        near = (heir for heir in ranked if scheme.path(heir)[0] in fields or not scheme.concepts[heir].broader)
        successors[code] = tuple(heir for heir in near if shares[heir] >= floor)[:MAX_SUCCESSORS]
    return successors


def _plain(caption: str) -> str:
    return caption.partition(" (")[0].casefold()


def _caption_likeness(scheme: Scheme, heirs: list[str], previous: Scheme, retired: list[str]) -> dict[str, Weights]:
    """The cosine of each retired caption with the current ones, rare words counting most."""
    stemmer = Stemmer.Stemmer("english")
    new_words = {code: _words(scheme.label(code), stemmer) for code in scheme.concepts}
    old_words = {code: _words(previous.label(code), stemmer) for code in previous.concepts}
    frequency = Counter(word for words in new_words.values() for word in words)
    rarity = defaultdict(lambda: 1.0, {word: math.log(1 + len(new_words) / count) for word, count in frequency.items()})
    index: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for heir in heirs:
        for word, weight in _vector(scheme, heir, new_words, rarity).items():
            index[word].append((heir, weight))
    likeness: dict[str, Weights] = {}
    for code in retired:
        cosines = likeness[code] = defaultdict[str, float](float)
        for word, weight in _vector(previous, code, old_words, rarity).items():
            for heir, other in index.get(word, ()):
                cosines[heir] += weight * other
    return likeness


def _words(caption: str, stemmer: Stemmer.Stemmer) -> Weights:
    def stems(text: str) -> list[str]:
        return stemmer.stemWords([word for word in re.findall(r"[^\W_]+", text) if not _FILLER.fullmatch(word)])

    text = re.sub(r"\\[a-z]+|\\[()]|[\u0300-\u036f]", "", unicodedata.normalize("NFKD", caption.casefold()))
    return dict.fromkeys(stems(text), EXAMPLE_WEIGHT) | dict.fromkeys(stems(re.sub(r"\([^()]*\)", " ", text)), 1.0)


def _vector(scheme: Scheme, code: str, words: dict[str, Weights], rarity: Weights) -> Weights:
    vector = {word: weight * rarity[word] for word, weight in words[code].items()}
    for parent in scheme.concepts[code].broader[:1]:
        for word, weight in words[parent].items():
            vector.setdefault(word, CONTEXT_WEIGHT * weight * rarity[word])
    if len(path := scheme.path(code)) > 1:
        # Captions that end in "pertaining to" and their field's name must not match everything in that field.
        vector |= {word: FIELD_WEIGHT * vector[word] for word in words[path[0]].keys() & words[code].keys()}
    length = math.hypot(*vector.values())
    return {word: weight / length for word, weight in vector.items()}


def _redirections(scheme: Scheme, heirs: set[str], previous: Scheme, retired: set[str]) -> dict[str, Weights]:
    """Where a note said "see A" and now says "see B", B has a share, up to 1, in the succession of the retired A."""
    votes: dict[str, Weights] = defaultdict(lambda: defaultdict(float))
    for code in sorted(scheme.concepts.keys() & previous.concepts.keys()):
        before, after = (
            set(re.findall(r"\w+(?:[.-]\w+)*", edition.concepts[code].note)) for edition in (previous, scheme)
        )
        gone, come = before & retired, (after - before) & heirs
        for old in gone:
            for new in come:
                votes[old][new] += 1 / max(len(gone), len(come))
    for found in votes.values():
        scale = max(1.0, *found.values())
        found.update({heir: count / scale for heir, count in found.items()})
    return votes


def _nearness(scheme: Scheme, heir: str, previous: Scheme, code: str) -> float:
    shared = len(set(scheme.path(heir)) & set(previous.path(code)))
    return NEARNESS[min(shared, len(NEARNESS) - 1)] if previous.concepts[code].broader else 1.0


def _fitness(scheme: Scheme, heir: str, previous: Scheme, code: str) -> float:
    old, new = previous.concepts[code], scheme.concepts[heir]
    same_kind = (new.residual, new.document_type) == (old.residual, old.document_type)
    return (OLD_CLASS_WEIGHT if heir in previous.concepts else 1.0) * (1.0 if same_kind else OTHER_KIND_WEIGHT)
