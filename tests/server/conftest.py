import pytest

from tests.server.support import serving


@pytest.fixture(scope="session")
def server(sample_graph):
    with serving(sample_graph) as running:
        yield running


@pytest.fixture(scope="session")
def server_url(server):
    """The address of a server on the sample, with no closing slash."""
    return server.url
