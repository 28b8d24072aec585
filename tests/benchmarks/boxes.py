"""Missing and loose boxes, planted and real, and the detector that finds them."""

import csv
import json
from collections import defaultdict
from pathlib import Path

import damage
import numpy as np
from corpora import EMBED, FILES, afresh, annotations
from damage import overlap
from harness import SCRATCH, backbone_folder, measured_shell, show, timed, training
from support import DATA, LIBRARY, ROOT, audit, info, load, rows, train

PAPERS = ROOT / "samples/papers"


def average_precision(hits, faults):
    """`hits` is in order of score. A fault that is never listed counts as missed."""
    hits = np.array(hits, float)
    return float((np.cumsum(hits) / np.arange(1, len(hits) + 1)) @ hits / faults)


def hits_among(found, truths, least=0.5):
    """Both are lists of (image, box), and `found` has the best first. Each truth is hit once."""
    waiting = defaultdict(list)
    for image, box in truths:
        waiting[image].append(box)
    hits = []
    for image, box in found:
        best = max(waiting[image], key=lambda truth: overlap(box, truth), default=None)
        hits.append(best is not None and overlap(box, best) >= least)
        if hits[-1]:
            waiting[image].remove(best)
    return hits


def box_of(row):
    return row["x"], row["y"], row["w"], row["h"]


def show_ranking(name, found, hits, faults, **more):
    scores, hits = np.array([row["score"] for row in found]), np.array(hits)
    near = hits[(scores >= 0.7) & (scores < 0.9)]
    show(
        name,
        average_precision=average_precision(hits, faults),
        faults=faults,
        listed=int((scores >= 0.5).sum()),
        right=int(hits[scores >= 0.5].sum()),
        about_08=f"{near.sum()} of {len(near)}",
        **more,
    )


def proposals_of(db, **options):
    """(image, label, box, score), the best first."""
    sql = "SELECT image, label, x, y, w, h, score FROM scene_proposals('m', ?) ORDER BY score DESC"
    found = rows(db, sql, json.dumps({"top_k": 100, **options}))
    return [(image, label, box, score) for image, label, *box, score in found]


def given_boxes(db):
    sql = "SELECT region_id, image, label, x, y, w, h FROM scene_objects WHERE score IS NULL"
    return [(region, image, label, box) for region, image, label, *box in rows(db, sql)]


def ap50(detections, truths):
    """The mean over labels, with COCO's 101 points of recall."""
    values = []
    for label in {label for _, _, label, _ in truths}:
        wanted = [(image, box) for _, image, own, box in truths if own == label]
        found = [(image, box) for image, own, box, _ in detections if own == label]
        hits = np.cumsum(hits_among(found, wanted))
        precision = np.maximum.accumulate((hits / np.arange(1, len(hits) + 1))[::-1])[::-1]
        reached = np.searchsorted(hits / len(wanted), np.linspace(0, 1, 101))
        values.append(np.append(precision, 0)[reached].mean())
    return float(np.mean(values))


def by_cleanlab(db, detections):
    """For each least probability: its ranking of overlooked boxes, and of badly located regions."""
    from cleanlab.object_detection import rank

    given = given_boxes(db)
    number = {label: n for n, (label,) in enumerate(rows(db, "SELECT name FROM scene_label"))}
    images = {name: ([], []) for (name,) in rows(db, "SELECT name FROM scene_image")}
    for region, image, label, (x, y, w, h) in given:
        images[image][0].append((number[label], x, y, x + w, y + h, region))
    for image, label, (x, y, w, h), score in detections:
        images[image][1].append((number[label], x, y, x + w, y + h, score))
    tables = [[np.reshape(part, (-1, 6)) for part in parts] for parts in images.values()]
    tables = [(drawn, found[np.argsort(found[:, 0], kind="stable")]) for drawn, found in tables]
    inputs = rank._get_valid_inputs_for_compute_scores(
        0.9,
        [{"labels": drawn[:, 0].astype(int), "bboxes": drawn[:, 1:5]} for drawn, _ in tables],
        [[found[found[:, 0] == n, 1:] for n in number.values()] for _, found in tables],
    )
    for least in (0.1, 0.3, 0.5, 0.95):
        missing, loose = [], []
        for image, (drawn, found), overlooked, badly in zip(
            images,
            tables,
            rank.compute_overlooked_box_scores(
                auxiliary_inputs=inputs, high_probability_threshold=least
            ),
            rank.compute_badloc_box_scores(
                auxiliary_inputs=inputs, low_probability_threshold=least
            ),
            strict=True,
        ):
            for quality, (_, x0, y0, x1, y1, _) in zip(overlooked, found, strict=True):
                if not np.isnan(quality):
                    missing.append((quality, image, (x0, y0, x1 - x0, y1 - y0)))
            loose += zip(badly, drawn[:, 5].astype(int), strict=True)
        yield [entry[1:] for entry in sorted(missing)], [region for _, region in sorted(loose)]


def show_boxes(name, db, deleted, loose, detections):
    found = audit(db, min_score=0, kinds=["missing_label", "odd_box", "empty_box"])
    missing = [row for row in found if row["kind"] == "missing_label"]
    odd = [row for row in found if row["kind"] == "odd_box"]
    truths = [(image, box) for image, _, box in deleted]
    peer = [
        (
            average_precision(hits_among(overlooked, truths), len(truths)),
            average_precision([region in loose for region in located], len(loose)),
        )
        for overlooked, located in (by_cleanlab(db, detections) if detections else ())
    ]
    best = np.max(peer or [(0.0, 0.0)], axis=0)
    hits = hits_among([(row["image"], box_of(row)) for row in missing], truths)
    show_ranking(f"{name}, missing", missing, hits, len(truths), cleanlab=best[0])
    mended = [
        overlap(box_of(row), loose[row["region_id"]])
        for row in odd
        if row["region_id"] in loose and row["score"] >= 0.5 and row["x"] is not None
    ]
    hits = [row["region_id"] in loose for row in odd]
    overlap_when_mended = float(np.mean(mended or [0]))
    show_ranking(
        f"{name}, loose", odd, hits, len(loose), cleanlab=best[1], mended=overlap_when_mended
    )


def show_paper_measures(name, methods):
    """The first paper's Figures 9 and 10 on val, for each method's detections."""
    db = annotations(name)
    db.executescript((PAPERS / "truth.sql").read_text())
    db.execute("CREATE TABLE detection(method, image_id, label, p, correct)")
    val = dict(rows(db, "SELECT name, id FROM scene_image JOIN held_out ON image_id = id"))
    truths = [((image, label), box) for _, image, label, box in given_boxes(db)]
    for method, detections in methods.items():
        found = [detection for detection in detections if detection[0] in val]
        hits = hits_among([((image, label), box) for image, label, box, _ in found], truths)
        db.executemany(
            "INSERT INTO detection VALUES (?, ?, ?, ?, ?)",
            (
                (method, val[image], label, score, hit)
                for (image, label, _, score), hit in zip(found, hits, strict=True)
            ),
        )
    db.execute(
        "INSERT INTO claim SELECT method, image_id, label, max(p) FROM detection GROUP BY 1, 2, 3"
    )
    db.executescript((PAPERS / "retrieval.sql").read_text())
    for table in ("top_labels", "precision_by_size") if val else ():
        for method in methods:
            figures = rows(db, f"SELECT * FROM {table} WHERE method = ?", method)
            show(f"{name}, {table}, {method}", **{str(at): value for _, at, value in figures})


def spoiled(name, seed=0):
    damaged = annotations(name)
    truths = given_boxes(damaged)
    deleted, loose = damage.spoil_boxes(damaged, seed=seed)
    db, was = afresh(name, damaged)
    return db, deleted, {now: loose[old] for now, old in was.items() if old in loose}, truths


def planted_boxes(name):
    db, deleted, loose, truths = spoiled(name)
    seconds, model = timed(train, db)
    show(name, training_seconds=seconds, MB=len(model) / 1e6, **info(db)["box_faults"])
    detections = proposals_of(db)
    show_boxes(name, db, deleted, loose, detections)
    methods = {"alone": proposals_of(db, context=False), "in_context": detections}
    show(f"{name}, AP50", **{method: ap50(found, truths) for method, found in methods.items()})
    show_paper_measures(name, methods)


def boxes_in_voc1200():
    planted_boxes("voc1200")


def boxes_in_nwpu():
    planted_boxes("nwpu")


def boxes_in_coco256():
    planted_boxes("coco256")


def boxes_with_detr():
    db, deleted, loose, _ = spoiled("voc1200")
    load(db, DATA / "voc1200/detr.csv", format="predictions")
    train(db)
    sql = "SELECT image, label, x, y, w, h, score FROM scene_objects WHERE score NOT NULL"
    detections = [(image, label, box, score) for image, label, *box, score in rows(db, sql)]
    show_boxes("voc1200 with DETR", db, deleted, loose, detections)


def truly_missing(db, name):
    """The boxes of the second annotation that match none of the first, and its images."""
    with open(DATA / name / "second.csv") as file:
        second = [
            (row["image"], row["label"], [float(row[side]) for side in "xywh"])
            for row in csv.DictReader(file)
        ]
    first = defaultdict(list)
    for region, image, label, box in given_boxes(db):
        first[image].append((region, label, box))
    pairs = [
        (shared, place, region)
        for place, (image, label, box) in enumerate(second)
        for region, own, drawn in first[image]
        if (shared := overlap(box, drawn)) >= (0.1 if own == label else 0.5)
    ]
    matched = {}
    for _, place, region in sorted(pairs, reverse=True):
        if place not in matched and region not in matched.values():
            matched[place] = region
    missing = [(image, box) for place, (image, _, box) in enumerate(second) if place not in matched]
    return missing, {image for image, _, _ in second}


def real_boxes():
    for name in ("bccd", "nwpu"):
        db, _ = afresh(name, annotations(name))
        train(db)
        truths, images = truly_missing(db, name)
        found = audit(db, min_score=0, kinds="missing_label")
        found = [row for row in found if row["image"] in images]
        hits = hits_among([(row["image"], box_of(row)) for row in found], truths, 0.3)
        peer = max(
            average_precision(
                hits_among([entry for entry in overlooked if entry[0] in images], truths, 0.3),
                len(truths),
            )
            for overlooked, _ in by_cleanlab(db, proposals_of(db))
        )
        show_ranking(f"{name}, truly missing", found, hits, len(truths), cleanlab=peer)


def timed_audit(name, database, *first):
    """From files to report. The report stays in the build folder."""
    page = Path(LIBRARY).with_name(f"{name}.html")
    read = f"""scene_read('{DATA / FILES[name]}', '{{"pictures":"link"}}')"""
    return measured_shell(
        database,
        "SELECT scene_init()",
        f"INSERT INTO scene_import SELECT * FROM {read}",
        f"REPLACE INTO scene_model(name, data) SELECT 'net', scene_backbone('{backbone_folder()}')",
        *first,
        training("m"),
        "SELECT * FROM scene_audit('m')",
        f"SELECT writefile('{page}', scene_report('m'))",
    )


def audit_of_voc1200():
    database = SCRATCH / "audit.db"
    seconds, megabytes = timed_audit("voc1200", database, EMBED)
    show("voc1200", seconds=seconds, peak_MB=megabytes)
    seconds, _ = timed_audit("voc1200", database, "DELETE FROM scene_model WHERE name = 'm'")
    show("voc1200 again, with the tokens stored", seconds=seconds)


def audit_of_coco256():
    seconds, megabytes = timed_audit("coco256", SCRATCH / "audit-coco256.db")
    show("coco256", seconds=seconds, peak_MB=megabytes)


def steadiness():
    """How the list changes when the last 2% of the pictures are added."""
    damaged = annotations("nwpu")
    damage.spoil_boxes(damaged)
    db, _ = afresh("nwpu", damaged)
    late = "SELECT name FROM scene_image WHERE id % 50 = 0"
    db.execute(f"CREATE TABLE early AS SELECT id FROM scene_image WHERE name NOT IN ({late})")
    lists = []
    for options in ({"images": "early"}, {}):
        train(db, **options)
        lists.append(audit(db, images="early", min_score=0.01))

    def score_in(found, row):
        same = [
            other["score"]
            for other in found
            if all(other[key] == row[key] for key in ("kind", "image", "region_id"))
            and (row["kind"] != "missing_label" or overlap(box_of(row), box_of(other)) >= 0.5)
        ]
        return max(same, default=0)

    for name, own, other in (("before", *lists), ("after", *reversed(lists))):
        listed = [row for row in own if row["score"] >= 0.5]
        scores = [score_in(other, row) for row in listed]
        under = {
            f"under_{least}_otherwise": sum(s < least for s in scores) for least in (0.5, 0.25)
        }
        show(f"nwpu with faults, {name}", listed=len(listed), **under)


BENCHMARKS = (
    boxes_in_voc1200,
    boxes_in_nwpu,
    boxes_in_coco256,
    boxes_with_detr,
    real_boxes,
    audit_of_voc1200,
    audit_of_coco256,
    steadiness,
)
