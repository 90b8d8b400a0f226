"""Making a graph's derived files anew."""

from kg.storage.folder import GraphFolder
from kg.support.progress import Progress, silent
from loaders.intake.inputs import changing
from loaders.intake.summary import Summary
from loaders.migrations import migrate
from loaders.publishing import publish

UPGRADING = "Bringing the graph up to date"


def rebuild(folder: GraphFolder, progress: Progress = silent) -> Summary:
    """Make the store and the cache anew from the kept inputs, which are migrated first if the graph is behind."""
    with changing(folder, rebuilding=True) as inputs:
        if inputs.draft.require_previous().is_behind:
            progress(UPGRADING, 0, None)
            migrate(inputs)
        inputs.must_publish = True
        publish(inputs, progress, refit=True)
    return inputs.intake.summary
