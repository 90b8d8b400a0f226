"""The address under which a request reached us, through a reverse proxy or not, beside the graph's base IRI."""

import logging
import re
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import unquote, urlsplit

from flask import Flask, request
from werkzeug.middleware.proxy_fix import ProxyFix

from kg.errors import InputError
from server.state import LiveGraph, current_generation

_PREFIX = re.compile(r"(?:/[\w.~-]+)*/?", re.ASCII)
_LOOPBACK = re.compile(r"(?<=//)(?:127\.0\.0\.1|\[::1\])(?=[:/])")
_MOST_NOTICES = 5
_log = logging.getLogger(__name__)


def base_notice(reached: str, base: str) -> str | None:
    """What to tell the operator where the graph's IRIs do not lead to this server."""
    if _LOOPBACK.sub("localhost", reached).lower() == _LOOPBACK.sub("localhost", base).lower():
        return None
    return (
        f"the graph's IRIs lie under the base {base}, but it is reached at {reached}; "
        "`mathkg load GRAPH --base-iri IRI` moves them"
    )


def current_notice() -> str | None:
    return base_notice(request.url_root, current_generation().iris.base)


def local_url(iri: str) -> str:
    """The path at which this server answers for one of the graph's IRIs. Others' IRIs stay as they are."""
    base = current_generation().iris.base
    return f"{request.script_root}/{iri.removeprefix(base)}" if iri.startswith(base) else iri


def install(app: Flask, graph: LiveGraph, trusted_proxies: Iterable[str]) -> None:
    app.wsgi_app = _Mounted(app, graph, trusted_proxies)  # type: ignore[method-assign]
    noticed: set[str] = set()

    @app.before_request
    def say_when_reached_elsewhere() -> None:
        if len(noticed) < _MOST_NOTICES and request.url_root not in noticed:
            noticed.add(request.url_root)
            if notice := current_notice():
                _log.warning("%s", notice)


def networks(proxies: Iterable[str]) -> list[Any]:
    try:
        return [ip_network(proxy, strict=False) for proxy in proxies]
    except ValueError as error:
        raise InputError(f"--trusted-proxy: {error}") from None


class _Mounted:
    """Takes the path prefix from a trusted proxy's header or from the base IRI, stripped by the proxy or not."""

    def __init__(self, app: Flask, graph: LiveGraph, trusted_proxies: Iterable[str]) -> None:
        self._inner, self._routes, self._graph = app.wsgi_app, app.url_map, graph
        self._forwarded = ProxyFix(self._mount, x_for=0, x_proto=1, x_host=1, x_prefix=1)
        trusted = networks(trusted_proxies)
        self._trusts = lru_cache(256)(lambda peer: bool(peer) and any(ip_address(peer) in net for net in trusted))

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        handle = self._forwarded if self._trusts(environ.get("REMOTE_ADDR")) else self._mount
        return handle(environ, start_response)

    def _mount(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        if environ["wsgi.url_scheme"] != "https":
            environ["wsgi.url_scheme"] = "http"
        given, path, base = environ.get("SCRIPT_NAME", ""), environ["PATH_INFO"], urlsplit(self._graph.base_iri)
        given = given.rstrip("/") if _PREFIX.fullmatch(given) else ""
        prefix = given or unquote(base.path, "latin-1").rstrip("/")
        if prefix and f"{path}/".startswith(f"{prefix}/") and not self._is_route(path):
            environ["PATH_INFO"] = path.removeprefix(prefix) or "/"
        elif not given and environ.get("HTTP_HOST") != base.netloc:
            prefix = ""
        environ["SCRIPT_NAME"] = prefix
        return self._inner(environ, start_response)

    def _is_route(self, path: str) -> bool:
        return self._routes.bind("").test(path, "OPTIONS")
