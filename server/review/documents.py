"""The queues of documents: uploading, deciding and exporting. Each reply is the page's new content."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

from flask import Response, render_template, request, url_for
from msgspec import Struct

from kg.documents import Document
from kg.review.checking import check_queue
from kg.review.queues import Action, Queue
from kg.storage.generation import Generation
from loaders.reviews.layer import namesakes, twin
from queries.predict.answers import Answer
from server.api.reading import from_json
from server.codes import assignable_code
from server.http.language import caption_language
from server.http.replies import json_reply
from server.pages.classify import explained, shown
from server.review import finished, standing, uploads
from server.review.access import download, private_blueprint
from server.settings import MEGABYTE
from server.state import current_generation, live_graph, per_generation

_DONE = {"accept": "accepted", "reject": "rejected", "primary": "made primary", "confirm": "confirmed"}

blueprint = private_blueprint("review_documents")


class Step(Struct, forbid_unknown_fields=True):
    action: Action | Literal["undo"]
    place: int = 0
    code: str = ""


class QueueChange(Struct, forbid_unknown_fields=True):
    """Each field names a queue."""

    erase: str = ""
    make_confidential: str = ""


@blueprint.url_value_preprocessor
def _allow_large_upload(endpoint: str | None, _: Any) -> None:
    if endpoint == f"{blueprint.name}.upload":
        request.max_content_length = uploads.MOST_MEGABYTES * MEGABYTE


@blueprint.route("/queues", methods=["GET", "POST"])
def overview() -> str:
    saved = ""
    if request.method == "POST":
        change = from_json(QueueChange)
        if change.make_confidential:
            _queue(change.make_confidential).make_confidential()
            saved = "Saved: the queue is confidential."
        else:
            _queue(change.erase).erase_unconfirmed()
            saved = "Erased the text. Ids and results are kept."
    standings, damages = standing.of_all_queues()
    return render_template("review/queues.html", standings=standings, damages=damages, limits=uploads, saved=saved)


@blueprint.post("/uploads")
def upload() -> Response:
    queue = uploads.queue_of_upload()
    return json_reply({"queue": queue.name, "url": url_for("review.page", name=queue.name)})


@blueprint.get("/queues/<name>")
def show(name: str) -> str:
    queue = _queue(name)
    return _desk(queue, request.args.get("at", type=int) or _next_open(queue, 0))


@blueprint.post("/queues/<name>")
def decide(name: str) -> str:
    queue, step = _queue(name), from_json(Step)
    if step.action == "undo":
        undone = queue.undo()
        return _desk(queue, undone["place"], f"Undone: {_described(undone)}.")
    if step.action in ("confirm", "dismiss"):
        queue.decide(step.place, step.action)
        return _desk(queue, _next_open(queue, step.place), f"Saved: {_described(queue.steps[-1])}.")
    known = step.code in queue.document(step.place).classes
    code = step.code if known else assignable_code(current_generation().scheme, step.code)
    queue.decide(step.place, step.action, code)
    return _desk(queue, step.place, f"Saved: {_described(queue.steps[-1])}.")


@blueprint.get("/queues/<name>/decisions.<any(csv, xlsx):ending>")
def export(name: str, ending: str) -> Response:
    write, media_type = finished.FORMS[ending]
    return download(write(_queue(name)), f"decisions-{name}.{ending}", media_type)


def _queue(name: str) -> Queue:
    queue = Queue(live_graph().folder, name)
    check_queue(queue, standing.taken(current_generation()).get(name, []))
    return queue


def _next_open(queue: Queue, after: int) -> int | None:
    waiting = queue.places("open")
    return next((place for place in waiting if place > after), next(iter(waiting), None))


def _desk(queue: Queue, place: int | None, saved: str = "") -> str:
    places = list(queue.upload.documents)
    if place is None:
        stands = standing.of_queue(queue, standing.confidential_papers())
        return render_template("review/desk.html", queue=queue, places=places, place=None, saved=saved, standing=stands)
    generation, document = current_generation(), queue.document(place)
    answer = _answers(generation)(replace(document, classes=(), primary=None), caption_language())
    return render_template(
        "review/desk.html",
        queue=queue,
        places=places,
        place=place,
        saved=saved,
        decision=queue.decisions[place],
        in_graph=twin(document, namesakes(generation.corpus.rows, document)),
        confidential_elsewhere=not queue.upload.confidential and document in standing.confidential_papers(),
        **shown(document, answer),
    )


@per_generation
def _answers(_: Generation) -> Callable[[Document, str | None], Answer]:
    """Each key press shows the document again, and need not rank it again."""
    return lru_cache(32)(lambda document, language: explained(document, language=language))


def _described(step: dict[str, Any]) -> str:
    return f"{step['code'] or 'the document was'} {_DONE.get(step['action'], 'left out')}"
