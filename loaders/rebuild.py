"""Making a graph's derived files anew."""

from kg.folder import GraphFolder
from kg.progress import Progress, silent
from loaders.inputs import changing
from loaders.publishing import publish
from loaders.summary import Summary


def rebuild(folder: GraphFolder, progress: Progress = silent) -> Summary:
    """Make the store and the cache anew from the kept inputs."""
    with changing(folder) as inputs:
        inputs.must_publish = True
        publish(inputs, progress, refit=True)
    return inputs.intake.summary
