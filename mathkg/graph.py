"""The Python API."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pyoxigraph import QueryBoolean, QueryTriples

from kg.errors import InputError, NotFoundError
from kg.storage.folder import GraphFolder
from kg.storage.generation import Generation
from kg.storage.links import Link
from kg.support.parallel import batches
from kg.support.progress import Progress, silent
from loaders.answering import as_typed
from loaders.intake.summary import Summary
from loaders.readers import Deleted, ReadOptions
from loaders.readers.sources import DocumentSource, read_source
from loaders.readers.typed import checked_record, typed_options
from mathkg.output.answers import answer_records, as_rows, columns
from mathkg.paths import checked_graph_path
from queries.browse import distributions
from queries.browse.statistics import statistics
from queries.endpoint.settings import Endpoint
from queries.export import export
from queries.predict.answers import Answer
from queries.predict.options import RECORD_NAMES, Options
from queries.predict.predictor import BATCH_SIZE, Predictor
from queries.sparql import plain_value, run

if TYPE_CHECKING:
    from pandas import DataFrame

    from queries.endpoint.publishing import Publication
    from queries.evaluation.result import Evaluation


class Graph:
    """A graph's folder. Each call sees the latest load, whichever process made it.

    Documents come from a `source`: a path, a pandas frame, or an iterable of dicts. `encoding`, `columns` and
    `input_format` say how to read it. The other options are those of the commands, with underscores.
    With an `endpoint`, SPARQL runs on the copy that `publish` has put on that server.
    """

    def __init__(self, path: str | os.PathLike[str], *, endpoint: str | Endpoint | None = None) -> None:
        self.folder = GraphFolder(checked_graph_path(os.fspath(path)))
        self.endpoint = Endpoint(endpoint) if isinstance(endpoint, str) else endpoint
        self._open: Generation | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let go of the generation that was read last, so that the next load may delete it."""
        self._open = None

    def load(self, *sources: DocumentSource, progress: Progress = silent, **options: Any) -> Summary:
        """Create the graph, or add to it. On an error it stays as it was."""
        from loaders.load import LoadOptions, load

        reading = _reading(options)
        for name in ("scheme", "previous_scheme", "conversion", "links"):
            if options.get(name):
                options[name] = Path(options[name]).expanduser()
        self.close()
        return load(self.folder, sources, LoadOptions(reading=reading, **options), progress)

    def remove(self, ids: str | Iterable[str], *, refit: bool = True, progress: Progress = silent) -> Summary:
        from loaders.remove import remove

        self.close()
        return remove(self.folder, [ids] if isinstance(ids, str) else map(str, ids), progress, refit=refit)

    def predict(self, source: DocumentSource | None = None, **options: Any) -> "DataFrame":
        """A row for each suggestion, for `source` or for one document's fields: `title`, `keywords` and so on."""
        answers = self.answer_all(source, **options) if source is not None else [self.answer(**options)]
        asked = Options(**{name: options[name] for name in ("explain", "precision", "level") if name in options})
        return _frame(as_rows(answers, asked), columns(asked)).astype({"rank": "Int64"})

    def answer(self, **options: Any) -> Answer:
        """One document's prediction as the dict that `predict --format jsonl` prints."""
        generation = self._generation()
        given = {name: options.pop(name) for name in RECORD_NAMES if name in options}
        record = checked_record(generation.scheme, given)
        predictor = Predictor(generation, typed_options(generation.scheme, **options))
        return as_typed(predictor.one(record.document), record, given)

    def answer_all(self, source: DocumentSource, **options: Any) -> Iterator[Answer]:
        """The same for each document of `source`, in order, as a stream."""
        if mixed := [name for name in RECORD_NAMES if name in options]:
            raise InputError(f"give either a source of documents or {mixed[0]}")
        if self.endpoint:
            options.setdefault("engine", "sparql")
        generation = self._generation()
        records = read_source(source, _reading(options, labelled=False), generation.scheme)
        predictor = Predictor(generation, typed_options(generation.scheme, **options))
        wanted = (record for record in records if not isinstance(record, Deleted))
        return chain.from_iterable(answer_records(predictor, batch) for batch in batches(wanted, BATCH_SIZE))

    def evaluate(self, source: DocumentSource, **options: Any) -> "Evaluation":
        """Score the suggestions against the classes that the documents of `source` have."""
        from mathkg.evaluation import evaluate

        reading = _reading(options)
        return evaluate(self._generation(), source, reading=reading, **options)

    def link(self, source: str | os.PathLike[str] | None = None, **options: Any) -> "DataFrame":
        """Link the graph's terms to Wikidata and return all its links; or, with `keywords`, link just those."""
        from mathkg.wikidata import link

        self.close()
        return _frame(link(self.folder, source, **options).links, [field.name for field in fields(Link)])

    def seed(
        self, out: str | os.PathLike[str], source: str | os.PathLike[str] | None = None, **options: Any
    ) -> "DataFrame":
        """Write QuickStatements batches into the folder `out`, and return every proposal with its status."""
        from mathkg.wikidata import seed
        from wikidata_seed.seeding.proposals import Proposal

        return _frame(seed(self.folder, out, source, **options).proposals, [field.name for field in fields(Proposal)])

    def check(self) -> None:
        """Read every file, and raise a `GraphError` that says what restores the first damaged one."""
        from kg.checking import check

        check(self.folder)

    def stats(self) -> dict[str, Any]:
        return statistics(self._generation())

    def query(self, sparql: str) -> "DataFrame | bool":
        """The rows of a SELECT, the triples of a CONSTRUCT or DESCRIBE, or the answer of an ASK."""
        result = run(self._generation(), sparql)
        if isinstance(result, QueryBoolean):
            return bool(result)
        names = (
            ["subject", "predicate", "object"]
            if isinstance(result, QueryTriples)
            else [v.value for v in result.variables]
        )
        return _frame(([plain_value(node) for node in row] for row in result), names)

    def term_classes(self, term: str, top: int = 10) -> "DataFrame":
        """The classes of the documents that have this keyword, word or phrase."""
        generation = self._generation()
        if not (found := distributions.find_term(generation, term)):
            raise NotFoundError(f"the graph has no term {term!r}")
        counts = distributions.term_classes(generation, found, Options(top=top).top)
        return _frame(
            ((code, generation.scheme.label(code), count) for code, count in counts), ["code", "label", "documents"]
        )

    def class_keywords(self, code: str, top: int = 10) -> "DataFrame":
        """The commonest keywords of this class's documents."""
        generation = self._generation()
        options = typed_options(generation.scheme, within=code, top=top)
        counts = distributions.class_keywords(generation, next(iter(options.within), code), options.top)
        return _frame(((term.label, count) for term, count in counts), ["keyword", "documents"])

    def export(self, file: str | os.PathLike[str]) -> None:
        export(self._generation(), Path(file))

    def publish(self, endpoint: str | Endpoint | None = None, **options: Any) -> "Publication":
        """Copy the graph to a SPARQL server, by default its `endpoint`. On an error the earlier copy stays."""
        from queries.endpoint.publishing import publish

        if not (target := endpoint or self.endpoint):
            raise InputError("name the endpoint to publish to")
        return publish(self._generation(), Endpoint(target) if isinstance(target, str) else target, **options)

    def _generation(self) -> Generation:
        generation = self._open
        if generation is None or not self.folder.is_current(generation):
            generation = self.folder.open()
            if self.endpoint:
                from queries.endpoint.reading import connect

                connect(generation, self.endpoint, check=False)  # Its first query checks.
            self._open = generation
        return generation


def _reading(options: dict[str, Any], *, labelled: bool = True) -> ReadOptions:
    named: Mapping[str, str] = options.pop("columns", None) or {}
    return ReadOptions(options.pop("encoding", None), named, options.pop("input_format", None), labelled)


def _frame(rows: Iterable[Any], names: list[str]) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(list(rows), columns=names)
