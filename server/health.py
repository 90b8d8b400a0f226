"""The health check."""

from typing import TypedDict

from flask import Blueprint

from server.api.operations import operation
from server.http.addresses import current_notice
from server.http.cors import allow_any_origin
from server.state import current_generation, live_graph, refusal

blueprint = allow_any_origin(Blueprint("health", __name__))


class Health(TypedDict):
    status: str
    generation: str
    documents: int
    base_iri: str
    notice: str | None


@operation(blueprint, "GET", "/healthz")
def health() -> Health:
    """Which generation is served. `notice` says where the graph's IRIs do not lead to this address.

    The status is 503 while a file of the graph is damaged.
    """
    if damage := live_graph().find_damage():
        raise refusal(damage)
    generation = current_generation()
    if generation.remote:
        generation.remote.check()
    return {
        "status": "ok",
        "generation": generation.name,
        "documents": generation.manifest.sizes["documents"],
        "base_iri": generation.iris.base,
        "notice": current_notice(),
    }
