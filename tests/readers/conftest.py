import pytest

import symcore


@pytest.fixture
def file(tmp_path):
    """Write a file of text or bytes and return its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def texts(file):
    """The texts that a file of this name and content holds."""
    return lambda name, content, **options: list(symcore.read(file(name, content), **options))


@pytest.fixture
def refusal(file):
    """The one line, naming the file, with which such a file is refused."""

    def refuse(name, content, **options):
        with pytest.raises(symcore.InputError) as refused:
            symcore.read(file(name, content), **options)
        message = str(refused.value)
        assert name in message
        assert "\n" not in message
        return message

    return refuse
