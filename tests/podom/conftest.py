import json
import shlex
from pathlib import Path
from typing import NamedTuple

import pytest

from podom import cli


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.out, self.err
        return json.loads(self.out)


@pytest.fixture
def podom(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder, after writing `table` to t.csv."""
    monkeypatch.chdir(tmp_path)

    def run(line, table=None):
        if table is not None:
            Path("t.csv").write_bytes(table.encode() if isinstance(table, str) else table)
        with pytest.raises(SystemExit) as stop:
            cli.run(shlex.split(line))
        return Run(stop.value.code or 0, *capsys.readouterr())

    return run
