import pytest

from support.client import Client
from support.schema import check_reply


@pytest.fixture(scope="session")
def server():
    """A warm server, shared between tests. Every reply is held against the schema."""
    with Client(on_reply=check_reply) as client:
        yield client.initialize()


@pytest.fixture
def write(tmp_path):
    """Writes a file into the test's own folder, and returns its path."""

    def write_file(name, contents):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    return write_file
