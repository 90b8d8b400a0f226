"""What a Zenodo record holds: its files, with sizes and checksums, and its licence."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from kg.errors import ServiceError
from kg.support.http_client import printable
from loaders.fetch.download import RemoteFile
from loaders.fetch.service import DataService

_ALGORITHMS = ("md5", "sha1", "sha256", "sha512")


@dataclass(frozen=True, slots=True)
class Record:
    files: dict[str, RemoteFile]
    licence: str


def read_record(service: DataService, number: int) -> Record:
    reply = service.get_json(f"api/records/{number}")
    try:
        files = {str(entry["key"]): _remote_file(service, number, entry) for entry in reply.get("files") or ()}
        licence = (reply.get("metadata") or {}).get("license") or {}
        name = licence.get("id") if isinstance(licence, dict) else licence
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"{service.host} does not list each file of record {number} with a name, a size and a checksum"
        raise ServiceError(cause) from error
    if not files:
        raise ServiceError(f"record {number} at {service.host} offers no files")
    return Record(files, printable(name or "not stated in the record"))


def _remote_file(service: DataService, number: int, entry: Any) -> RemoteFile:
    algorithm, digest = entry["checksum"].lower().split(":")
    if algorithm not in _ALGORITHMS:
        raise ValueError(algorithm)
    # Not the entry's own link: a mirror that copies Zenodo's reply would send us back to Zenodo.
    url = f"{service.address}/api/records/{number}/files/{quote(entry['key'], safe='')}/content"
    return RemoteFile(url, int(entry["size"]), (algorithm, digest))
