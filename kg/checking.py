"""Reading all of a graph, to find damage."""

from kg.review.checking import check_reviews
from kg.storage.folder import GraphFolder


def check(folder: GraphFolder) -> bool:
    """Raise a `GraphError` for the first damaged file. Returns whether there were checksums to compare."""
    with folder.open(checked=False) as generation:
        folder.check_pointer()
        generation.check_given()
        check_reviews(folder)
        generation.check_derived()
        return bool(generation.manifest.contents)
