"""One immutable state of a graph, open for reading. Each part is opened when it is first used."""

import os
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Protocol, Self, TypeVar

import numpy as np
import orjson
from pyoxigraph import Store

from kg.arrays import map_arrays
from kg.corpus import Corpus, fingerprints
from kg.documents import Document
from kg.errors import GraphError, NotFoundError
from kg.index import Counts, Edges, Knowledge, Reranker, Trust
from kg.iris import Iris
from kg.layout import Layout
from kg.links import Links
from kg.manifest import Manifest
from kg.schemes import Scheme
from kg.terms import Kind, term_hash
from kg.vocabulary import Term, Vocabulary
from kg.weights import locate

T = TypeVar("T")


class Remote(Protocol):
    """A generation's copy on a SPARQL server."""

    def check(self) -> object:
        """Raise unless the server holds all of it."""

    def query(self, query: str) -> Any:
        """What the store would return."""


class Generation:
    """Safe to share between threads. No load removes it until it is closed or no longer referred to."""

    def __init__(self, layout: Layout, lock: int) -> None:
        self._unlock = weakref.finalize(self, os.close, lock)
        self.layout, self.folder_status = layout, os.fstat(lock)
        self.name = layout.root.name
        try:
            self.manifest = Manifest.read(layout.manifest)
        except (OSError, ValueError) as error:
            raise GraphError(f"{layout.manifest} cannot be read: {error}") from error
        self.iris = Iris(self.manifest.base_iri)
        self.corpus = Corpus(layout.documents)
        self.vocabulary = Vocabulary(layout.terms)
        self.links = Links(layout.links)
        self.remote: Remote | None = None
        """Where set, it answers SPARQL instead of the store."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.__dict__.pop("store", None)
        for database in (self.corpus, self.vocabulary, self.links):
            database.close()
        self._unlock()

    @cached_property
    def store(self) -> Store:
        """It has no time limit and obeys `SERVICE`, so strangers' queries must not reach it."""
        try:
            return Store.read_only(str(self.layout.store))
        except (OSError, RuntimeError) as error:
            raise self._damaged(error) from error

    @cached_property
    def scheme(self) -> Scheme:
        """Every class: the scheme's, the retired ones, and those that only documents use."""
        try:
            return Scheme.from_json(self.layout.classes.read_bytes())
        except (OSError, ValueError) as error:
            raise self._damaged(error) from error

    @cached_property
    def codes(self) -> list[str]:
        return list(self.scheme.concepts)

    @cached_property
    def class_numbers(self) -> dict[str, int]:
        return {code: number for number, code in enumerate(self.codes)}

    @cached_property
    def edges(self) -> Edges:
        return self._arrays(Edges)

    @cached_property
    def counts(self) -> Counts:
        return self._arrays(Counts)

    @cached_property
    def knowledge(self) -> Knowledge:
        return self._arrays(Knowledge)

    @cached_property
    def reranker(self) -> Reranker:
        return self._arrays(Reranker)

    @cached_property
    def trust(self) -> Trust:
        return self._arrays(Trust)

    @cached_property
    def departed(self) -> set[int]:
        """The fingerprints of documents that were removed after the weights were learnt."""
        return set(orjson.loads(self.layout.departed.read_bytes())) if self.manifest.fit.changes else set()

    def has_learnt(self, document: Document) -> str | None:
        """How the graph knows this work: by `id`, `doi` or a long `title`."""
        if (match := self.corpus.match(document)) or not self.departed:
            return match
        return next((name for name, mark in fingerprints(document).items() if mark in self.departed), None)

    def titles_at(self, rows: list[int]) -> list[tuple[str, str]]:
        """The id and the title of the documents at these rows of the table of documents."""
        return [(document.id, document.title) for document in self.corpus.at(rows)]

    def document_ids(self) -> Iterator[str]:
        yield from self.corpus.ids()

    def class_number(self, code: str) -> int:
        if code not in self.class_numbers:
            raise NotFoundError(f"the graph has no class {code}")
        return self.class_numbers[code]

    def term(self, kind: Kind, key: str) -> Term | None:
        (number,) = locate(self.edges.hashes, np.array([term_hash(kind, key)], np.uint64)).tolist()
        return self.vocabulary.at([number])[0] if number >= 0 else None

    def _arrays(self, kind: type[T]) -> T:
        try:
            return map_arrays(self.layout.arrays(kind), kind)
        except (OSError, ValueError, EOFError) as error:
            raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> GraphError:
        return GraphError(
            f"{self.layout.graph} is damaged ({error}); `mathkg rebuild` restores it from its kept inputs"
        )
