import pytest


@pytest.fixture
def write_files(tmp_path):
    """Write files, given as relative name to text or bytes, and return their directory."""

    def write(files):
        root = tmp_path / "corpus"
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return write
