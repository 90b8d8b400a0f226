"""Choosing the item that a text means among those that share its name, or abstaining."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kg.support.parallel import batches
from kg.text.folding import keyword_key
from wikidata_seed.linking.senses import SenseFit, Senses
from wikidata_seed.sources.items import Item, Wanted
from wikidata_seed.sources.names import LONG_WORD, Form, Name, head_of, name_forms, names_of, qualifiers_of, text_forms

MIN_CONFIDENCE = 0.6

_ROLE_WEIGHTS = {"label": 1.0, "title": 0.95, "alias": 0.8, "redirect": 0.8}
_TEXTS_AT_ONCE = 4000
_CLEAR_LEAD = 0.15
"""A rival whose score lies this far below the best takes nothing from its confidence."""
_FOLLOWED_SHARE = 0.1
_IN_USE = 3
"""In documents."""
_FIELD_OR_TRAIT = re.compile(r"ics?$")


class Match(NamedTuple):
    item: Item
    name: Name
    weight: float


class Choice(NamedTuple):
    item: Item | None
    confidence: float
    """An order of trust from 0 to 1, not a measured probability."""
    considered: frozenset[str]
    """The QIDs of every item of that name."""


NO_CHOICE = Choice(None, 0.0, frozenset())


class Chooser:
    def __init__(self, items: Iterable[Item], senses: Senses) -> None:
        self._senses = senses
        self._index: dict[str, list[tuple[Item, Name, Form]]] = defaultdict(list)
        for item in items:
            for name in names_of(item):
                for form in name_forms(name.text):
                    self._index[form.key].append((item, name, form))

    def choose(self, wanted: Sequence[Wanted]) -> Iterator[Choice]:
        """A choice for each text, in order."""
        for batch in batches(wanted, _TEXTS_AT_ONCE):
            found = [self._matches(text) for text in batch]
            subjects = [[match for match in matches if match.item.is_subject] for matches in found]
            pairs = [(text, match) for text, matches in zip(batch, subjects, strict=True) for match in matches]
            texts, descriptions = [text.text for text, _ in pairs], [_description(match) for _, match in pairs]
            fits = iter(self._senses.fits(texts, descriptions) if pairs else ())
            for text, matches, kept in zip(batch, found, subjects, strict=True):
                scores = [(_score(text, match, next(fits), len(matches)), match.item) for match in kept]
                yield _best(scores, frozenset(match.item.qid for match in matches)) if matches else NO_CHOICE

    def _matches(self, text: Wanted) -> list[Match]:
        """Each item's best match. Where a subject has the very name, near names are not considered."""
        best: dict[str, Match] = {}
        exact = set()
        for own in text_forms(text.name):
            for item, name, form in self._index.get(own.key, ()):
                weight = own.weight * form.weight * _ROLE_WEIGHTS[name.role] * _spelling_weight(text, name.text)
                if form.head and not (weight := weight * self._head_weight(text.name, form.head)):
                    continue
                if name.role in ("alias", "redirect") and self._is_neighbour(text.name, keyword_key(item.label)):
                    weight *= 0.78
                if own.weight * form.weight == 1:
                    exact.add(item.qid)
                if item.qid not in best or weight > best[item.qid].weight:
                    best[item.qid] = Match(item, name, weight)
        if any(best[qid].item.is_subject and best[qid].name.role != "alias" for qid in exact):
            return [match for qid, match in best.items() if qid in exact]
        return list(best.values())

    def _is_neighbour(self, name: str, label: str) -> bool:
        """Aliases and redirects often name a neighbouring subject, as "Ising spin" does for the Ising model.

        The sign is that the corpus uses both names, and that they end in different nouns or one extends the other.
        """
        if " " not in name or (head_of(name) == head_of(label) and not name.endswith(f" {label}")):
            return False
        return min(self._senses.documents(name), self._senses.documents(label)) >= _IN_USE

    def _head_weight(self, name: str, head: str) -> float:
        """By how often `head` follows the name: "theorem" follows "Bott periodicity", but seldom "upper bound"."""
        alone, followed = (self._senses.documents(text) for text in (name, f"{name} {head}"))
        return 1.0 if 2 * followed > alone > 0 else 0.85 if followed >= _FOLLOWED_SHARE * alone else 0.0


def _description(match: Match) -> str:
    item = match.item
    return " ; ".join([item.description, *qualifiers_of(item), *(name.text for name in names_of(item))])


def _spelling_weight(text: Wanted, name: str) -> float:
    """What folding hides: "SET" is not "set", "Charge!" not "charge", and "mechanics" not "mechanic"."""
    own = text.text
    if " " in text.name:
        return 0.6 if name.startswith("The ") and not own.lower().startswith("the ") else 1.0
    if len(text.name) < 3 or name[-1] in "!?":
        return 0.3
    if name.rstrip("s").isupper() != own.rstrip("s").isupper() and len(text.name) < 7:
        return 0.5
    if _FIELD_OR_TRAIT.search(own) and own.endswith("s") != name.endswith("s"):
        return 0.6
    return 1.0


def _score(text: Wanted, match: Match, fit: SenseFit, senses: int) -> float:
    """The more meanings a text can have, the more rests on the description."""
    item = match.item
    one_word = " " not in match.name.text and " " not in text.name
    plain_word = one_word and match.name.text.isalpha() and len(text.name) < LONG_WORD
    doubt = 1.0 if plain_word else 0.6 if one_word else 0.3
    if qualified := bool(qualifiers_of(item)):
        doubt = max(doubt, 0.6)
    support = 0.5 * min(fit.agreement / 0.5, 1) + 0.5 * max(0, min((fit.familiarity - 0.6) / 0.35, 1))
    # Few words say little either way.
    told = min(fit.words / 3, 1)
    # Wikipedia gives the bare title to a name's main meaning.
    main_meaning = not qualified and item.wikipedia.lower() == match.name.text.lower()
    support = told * support + (1 - told) * (0.7 if main_meaning else 0.4 if plain_word else 0.6)
    if not plain_word:
        support = max(support, 0.6 * (1 - fit.authority))
    if fit.words >= 3 and fit.familiarity < 0.75 and fit.agreement < 0.1:
        doubt = max(doubt, 0.6 * fit.authority)
    standing = 0.92 + 0.05 * bool(item.wikipedia) + 0.03 * (match.name.text[:1] == text.text[:1])
    if one_word and qualified:
        standing *= 0.8 if senses < 3 else 0.65  # The word has other meanings, and the source may lack the right one.
    return match.weight * standing * (1 - doubt * (1 - support))


def _best(scores: list[tuple[float, Item]], considered: frozenset[str]) -> Choice:
    if not scores:
        return Choice(None, 0.0, considered)
    (score, item), *rivals = sorted(scores, key=lambda entry: (-entry[0], int(entry[1].qid[1:])))
    closeness = max(0, 1 - (score - rivals[0][0]) / _CLEAR_LEAD) if rivals else 0
    confidence = round(score * (1 - 0.6 * closeness), 3)
    return Choice(item if confidence >= MIN_CONFIDENCE else None, confidence, considered)
