import sqlite3

import pytest
from support import (
    LIBRARY,
    add,
    dump,
    fails,
    flaws,
    load,
    objects,
    one,
    plain_picture,
    rows,
    shell,
    write_files,
)

ROW = "0 0.5 0.5 0.2 0.4\n"


@pytest.fixture
def folder(tmp_path):
    return write_files(
        tmp_path / "set",
        {
            "classes.txt": "cat\ndog\nunused\n",
            "images/train/a.png": plain_picture(),
            "labels/train/a.txt": ROW + ROW + "1 0.25 0.5 0.5 1\n",
            "images/val/b.png": plain_picture(colour="red"),
        },
    )


def test_init_is_safe_to_repeat_and_leaves_the_hosts_settings(small):
    small.execute("PRAGMA user_version = 7")
    before = dump(small)
    assert one(small, "SELECT scene_init()") == 2
    assert (dump(small), one(small, "PRAGMA user_version")) == (before, 7)


def test_init_is_all_or_nothing():
    db = sqlite3.connect(":memory:")
    db.enable_load_extension(True)
    db.load_extension(LIBRARY)
    db.execute("CREATE TABLE scene_model(mine)")
    with fails("scene_model already exists"):
        one(db, "SELECT scene_init()")
    assert rows(db, "SELECT name FROM sqlite_schema") == [("scene_model",)]
    assert not db.in_transaction


def test_the_reader_has_the_columns_of_the_import(db):
    columns = "SELECT name FROM pragma_table_info(?)"
    assert rows(db, columns, "scene_read") == rows(db, columns, "scene_import")


def test_the_three_kinds_of_row(db, folder):
    load(db, folder)
    cat = ("train/a.png", "cat", 40, 15, 20, 20)
    assert objects(db) == [cat, cat, ("train/a.png", "dog", 0, 0, 50, 50)]
    assert rows(db, "SELECT name, number FROM scene_label") == [
        ("cat", 0),
        ("dog", 1),
        ("unused", 2),
    ]
    assert rows(
        db,
        "SELECT name, split, width, height, data "
        "FROM scene_image JOIN scene_pixels ON id = image_id",
    ) == [
        ("train/a.png", "train", 100, 50, plain_picture()),
        ("val/b.png", "val", 100, 50, plain_picture(colour="red")),
    ]


@pytest.mark.parametrize(
    "part", ["label IS NOT 'cat'", "x NOT NULL", "pixels NOT NULL", "image IS NULL"]
)
def test_any_subset_imports_and_the_rest_can_follow(db, folder, part):
    rows(db, f"INSERT INTO scene_import SELECT * FROM scene_read(?) WHERE {part}", str(folder))
    load(db, folder)
    counts = [
        one(db, f"SELECT count(*) FROM scene_{name}") for name in ("region", "pixels", "label")
    ]
    assert counts == [3, 2, 3]
    assert one(db, "SELECT count(number) FROM scene_label") == 3


@pytest.mark.parametrize("verb", ["INSERT", "INSERT OR REPLACE", "INSERT OR IGNORE"])
def test_reading_again_adds_nothing_and_undoes_no_edit(db, folder, verb):
    load(db, folder)
    db.executescript(
        """DELETE FROM scene_region WHERE id = 1;
        UPDATE scene_region SET x = 1;
        UPDATE scene_label SET name = 'hound' WHERE name = 'dog';
        UPDATE scene_image SET split = NULL;
        DELETE FROM scene_pixels;
        DELETE FROM scene_image WHERE name = 'val/b.png';"""
    )
    before = dump(db)
    rows(db, f"{verb} INTO scene_import SELECT * FROM scene_read(?)", str(folder))
    assert dump(db) == before


def test_a_picture_that_was_missing_comes_with_the_next_reading(db, tmp_path):
    image = {"id": 1, "file_name": "a.png", "width": 100, "height": 50}
    write_files(tmp_path, {"set/a/coco.json": {"images": [image]}, "far/a.png": plain_picture()})
    load(db, tmp_path / "set/a/coco.json")
    assert "not found" in flaws(db)
    load(db, tmp_path / "set/a/coco.json", image_root=str(tmp_path / "far"))
    assert (one(db, "SELECT data FROM scene_pixels"), flaws(db)) == (plain_picture(), "")


def test_own_rows_are_appended_and_fill_images_in(db):
    for score in (None, None, 0.5):
        add(db, image="a", x="1.5", y=2, w=3, h=4, label="cat", score=score)
    add(db, image="a", label="indoors")
    add(db, image="a", split="val", width=9, height=8)
    assert rows(db, "SELECT split, region_id, x, label, score, source FROM scene_objects") == [
        ("val", 1, 1.5, "cat", None, None),
        ("val", 2, 1.5, "cat", None, None),
        ("val", 3, 1.5, "cat", 0.5, "detector"),
        ("val", None, None, "indoors", None, None),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"x": 1, "y": 1, "w": 1, "h": 1}, "needs an image"),
        ({"image": "b", "x": 1, "y": 1, "w": 1}, "four numbers"),
        ({"image": "b", "x": 1, "y": 1, "w": -1, "h": 1}, "not negative"),
        ({"image": "b", "x": "left", "y": 1, "w": 1, "h": 1}, "four numbers"),
        ({"image": "b", "x": float("inf"), "y": 1, "w": 1, "h": 1}, "four numbers"),
        ({"image": "b", "label": "cat", "score": "high"}, "score must be a number"),
        ({"image": "b", "score": 1}, "needs a label"),
        ({"image": "b", "label": ""}, "empty text"),
        ({"image": "b", "width": 0}, "positive"),
        ({"image": "b", "pixels": "b.jpg"}, "BLOB"),
        ({"image": "a", "width": 7}, "different size"),
        ({"image": "a", "split": "val"}, "different split"),
    ],
)
def test_bad_rows_are_refused(db, row, cause):
    add(db, image="a", split="train", width=5, height=5)
    before = dump(db)
    with fails(cause):
        add(db, **row)
    assert dump(db) == before


def test_deleting_an_image_takes_its_parts_along(small):
    small.execute("INSERT INTO scene_feature VALUES (1, 's', zeroblob(4))")
    small.execute("DELETE FROM scene_image")
    for table in ("region", "annotation", "pixels", "feature"):
        assert one(small, f"SELECT count(*) FROM scene_{table}") == 0


def test_a_shell_without_the_extension_opens_dumps_and_restores(trained, tmp_path):
    original, restored = tmp_path / "original.db", tmp_path / "restored.db"
    rows(trained, "VACUUM INTO ?", str(original))
    text = shell(original, ".dump", extension=False).stdout
    shell(restored, stdin=text, extension=False)
    assert shell(restored, ".dump", extension=False).stdout == text
    checks = [
        "PRAGMA integrity_check",
        "INSERT INTO scene_import(label) VALUES ('new')",
        "SELECT count(*) > 0 FROM scene_objects",
    ]
    assert shell(restored, *checks, extension=False).stdout == "ok\n1\n"
    query = "SELECT * FROM scene_posterior('m') WHERE image_id = 1"
    assert shell(restored, query).stdout == shell(original, query).stdout != ""
