"""The front page and the health check."""

from flask import Blueprint, Response, render_template

from server.addresses import current_notice
from server.cors import allow_any_origin
from server.replies import json_reply
from server.state import current_generation

blueprint = allow_any_origin(Blueprint("home", __name__))


@blueprint.get("/")
def front_page() -> str:
    generation = current_generation()
    return render_template("home.html", title=generation.scheme.title, sizes=generation.manifest.sizes)


@blueprint.get("/healthz")
def health() -> Response:
    generation = current_generation()
    body = {"status": "ok", "generation": generation.name, "documents": generation.manifest.sizes["documents"]}
    response = json_reply(body | {"base_iri": generation.iris.base, "notice": current_notice()})
    response.cache_control.no_store = True
    return response
