"""Importing coco256 for the first time and again, linking its pictures, and deleting an origin.

SCENE_EARLIER names the library of an earlier release, whose first import is then timed too.
"""

import os
import random
import shutil
import statistics
import subprocess
from collections import defaultdict

from harness import SCRATCH, show, timed
from support import DATA, LIBRARY, connect, load, one, write_files

RUNS = 7


def import_in_shell(database, folder, pictures=None, library=LIBRARY):
    options = f""", '{{"pictures":"{pictures}"}}'""" if pictures else ""
    read = f"INSERT INTO scene_import SELECT * FROM scene_read('{folder}/data.yaml'{options})"
    command = ["sqlite3", "-bail", database, f".load {library}", "SELECT scene_init()", read]
    return timed(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)[0]


def next_day(folder):
    """The files of a day on which 20 lose, change and gain a line, and 100 pictures are new."""
    rng = random.Random(0)
    labelled = [file for file in sorted(folder.glob("labels/train/*")) if file.stat().st_size > 99]
    files = {}
    for file in rng.sample(labelled, 20):
        _, second, *rest = file.read_text().splitlines()
        lines = [f"7 {second.partition(' ')[2]}", *rest, "3 0.5 0.5 0.2 0.2"]
        files[file.relative_to(folder)] = "\n".join(lines)
    for file in rng.sample(labelled, 100):
        [picture] = folder.glob(f"images/train/{file.stem}.*")
        files[f"images/train/new{picture.name}"] = picture.read_bytes() + b"new"
        files[f"labels/train/new{file.name}"] = file.read_text()
    return files


def importing_again():
    folder = shutil.copytree(DATA / "coco256", SCRATCH / "second-day")
    changes = next_day(folder)
    originals = {name: (folder / name).read_bytes() for name in changes if (folder / name).exists()}
    seconds, megabytes = defaultdict(list), {}
    for _ in range(RUNS):
        databases = {name: SCRATCH / f"{name}.db" for name in ("earlier", "store", "link")}
        if earlier := os.environ.get("SCENE_EARLIER"):
            seconds["earlier"].append(import_in_shell(databases["earlier"], folder, None, earlier))
        for pictures in ("store", "link"):
            seconds[pictures].append(import_in_shell(databases[pictures], folder, pictures))
            megabytes[pictures] = databases[pictures].stat().st_size / 1e6
        write_files(folder, changes)
        for pictures in ("store", "link"):
            seconds[pictures, 2].append(import_in_shell(databases[pictures], folder, pictures))
        edits = one(connect(databases["store"]), "SELECT count(*) FROM scene_edit")
        for path in [*databases.values(), *(folder / name for name in changes)]:
            path.unlink(missing_ok=True)
        write_files(folder, originals)
    median = {name: statistics.median(times) for name, times in seconds.items()}
    for pictures in ("store", "link"):
        first, again = median[pictures], median[pictures, 2]
        show(pictures, first=first, again=again, share=again / first, MB=megabytes[pictures])
    show("merged", edits=edits, linked_share_of_size=megabytes["link"] / megabytes["store"])
    if "earlier" in median:
        show("earlier release", first=median["earlier"], ratio=median["store"] / median["earlier"])


def deleting_an_origin():
    """Beside a second origin, which keeps the images and the labels."""
    seconds = {}
    for images in (5_000, 20_000, 80_000):
        lines = [f"{n}.jpg,{(n + k) % 80},{k},0,9,9" for n in range(images) for k in range(5)]
        file = SCRATCH / "rows.csv"
        file.write_text("\n".join(["image,label,x,y,w,h", *lines]))
        db = connect()
        load(db, file)
        file.write_text("\n".join(["image,label,x,y,w,h", *lines[: len(lines) // 2]]))
        load(db, file, source="second")
        seconds[images], _ = timed(db.execute, "DELETE FROM scene_origin WHERE id = 1")
        growth = seconds[images] / seconds.get(images // 4, seconds[images])
        show(f"{len(lines)} boxes", seconds=seconds[images], times_the_last=growth)


BENCHMARKS = [importing_again, deleting_an_origin]
