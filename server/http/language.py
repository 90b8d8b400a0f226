"""The language in which a request wants its captions."""

from flask import Response, after_this_request, request

from kg.storage.generation import Generation
from server.state import current_generation, per_generation


def caption_language(asked: str | None = None) -> str | None:
    """`asked`, else the `language` parameter, else the best of Accept-Language that the scheme has."""
    if named := asked or request.args.get("language"):
        return named
    after_this_request(_vary)
    if "Accept-Language" not in request.headers:
        return None
    known = languages(current_generation())
    wanted = (tag.lower() for tag, quality in request.accept_languages if quality)
    return next((tag for whole in wanted for tag in (whole, whole.partition("-")[0]) if tag in known), None)


@per_generation
def languages(generation: Generation) -> list[str]:
    """Those in which the scheme has captions, its own first."""
    scheme = generation.scheme
    others = {language for concept in scheme.concepts.values() for language in concept.labels}
    return [scheme.language, *sorted(others - {scheme.language, ""})]


def _vary(response: Response) -> Response:
    response.vary.add("Accept-Language")
    return response
