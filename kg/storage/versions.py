"""The versions of what a generation derives from its inputs. A generation with other versions is behind."""

import pyoxigraph

from kg.model.version import model_version, release_series

STORE_REVISION = 2
"""Raise it when the same inputs give other triples or title digests, or when a derived table or file changes form."""


def current_versions() -> dict[str, str]:
    """What this installation writes."""
    return {"model": model_version(), "store": str(STORE_REVISION), "oxigraph": pyoxigraph.__version__}


def are_compatible(versions: dict[str, str]) -> bool:
    """Whether they are the current ones, but perhaps for a bug-fix release of Oxigraph."""
    return _in_series(versions) == _in_series(current_versions())


def _in_series(versions: dict[str, str]) -> dict[str, str]:
    return versions | {"oxigraph": release_series(versions.get("oxigraph", ""))}
