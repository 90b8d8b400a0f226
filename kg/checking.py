"""Reading all of a graph, to find damage."""

from kg.folder import GraphFolder
from kg.review_check import check_reviews


def check(folder: GraphFolder) -> bool:
    """Raise a `GraphError` for the first damaged file. Returns whether there were checksums to compare."""
    with folder.open(checked=False) as generation:
        folder.check_pointer()
        generation.check_given()
        check_reviews(folder)
        generation.check_derived()
        return bool(generation.manifest.contents)
