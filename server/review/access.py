"""Routes for the operator alone.

The token travels in a header and never in a cookie. A browser adds no header by itself, and these routes allow no
other origin, so another site's page can neither read nor decide anything.
"""

from hmac import compare_digest

from flask import Blueprint, Response, request

from kg.errors import GraphError
from server.http.problems import problem
from server.state import settings


def private_blueprint(name: str) -> Blueprint:
    blueprint = Blueprint(name, __name__, url_prefix="/review/private")
    blueprint.before_request(_require_token)
    blueprint.after_request(_forbid_caching)
    blueprint.register_error_handler(GraphError, lambda error: problem(500, str(error)))
    return blueprint


def download(body: str | bytes, name: str, media_type: str = "text/plain") -> Response:
    return Response(body, mimetype=media_type, headers={"Content-Disposition": f'attachment; filename="{name}"'})


def _require_token() -> Response | None:
    scheme, _, given = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer" and compare_digest(given.encode(), settings().token.encode()):
        return None
    refusal = problem(401, "this needs the operator's token, as `Authorization: Bearer TOKEN`")
    refusal.headers["WWW-Authenticate"] = "Bearer"
    return refusal


def _forbid_caching(response: Response) -> Response:
    response.cache_control.no_store = True
    return response
