"""A description as the reply that the client asked for: RDF or HTML, with paging links and an ETag."""

from urllib.parse import urlencode

from flask import Response, abort, request
from pyoxigraph import NamedNode, RdfFormat, Triple, serialize
from xxhash import xxh3_128_hexdigest

from kg.iris import VOCABULARIES
from server.http.addresses import local_url
from server.http.formats import HTML, RDF_FORMATS, negotiate
from server.http.wellformed import require_well_formed
from server.linked.dataset import MORE_PREFIXES
from server.linked.descriptions import Description
from server.linked.html import render_page
from server.state import current_generation

_OFFERED = [*list(RDF_FORMATS)[:4], HTML, *list(RDF_FORMATS)[4:]]


def represent(description: Description) -> Response:
    media_type = negotiate(_OFFERED)
    if not media_type:
        abort(406, f"this resource comes as {', '.join(_OFFERED[:5])}")
    pages = {"prev": description.page - 1} if description.page > 1 else {}
    pages |= {"next": description.page + 1} if description.has_next else {}
    kept = {name: request.args[name] for name in ("format", "language") if name in request.args}
    links = {rel: f"{local_url(description.iri)}?{urlencode(kept | {'page': page})}" for rel, page in pages.items()}
    if media_type == HTML:
        body = render_page(description, links).encode()
    else:
        body = _as_rdf(description.triples + _paging(description, pages), RDF_FORMATS[media_type])
    response = Response(body, mimetype=media_type)
    if links:
        response.headers["Link"] = ", ".join(
            f'<{request.host_url[:-1]}{url}>; rel="{rel}"' for rel, url in links.items()
        )
    response.vary.add("Accept")
    response.cache_control.no_cache = True  # A load may change it at any time, so caches must ask first.
    response.set_etag(xxh3_128_hexdigest(media_type.encode() + body))
    response.make_conditional(request)
    return response


def _as_rdf(triples: list[Triple], name: str) -> bytes:
    text = " ".join(map(str, triples))
    known = current_generation().iris.prefixes | MORE_PREFIXES
    prefixes = {prefix: iri for prefix, iri in known.items() if iri in text}
    body = serialize(triples, format=getattr(RdfFormat, name), prefixes=prefixes) or b""
    require_well_formed(name, [body])
    return body


def _paging(description: Description, pages: dict[str, int]) -> list[Triple]:
    """The same links in the data, for clients that read no headers."""
    if not pages:
        return []
    hydra, view = MORE_PREFIXES["hydra"], NamedNode(f"{description.iri}?page={description.page}")
    names = {"prev": "previous", "next": "next"}
    return [
        Triple(NamedNode(description.iri), NamedNode(f"{hydra}view"), view),
        Triple(view, NamedNode(f"{VOCABULARIES['rdf']}type"), NamedNode(f"{hydra}PartialCollectionView")),
        *(
            Triple(view, NamedNode(hydra + names[rel]), NamedNode(f"{description.iri}?page={page}"))
            for rel, page in pages.items()
        ),
    ]
