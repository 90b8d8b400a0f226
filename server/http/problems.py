"""Errors as `application/problem+json` (RFC 9457)."""

import logging
import os
import traceback

import orjson
from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, ServiceUnavailable
from werkzeug.http import HTTP_STATUS_CODES

from kg.errors import InputError, NotFoundError, QueryError
from queries.endpoint.settings import EndpointError
from server.scratch import NO_ROOM, NoRoomError
from server.settings import MEGABYTE

MEDIA_TYPE = "application/problem+json"
RETRY_SECONDS = 2

_LONGEST_DETAIL = 600
_log = logging.getLogger(__name__)


def problem(status: int, detail: str) -> Response:
    """Views raise an error of `kg.errors` or call `abort(status, detail)`; both end here."""
    detail = detail[:_LONGEST_DETAIL].encode(errors="replace").decode()
    body = {"type": "about:blank", "title": HTTP_STATUS_CODES[status], "status": status, "detail": detail}
    return Response(orjson.dumps(body), status, content_type=MEDIA_TYPE)


def overloaded(detail: str) -> ServiceUnavailable:
    return ServiceUnavailable(f"{detail}; try again shortly", retry_after=RETRY_SECONDS)


def install(app: Flask) -> None:
    app.register_error_handler(InputError, lambda error: problem(400, str(error)))
    app.register_error_handler(QueryError, lambda error: problem(400, str(error)))
    app.register_error_handler(NotFoundError, lambda error: problem(404, str(error)))
    app.register_error_handler(EndpointError, _from_endpoint)
    app.register_error_handler(NoRoomError, _without_room)
    app.register_error_handler(HTTPException, _from_http)
    app.register_error_handler(Exception, _from_fault)


def _from_endpoint(error: EndpointError) -> Response:
    response = problem(error.status, f"the SPARQL server behind this one {error.cause}")
    if error.status == ServiceUnavailable.code:
        response.retry_after = RETRY_SECONDS
    return response


def _from_http(error: HTTPException) -> Response:
    detail = error.description or ""
    if detail == RequestEntityTooLarge.description:
        detail = (
            f"the request is too large; the limit is {(request.max_content_length or 0) / MEGABYTE:g} MB (--body-mb)"
        )
    response = problem(error.code or 500, detail)
    response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response


def _without_room(cause: object) -> Response:
    _log.error("%s", cause)
    return problem(507, str(cause))


def _from_fault(error: Exception) -> Response:
    if isinstance(error, OSError) and error.errno in NO_ROOM:
        cause = os.strerror(error.errno).lower()
        return _without_room(f"the temporary folder (TMPDIR) or the graph's disk is full ({cause})")
    # An exception's own message may quote the request, which may be unpublished text.
    frames = "".join(traceback.format_tb(error.__traceback__))
    _log.error("%s in %s %s\n%s", type(error).__name__, request.method, request.url_rule, frames)
    return problem(500, "the server failed to answer; its log says where")
