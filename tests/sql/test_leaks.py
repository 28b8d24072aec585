"""No label reaches an answer that must not depend on it."""

import math
import random

import pytest
from support import QUICK, add, connect, copy_of, evaluate, load, one, posterior, rows, train
from tiny_network import store_backbone

IN_VAL = "image_id IN (SELECT id FROM scene_image WHERE split = 'val')"


@pytest.mark.parametrize(
    "edit",
    ["UPDATE scene_annotation SET label_id = 1 + rowid * 7 % 15", "DELETE FROM scene_annotation"],
)
def test_labels_change_no_posterior(trained, model, edit):
    edited = copy_of(trained)
    edited.execute(edit)
    assert posterior(edited, model) == posterior(trained, model)


@pytest.mark.parametrize("partly_labelled", [False, True])
def test_a_regions_own_label_does_not_change_its_posterior(trained, model, partly_labelled):
    if partly_labelled:
        trained.execute("DELETE FROM scene_annotation WHERE region_id % 3 = 0")
    add(trained, label="never seen")
    before = posterior(trained, model, split="val", use_labels=True)
    firsts = f"SELECT min(region_id) FROM scene_annotation WHERE {IN_VAL} GROUP BY image_id"
    changed = {region for (region,) in rows(trained, firsts)}
    for edit in (
        "UPDATE scene_annotation SET label_id = 1 + label_id % 15",
        "UPDATE scene_annotation SET label_id = (SELECT max(id) FROM scene_label)",
        "DELETE FROM scene_annotation",
    ):
        edited = copy_of(trained)
        edited.execute(f"{edit} WHERE region_id IN ({firsts})")
        after = posterior(edited, model, split="val", use_labels=True)
        assert all(after[key] == before[key] for key in before if key[0] in changed)
        assert any(after[key] != before[key] for key in before if key[0] not in changed)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_val_changes_no_byte_of_the_model(small, small_folder, preset):
    before = train(small, split="train", preset=preset, **QUICK)
    other = connect()
    # Coming first, these also shift every id.
    add(other, image="first", split="val", x=1, y=1, w=5, h=5, label="a new label")
    load(other, small_folder)
    other.execute(f"UPDATE scene_annotation SET label_id = 1 WHERE {IN_VAL}")
    other.execute(f"DELETE FROM scene_pixels WHERE {IN_VAL}")
    assert train(other, split="train", preset=preset, **QUICK) == before


def test_crowds_and_detections_are_never_truth(small):
    train(small, **QUICK)
    before = posterior(small)
    add(small, image="train/0000.jpg", x=1, y=1, w=50, h=50, label="herd", crowd=1)
    add(small, image="train/0000.jpg", x=1, y=1, w=50, h=50, label="guess", score=0.9)
    train(small, **QUICK)
    assert {label for _, label in posterior(small)} == {label for _, label in before}
    assert not rows(small, "SELECT 1 FROM scene_presence('m') WHERE label IN ('herd', 'guess')")


@pytest.mark.parametrize("use_labels", [False, True])
def test_a_crowd_is_no_context_in_training_or_afterwards(small, network_folder, use_labels):
    store_backbone(small, network_folder)
    train(small, **QUICK)
    before = posterior(small, use_labels=use_labels)
    label = one(small, "SELECT label FROM scene_objects WHERE image_id = 1 LIMIT 1")
    add(small, image="train/0000.jpg", x=1, y=1, w=150, h=150, label=label, crowd=1)
    for _ in ("the model from before", "a new one"):
        after = posterior(small, use_labels=use_labels)
        assert len(after) > len(before)
        assert {key: after[key] for key in before} == before
        train(small, **QUICK)


def test_a_tagger_learns_no_label_that_only_crowds_have(small):
    add(small, image="train/0000.jpg", x=1, y=1, w=50, h=50, label="herd", crowd=1)
    rows(small, "INSERT INTO scene_model(name, data) VALUES ('t', scene_train('tagger'))")
    train(small, **QUICK)
    labels = "SELECT DISTINCT label FROM scene_presence(?) ORDER BY 1"
    assert rows(small, labels, "t") == rows(small, labels, "m")


@pytest.mark.parametrize("backbone", [None, "net"])
def test_labels_drawn_at_random_cannot_be_told_out_of_fold(seeing, backbone):
    # Any trace of a region's own label, in any stage, would lift the joint posterior above chance.
    # The pools' fifty weights are fitted to all the folds, which gains 0.03 of log loss by itself.

    rng = random.Random(0)
    for (region,) in rows(seeing, "SELECT id FROM scene_region"):
        sql = "UPDATE scene_annotation SET label_id = ? WHERE region_id = ?"
        rows(seeing, sql, rng.randint(1, 4), region)
    train(seeing, backbone=backbone, **QUICK)
    for use_labels in (False, True):
        scores = evaluate(seeing, use_labels=use_labels)
        assert scores["accuracy"] < 0.34
        assert scores["log_loss"] > math.log(4) - 0.06


def test_detections_and_true_boxes_are_not_each_others_context(trained):
    truth = posterior(trained, split="val", use_labels=True)
    trained.execute(
        "INSERT INTO scene_import(image, x, y, w, h, label, score) "
        "SELECT image, x + 1, y, w, h, label, 0.5 FROM scene_objects WHERE split = 'val'"
    )
    assert posterior(trained, split="val", source="", use_labels=True) == truth
    alone = copy_of(trained)
    alone.execute("DELETE FROM scene_region WHERE source IS NULL")
    detections = {"source": "detector", "use_labels": True}
    assert posterior(alone, **detections) == posterior(trained, **detections)


def test_a_trained_image_and_its_copy_are_scored_out_of_fold(small):
    # With a label for each image, only memory of the image itself could get one right.
    small.execute("UPDATE scene_annotation SET label_id = image_id")
    small.execute(
        "INSERT INTO scene_import(image, pixels, x, y, w, h, label) "
        "SELECT 'copy of ' || image, data, x, y, w, h, label "
        "FROM scene_objects JOIN scene_pixels USING (image_id)"
    )
    train(small, iterations=30)
    assert one(small, "SELECT count(*) FROM scene_neighbors('m')") > 0
    own = "replace(image, 'copy of ', '') = replace(neighbor_image, 'copy of ', '')"
    assert one(small, f"SELECT count(*) FROM scene_neighbors('m') WHERE {own}") == 0
    scores = evaluate(small)
    assert max(scores["appearance_accuracy"], scores["accuracy"]) < 0.5
