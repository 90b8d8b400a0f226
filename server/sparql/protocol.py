"""The SPARQL 1.1 Protocol, read-only."""

from contextlib import suppress
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import Any
from urllib.parse import parse_qs

from flask import Blueprint, Response, abort, current_app, request
from flask.blueprints import BlueprintSetupState
from werkzeug.wsgi import FileWrapper

from server.http.capacity import downloads
from server.http.cors import allow_any_origin
from server.http.formats import RDF_FORMATS, RESULT_FORMATS, negotiate
from server.http.wellformed import require_well_formed
from server.linked.dataset import describe_service
from server.linked.representation import represent
from server.scratch import room_needed
from server.settings import MEGABYTE
from server.sparql.pool import QueryPool
from server.state import current_generation

FORM, DIRECT, UPDATE = "application/x-www-form-urlencoded", "application/sparql-query", "application/sparql-update"
MOST_PARAMETERS = 1000
CLIENT_SOCKET = "mathkg.socket"
"""The key of the client's connection in a request's environment."""

_BLOCK_BYTES = 1 << 16
_READ_ONLY = "this endpoint is read-only; `mathkg load` changes the graph"

blueprint = allow_any_origin(Blueprint("sparql", __name__))


@blueprint.record_once
def _start_pool(state: BlueprintSetupState) -> None:
    extensions = state.app.extensions
    extensions["queries"] = pool = QueryPool(extensions["settings"], extensions["graph"].latest())
    extensions["graph"].after_swap.append(pool.follow)


@blueprint.route("/sparql", methods=["GET", "POST"], strict_slashes=False)
def endpoint() -> Response:
    parameters = _parameters()
    if "update" in parameters:
        abort(403, _READ_ONLY)
    queries = parameters.get("query", [])
    if not queries and request.method != "POST":
        return represent(describe_service(current_generation(), request.base_url))
    if len(queries) != 1:
        abort(400, f"a request takes exactly one query, and this has {len(queries)}")
    return _answer(
        {
            "query": queries[0],
            "default_graphs": parameters.get("default-graph-uri", []),
            "named_graphs": parameters.get("named-graph-uri", []),
            "formats": _formats(),
        }
    )


def _parameters() -> dict[str, list[str]]:
    """Flask's own reading would turn bytes that are not UTF-8 into another query, with no error."""
    encoded, direct = request.query_string, []
    if request.method == "POST":
        if request.mimetype == UPDATE:
            abort(403, _READ_ONLY)
        if request.mimetype not in (FORM, DIRECT):
            abort(415, f"a POST must have the Content-Type {DIRECT} or {FORM}")
        if request.mimetype_params.get("charset", "utf-8").lower() not in ("utf-8", "utf8", "us-ascii"):
            abort(415, "a query must be UTF-8")
        if request.mimetype == FORM:
            encoded += b"&" + request.get_data()
        else:
            direct = [request.get_data()]
    try:
        parameters = parse_qs(encoded.decode(), errors="strict", max_num_fields=MOST_PARAMETERS)
        queries = parameters.get("query", []) + [body.decode() for body in direct]
    except UnicodeDecodeError:
        abort(400, "a query must be UTF-8")
    except ValueError:
        abort(400, f"a request takes at most {MOST_PARAMETERS} parameters")
    return parameters | {"query": [query.removeprefix("\ufeff") for query in queries]}


def _formats() -> dict[str, tuple[str, str]]:
    """One for each kind of result, since only the worker's parser knows which kind the query has."""
    tabular, triples = negotiate(RESULT_FORMATS), negotiate(RDF_FORMATS)
    if not tabular and not triples:
        abort(406, f"results come as {', '.join([*RESULT_FORMATS][:4] + [*RDF_FORMATS][:4])}")
    tabular, triples = tabular or next(iter(RESULT_FORMATS)), triples or next(iter(RDF_FORMATS))
    return {"results": (tabular, RESULT_FORMATS[tabular]), "triples": (triples, RDF_FORMATS[triples])}


def _answer(job: dict[str, Any]) -> Response:
    """Nothing is sent before the result is whole, so a limit can never leave one that is cut."""
    result = SpooledTemporaryFile(MEGABYTE)  # noqa: SIM115 (the response closes it)
    try:
        pool: QueryPool = current_app.extensions["queries"]
        with room_needed():
            media_type = pool.run(current_generation(), job, result, request.environ.get(CLIENT_SOCKET))
            size = result.tell()
            result.seek(0)
        require_well_formed((RESULT_FORMATS | RDF_FORMATS)[media_type], iter(partial(result.read, _BLOCK_BYTES), b""))
    except BaseException:
        with suppress(OSError):  # A full disk fails once more.
            result.close()
        raise
    result.seek(0)
    headers = {"Content-Length": str(size), "Vary": "Accept"}
    response = Response(FileWrapper(result, _BLOCK_BYTES), mimetype=media_type, headers=headers)
    return downloads.sending(response) if size > MEGABYTE else response
