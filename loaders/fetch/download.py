"""One file over HTTP: resumed where it broke off, checked, and only then given its name."""

import filecmp
import hashlib
import re
import shutil
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path

import requests

from kg.errors import InputError, ServiceError
from kg.support.files import put_in_place
from kg.support.http_client import CHUNK_BYTES, TransientError
from loaders.fetch.output import partial_of
from loaders.fetch.service import DataService

MAX_UNLISTED_BYTES = 100_000_000
"""The limit for a file whose size the service does not publish."""
_OPENING_BYTES = 100
_HASHED_BLOCK_BYTES = 1 << 22


@dataclass(frozen=True, slots=True)
class RemoteFile:
    """A file, with what is known of it beforehand."""

    url: str
    size: int | None = None
    checksum: tuple[str, str] | None = None
    """A `hashlib` algorithm and the digest in hexadecimal."""
    opening: bytes = b""
    """A pattern for the first bytes, which tells a file with no checksum from an error page."""


def download(service: DataService, remote: RemoteFile, target: Path, *, force: bool = False) -> bool:
    """Save `remote` as `target`, and return False if that was there already.

    A different file under that name is replaced only with `force`, and only by a checked one.
    """
    if target.exists() and remote.checksum:
        if _fault(service, remote, target) is None:
            return False
        if not force:
            raise _in_the_way(target)
    transfer = _Transfer(service, remote, target)
    transfer.complete()
    unchanged = target.exists() and filecmp.cmp(transfer.partial, target, shallow=False)
    if unchanged or (target.exists() and not force):
        transfer.discard()
        if unchanged:
            return False
        raise _in_the_way(target)
    put_in_place(transfer.partial, target)
    transfer.discard()
    return True


def _in_the_way(target: Path) -> InputError:
    return InputError("differs from the published file; choose another --out, or replace it with --force", target)


def _fault(service: DataService, remote: RemoteFile, path: Path) -> str | None:
    """Why `path` is not the published file, if it is not."""
    size = path.stat().st_size
    if remote.size not in (None, size):
        return f"has {size:,} bytes instead of {remote.size:,}"
    with path.open("rb") as file:
        if not re.match(remote.opening, file.read(_OPENING_BYTES)):
            return "is not the expected table"
        if remote.checksum is None:
            return None
        file.seek(0)
        algorithm, expected = remote.checksum
        digest = hashlib.new(algorithm, usedforsecurity=False)
        while block := file.read(_HASHED_BLOCK_BYTES):
            digest.update(block)
            service.progress(f"Checking {path.name.removesuffix('.part')}", file.tell(), size)
    return None if digest.hexdigest() == expected else f"does not match its {algorithm} checksum"


class _Transfer:
    """A partial file, and beside it the version of the remote file that its bytes belong to."""

    def __init__(self, service: DataService, remote: RemoteFile, target: Path) -> None:
        self.service, self.remote, self.name = service, remote, target.name
        self.partial = partial_of(target)
        self._version = target.with_name(f".{target.name}.version")
        self._furthest = 0
        self._resumed = False

    def complete(self) -> None:
        fault = self._fill()
        # Bytes kept from an earlier try may be the bad ones, so they earn one fresh start.
        if fault and self._resumed:
            self.discard()
            fault = self._fill()
        if fault:
            self.discard()
            raise ServiceError(f"{self.name} from {self.service.host} {fault}; it was not saved")

    def discard(self) -> None:
        self.partial.unlink(missing_ok=True)
        self._version.unlink(missing_ok=True)

    def _held(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0

    def _fill(self) -> str | None:
        self._furthest = self._held()
        self.service.retrying(self._attempt)
        return _fault(self.service, self.remote, self.partial)

    def _attempt(self) -> None:
        try:
            self._request_rest()
        except TransientError as error:
            error.advanced = self._held() > self._furthest
            self._furthest = max(self._furthest, self._held())
            raise

    def _request_rest(self) -> None:
        # Ranges count the bytes as sent, so the file must not be compressed on the way.
        headers = {"Accept-Encoding": "identity"}
        offset = self._held()
        if self.remote.checksum is None:
            # With no checksum to catch it, only If-Range keeps two versions from being joined.
            if self._version.exists():
                headers["If-Range"] = self._version.read_text("latin-1")
            else:
                offset = 0
        if offset:
            headers["Range"] = f"bytes={offset}-"
            self._resumed = True
            if self.remote.size is not None and offset >= self.remote.size:
                return
        self._check_space()
        with self.service.get(self.remote.url, headers) as response:
            status = response.status_code
            if status == HTTPStatus.OK:
                self._start(response)
                self._receive(response)
            elif status == HTTPStatus.PARTIAL_CONTENT and _starts_at(response, offset):
                self._receive(response)
            elif status in (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
                self.discard()
                raise TransientError(f"{self.service.host} did not send the part of {self.name} that was asked for")
            else:
                raise self.service.error_for(response)

    def _check_space(self) -> None:
        needed = (self.remote.size or 0) - self._held()
        free = shutil.disk_usage(self.partial.parent).free
        if needed > free:
            raise InputError(f"{self.name} needs {needed:,} more bytes, and {free:,} are free", self.partial.parent)

    def _start(self, response: requests.Response) -> None:
        self.discard()
        self._resumed = False
        tag = response.headers.get("ETag", "")
        version = tag if tag.startswith('"') else response.headers.get("Last-Modified")
        if version and self.remote.checksum is None and "Content-Encoding" not in response.headers:
            self._version.write_text(version, "latin-1")

    def _receive(self, response: requests.Response) -> None:
        done = self._held()
        total = _announced_size(response) if self.remote.size is None else self.remote.size
        limit = MAX_UNLISTED_BYTES if self.remote.size is None else self.remote.size
        with self.partial.open("ab") as file:
            for chunk in response.iter_content(CHUNK_BYTES):
                done += len(chunk)
                if done > limit:
                    break
                file.write(chunk)
                self.service.progress(f"Downloading {self.name}", done, total)
        if done > limit:
            self.discard()
            raise ServiceError(f"{self.name} from {self.service.host} is larger than {limit:,} bytes; it was not saved")
        if total is not None and done < total:
            raise TransientError(f"{self.service.host} sent only {done:,} of the {total:,} bytes of {self.name}")


def _starts_at(response: requests.Response, offset: int) -> bool:
    return response.headers.get("Content-Range", "").startswith(f"bytes {offset}-")


def _announced_size(response: requests.Response) -> int | None:
    headers = response.headers
    size = headers.get("Content-Range", "").rpartition("/")[2] or headers.get("Content-Length", "")
    return int(size) if size.isdecimal() and "Content-Encoding" not in headers else None
