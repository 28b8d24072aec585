"""A detector's scores: label presence, COCO's average precision, and proposals."""

import contextlib
import csv
import io
import json
import random

from harness import coco256, csv_of, show, timed
from support import DATA, add, connect, evaluate, load, one, rows, train

COCO_METRICS = "ap ap50 ap75 ap_small ap_medium ap_large ar1 ar10 ar100 ar_small ar_medium ar_large"


def presence():
    db = connect()
    db.execute("BEGIN")
    for name in ("presence.csv", "scores.csv.gz"):
        header, *lines = csv.reader(csv_of(f"sun09/{name}").read_text().splitlines())
        marks = ", ".join("?" * len(header))
        db.executemany(f"INSERT INTO scene_import({', '.join(header)}) VALUES ({marks})", lines)
    db.execute("COMMIT")
    show("sun09, training", seconds=timed(train, db, split="train")[0])
    scores = evaluate(db, split="test")
    for name, prefix in (("the detector", "detector_presence_"), ("in context", "presence_")):
        show(
            f"sun09 test, {name}",
            map=scores[prefix + "map"],
            top_label=scores[prefix + "top_label"],
        )


def compare_with_pycocotools(name, db, truth_path, detections):
    """Each detection has an image's file name, a label, a box and a score."""
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    for image, label, (x, y, w, h), score in detections:
        add(db, image=image, x=x, y=y, w=w, h=h, label=label, score=score)
    train(db)
    ours = evaluate(db)
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO(truth_path)
        images = {image["file_name"]: id for id, image in truth.imgs.items()}
        labels = {label["name"]: id for id, label in truth.cats.items()}
        results = [
            {"image_id": images[image], "category_id": labels[label], "bbox": box, "score": score}
            for image, label, box, score in detections
        ]
        theirs = COCOeval(truth, truth.loadRes(results), "bbox")
        theirs.evaluate()
        theirs.accumulate()
        theirs.summarize()
    pairs = zip(COCO_METRICS.split(), theirs.stats, strict=True)
    gap = max(abs(ours[f"detection_{metric}"] - value) for metric, value in pairs)
    show(
        name, ap=ours["detection_ap"], rescored=ours["rescored_ap"], gap_to_pycocotools=f"{gap:.1e}"
    )


def objects_in(path):
    coco = json.loads(path.read_text())
    images = {image["id"]: image["file_name"] for image in coco["images"]}
    labels = {label["id"]: label["name"] for label in coco["categories"]}
    return [
        (images[a["image_id"]], labels[a["category_id"]], a["bbox"], a.get("score"))
        for a in coco["annotations"]
    ]


def detection_ap():
    db = connect()
    truth = DATA / "voc100/coco-v2/instances_v2.json"
    load(db, truth, image_root=str(DATA / "voc100/images"))
    compare_with_pycocotools(
        "voc100", db, truth, objects_in(DATA / "voc100/detections/coco_dets.json")
    )

    # This set has no detections, so its boxes are shaken, and some are given another label.
    db = connect()
    truth = DATA / "coco-polygons/instances.json"
    load(db, truth)
    rng = random.Random(0)
    objects = objects_in(truth)
    shaken = [
        (
            image,
            label if rng.random() < 0.8 else rng.choice(objects)[1],
            [value + rng.uniform(-0.15, 0.15) * box[2 + i % 2] for i, value in enumerate(box)],
            round(rng.random(), 2),
        )
        for image, label, box, _ in objects * 2
    ]
    compare_with_pycocotools("coco-polygons, made-up detections", db, truth, shaken)


def proposals():
    db = connect()
    connect(coco256()).backup(db)
    sql = """CREATE TEMP TABLE p AS SELECT * FROM scene_proposals('m', '{"split":"val"}')"""
    seconds, _ = timed(rows, db, sql)
    db.execute("CREATE INDEX p_by_image ON p(image_id)")
    recall = one(
        db,
        "SELECT avg(EXISTS (SELECT 1 FROM p WHERE p.image_id = o.image_id "
        "AND scene_iou(p.x, p.y, p.w, p.h, o.x, o.y, o.w, o.h) >= 0.5)) "
        "FROM scene_objects AS o WHERE split = 'val'",
    )
    db.execute(
        "INSERT INTO scene_import(image, x, y, w, h, label, score) "
        "SELECT image, x, y, w, h, label, score FROM p"
    )
    scores = evaluate(db, split="val", source="detector")
    show(
        "coco256 val, 20 proposals an image",
        seconds=seconds,
        recall=recall,
        ap50=scores["detection_ap50"],
        rescored_ap50=scores["rescored_ap50"],
    )


BENCHMARKS = (presence, detection_ap, proposals)
