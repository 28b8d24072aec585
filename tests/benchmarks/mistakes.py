"""Finding mistakes: planted wrong labels and other faults, the report, and a large corpus."""

import functools
import os
from pathlib import Path

import damage
from harness import SCRATCH, coco256, csv_of, measured_shell, show, timed, training
from sklearn.metrics import average_precision_score
from support import DATA, LIBRARY, connect, copy_of, load, one, rows, train

COCO = "coco256"


@functools.cache
def corpus(name):
    """Undamaged, with the model m trained on all of it."""
    db = connect()
    load(db, DATA / name)
    # Set this while choosing settings, so that val has no part in them.
    if os.environ.get("SCENE_TRAIN_ONLY"):
        db.execute("DELETE FROM scene_image WHERE split <> 'train'")
    train(db)
    return db


def precision_of(scores, changed):
    return average_precision_score([region in changed for region in scores], list(scores.values()))


def audit_damaged(name, clean, how):
    db = copy_of(clean)
    changed = damage.redraw_labels(db, how)
    train(db)
    sql = """SELECT region_id, score, suggestion FROM scene_audit('m', '{"min_score":0}')"""
    found = rows(db, sql + " WHERE kind = 'wrong_label'")
    listed = [(region, suggestion) for region, score, suggestion in found if score >= 0.5]
    hits = [changed[region] == suggestion for region, suggestion in listed if region in changed]
    show(
        f"{name}, {how if isinstance(how, str) else 'confusable'}",
        average_precision=precision_of({region: score for region, score, _ in found}, changed),
        listed=len(listed),
        precision=len(hits) / max(1, len(listed)),
        recall=len(hits) / len(changed),
        suggestion_right=sum(hits) / max(1, len(hits)),
    )


def kinds_of_noise(name):
    return "uniform", "frequency", damage.confusable_partners(corpus(name), "m")


def wrong_labels():
    for name in (COCO, "msrc21"):
        db = copy_of(corpus(name))
        kinds = kinds_of_noise(name)
        for how in kinds:
            audit_damaged(name, db, how)
        db.execute("DELETE FROM scene_pixels")
        for how in kinds:
            audit_damaged(f"{name}, boxes only", db, how)


def show_planted(kind, planted, found, before):
    """What was listed before anything was planted counts neither for nor against."""
    new = found - (before - planted)
    hits = len(new & planted)
    show(
        kind,
        planted=len(planted),
        precision=hits / max(1, len(new)),
        recall=hits / len(planted),
        listed_on_the_clean_corpus=len(before),
    )


def listed(db, kind, columns):
    found = rows(db, f"SELECT {columns} FROM scene_audit('m') WHERE kind = ?", kind)
    as_subject = frozenset if kind == "label_alias" else tuple
    return {row[0] if len(row) == 1 else as_subject(row) for row in found}


def faults():
    clean = corpus(COCO)
    show(
        "clean corpus",
        **dict(rows(clean, "SELECT kind, count(*) FROM scene_audit('m') GROUP BY 1")),
    )
    for kind, columns, plant, retrain in (
        ("missing_label", "image_id, suggestion", lambda db: damage.drop_labels(db, 200), True),
        ("odd_box", "region_id", lambda db: damage.distort_boxes(db, 200), True),
        ("label_alias", "label, suggestion", lambda db: damage.split_labels(db, 15), True),
        ("duplicate_box", "region_id", lambda db: damage.repeat_boxes(db, 200), False),
        ("bad_picture", "image_id", lambda db: damage.spoil_pictures(db, 150), False),
        ("duplicate_image", "image_id", lambda db: damage.copy_pictures(db, 150), False),
        ("split_leak", "image_id", lambda db: damage.copy_pictures(db, 150, "test", 1), False),
    ):
        db = copy_of(clean)
        planted = plant(db)
        if retrain:
            train(db)
        show_planted(kind, planted, listed(db, kind, columns), listed(clean, kind, columns))


def report():
    page = SCRATCH / "report.html"
    db = connect(coco256())
    whole = one(corpus(COCO), "SELECT data FROM scene_model")
    rows(db, "REPLACE INTO scene_model(name, data) VALUES ('all', ?)", whole)
    for model, trained_on in (("all", "all of it"), ("m", "train")):
        seconds, _ = measured_shell(
            coco256(), f"SELECT writefile('{page}', scene_report('{model}'))"
        )
        name = f"the report on coco256, trained on {trained_on}"
        show(name, seconds=seconds, MB=page.stat().st_size / 1e6)
        page.replace(Path(LIBRARY).with_name(f"coco256-{model}.html"))
    show("scene_audit", seconds=timed(rows, db, "SELECT * FROM scene_audit('all')")[0])
    sql = "SELECT * FROM scene_audit('all') WHERE image_id = 10"
    show("scene_audit of one image, afterwards", seconds=timed(rows, db, sql)[0])


def scale():
    header, *boxes = csv_of("coco-boxes/boxes.csv.gz").read_text().splitlines(keepends=True)
    for part in (10, 1):
        path = SCRATCH / f"boxes-{part}.csv"
        path.write_text(header + "".join(boxes[: len(boxes) // part]))
        seconds, megabytes = measured_shell(
            SCRATCH / f"boxes-{part}.db",
            "SELECT scene_init()",
            f".import --csv --schema temp {path} boxes",
            "INSERT INTO scene_import(image, split, width, height, label, x, y, w, h) "
            "SELECT image, split, 1000, 1000, label, x, y, w, h FROM boxes",
            training("m"),
            "SELECT * FROM scene_audit('m')",
        )
        name = f"coco-boxes, {len(boxes) // part} boxes: import, train, audit"
        show(name, seconds=seconds, peak_MB=megabytes)


BENCHMARKS = (wrong_labels, faults, report, scale)
