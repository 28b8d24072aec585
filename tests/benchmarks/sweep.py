"""Every function, through the shell, Python and C++, on inputs of four shapes."""

import shutil
import sqlite3
import subprocess
from pathlib import Path

from harness import SCRATCH, backbone_folder, timed
from support import DATA, LIBRARY, connect, one, rows
from sweep_inputs import crowds, many_labels, photographs, small, write_coco

# Each box, a little to the side, as a detector's.
DETECTIONS = """
INSERT INTO scene_import(image, x, y, w, h, label, score)
SELECT image, x + w / 10, y, w, h, label, (region_id % 9 + 1) / 10.0 FROM scene_objects"""
LOOP = 100


def storing(name, trained):
    return f"REPLACE INTO scene_model(name, data) VALUES ('{name}', scene_train({trained}))"


def in_a_loop(sql):
    """Over the first regions, or again and again over the first images."""
    return ";\n".join(sql.format(region=turn + 1, image=turn % 30 + 1) for turn in range(LOOP))


def scripts(folder):
    """In an order in which each finds what it needs. The file of counts is the same for all."""
    yield "scene_init", "SELECT scene_init()"
    yield "scene_read", f"SELECT image, label, length(pixels) FROM scene_read('{folder}')"
    yield "import", f"INSERT INTO scene_import SELECT * FROM scene_read('{folder}')"
    yield "scene_read_counts", f"SELECT * FROM scene_read_counts('{DATA}/text/ap/ap.dat')"
    yield "scene_export", "SELECT path, length(content) FROM scene_export('coco')"
    yield "train vsim", storing("m", "'vsim'")
    yield "train lda", storing("t", "'lda'")
    yield "train codebook", storing("c", "'codebook'")
    yield "train tagger", storing("g", "'tagger'")
    yield "scene_info", "SELECT scene_info('m')"
    for name in ("posterior", "presence", "audit", "evaluate", "neighbors", "similar", "proposals"):
        yield f"scene_{name}", f"SELECT * FROM scene_{name}('m')"
    for name in ("mixture", "topics", "topic_links"):
        yield f"scene_{name}", f"SELECT * FROM scene_{name}('m')"
    for name in ("words", "histogram"):
        yield f"scene_{name}", f"SELECT * FROM scene_{name}('c')"
    yield "scene_report", "SELECT length(scene_report('m'))"
    yield "scene_crop", """SELECT length(scene_crop(id, '{"size":96}')) FROM scene_region"""
    yield "scene_draw", """SELECT length(scene_draw(id, '{"size":256}')) FROM scene_image"""
    yield (
        "scene_iou and the aggregates",
        "SELECT scene_average_precision(o, w > h), scene_roc_auc(o, w > h) "
        "FROM (SELECT w, h, scene_iou(x, y, w, h, 0, 0, 99, 99) AS o FROM scene_region)",
    )
    for name, key in (("posterior", "region"), ("neighbors", "region"), ("audit", "image")):
        sql = f"SELECT * FROM scene_{name}('m') WHERE {key}_id = {{{key}}}"
        yield f"{LOOP} x scene_{name}", in_a_loop(sql)
    yield "import detections", DETECTIONS
    yield "scene_rescore", "SELECT * FROM scene_rescore('m')"
    yield "scene_groups", "SELECT * FROM scene_groups('m')"
    read = f"scene_backbone('{backbone_folder()}')"
    yield "scene_backbone", f"INSERT INTO scene_model(name, data) VALUES ('net', {read})"
    yield "scene_embed", "INSERT INTO scene_embedding SELECT * FROM scene_embed('net')"
    yield "train vsim, embedded", storing("e", "'vsim'")
    yield "scene_posterior, embedded", "SELECT * FROM scene_posterior('e')"
    yield "scene_vectors", "SELECT length(vector) FROM scene_vectors('e')"
    yield "scene_search", "SELECT * FROM scene_search('e', (SELECT data FROM scene_pixels))"


def in_the_shell(database, script):
    """With starting the shell and printing the rows."""
    shell = ["sqlite3", "-bail", database, f".load {LIBRARY}", script]
    return timed(subprocess.run, shell, check=True, stdout=subprocess.DEVNULL)[0]


def in_python(database, script):
    db = sqlite3.connect(database, isolation_level=None)
    db.enable_load_extension(True)
    db.load_extension(LIBRARY)
    seconds = sum(timed(rows, db, statement)[0] for statement in script.split(";\n"))
    db.close()
    return seconds


def in_cpp(database, script):
    return float(subprocess.check_output([Path(LIBRARY).with_name("timed_host"), database, script]))


ALL_HOSTS = (in_the_shell, in_python, in_cpp)
# The hosts differ only in how rows leave, which one small and one large input show.
HOSTS_OF_INPUT = {
    small: ALL_HOSTS,
    photographs: ALL_HOSTS,
    many_labels: (in_the_shell,),
    crowds: (in_the_shell,),
}


def sweep():
    """Each script gets a new connection, so it decodes the model and finds nothing in a cache."""
    table = {}
    for scenes, hosts in HOSTS_OF_INPUT.items():
        folder = write_coco(scenes.__name__, scenes())
        databases = [SCRATCH / f"{folder.name}-{host.__name__}.db" for host in hosts]
        for name, script in scripts(folder):
            seconds = [host(path, script) for host, path in zip(hosts, databases, strict=True)]
            table.setdefault(name, []).append(", ".join(f"{1000 * s:.0f}" for s in seconds))
        regions = one(connect(databases[0]), "SELECT count(*) / 2 FROM scene_region")
        print(f"{folder.name}: {scenes.__doc__} {regions} regions.", flush=True)
        shutil.rmtree(folder)
    print("\nMilliseconds in the shell and, where there are three, in Python and C++:\n")
    names = [scenes.__name__ for scenes in HOSTS_OF_INPUT]
    print(f"| | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
    for name, cells in table.items():
        print(f"| {name} | {' | '.join(cells)} |")


BENCHMARKS = (sweep,)
