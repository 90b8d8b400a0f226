import pytest

from loaders.readers import Accepted, ReadOptions, read_documents


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def records(write):
    """The records of a file with this name and content."""

    def records(name, content, scheme=None, **options):
        return list(read_documents(write(name, content), ReadOptions(**options), scheme))

    return records


@pytest.fixture
def documents(records):
    """The same, for a file that must be read without any complaint."""

    def documents(*arguments, **options):
        found = records(*arguments, **options)
        assert [record for record in found if not isinstance(record, Accepted) or record.notes] == []
        return [record.document for record in found]

    return documents
