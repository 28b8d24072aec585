"""What the benchmarks share."""

import functools
import gzip
import json
import subprocess
import tempfile
import time
from pathlib import Path

from support import DATA, LIBRARY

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


def backbone_folder():
    from sqlite_scene import hub

    return hub.backbone_folder(hub.DEFAULT)


def training(name, **options):
    trained = f"scene_train('vsim', '{json.dumps(options)}')"
    return f"INSERT INTO scene_model(name, data) VALUES ('{name}', {trained})"


@functools.cache
def coco256():
    """A database with the model m, trained on train."""
    database = SCRATCH / "coco256.db"
    seconds, megabytes = measured_shell(
        database,
        "SELECT scene_init()",
        f"INSERT INTO scene_import SELECT * FROM scene_read('{DATA}/coco256/data.yaml')",
        training("m", split="train"),
        """SELECT * FROM scene_posterior('m', '{"split":"val"}')""",
    )
    show("coco256 in the shell: import, train, score val", seconds=seconds, peak_MB=megabytes)
    return database


def csv_of(name):
    if not name.endswith(".gz"):
        return DATA / name
    unpacked = SCRATCH / Path(name).stem
    unpacked.write_bytes(gzip.decompress((DATA / name).read_bytes()))
    return unpacked
