"""Letting other sites' pages read a blueprint's routes. No route has this unless its blueprint asks."""

from flask import Blueprint, Response, request

_HEADERS = {"Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "ETag, Link, Retry-After"}
_PREFLIGHT_HEADERS = {
    "Access-Control-Allow-Methods": "GET, HEAD, POST",
    "Access-Control-Allow-Headers": "*",
    "Access-Control-Max-Age": "86400",
}


def allow_any_origin(blueprint: Blueprint) -> Blueprint:
    """For public routes only. Credentials are never allowed."""
    blueprint.after_request(_add_headers)
    return blueprint


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS | _PREFLIGHT_HEADERS if request.method == "OPTIONS" else _HEADERS)
    return response
