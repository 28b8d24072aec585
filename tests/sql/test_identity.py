"""A model knows its training images by what they hold, and not by their names."""

import random
import struct

import pytest
from drawn_corpus import write_corpus
from support import QUICK, add, connect, copy_of, evaluate, load, one, posterior, rows, train

RENAME = "UPDATE scene_image SET name = 'moved/' || name"
# Each takes the name of the next.
ROTATE = f"""CREATE TEMP TABLE old AS SELECT id, name FROM scene_image; {RENAME};
UPDATE scene_image SET name = (SELECT name FROM old WHERE old.id = scene_image.id % 10 + 1)"""
SIMILAR = "SELECT image_id, rank, similar_image_id FROM scene_similar('m')"
NEIGHBORS = "SELECT region_id, neighbor_image_id, neighbor_region_id FROM scene_neighbors('m')"


@pytest.fixture(scope="module")
def noise_once():
    """Boxes and vectors that say nothing of their labels, so that only memory gets one right."""
    db, rng = connect(), random.Random(0)
    for image in range(60):
        for _ in range(3):
            box = {side: rng.uniform(5, 45) for side in "xywh"}
            add(db, image=f"{image}", width=99, height=99, label=f"{rng.randrange(12)}", **box)
    for (region,) in rows(db, "SELECT id FROM scene_region"):
        vector = struct.pack("<16f", *(rng.gauss(0, 1) for _ in range(16)))
        rows(db, "INSERT INTO scene_feature VALUES (?, 'noise', ?)", region, vector)
    db.execute(
        "INSERT INTO scene_import(image, x, y, w, h, label, score) "
        "SELECT image, x + 50, y, w, h, label, 0.5 FROM scene_objects WHERE region_id % 3 = 0"
    )
    train(db, **QUICK)
    return db


@pytest.mark.parametrize(
    "edit",
    [
        "",
        "UPDATE scene_annotation SET label_id = 1 + label_id % 12 WHERE score IS NULL",
        "UPDATE scene_region SET x = x + 1 WHERE source IS NULL AND id % 3 = 1",
    ],
)
def test_renaming_images_without_pictures_changes_no_answer(noise_once, edit):
    db = copy_of(noise_once)
    db.execute(edit)
    before = posterior(db), evaluate(db)
    db.execute(RENAME)
    assert (posterior(db), evaluate(db)) == before


def test_an_image_of_scores_alone_keeps_its_fold(db):
    rng = random.Random(0)
    for image in range(60):
        add(db, image=f"{image}", label=rng.choice("abc"))
        for label in "abc":
            add(db, image=f"{image}", label=label, score=rng.random())
    train(db, **QUICK)
    presence = "SELECT image_id, label, probability FROM scene_presence('m')"
    before = rows(db, presence)
    db.execute(RENAME)
    assert rows(db, presence) == before


def test_copies_without_pictures_share_a_fold(noise_once):
    db = copy_of(noise_once)
    db.execute(
        "INSERT INTO scene_import(image, width, height, x, y, w, h, label) "
        "SELECT 'copy ' || image, 99, 99, x, y, w, h, label FROM scene_objects WHERE score IS NULL"
    )
    train(db, **QUICK)
    own = "replace(image, 'copy ', '') = replace(neighbor_image, 'copy ', '')"
    assert rows(db, f"SELECT DISTINCT {own} FROM scene_neighbors('m')") == [(0,)]


def test_images_that_all_have_one_layout_are_still_dealt_into_folds(noise_once):
    db = copy_of(noise_once)
    db.execute("UPDATE scene_region SET x = id % 3, y = 0, w = 9, h = 9")
    train(db, **QUICK)
    assert one(db, "SELECT count(DISTINCT image) FROM scene_neighbors('m')") == 60
    db.execute(RENAME)
    assert {row[2] for row in rows(db, SIMILAR)} == {None}


@pytest.fixture(params=["pictures", "boxes"])
def ten(request, small):
    if request.param == "boxes":
        small.execute("DELETE FROM scene_pixels")
    train(small, **QUICK)
    return small


@pytest.mark.parametrize("edit", [RENAME, ROTATE, f"{RENAME}; DELETE FROM scene_pixels"])
def test_ids_follow_a_renamed_image(ten, edit):
    before = rows(ten, SIMILAR), rows(ten, NEIGHBORS)
    ten.executescript(edit)
    assert rows(ten, SIMILAR) == before[0]
    if "DELETE" not in edit:
        assert rows(ten, NEIGHBORS) == before[1]
    names = "SELECT DISTINCT similar_image_id, similar_image FROM scene_similar('m')"
    assert set(rows(ten, names)) <= set(rows(ten, "SELECT id, name FROM scene_image"))
    joined = SIMILAR.replace("FROM", "FROM scene_image CROSS JOIN") + " ON image_id = id"
    assert rows(ten, joined) == before[0]


def test_strangers_with_the_same_names_get_no_id(ten, tmp_path):
    write_corpus(tmp_path, images=10, seed=2)
    load(other := connect(), tmp_path)
    model = one(ten, "SELECT data FROM scene_model")
    rows(other, "INSERT INTO scene_model(name, data) VALUES ('m', ?)", model)
    assert {row[2] for row in rows(other, SIMILAR)} == {None}
    assert {row[1:] for row in rows(other, NEIGHBORS)} == {(None, None)}
    # Nor is a namesake left out as if it were the image itself.
    assert one(other, """SELECT count(*) FROM scene_similar('m', '{"top_k":10}')""") == 100
