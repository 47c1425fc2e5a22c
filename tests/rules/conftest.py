import pytest


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file into an empty working folder, and give its name."""
    monkeypatch.chdir(tmp_path)

    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write_file
