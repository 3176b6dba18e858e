import subprocess
from importlib.metadata import version

from tests.support.stage import COMMAND


def test_the_version_is_printed_whatever_the_settings(tmp_path):
    (tmp_path / ".env").write_text("not a setting")
    done = subprocess.run([*COMMAND, "--version"], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, f"countersign {version('countersign-bot')}\n")
