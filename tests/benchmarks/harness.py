"""What the benchmarks share."""

import subprocess
import tempfile
import time
from pathlib import Path

from support import LIBRARY

_scratch = tempfile.TemporaryDirectory()
SCRATCH = Path(_scratch.name)


def timed(work, *arguments, **options):
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def measured_shell(database, *commands):
    """Runs the sqlite3 shell with the extension. Returns its seconds and its peak megabytes."""
    usage = SCRATCH / "usage"
    shell = ["sqlite3", "-bail", database, f".load {LIBRARY}", *commands]
    subprocess.run(
        ["time", "-f", "%e %M", "-o", usage, *shell], check=True, stdout=subprocess.DEVNULL
    )
    seconds, kilobytes = usage.read_text().split()
    return float(seconds), int(kilobytes) / 1000


def show(name, **figures):
    text = ", ".join(
        f"{key} {value:.3f}" if isinstance(value, float) else f"{key} {value}"
        for key, value in figures.items()
    )
    print(f"{name}: {text}", flush=True)
