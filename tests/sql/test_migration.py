"""A database that 0.1.0 wrote, with a day's work in it, meets its files again."""

import re
import shutil
import sqlite3

import pytest
from support import (
    add,
    conflicts,
    connect,
    dump,
    fails,
    load,
    objects,
    one,
    rows,
    shell,
    worked_day,
    write_files,
)

KEPT = ["objects", "image", "pixels", "label", "feature", "checked", "model"]
SCHEMA = "SELECT name, sql FROM sqlite_schema WHERE name LIKE 'scene%' ORDER BY 1"
LINE = "0 0.9 0.1 0.05 0.05\n"


def state(db):
    return {name: set(rows(db, f"SELECT * FROM scene_{name}")) for name in KEPT}


def append(file, text):
    file.write_text(file.read_text() + text)


@pytest.fixture
def day(tmp_path):
    path, folder = worked_day(tmp_path)
    relabel = "UPDATE scene_annotation SET label_id = label_id % 5 + 1 WHERE region_id = 30"
    shell(path, relabel, extension=False)
    return path, folder


def test_it_keeps_every_row_and_ends_as_a_new_database(day, db):
    old = connect(day[0], init=False)
    before = state(old)
    assert one(old, "SELECT scene_init()") == 2
    assert state(old) == before
    assert rows(old, "PRAGMA integrity_check") == [("ok",)]
    assert one(old, "SELECT count(digest) FROM scene_picture") == len(before["pixels"])

    def schema(connection):
        return [re.sub(r"--.*", "", sql).split() for _, sql in rows(connection, SCHEMA)]

    assert schema(old) == schema(db)
    assert (
        shell(
            day[0], "PRAGMA trusted_schema = OFF", "SELECT count(*) > 0 FROM scene_objects"
        ).stdout
        == "1\n"
    )


def test_it_keeps_what_the_user_added_to_the_tables(day):
    db = connect(day[0], init=False)
    db.executescript(
        """ALTER TABLE scene_annotation ADD COLUMN note; UPDATE scene_annotation SET note = 'seen';
        CREATE INDEX mine ON scene_region(w); CREATE TABLE log(id);
        CREATE TRIGGER logged AFTER DELETE ON scene_region
        BEGIN INSERT INTO log VALUES (OLD.id); END"""
    )
    last = one(db, "SELECT max(id) FROM scene_region")
    one(db, "SELECT scene_init()")
    assert rows(db, "SELECT DISTINCT note FROM scene_annotation") == [("seen",)]
    rows(db, "DELETE FROM scene_region INDEXED BY mine WHERE w > 0 AND id = ?", last)
    add(db, image="new", x=1, y=1, w=1, h=1)
    assert rows(db, "SELECT log.id, max(r.id) FROM log, scene_region AS r") == [(last, last + 1)]


def test_without_it_the_old_import_runs_and_what_is_new_asks_for_it(day):
    path, folder = day
    db = connect(path, init=False)
    before = dump(db)
    load(db, folder)
    with fails(r"run SELECT scene_init\(\)"):
        load(db, folder, pictures="link")
    append(folder / "labels/train/0040.txt", LINE)
    with fails(r"has changed.*run SELECT scene_init\(\)"):
        load(db, folder)
    assert rows(db, "SELECT count(*) FROM scene_read(?)", str(folder))
    assert dump(db) == before


@pytest.mark.parametrize(("mode", "query_only"), [("ro", 0), ("rw", 1)])
def test_a_read_only_file_stays_as_it_is_and_answers(day, mode, query_only):
    db = connect(f"file:{day[0]}?mode={mode}", init=False, uri=True)
    db.execute(f"PRAGMA query_only = {query_only}")
    assert one(db, "SELECT scene_init()") == 1
    migrated = connect(shutil.copy(day[0], day[0].with_name("migrated.db")))
    queries = [query for (query,) in rows(db, "SELECT query FROM answer")]
    for query in [
        *queries,
        "SELECT scene_crop(1), scene_draw(1)",
        "SELECT * FROM scene_export('coco')",
    ]:
        assert rows(db, query) == rows(migrated, query)
    assert one(db, "SELECT scene_report('m')")


@pytest.mark.parametrize("moved", [False, True])
def test_with_the_same_files_every_difference_is_an_edit(day, db, moved):
    path, folder = day
    folder = folder.rename(folder.with_name("moved")) if moved else folder
    old = connect(path)
    before = state(old)
    for batch in ("origin_row <= 100", "origin_row > 100", "1"):
        rows(
            old, f"INSERT INTO scene_import SELECT * FROM scene_read(?) WHERE {batch}", str(folder)
        )
    assert (state(old), conflicts(old)) == (before, [])
    edits = "SELECT action, subject, changed FROM scene_edit WHERE part_of IS NULL ORDER BY 1, 2"
    assert rows(old, edits) == [
        ("delete", "image", None),
        ("delete", "region", None),
        ("update", "annotation", "label"),
        ("update", "image", "split"),
        ("update", "label", "name"),
        ("update", "region", "box"),
    ]
    # Without those edits, and without what the user added, it is what the files say.
    old.execute("INSERT INTO scene_undo SELECT id FROM scene_edit")
    load(old, folder)
    old.executescript(
        """DELETE FROM scene_region WHERE origin_id IS NULL;
        DELETE FROM scene_annotation WHERE origin_id IS NULL"""
    )
    load(db, folder)
    assert objects(old) == objects(db)


def test_with_other_files_the_databases_values_stay_as_conflicts(day):
    path, folder = day
    db = connect(path)
    before = state(db)
    append(folder / "labels/train/0040.txt", LINE)
    picture = (folder / "images/train/0040.jpg").read_bytes() + b"!"
    write_files(folder, {"images/train/0040b.jpg": picture, "labels/train/0040b.txt": LINE})
    load(db, folder)
    after = state(db)
    assert all(before[name] <= after[name] for name in KEPT)
    new = sorted(row[0] for row in after["objects"] - before["objects"])
    assert new == ["train/0040.jpg", "train/0040b.jpg"]
    assert len(conflicts(db)) == 6
    # From here on the merge knows which side has changed.
    append(folder / "labels/train/0002.txt", LINE)
    load(db, folder)
    assert (len(state(db)["objects"]), len(conflicts(db))) == (len(after["objects"]) + 1, 6)


def test_a_failed_migration_changes_nothing(day):
    db = connect(day[0], init=False)
    db.execute("CREATE VIEW scene_undo AS SELECT 1")
    before = dump(db)
    with fails("scene_undo already exists"):
        one(db, "SELECT scene_init()")
    assert dump(db) == dump(sqlite3.connect(day[0])) == before
    assert one(db, "PRAGMA writable_schema") == 0
    add(db, image="new", x=1, y=1, w=1, h=1, label="sun")
