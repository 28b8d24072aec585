"""Wrong labels with the backbone: lookalikes, labels drawn at random, and a crowd's mistakes."""

import csv

import damage
import numpy as np
from boxes import show_ranking
from corpora import afresh, annotations
from sklearn.metrics import average_precision_score
from support import DATA, audit, rows, train

LOOKALIKES = """car/truck bicycle/motorbike cat/dog cow/sheep backpack/handbag skis/snowboard
    cup/wine_glass fork/spoon apple/orange chair/sofa tvmonitor/laptop remote/cell_phone
    bottle/vase cake/donut sandwich/hot_dog bus/train oven/microwave"""
PAIRS = [pair.replace("_", " ").split("/") for pair in LOOKALIKES.split()]


def by_cleanlab(db, column, wrong):
    """On the backbone's vectors, with the best of two strengths and its three scores."""
    from cleanlab.rank import get_label_quality_scores
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    sql = f"""WITH v AS MATERIALIZED (SELECT * FROM scene_vectors('m'))
        SELECT v.{column}, label, vector FROM v
        JOIN scene_objects AS o ON o.image_id = v.image_id AND o.region_id IS v.region_id"""
    subjects, names, blobs = zip(*rows(db, sql), strict=True)
    vectors = np.stack([np.frombuffer(blob, "<f4") for blob in blobs])
    vectors = (vectors - vectors.mean(axis=0)) / vectors.std(axis=0)
    labels = np.unique(names, return_inverse=True)[1]
    results = []
    for strength in (0.001, 0.01):
        classifier = LogisticRegression(C=strength, tol=1e-3)
        probabilities = cross_val_predict(classifier, vectors, labels, cv=4, method="predict_proba")
        for method in ("self_confidence", "normalized_margin", "confidence_weighted_entropy"):
            quality = get_label_quality_scores(labels, probabilities, method=method)
            results.append(average_precision_score([one in wrong for one in subjects], -quality))
    return max(results)


def show_labels(name, db, column, wrong):
    # The detector has no say in these.
    train(db, detector_epochs=0)
    found = audit(db, kinds="wrong_label", min_score=0)
    hits = [row[column] in wrong for row in found]
    show_ranking(name, found, hits, len(wrong), cleanlab=by_cleanlab(db, column, wrong))


def planted_labels(name, plant):
    damaged = annotations("coco256")
    changed = plant(damaged)
    db, was = afresh("coco256", damaged)
    show_labels(name, db, "region_id", {now for now, old in was.items() if old in changed})


def lookalikes():
    planted_labels("coco256, lookalikes", lambda db: damage.swap_labels(db, PAIRS))


def random_labels():
    planted_labels("coco256, at random", lambda db: damage.redraw_labels(db, "uniform"))


def real_labels():
    db, _ = afresh("cifar10n", annotations("cifar10n"))
    with open(DATA / "cifar10n/true.csv") as file:
        truth = dict(csv.reader(file))
    given = rows(db, "SELECT image, label FROM scene_objects")
    wrong = {image for image, label in given if truth[image] != label}
    show_labels("cifar10n", db, "image", wrong)


BENCHMARKS = (lookalikes, random_labels, real_labels)
