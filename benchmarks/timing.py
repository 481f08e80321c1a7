"""Timing of calls and processes, and the tables of docs/performance.md."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from textnature.utils.parallel import count_available_cores

PAGE_PATH = Path(__file__).parents[1] / "docs" / "performance.md"


def time_call(function, repeats=1):
    """Return the median wall-clock time in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def time_process(*arguments, repeats=1, **environment):
    """Return the median seconds of a process, and its formatted peak memory."""
    peak_bytes = []

    def run_process():
        with tempfile.TemporaryFile() as log:
            child_environment = os.environ | environment
            child = subprocess.Popen(
                list(map(str, arguments)), stdout=log, stderr=log, env=child_environment
            )
            _, status, usage = os.wait4(child.pid, 0)
            log.seek(0)
            assert status == 0, (arguments, log.read())
        peak_bytes.append(usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))

    return time_call(run_process, repeats), f"{max(peak_bytes) / 1e9:.2f} GB"


time_python = partial(time_process, sys.executable)
time_command = partial(time_python, "-m", "textnature")


def write_texts(path, texts, labels=None):
    rows = [{"id": f"d{index}", "text": text} for index, text in enumerate(texts)]
    if labels:
        rows = [row | {"label": label} for row, label in zip(rows, labels, strict=True)]
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def publish_table(name, rows):
    """Print each row, then write all between the page's markers for `name`."""
    os.environ["TEXTNATURE_CACHE"] = "off"  # Otherwise repeats would time cache hits.
    machine = f"{count_available_cores()} cores, {platform.system()} on {platform.machine()}"
    lines = [f"Measured on {machine}, Python {platform.python_version()}.", ""]
    for line in rows:
        print(line, flush=True)
        lines.append(line)
    start = f"<!-- {name} -->"
    end = "<!-- end -->"
    before, _, remainder = PAGE_PATH.read_text().partition(start)
    PAGE_PATH.write_text("\n".join([before + start, *lines, end + remainder.partition(end)[2]]))
