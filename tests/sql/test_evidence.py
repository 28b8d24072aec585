"""Tags, vectors and a detector's scores as evidence; presence and rescoring."""

import json
import random
import struct

import pytest
from support import QUICK, add, copy_of, evaluate, fails, one, rows, train

VAL = json.dumps({"split": "val"})
IN_VAL = "image_id IN (SELECT id FROM scene_image WHERE split = 'val')"
TWINS = {"boat": "car", "car": "boat", "sheep": "cloud", "cloud": "sheep"}


def add_detector(db):
    """It cannot tell twins apart, and sometimes sees a fish that is not there."""
    rng = random.Random(0)
    for image, x, y, w, h, label in rows(db, "SELECT image, x, y, w, h, label FROM scene_objects"):
        claimed = TWINS.get(label, label) if rng.random() < 0.5 else label
        add(db, image=image, x=x + 1, y=y, w=w, h=h, label=claimed, score=rng.uniform(0.4, 1))
        if rng.random() < 0.2:
            add(db, image=image, x=y, y=x, w=30, h=30, label="fish", score=rng.uniform(0.3, 0.9))


@pytest.fixture(scope="module")
def detected_once(trained_once):
    db = copy_of(trained_once)
    add_detector(db)
    train(db, split="train")
    return db


@pytest.fixture
def detected(detected_once):
    return copy_of(detected_once)


def presence(db):
    return rows(db, "SELECT image_id, label, probability FROM scene_presence('m', ?)", VAL)


def test_rescoring_beats_the_detector(detected):
    scores = evaluate(detected, split="val")
    assert scores["rescored_ap"] > scores["detection_ap"] + 0.05
    assert scores["presence_map"] > scores["detector_presence_map"] + 0.05


def test_true_boxes_change_no_rescored_value(detected):
    before = rows(detected, "SELECT * FROM scene_rescore('m', ?)", VAL)
    assert len(before) == one(
        detected, "SELECT count(score) FROM scene_objects WHERE split = 'val'"
    )
    edited = copy_of(detected)
    edited.execute(f"DELETE FROM scene_region WHERE source IS NULL AND {IN_VAL}")
    assert rows(edited, "SELECT * FROM scene_rescore('m', ?)", VAL) == before


def test_labels_change_no_presence(detected):
    detected.execute("INSERT INTO scene_import(image, label) SELECT name, 'sun' FROM scene_image")
    before = presence(detected)
    assert len(before) == 50 * 15
    edited = copy_of(detected)
    edited.execute("DELETE FROM scene_annotation WHERE score IS NULL")
    assert presence(edited) == before


def test_presence_from_regions_and_from_a_bare_picture(trained):
    assert evaluate(trained, split="val")["presence_map"] > 0.9
    trained.execute(f"DELETE FROM scene_region WHERE {IN_VAL}")
    assert all(0 < probability < 1 for *_, probability in presence(trained))
    assert len({probability for *_, probability in presence(trained)}) > 15


@pytest.mark.parametrize("scale", [lambda odds: 1 / (1 + 2.7**-odds), lambda odds: 40 * odds - 7])
def test_scores_on_whole_images_are_pooled_with_their_scene(db, scale):
    rng = random.Random(1)
    for image in range(700):
        scene = rng.randrange(4)
        place = {"image": f"{image}", "split": "val" if image >= 500 else "train"}
        for label in range(20):
            present = rng.random() < (0.8 if label % 4 == scene else 0.02)
            add(db, **place, label=f"{label}", score=scale(rng.gauss(1.2 * present - 1.5, 1)))
            if present:
                add(db, **place, label=f"{label}")
    train(db, split="train")
    scores = evaluate(db, split="val")
    assert scores["presence_map"] > scores["detector_presence_map"] + 0.15
    with fails("region"):
        rows(db, "SELECT * FROM scene_posterior('m')")


def test_vectors_are_one_more_term(trained):
    trained.execute("DELETE FROM scene_pixels")
    train(trained, split="train", **QUICK)
    without = evaluate(trained, split="val")["accuracy"]
    rng = random.Random(2)
    for region, label in rows(trained, "SELECT region_id, label_id FROM scene_annotation"):
        vector = struct.pack("16f", *(rng.gauss(i == label, 0.15) for i in range(16)))
        rows(trained, "INSERT INTO scene_feature VALUES (?, 'mine', ?)", region, vector)
    train(trained, split="train", **QUICK)
    assert evaluate(trained, split="val")["accuracy"] > max(0.95, without + 0.2)


def test_coco_average_precision_on_a_worked_example(small):
    train(small, **QUICK)
    place = {"image": "worked", "split": "test", "label": "car", "y": 0, "w": 100, "h": 100}
    for x in (0, 200):
        add(small, **place, x=x)
    add(small, **place, x=600, crowd=1)
    # A hit, one inside the crowd, a miss, and one whose overlap is 0.67.
    for x, score in ((0, 0.9), (600, 0.85), (400, 0.8), (220, 0.7)):
        add(small, **place, x=x, score=score)
    scores = evaluate(small, split="test")
    both, first = (51 + 50 * 2 / 3) / 101, 51 / 101
    assert scores["detection_ap50"] == pytest.approx(both, abs=1e-12)
    assert scores["detection_ap75"] == pytest.approx(first, abs=1e-12)
    assert scores["detection_ap"] == pytest.approx(0.4 * both + 0.6 * first, abs=1e-12)
    assert scores["detection_ar1"] == pytest.approx(0.5)


def test_two_detectors_are_evaluated_one_at_a_time(detected):
    add(detected, image="val/0004.jpg", x=1, y=1, w=9, h=9, label="car", score=0.5, source="other")
    with fails("detector, other"):
        evaluate(detected, split="val")
    assert evaluate(detected, split="val", source="other")["detection_ap"] == 0


def test_the_aggregates_equal_their_definitions(db):
    rng = random.Random(3)
    db.execute("CREATE TABLE t(score, truth)")
    sql = "SELECT scene_average_precision(score, truth), scene_roc_auc(score, truth) FROM t"
    assert rows(db, sql) == [(None, None)]
    for _ in range(50):
        good, bad = ([rng.randrange(6) for _ in range(rng.randint(1, 9))] for _ in range(2))
        db.execute("DELETE FROM t")
        db.executemany(
            "INSERT INTO t VALUES (?, ?)", [(s, 1) for s in good] + [(s, 0) for s in bad]
        )
        precisions = [sum(g >= s for g in good) / sum(a >= s for a in good + bad) for s in good]
        wins = [(g > b) + (g == b) / 2 for g in good for b in bad]
        assert rows(db, sql)[0] == pytest.approx(
            (sum(precisions) / len(good), sum(wins) / len(wins))
        )
