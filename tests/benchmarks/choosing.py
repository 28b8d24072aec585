"""Which pictures to label next, and new splits."""

import json
import random

import numpy as np
from boxes import ap50, given_boxes, proposals_of
from corpora import afresh, annotations
from harness import show, timed
from support import DATA, connect, load, one, rows, train

PICTURES = 200


def keep_as(db, table, ids):
    db.execute(f"DROP TABLE IF EXISTS {table}")
    rows(db, f"CREATE TABLE {table} AS SELECT value FROM json_each(?)", json.dumps(ids))


def pictures_to_label():
    """Each seed draws nine tenths of train, from which both ways take their pictures."""
    db, _ = afresh("voc1200", annotations("voc1200"))
    resolution = one(db, "SELECT max(resolution) FROM scene_embedding")
    in_val = {name for (name,) in rows(db, "SELECT name FROM scene_image WHERE split = 'val'")}
    truths = [box for box in given_boxes(db) if box[1] in in_val]
    ids = [image for (image,) in rows(db, "SELECT id FROM scene_image WHERE split = 'train'")]
    results = {"chosen": [], "random": []}
    for seed in range(5):
        offered = random.Random(seed).sample(ids, len(ids) * 9 // 10)
        keep_as(db, "offered", offered)
        db.execute("BEGIN")
        db.execute("DELETE FROM scene_annotation")
        options = json.dumps({"images": "offered", "top_k": PICTURES, "resolution": resolution})
        chosen = [
            image for (image,) in rows(db, "SELECT image_id FROM scene_next('net', ?)", options)
        ]
        db.execute("ROLLBACK")
        for way, labelled in (("chosen", chosen), ("random", offered[:PICTURES])):
            keep_as(db, "labelled", labelled)
            train(db, images="labelled", seed=seed, resolution=resolution)
            results[way].append(ap50(proposals_of(db, split="val"), truths))
        show(f"seed {seed}, AP50 on val", **{way: values[-1] for way, values in results.items()})
    show("mean", **{way: float(np.mean(values)) for way, values in results.items()})


def new_splits():
    """The worst miss of a share, in points, among labels with 100 uses."""
    for name in ("chess/boxes.csv", "voc1200/boxes.csv", "coco256"):
        db = connect()
        load(db, DATA / name, pictures="link")
        seconds, _ = timed(db.execute, "CREATE TABLE dealt AS SELECT * FROM scene_split(NULL)")
        divided = """SELECT count(*) FROM (SELECT 1 FROM dealt
            JOIN scene_groups(NULL) USING (image_id)
            GROUP BY group_id HAVING count(DISTINCT split) > 1)"""
        misses = """SELECT max(abs(avg(d.split = 'train') - 0.8), abs(avg(d.split = 'val') - 0.1),
                               abs(avg(d.split = 'test') - 0.1))
            FROM scene_objects JOIN dealt AS d USING (image_id)
                GROUP BY label HAVING count(*) >= 100"""
        points = [100 * miss for (miss,) in rows(db, misses)]
        show(name, seconds=seconds, divided=one(db, divided), labels=len(points), worst=max(points))


BENCHMARKS = (pictures_to_label, new_splits)
