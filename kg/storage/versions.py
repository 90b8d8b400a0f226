"""The versions of what a generation derives from its inputs. A generation with other versions is behind."""

import pyoxigraph

from kg.model.version import model_version

STORE_REVISION = 2
"""Raise it when the same inputs give other triples, or when a derived table or JSON file changes its form."""


def current_versions() -> dict[str, str]:
    """What this installation writes."""
    return {"model": model_version(), "store": str(STORE_REVISION), "oxigraph": pyoxigraph.__version__}
