"""The source that a user names."""

import os
from pathlib import Path

from kg.support.progress import Progress, silent
from wikidata_seed.sources.dump import Dump
from wikidata_seed.sources.items import ItemSource
from wikidata_seed.sources.online import Access


def open_source(name: str | os.PathLike[str], access: Access, progress: Progress = silent) -> ItemSource:
    """`pywikibot`, `sparql`, or the path of a dump. Nothing is read or sent yet."""
    word = name.lower() if isinstance(name, str) else ""
    if word == "pywikibot":
        from wikidata_seed.sources.action_api import ActionApi

        return ActionApi(access, progress)
    if word == "sparql":
        from wikidata_seed.sources.query_service import QueryService

        return QueryService(access, progress)
    return Dump(Path(name).expanduser(), progress)
