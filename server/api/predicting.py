"""The one way from a request to `queries.prediction`."""

from collections.abc import Sequence
from typing import Any

from kg.documents import Document
from kg.parallel import batches
from loaders.typed import typed_options
from queries.answers import Answer
from queries.keywords import FoundKeyword, find_keywords
from queries.prediction import BATCH_SIZE, Predictor
from server.capacity import Share
from server.language import caption_language
from server.state import current_generation

# One at a time in each process: threads that take turns at the interpreter's lock only slow each other.
predictions = Share("predictions", running=1, waiting=39, patience=30)


def predict_one(document: Document, **options: Any) -> Answer:
    predictor = _predictor(options)
    with predictions.turn():
        return predictor.one(document)


def predict_many(documents: Sequence[Document], **options: Any) -> list[Answer]:
    """A slow batch lets other requests in between its documents."""
    predictor, answers = _predictor(options), []
    slow = predictor.options.explain or predictor.options.engine == "sparql"
    for batch in batches(documents, 1 if slow else BATCH_SIZE):
        with predictions.turn():
            answers += list(predictor.many(batch))
    return answers


def keywords_in(text: str) -> list[FoundKeyword]:
    with predictions.turn():
        return find_keywords(current_generation(), text, linked=True)


def _predictor(options: dict[str, Any]) -> Predictor:
    generation, language = current_generation(), caption_language(options.get("language"))
    return Predictor(generation, typed_options(generation.scheme, **options | {"language": language}))
