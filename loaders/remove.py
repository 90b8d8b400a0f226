"""Taking documents out of a graph, whole or not at all."""

from collections.abc import Iterable

from kg.errors import NotFoundError
from kg.folder import GraphFolder
from kg.progress import Progress, silent
from loaders.inputs import changing
from loaders.publishing import publish
from loaders.summary import Summary


def remove(folder: GraphFolder, ids: Iterable[str], progress: Progress = silent, *, refit: bool = True) -> Summary:
    """An unknown id fails the whole removal. Only a refit erases every trace, so no graph is spared one."""
    with changing(folder) as inputs:
        inputs.manifest = inputs.manifest.after("remove")
        if unknown := [identifier for identifier in dict.fromkeys(ids) if not inputs.intake.remove(identifier)]:
            raise NotFoundError(f"nothing was removed: the graph has no document {', '.join(unknown[:10])}")
        publish(inputs, progress, refit=refit)
    return inputs.intake.summary
