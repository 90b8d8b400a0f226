"""Requests as typed values. The same types make the OpenAPI description."""

from collections.abc import Sized
from typing import Any, TypeVar

import msgspec
from flask import abort, request
from werkzeug.datastructures import MultiDict

from server.state import settings

T = TypeVar("T")


def from_json(kind: type[T]) -> T:
    """Whatever the Content-Type says, so that a plain `curl -d` works."""
    try:
        return msgspec.json.decode(request.get_data().removeprefix(b"\xef\xbb\xbf"), type=kind)
    except msgspec.ValidationError as error:
        abort(400, f"the body is not as /openapi.json describes: {error}")
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        abort(400, f"the body must be JSON in UTF-8: {error}")


def from_parameters(kind: type[T], parameters: MultiDict[str, Any] | None = None) -> T:
    """By default from the query string."""
    try:
        return msgspec.convert((request.args if parameters is None else parameters).to_dict(), kind, strict=False)
    except msgspec.ValidationError as error:
        abort(400, f"the parameters are not as /openapi.json describes: {error}")


def check_batch(documents: Sized) -> None:
    if len(documents) > (limit := settings().batch_size):
        abort(413, f"the batch has {len(documents):,} documents; the limit is {limit:,} (--batch-size)")
