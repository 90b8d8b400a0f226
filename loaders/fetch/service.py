"""One outside service: its address, patient requests, and its failures as one line each."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import urlsplit

import orjson
import requests
from urllib3.exceptions import HTTPError

from kg.errors import InputError, ServiceError
from kg.support.progress import Progress, silent
from kg.support.services import BUSY_STATUSES, TransientError, authority, patiently, root_cause

ADDRESSES = {"MSC": "https://msc2020.org", "ZENODO": "https://zenodo.org", "ZBMATH": "https://api.zbmath.org/v1"}
CONNECT_TIMEOUT_S = 3.05
READ_TIMEOUT_S = 60.0
RETRY_WAITS_S = (1, 2, 4, 8)
MAX_RETRY_AFTER_S = 300
MAX_REPLY_BYTES = 200_000_000
CHUNK_BYTES = 1 << 16

Result = TypeVar("Result")


class DataService:
    """Sends one request at a time, and tries again where the service is busy or the line drops."""

    def __init__(self, name: str, address: str | None, *, timeout: float | None, progress: Progress = silent) -> None:
        """`name` is one of `ADDRESSES`. With no `address`, the setting `MATHKG_<name>_URL` or the default holds."""
        if address is None:
            address = os.environ.get(f"MATHKG_{name}_URL") or ADDRESSES[name]
        self.address = address.strip().rstrip("/")
        if not (named := authority(self.address)):
            raise InputError("a service's address has the form https://HOST[:PORT][/PATH]")
        self.host = named.rpartition("@")[2]
        self.progress = progress
        self._read_timeout = timeout or READ_TIMEOUT_S
        self._has_answered = False
        self._session = requests.Session()
        # Zenodo wants a program's own name, and has refused requests' default.
        self._session.headers["User-Agent"] = f"mathkg/{version('mathkg')}"

    def close(self) -> None:
        self._session.close()

    def retrying(self, attempt: Callable[[], Result]) -> Result:
        try:
            return patiently(
                attempt, RETRY_WAITS_S, lambda seconds, _: self._wait(seconds), longest_pause=MAX_RETRY_AFTER_S
            )
        except TransientError as error:
            if error.pause > MAX_RETRY_AFTER_S:
                raise ServiceError(f"{error} and asks for a pause of {error.pause:.0f} s; try then") from None
            raise ServiceError(f"{error}; gave up after {len(RETRY_WAITS_S) + 1} tries") from None

    @contextmanager
    def get(self, url: str, headers: Mapping[str, str]) -> Iterator[requests.Response]:
        """One streamed request. A busy service or a broken transfer raises `TransientError`."""
        timeout = (min(CONNECT_TIMEOUT_S, self._read_timeout), self._read_timeout)
        try:
            with self._session.get(url, headers=dict(headers), stream=True, timeout=timeout) as response:
                self._has_answered = True
                if response.status_code in BUSY_STATUSES:
                    raise TransientError(self.describe(response), response.headers.get("Retry-After"))
                yield response
        except (requests.RequestException, HTTPError) as error:
            # A host that has never answered is not worth a wait: most likely there is no network.
            if not self._has_answered:
                cause = f"cannot reach {self.host} ({_why(error)}); check the network and the address"
                raise ServiceError(cause) from error
            raise TransientError(f"the transfer from {self.host} broke off ({_why(error)})") from error

    def get_json(self, path: str, *, accept_404: Callable[[dict[str, Any]], bool] | None = None) -> dict[str, Any]:
        """The JSON object at `path`. A 404 is an error unless `accept_404` takes its body for an answer."""

        def attempt() -> dict[str, Any]:
            with self.get(f"{self.address}/{path}", {"Accept": "application/json"}) as response:
                body = bytearray()
                for chunk in response.iter_content(CHUNK_BYTES):
                    body += chunk
                    if len(body) > MAX_REPLY_BYTES:
                        raise ServiceError(f"{self.host} sent a reply of more than {MAX_REPLY_BYTES:,} bytes")
            reply, status = _json_object(body), response.status_code
            if reply is not None and status == HTTPStatus.NOT_FOUND and accept_404 and accept_404(reply):
                return reply
            if status != HTTPStatus.OK:
                raise ServiceError(self.describe(response))
            if reply is None:
                raise ServiceError(f"{self.host} did not answer /{path} with a JSON object; check the address")
            return reply

        return self.retrying(attempt)

    def describe(self, response: requests.Response) -> str:
        status = printable(f"{response.status_code} {response.reason}")
        return f"{self.host} answered {status} for {urlsplit(response.url).path}"

    def _wait(self, seconds: float) -> None:
        whole = max(1, round(seconds))
        for done in range(whole):
            self.progress(f"Waiting for {self.host}", done, whole)
            time.sleep(seconds / whole)
        self.progress(f"Waiting for {self.host}", whole, whole)


def printable(text: object) -> str:
    """A service's words, cut short and with nothing in them that steers a terminal."""
    return "".join(char if char.isprintable() else " " for char in str(text)[:200]).strip()


def _json_object(body: bytearray) -> dict[str, Any] | None:
    try:
        value = orjson.loads(body)
    except orjson.JSONDecodeError:
        return None
    return value if isinstance(value, dict) else None


def _why(error: BaseException) -> str:
    cause = root_cause(error)
    return printable(getattr(cause, "strerror", None) or cause)
