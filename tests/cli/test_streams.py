import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")

SCORE_COMMAND = "score labels.csv labels.csv"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (f"{SCORE_COMMAND} --json > /dev/full", "No space left on device"),
        (f"{SCORE_COMMAND} >&-", "it is not open for writing"),
        ("--help > /dev/full", "No space left on device"),
    ],
)
def test_failed_write_to_stdout_prints_one_error_line(tmp_path, arguments, cause):
    process = run_in_shell(arguments, tmp_path)
    [message] = process.stderr.splitlines()
    assert process.returncode == 2
    assert message.startswith(f"Cannot write to standard output ({cause});")


@pytest.mark.parametrize(
    ("arguments", "expected_status"),
    [("unknown 2> /dev/full", 2), ("unknown 2>&-", 2), ("--version 2>&- > /dev/null", 0)],
)
def test_unusable_stderr_leaves_stdout_clean(tmp_path, arguments, expected_status):
    process = run_in_shell(arguments, tmp_path)
    assert (process.returncode, process.stdout) == (expected_status, "")


def run_in_shell(arguments, directory):
    (directory / "labels.csv").write_text("id,label\na,x\nb,x\nc,y\nd,y\n")
    command = ["sh", "-c", f'"$0" -m textnature {arguments}', sys.executable]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True)
