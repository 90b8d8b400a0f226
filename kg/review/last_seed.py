"""The file with the last run's proposals, which `seed` writes anew."""

from pathlib import Path
from typing import Any

import msgspec

from kg.errors import GraphError
from kg.review.journal import review_path
from kg.storage.folder import GraphFolder


def last_seed_path(folder: GraphFolder) -> Path:
    return review_path(folder, "last-seed.json")


def read_last_seed(folder: GraphFolder) -> dict[str, Any] | None:
    """None before the first `seed`."""
    path = last_seed_path(folder)
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
    except FileNotFoundError:
        return None
    except OSError as error:
        raise GraphError(f"{path} cannot be read: {error.strerror}") from error
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise damaged_last_seed(folder) from None


def damaged_last_seed(folder: GraphFolder) -> GraphError:
    return GraphError(f"{last_seed_path(folder)} is damaged; delete it and run `mathkg seed` again")
