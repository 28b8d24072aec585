"""Labelling and tagging with a backbone, and groups of pictures."""

import io
import random

import damage
import numpy as np
from corpora import EMBED, embedded
from harness import SCRATCH, backbone_folder, measured_shell, show, timed, training
from labelling import show_quality
from mistakes import precision_of
from PIL import Image
from support import DATA, audit, connect, copy_of, evaluate, info, load, one, rows, train
from tiny_network import store_backbone


def crops_and_scikit_learn():
    """Val's accuracy, by the same network on a crop of each box at 112 pixels."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sqlite_scene.embedding import BATCH, Network

    network = Network("facebook/dinov2-small", 112)
    vectors, labels = {}, {}
    for split in ("train", "val"):
        crops, labels[split] = [], []
        for path in sorted((DATA / "coco256/labels" / split).glob("*.txt")):
            picture = Image.open(DATA / f"coco256/images/{split}/{path.stem}.jpg").convert("RGB")
            for label, *box in map(str.split, path.read_text().splitlines()):
                x, y, w, h = (float(value) * picture.width for value in box)
                w, h = max(0.65 * w, 1), max(0.65 * h, 1)
                picture.crop((x - w, y - h, x + w, y + h)).save(file := io.BytesIO(), "BMP")
                crops.append(file.getvalue())
                labels[split].append(label)
        found = [network.vectors(crops[at : at + BATCH]) for at in range(0, len(crops), BATCH)]
        vectors[split] = np.frombuffer(b"".join(map(b"".join, found)), "<f4").reshape(
            len(crops), -1
        )
    classifier = make_pipeline(StandardScaler(), LogisticRegression(C=0.01, tol=1e-3))
    return classifier.fit(vectors["train"], labels["train"]).score(vectors["val"], labels["val"])


def pictures_to_posteriors():
    database = SCRATCH / "seeing.db"
    seconds, megabytes = measured_shell(
        database,
        "SELECT scene_init()",
        f"INSERT INTO scene_import SELECT * FROM scene_read('{DATA}/coco256/data.yaml')",
        f"INSERT INTO scene_model(name, data) SELECT 'net', scene_backbone('{backbone_folder()}')",
        training("m", split="train", detector_epochs=0),
        """CREATE TABLE found AS SELECT * FROM scene_posterior('m', '{"split":"val"}')""",
    )
    right = """SELECT avg(f.label = o.label)
        FROM scene_objects AS o JOIN found AS f USING (region_id) WHERE rank = 1"""
    show("sqlite-scene", seconds=seconds, peak_MB=megabytes, accuracy=one(connect(database), right))
    theirs, accuracy = timed(crops_and_scikit_learn)
    show("transformers on crops", seconds=theirs, accuracy=accuracy, times_faster=theirs / seconds)


def backbone_quality():
    db = embedded("coco256")
    size = one(db, "SELECT avg(length(data)) / 1e3 FROM scene_embedding")
    seconds, model = timed(train, db, split="train", detector_epochs=0)
    show("coco256", **info(db)["backbone"], kB_a_picture=size, seconds=seconds, MB=len(model) / 1e6)
    show_quality("coco256 val", db, "m", split="val")
    sql = "REPLACE INTO scene_model(name, data) VALUES ('t', scene_train('tagger', ?))"
    seconds, _ = timed(rows, db, sql, '{"split":"train"}')
    auc = evaluate(db, "t", split="val")["presence_mean_auc"]
    show("tagger", seconds=seconds, out_of_fold=info(db, "t")["out_of_fold_auc"], val_auc=auc)


def backbone_terms():
    db = embedded("coco256")
    terms = ("nnlda", "region_network", "surroundings", "pam", "context_network")
    for options in (
        {},
        {"classic": True},
        *({"without": [term]} for term in terms),
        {"without": ["same_label", "present"]},
    ):
        seconds, _ = timed(train, db, "ablated", split="train", detector_epochs=0, **options)
        scores = info(db, "ablated")["out_of_fold"]
        figures = {
            f"{stage} {metric}": scores[stage][metric]
            for stage in ("round_1", "use_labels")
            for metric in ("accuracy", "map", "log_loss")
        }
        show(str(options), seconds=seconds, **figures)


def frames():
    filmed = connect()
    load(filmed, DATA / "voc1200/boxes.csv")
    names = [name for (name,) in rows(filmed, "SELECT name FROM scene_image WHERE split = 'train'")]
    kept = random.Random(0).sample(sorted(names), 200)
    rows(filmed, f"DELETE FROM scene_image WHERE name NOT IN ({', '.join('?' * 200)})", *kept)
    changed = damage.redraw_labels(filmed, "uniform", share=0.1)
    wrong = {region for region, first in damage.add_frames(filmed, 3).items() if first in changed}
    sizes = rows(filmed, "SELECT count(*) FROM scene_groups(NULL) GROUP BY group_id")
    show("800 frames", groups=len(sizes), of_four=sizes.count((4,)))
    for has_backbone in (False, True):
        db = copy_of(filmed)
        if has_backbone:
            store_backbone(db, backbone_folder())
            db.execute(EMBED)
        train(db)
        scores = {
            row["region_id"]: row["score"] for row in audit(db, kinds="wrong_label", min_score=0)
        }
        show(
            "with a backbone" if has_backbone else "without one",
            average_precision=precision_of(scores, wrong | set(changed)),
            listed=sum(score >= 0.5 for score in scores.values()),
            wrong=len(wrong) + len(changed),
            accuracy=evaluate(db)["accuracy"],
        )


def chess():
    db = connect()
    load(db, DATA / "chess/boxes.csv")

    def have_the_same_pieces(*images):
        sql = "SELECT label, x + w / 2, y + h / 2, w FROM scene_objects WHERE image_id = ?"
        first, second = (rows(db, sql, image) for image in images)
        return len(first) == len(second) and all(
            any(label == other and max(abs(x - u), abs(y - v)) < w / 2 for other, u, v, _ in second)
            for label, x, y, w in first
        )

    seconds, found = timed(audit, db, None, kinds=["duplicate_image", "split_leak"])
    copies = {
        image for (image,) in rows(db, "SELECT image_id FROM scene_groups(NULL) WHERE copy_of")
    }
    for name, are_copies in (("listed as copies", True), ("listed as frames", False)):
        pairs = [
            (row["image_id"], row["other_image_id"])
            for row in found
            if (row["image_id"] in copies) == are_copies
        ]
        differ = sum(not have_the_same_pieces(*pair) for pair in pairs)
        show(name, findings=len(pairs), whose_labelled_pieces_differ=differ)
    sizes = [n for (n,) in rows(db, "SELECT count(*) FROM scene_groups(NULL) GROUP BY group_id")]
    show("chess", seconds=seconds, groups=len(sizes), largest=max(sizes))


BENCHMARKS = (backbone_quality, backbone_terms, pictures_to_posteriors, frames, chess)
