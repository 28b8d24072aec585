"""The public corpora with their embeddings, and damaged copies of them."""

import csv
import functools
import os
from pathlib import Path

from harness import SCRATCH, backbone_folder
from support import DATA, LIBRARY, connect, load, one, rows
from tiny_network import store_backbone

EMBED = "INSERT INTO scene_embedding SELECT * FROM scene_embed('net')"
FILES = {
    "coco256": "coco256",
    "voc1200": "voc1200/boxes.csv",
    "nwpu": "nwpu/first.csv",
    "bccd": "bccd/first.csv",
    "cifar10n": "cifar10n/given.csv",
}


def path_of(name):
    return Path(LIBRARY).parent / f"{name}-embedded.db"


@functools.cache
def embedded(name):
    """Kept between runs, since embedding takes longer than all the rest."""
    db = connect(path_of(name))
    load(db, DATA / FILES[name], pictures="link")
    store_backbone(db, backbone_folder())
    db.execute(EMBED)
    return db


def annotations(name):
    """A copy to damage."""
    db = connect()
    load(db, DATA / FILES[name], pictures="link")
    # Set this while choosing settings, so that val has no part in them.
    if os.environ.get("SCENE_TRAIN_ONLY"):
        db.execute("DELETE FROM scene_image WHERE split <> 'train'")
    return db


def afresh(name, damaged):
    """The annotations, written to a file and imported anew, beside the corpus's embeddings.

    Returns the database, and {region there: region in `damaged`}.
    """
    listing = """SELECT name, i.split, label, x, y, w, h, region_id
        FROM scene_image AS i LEFT JOIN scene_objects ON image_id = id ORDER BY 1, 4, 5"""
    listed = rows(damaged, listing)
    with open(SCRATCH / "damaged.csv", "w", newline="") as file:
        csv.writer(file).writerows([("image", "split", "label", *"xywh", "was"), *listed])
    (SCRATCH / "damaged.db").unlink(missing_ok=True)
    db = connect(SCRATCH / "damaged.db")
    db.execute("PRAGMA synchronous = OFF")
    load(db, SCRATCH / "damaged.csv", pictures="link", image_root=str(DATA / name / "images"))
    assert one(db, "SELECT count(*) FROM scene_picture") == len({row[0] for row in listed})
    store_backbone(db, backbone_folder())
    embedded(name)
    rows(db, "ATTACH ? AS kept", str(path_of(name)))
    db.execute("INSERT INTO main.scene_embedding SELECT * FROM kept.scene_embedding")
    db.execute("DETACH kept")
    return db, dict(rows(db, "SELECT id, attributes ->> 'was' FROM scene_region"))
