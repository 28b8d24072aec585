"""No label reaches an answer that must not depend on it."""

import pytest
from support import QUICK, add, connect, copy_of, evaluate, load, one, posterior, rows, train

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
    assert evaluate(small)["appearance_accuracy"] < 0.5
