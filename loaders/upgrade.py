"""Bringing a graph that another version of mathkg wrote up to date."""

from kg.storage.folder import GraphFolder
from kg.storage.versions import current_versions
from kg.support.progress import Progress, silent


def bring_up_to_date(folder: GraphFolder, progress: Progress = silent) -> bool:
    """Returns whether it made the graph anew. It does nothing where the folder holds no graph yet."""
    if not (folder.path / "CURRENT").exists():
        return False
    with folder.open(checked=False) as generation:
        if generation.manifest.versions == current_versions():
            return False
    from loaders.rebuild import rebuild

    rebuild(folder, progress)
    return True
