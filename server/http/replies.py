"""JSON replies."""

import orjson
from flask import Response


def json_reply(value: object) -> Response:
    return Response(orjson.dumps(value), content_type="application/json")
