"""The `mpt` command, as a user runs it."""

import csv
import os
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager

MPT = shlex.split(os.environ.get("MPT_TEST_COMMAND", "")) or [sys.executable, "-P", "-m", "mpt_ros.cli"]
PATIENCE = 180  # s, after which something is taken never to happen. No passing test waits so long.


def mpt(*words, **options):
    return subprocess.run([*MPT, *map(str, words)], capture_output=True, text=True, timeout=400, **options)


def succeeds(*words, **options):
    result = mpt(*words, **options)
    assert result.returncode == 0, result.stderr
    return result


def refusal(*words, **options):
    """The one line with which a command refuses."""
    result = mpt(*words, **options)
    assert result.returncode == 2, result.stderr
    (line,) = result.stderr.strip().splitlines()
    return line


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@contextmanager
def running(*words, stop=signal.SIGINT, **options):
    """A command that runs for the block, and must then exit cleanly on the signal."""
    process = subprocess.Popen([*MPT, *map(str, words)], **options)
    try:
        yield process
        process.send_signal(stop)
        assert process.wait(20) == 0
    finally:
        process.kill()
        process.wait()
