"""Reading all of a graph, to find damage."""

from kg.review.checking import check_reviews
from kg.review.last_seed import read_last_seed
from kg.storage.folder import GraphFolder


def check(folder: GraphFolder) -> bool:
    """Raise a `GraphError` for the first damaged file. Returns False for a graph that is whole but behind.

    Such a graph's store and cache are not read, since its upgrade replaces them.
    """
    with folder.open(checked=False) as generation:
        folder.check_pointer()
        generation.check_given()
        check_reviews(folder, generation)
        read_last_seed(folder)
        if generation.is_behind:
            return False
        generation.check_derived()
        return True
