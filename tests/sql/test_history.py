"""Every edit is recorded and can be undone, in plain SQL and without the extension."""

import sqlite3

import pytest
from support import add, audit, connect, export, fails, load, one, plain_picture, rows, write_files

TABLES = [
    "image",
    "pixels",
    "region",
    "label",
    "annotation",
    "feature",
    "checked",
    "flaw",
    "origin",
]
OUTLINE = [[10, 10, 30, 10, 30, 30]]
RED = f"x'{plain_picture(colour='red').hex()}'"
EDITS = [
    "UPDATE scene_region SET x = x + 1 WHERE id = 1",
    "UPDATE scene_region SET image_id = 2 WHERE id = 1",
    "UPDATE scene_region SET crowd = 1, source = 'other', attributes = NULL WHERE id = 1",
    "UPDATE scene_annotation SET label_id = 2 WHERE region_id = 1",
    "UPDATE scene_annotation SET score = 0.5 WHERE region_id = 1",
    "UPDATE scene_image SET name = 'z', split = 'test', width = 7 WHERE id = 1",
    "UPDATE scene_label SET name = 'kitten', number = 9 WHERE id = 1",
    f"UPDATE scene_pixels SET data = {RED} WHERE image_id = 1",
    "INSERT INTO scene_region(image_id, x, y, w, h) VALUES (1, 1, 1, 1, 1)",
    "INSERT INTO scene_annotation(image_id, label_id) VALUES (1, 2)",
    "INSERT INTO scene_image(name) VALUES ('new')",
    f"""INSERT INTO scene_import(image, pixels, x, y, w, h, label)
        VALUES ('n', {RED}, 1, 1, 1, 1, 'o')""",
    "DELETE FROM scene_region WHERE id = 1",
    "DELETE FROM scene_annotation WHERE region_id = 1",
    "DELETE FROM scene_pixels WHERE image_id = 1",
    "DELETE FROM scene_image WHERE id = 1",
    "DELETE FROM scene_label WHERE id = 1",
    "DELETE FROM scene_origin",
    "REPLACE INTO scene_image(name, split) VALUES ('a.png', 'test')",
    "REPLACE INTO scene_label(name) VALUES ('cat')",
    "REPLACE INTO scene_region(id, image_id, x, y, w, h) VALUES (1, 1, 2, 2, 2, 2)",
    "REPLACE INTO scene_annotation(image_id, region_id, label_id) VALUES (1, 1, 2)",
    f"REPLACE INTO scene_pixels VALUES (1, {RED})",
]


def state(db):
    return {name: set(rows(db, f"SELECT * FROM scene_{name}")) for name in TABLES}


def undo_last(db):
    db.execute("INSERT INTO scene_undo SELECT max(id) FROM scene_edit")


@pytest.fixture
def folder(tmp_path):
    def annotation(image, label, box, **more):
        return {
            "id": image * 10 + label,
            "image_id": image,
            "category_id": label,
            "bbox": box,
            **more,
        }

    content = {
        "images": [{"id": 1, "file_name": "a.png"}, {"id": 2, "file_name": "b.png"}],
        "categories": [{"id": 1, "name": "cat"}, {"id": 2, "name": "dog"}],
        "annotations": [
            annotation(1, 1, [10, 10, 20, 20], segmentation=OUTLINE, area=200),
            annotation(1, 2, [90, 10, 20, 20]),
            annotation(2, 1, [10, 10, 20, 20]),
        ],
    }
    files = {"set.json": content, "a.png": plain_picture(), "b.png": plain_picture(colour="blue")}
    return write_files(tmp_path / "set", files)


@pytest.fixture(params=["OFF", "ON"], ids=["flat", "recursive"])
def plain(request, folder, tmp_path):
    """A connection without the extension."""
    load(connect(tmp_path / "a.db"), folder)
    db = sqlite3.connect(tmp_path / "a.db", isolation_level=None)
    db.executescript(
        f"""PRAGMA trusted_schema = OFF; PRAGMA synchronous = OFF;
        PRAGMA recursive_triggers = {request.param};
        INSERT INTO scene_feature SELECT id, 'mine', randomblob(4) FROM scene_region;
        INSERT INTO scene_checked VALUES
          ('wrong_label', 1, 1, 'cat', 'dog'), ('split_leak', 1, NULL, NULL, NULL)"""
    )
    return db


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit[:60])
def test_an_edit_is_recorded_undone_and_done_again(plain, edit):
    before = state(plain)
    plain.execute(edit)
    after = state(plain)
    assert after != before
    assert rows(plain, "SELECT made_by FROM scene_edit WHERE part_of IS NULL") == [("sql",)]
    for expected in (before, after, before):
        undo_last(plain)
        assert state(plain) == expected


def test_an_edit_has_the_old_value(plain):
    plain.execute(EDITS[0])
    plain.execute(EDITS[3])
    sql = "SELECT action, subject, changed, region_id, old_x, old_label FROM scene_edit"
    assert rows(plain, sql) == [
        ("update", "region", "box", 1, 10, None),
        ("update", "annotation", "label", 1, None, "cat"),
    ]


def test_an_undoing_leaves_later_edits_and_happens_once(plain):
    plain.execute("UPDATE scene_image SET split = 'val' WHERE id = 1")
    plain.execute("UPDATE scene_image SET name = 'z' WHERE id = 1")
    plain.execute("INSERT INTO scene_undo VALUES (1)")
    assert rows(plain, "SELECT name, split FROM scene_image WHERE id = 1") == [("z", None)]
    plain.execute("UPDATE scene_image SET split = 'test' WHERE id = 1")
    plain.execute("INSERT INTO scene_undo VALUES (1)")
    assert one(plain, "SELECT split FROM scene_image WHERE id = 1") == "test"
    with fails("no edit has this id"):
        plain.execute("INSERT INTO scene_undo VALUES (99)")


def test_no_id_is_used_twice(plain):
    plain.execute("DELETE FROM scene_origin")
    add(plain, image="a.png", x=1, y=1, w=1, h=1, label="cat")
    sql = "SELECT image_id, region_id, label_id, annotation_id FROM scene_annotation"
    assert rows(plain, sql) == [(3, 4, 3, 4)]
    with fails("a region keeps its id"):
        plain.execute("UPDATE scene_region SET id = 1")


def test_a_moved_box_loses_what_was_true_of_the_old_one(plain, tmp_path):
    plain.execute("UPDATE scene_region SET x = x - 30 WHERE id <= 2")
    assert rows(plain, "SELECT region_id FROM scene_feature") == [(3,)]
    assert rows(plain, "SELECT kind FROM scene_checked") == [("split_leak",)]
    assert rows(plain, "SELECT * FROM scene_flaw") == []
    [content] = [
        text for path, text in export(connect(tmp_path / "a.db"), "coco").items() if ".json" in path
    ]
    assert b"30,10,30,30" not in content.replace(b" ", b"").replace(b".0", b"")
    assert rows(plain, "SELECT polygon, area FROM scene_region WHERE id = 1") == [(None, None)]


def test_a_box_that_is_moved_with_its_outline_keeps_it(plain):
    plain.execute("UPDATE scene_region SET x = 0, polygon = '[[0,10,20,10,20,30]]' WHERE id = 1")
    assert one(plain, "SELECT polygon FROM scene_region WHERE id = 1") == "[[0,10,20,10,20,30]]"


@pytest.mark.parametrize(("colour", "vectors"), [("grey", 3), ("red", 1)])
def test_only_another_picture_drops_the_vectors(plain, colour, vectors):
    plain.execute("DELETE FROM scene_pixels WHERE image_id = 1")
    rows(plain, "INSERT INTO scene_pixels VALUES (1, ?)", plain_picture(colour=colour))
    assert one(plain, "SELECT count(*) FROM scene_feature") == vectors
    assert one(plain, "SELECT digest FROM scene_picture WHERE image_id = 1") is None


def test_replace_keeps_the_parts_with_their_row(plain):
    before = rows(plain, "SELECT * FROM scene_objects")
    plain.execute("REPLACE INTO scene_label(name) VALUES ('cat')")
    plain.execute("REPLACE INTO scene_image(name, width, height) VALUES ('b.png', 100, 50)")
    for table, name in (("label", "cat"), ("image", "a.png")):
        with fails(f"another {table} has this name"):
            plain.execute(f"UPDATE OR REPLACE scene_{table} SET name = '{name}' WHERE id = 2")
        plain.execute(f"UPDATE OR IGNORE scene_{table} SET name = '{name}' WHERE id = 2")
        plain.execute(f"INSERT OR IGNORE INTO scene_{table}(name) VALUES ('{name}')")
        with fails("UNIQUE constraint failed"):
            plain.execute(f"INSERT INTO scene_{table}(name) VALUES ('{name}')")
    assert rows(plain, "SELECT * FROM scene_objects") == before


@pytest.mark.parametrize("attributes", ["[1]", "{broken"])
@pytest.mark.parametrize("verb", ["INSERT", "INSERT OR IGNORE", "INSERT OR FAIL", "REPLACE"])
def test_a_refused_box_hands_its_label_to_no_other(plain, verb, attributes):
    before = state(plain)
    sql = "INTO scene_import(image, x, y, w, h, label, score, attributes) "
    with fails("JSON"):
        rows(plain, f"{verb} {sql} VALUES ('b.png', 1, 1, 1, 1, 'dog', 0.5, ?)", attributes)
    assert (state(plain), rows(plain, "SELECT * FROM scene_work")) == (before, [])


def test_a_restored_origin_is_merged_as_before(plain, folder, tmp_path):
    plain.execute("DELETE FROM scene_region WHERE id = 2")
    before = state(plain)
    plain.execute("DELETE FROM scene_origin")
    undo_last(plain)
    load(connect(tmp_path / "a.db"), folder)
    assert state(plain) == before


def test_forgetting_the_history_frees_everything(plain):
    plain.executescript("DELETE FROM scene_origin; DELETE FROM scene_edit")
    tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE 'scene%'"
    filled = [name for (name,) in rows(plain, tables) if rows(plain, f"SELECT 1 FROM {name}")]
    assert filled == ["scene_meta"]


def test_a_checked_leak_does_not_hide_a_new_copy(trained):
    def leaks():
        found = audit(trained, kinds=["split_leak"])
        return [(finding["image"], finding["other_image_id"]) for finding in found]

    picture = one(trained, "SELECT data FROM scene_pixels WHERE image_id = 1")
    add(trained, image="leak", split="val", pixels=picture)
    assert leaks() == [("leak", 1)]
    trained.execute(
        "INSERT INTO scene_checked(kind, image_id) SELECT 'split_leak', max(id) FROM scene_image"
    )
    assert leaks() == []
    add(trained, image="copy", split="train", pixels=picture)
    assert leaks() == [("leak", 1)]
