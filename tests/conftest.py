import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from symcore.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder of other people's corpora, which the project does not ship."""
    folder = os.environ.get("SYMCORE_REFERENCE_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SYMCORE_REFERENCE_DATA does not name a folder")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def empty_home(tmp_path_factory, monkeypatch):
    """Keep the tests away from the corpora that the user has added."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("SYMCORE_HOME", str(home))
    return home


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The single line of a refusal."""
        lines = [line for line in self.err.splitlines() if line.startswith("symcore: ")]
        assert (self.status, self.out, len(lines)) == (2, "", 1), self
        assert self.err.endswith(lines[0] + "\n")
        return lines[0]


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Run(stopped.value.code, *capsys.readouterr())

    return run
