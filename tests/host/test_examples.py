import re
import sys

import pytest

from lab.build import ROOT

from .programs import Background, connect, run

EXAMPLES = ROOT / "examples" / "python"


@pytest.mark.parametrize(
    ("name", "printed"),
    [("echo.py", b"sensor said 21.5 C\n"), ("own_link.py", b"received b'unlock'\nCONFIRMED\n")],
)
def test_an_example_runs(name, printed):
    result = run(EXAMPLES / name, program=[sys.executable])
    assert (result.returncode, result.stdout, result.said) == (0, printed, "")


def test_the_collector_stores_what_it_confirms(keys):
    files = [keys.folder / name for name in ("server.key", "peers.txt", "readings")]
    program = [sys.executable, EXAMPLES / "collector.py"]
    with Background(keys.folder, "tcp://127.0.0.1:0", *files, program=program) as collector:
        address = collector.says(r"listening on (\S+)\n")[1]
        assert connect(keys, address, input=b"21.5 C").returncode == 0
    assert files[-1].read_text() == '["client", "21.5 C"]\n'


def test_the_manual_shows_an_example_as_it_is():
    shown = re.search(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"))[1]
    assert shown in (EXAMPLES / "echo.py").read_text("utf-8")
