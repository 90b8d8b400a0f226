"""Making a graph's derived files anew."""

from kg.storage.folder import GraphFolder
from kg.support.progress import Progress, silent
from loaders.intake.inputs import changing
from loaders.intake.summary import Summary
from loaders.publishing import publish


def rebuild(folder: GraphFolder, progress: Progress = silent) -> Summary:
    """Make the store and the cache anew from the kept inputs."""
    with changing(folder) as inputs:
        inputs.must_publish = True
        publish(inputs, progress, refit=True)
    return inputs.intake.summary
