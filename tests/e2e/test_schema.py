from support.client import clscope
from support.schema import SCHEMAS


def test_published_schemas_are_current(tmp_path):
    clscope("schema", tmp_path)
    written = {path.name: path.read_text() for path in tmp_path.iterdir()}
    published = {path.name: path.read_text() for path in SCHEMAS.iterdir()}
    assert written == published, "run: ./dev run schema protocol/schema"
