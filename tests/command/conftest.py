import io
from typing import NamedTuple

import pytest

from subopt_integrations.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def error(self):
        """The message of a run that must have failed cleanly."""
        assert self.status != 0
        assert self.out == ""
        assert self.err.count("\n") == 1
        return self.err


@pytest.fixture
def subopt(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main([*map(str, arguments)])
        except SystemExit as usage:
            status = usage.code
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def select(subopt, tmp_path):
    """Runs `subopt select` with no model on a file that holds this text or these bytes."""

    def run(content, *options, name="in.md"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return subopt("select", name, "--embeddings", "lexical", *options)

    return run
