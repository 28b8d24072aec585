"""Importing again, case by case. test_merge_property.py tries the cases together."""

import shutil

import pytest
from support import (
    add,
    conflicts,
    copy_of,
    dump,
    fails,
    flaws,
    load,
    objects,
    one,
    plain_picture,
    rows,
    write_files,
)

CAT, DOG = "0 0.2 0.5 0.2 0.4\n", "1 0.7 0.5 0.2 0.4\n"
YAML = "train: images/train\nval: images/val\nnames: [cat, dog, owl]\n"
READ = "INSERT INTO scene_import SELECT * FROM scene_read(?) WHERE "
IDS = "SELECT region_id, label FROM scene_objects ORDER BY 1"
RELABEL = "UPDATE scene_annotation SET label_id = 3 WHERE region_id = ?"


@pytest.fixture
def folder(db, tmp_path):
    """Imported, with the regions 1 and 2 in a.png, 3 in b.png, and 4 in val's c.png."""
    files = {"data.yaml": YAML}
    for name, colour, text in [
        ("train/a", "red", CAT + DOG),
        ("train/b", "blue", CAT),
        ("val/c", "green", DOG),
    ]:
        files |= {f"images/{name}.png": plain_picture(colour=colour), f"labels/{name}.txt": text}
    load(db, write_files(tmp_path / "set", files))
    db.executescript(
        """INSERT INTO scene_feature SELECT id, 'mine', zeroblob(4) FROM scene_region;
        INSERT INTO scene_checked SELECT 'odd_box', image_id, region_id, label, NULL
        FROM scene_objects"""
    )
    return tmp_path / "set"


def worked_on(db):
    """The regions that still have their vector and their verdict."""
    sql = "SELECT region_id FROM scene_feature JOIN scene_checked USING (region_id) ORDER BY 1"
    return [region for (region,) in rows(db, sql)]


def test_a_first_import_is_no_edit(db, folder):
    assert rows(db, "SELECT * FROM scene_edit") == []
    assert one(db, "SELECT count(DISTINCT digest) FROM scene_picture") == 3


def test_objects_remember_their_file_and_their_line(db, folder):
    write_files(folder, {"labels/train/a.txt": "# checked\n" + DOG + "2 0.5 0.5 0.1 0.1\n" + CAT})
    load(db, folder)
    sql = "SELECT region_id, file, place, label FROM scene_imported WHERE image_id = 1 ORDER BY 1"
    file = "labels/train/a.txt"
    assert rows(db, sql) == [(1, file, 4, "cat"), (2, file, 2, "dog"), (5, file, 3, "owl")]
    assert worked_on(db) == [1, 2, 3, 4]


def test_the_file_wins_and_the_edit_can_be_had_back(db, folder):
    rows(db, RELABEL, 1)
    write_files(folder, {"labels/train/a.txt": "0 0.22 0.5 0.2 0.4\n" + DOG})
    load(db, folder)
    assert objects(db)[0] == ("train/a.png", "cat", 12, 15, 20, 20)
    assert conflicts(db) == [("train/a.png", 1)]
    db.execute("INSERT INTO scene_undo SELECT edit_id FROM scene_conflict")
    load(db, folder)
    assert objects(db)[1] == ("train/a.png", "owl", 10, 15, 20, 20)
    assert conflicts(db) == []


def test_a_box_that_was_dragged_far_and_written_back_is_the_same_box(db, folder):
    db.execute("UPDATE scene_region SET x = 70.2 WHERE id = 3")
    write_files(folder, {"labels/train/b.txt": "0 0.8 0.5 0.2 0.4\n"})
    load(db, folder)
    assert rows(db, "SELECT id, round(x, 6) FROM scene_region WHERE image_id = 2") == [(3, 70)]
    assert conflicts(db) == []


@pytest.mark.parametrize("deleted", [3, 5])
def test_a_repeated_line_that_both_sides_remove_leaves_one_box(db, folder, deleted):
    load(db, write_files(folder, {"labels/train/b.txt": CAT + CAT}))
    rows(db, "DELETE FROM scene_region WHERE id = ?", deleted)
    load(db, write_files(folder, {"labels/train/b.txt": CAT}))
    load(db, folder)
    assert rows(db, "SELECT id FROM scene_region WHERE image_id = 2") == [(8 - deleted,)]


@pytest.mark.parametrize(
    "part", ["label IS NOT 'cat'", "split = 'val'", "x NOT NULL", "origin_row <= 5", "0"]
)
def test_a_filter_deletes_nothing(db, folder, part):
    before = rows(db, IDS)
    write_files(folder, {"labels/val/c.txt": DOG + CAT})
    rows(db, READ + part, str(folder))
    assert rows(db, IDS)[:4] == before


def test_a_removal_has_a_row_of_its_own(db, folder):
    write_files(folder, {"labels/train/a.txt": CAT, "labels/val/c.txt": ""})
    rows(db, READ + "split = 'val'", str(folder))
    assert worked_on(db) == [1, 2, 3]


def test_rows_can_wait_and_be_inserted_twice(db, folder):
    write_files(
        folder, {"labels/train/a.txt": "2 0.2 0.5 0.2 0.4\n", "labels/train/b.txt": CAT + DOG}
    )
    rows(db, "CREATE TEMP TABLE waiting AS SELECT * FROM scene_read(?)", str(folder))
    for _ in range(2):
        db.execute("INSERT INTO scene_import SELECT * FROM waiting")
        assert rows(db, IDS) == [(1, "owl"), (3, "cat"), (4, "dog"), (5, "dog")]


def test_an_import_under_other_names_is_merged_too(db, folder):
    db.execute("DELETE FROM scene_origin")
    columns = [name for (name,) in rows(db, "SELECT name FROM pragma_table_info('scene_import')")]
    changed = {"image": "'x/' || image", "label": "upper(label)"}
    read = f"SELECT {', '.join(changed.get(name, name) for name in columns)} FROM scene_read(?)"
    rows(db, f"INSERT INTO scene_import {read}", str(folder))
    write_files(folder, {"labels/train/a.txt": DOG})
    rows(db, f"INSERT INTO scene_import {read}", str(folder))
    assert rows(db, IDS) == [(6, "DOG"), (7, "CAT"), (8, "DOG")]
    assert rows(db, "SELECT name FROM scene_label") == [("CAT",), ("DOG",), ("OWL",)]


@pytest.mark.parametrize("how", ["missing", "empty", "link"])
@pytest.mark.parametrize(
    "parts", [["images/val"], ["labels/val"], ["images/val", "labels/val"], ["images"], ["labels"]]
)
def test_a_folder_that_is_not_mounted_removes_nothing_and_is_named(db, folder, parts, how):
    before, away = dump(db), folder.with_name("away")
    shutil.copytree(folder, away)
    for part in parts:
        shutil.rmtree(folder / part)
        if how == "empty":
            (folder / part).mkdir()
        if how == "link":
            (folder / part).symlink_to(folder / "nowhere")
    load(db, folder)
    assert [line for line in dump(db) if "_flaw" not in line and "_note" not in line] == [
        line for line in before if "_flaw" not in line and "_note" not in line
    ]
    assert any(f"'{part}" in flaws(db) for part in parts)
    shutil.rmtree(folder)
    load(db, away.rename(folder))
    assert dump(db) == before


def test_a_picture_that_goes_and_comes_back_keeps_its_boxes(db, folder):
    picture = folder / "images/train/a.png"
    before, content = objects(db), picture.read_bytes()
    picture.unlink()
    for _ in range(2):
        load(db, folder)
        assert (one(db, "SELECT count(*) FROM scene_pixels"), worked_on(db)) == (2, [1, 2, 3, 4])
        assert "not found" in flaws(db)
    picture.write_bytes(content)
    load(db, folder)
    assert (objects(db), worked_on(db), flaws(db)) == (before, [1, 2, 3, 4], "")


def test_a_larger_picture_keeps_the_ids_and_drops_the_vectors(db, folder):
    load(db, write_files(folder, {"images/train/b.png": plain_picture((400, 200))}))
    assert rows(db, "SELECT id, round(w) FROM scene_region WHERE image_id = 2") == [(3, 80)]
    assert (worked_on(db), conflicts(db)) == ([1, 2, 4], [])


def test_an_image_that_changes_its_split_is_the_same_image(db, folder):
    for file in ("images/{}/b.png", "labels/{}/b.txt"):
        (folder / file.format("train")).rename(folder / file.format("val"))
    load(db, folder)
    assert rows(db, "SELECT name, split FROM scene_image WHERE id = 2") == [("val/b.png", "val")]
    assert worked_on(db) == [1, 2, 3, 4]


def test_a_data_set_that_has_moved_is_recognised(db, folder, tmp_path):
    rows(db, RELABEL, 4)
    moved = write_files(folder.rename(tmp_path / "moved"), {"labels/train/b.txt": CAT + DOG})
    load(db, moved)
    assert rows(db, "SELECT id, path FROM scene_origin") == [(1, str(moved / "data.yaml"))]
    assert rows(db, IDS)[2:] == [(3, "cat"), (4, "owl"), (5, "dog")]
    load(db, moved.rename(folder))
    assert one(db, "SELECT path FROM scene_origin") == str(folder / "data.yaml")


def test_a_copy_is_another_data_set(db, folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    with fails("another file has already given this image its boxes"):
        load(db, copy)
    load(db, copy, source="second")
    sources = "SELECT source, count(*) FROM scene_objects GROUP BY 1"
    assert rows(db, sources) == [(None, 4), ("second", 4)]


def test_a_stranger_with_the_same_names_is_no_move(db, folder, tmp_path):
    before = dump(db)
    other = folder.rename(tmp_path / "other")
    for number, picture in enumerate(other.rglob("*.png")):
        picture.write_bytes(plain_picture(colour=(number, 0, 0)))
    with fails("stored with a different picture"):
        load(db, other)
    assert dump(db) == before


def test_a_class_that_is_renamed_keeps_its_verdicts(db, folder):
    load(db, write_files(folder, {"data.yaml": YAML.replace("cat", "kitten")}))
    assert rows(db, "SELECT id, name FROM scene_label WHERE number = 0") == [(1, "kitten")]
    assert one(db, "SELECT count(*) FROM scene_checked WHERE label = 'kitten'") == 2
    assert rows(db, "SELECT subject FROM scene_edit") == [("label",)]


def test_classes_that_are_numbered_anew_change_no_object(db, folder):
    before = rows(db, IDS)
    for file in folder.glob("labels/*/*.txt"):
        file.write_text(file.read_text().replace("0 0.2", "2 0.2"))
    load(db, write_files(folder, {"data.yaml": YAML.replace("cat, dog, owl", "fox, dog, cat")}))
    assert (rows(db, IDS), worked_on(db)) == (before, [1, 2, 3, 4])
    labels = rows(db, "SELECT name, number FROM scene_label ORDER BY 2")
    assert labels == [("fox", 0), ("dog", 1), ("cat", 2)]


def test_new_objects_follow_a_label_that_the_user_renamed(db, folder):
    db.execute("UPDATE scene_label SET name = 'hound' WHERE name = 'dog'")
    load(db, write_files(folder, {"labels/train/b.txt": CAT + DOG}))
    assert rows(db, IDS)[-1] == (5, "hound")


def test_a_picture_that_goes_to_another_class_folder_is_relabelled(db, tmp_path):
    names = ["cat/a.png", "cat/b.png", "dog/c.png", "owl/d.png"]
    write_files(tmp_path, {name: plain_picture(colour=(n, 0, 0)) for n, name in enumerate(names)})
    load(db, tmp_path)
    (tmp_path / "cat/b.png").rename(tmp_path / "dog/b.png")
    shutil.rmtree(tmp_path / "owl")
    load(db, tmp_path)
    assert rows(db, "SELECT image_id, image, label FROM scene_objects ORDER BY 1") == [
        (1, "cat/a.png", "cat"),
        (2, "dog/b.png", "dog"),
        (3, "dog/c.png", "dog"),
    ]
    assert rows(db, "SELECT name FROM scene_label") == [("cat",), ("dog",)]


def coco_file(names, first_id=1):
    numbered = list(enumerate(names, first_id))
    return {
        "images": [
            {"id": n, "file_name": name, "width": 100, "height": 50} for n, name in numbered
        ],
        "categories": [{"id": 1, "name": "cat"}],
        "annotations": [
            {"id": n, "image_id": n, "category_id": 1, "bbox": [ord(name[0]) - 90, 5, 9, 9]}
            for n, name in numbered
        ],
    }


@pytest.fixture
def coco_folder(db, tmp_path):
    files = {f"images/{name}.png": plain_picture(colour=(ord(name), 0, 0)) for name in "abc"}
    files |= {"train.json": coco_file(["a.png", "b.png"]), "val.json": coco_file(["c.png"])}
    load(db, write_files(tmp_path / "set", files))
    db.execute("UPDATE scene_region SET y = 20 WHERE id = 2")
    return tmp_path / "set"


def test_a_file_that_is_numbered_anew_changes_no_object(db, coco_folder):
    load(db, write_files(coco_folder, {"train.json": coco_file(["b.png", "a.png"], 70)}))
    sql = "SELECT y, attributes ->> 'id' FROM scene_region WHERE id <= 2"
    assert rows(db, sql) == [(5, 71), (20, 70)]
    assert one(db, "SELECT count(*) FROM scene_edit") == 1


def test_an_image_that_goes_to_another_file_keeps_its_edits(db, coco_folder):
    files = {"train.json": coco_file(["a.png"]), "val.json": coco_file(["c.png", "b.png"])}
    load(db, write_files(coco_folder, files))
    sql = "SELECT split, region_id, y FROM scene_objects WHERE image = 'b.png'"
    assert rows(db, sql) == [("val", 2, 20)]
    db.execute("DELETE FROM scene_origin WHERE path LIKE '%val.json'")
    assert rows(db, "SELECT name FROM scene_image") == [("a.png",)]


def test_annotations_are_merged_while_the_pictures_are_away(db, coco_folder):
    shutil.rmtree(coco_folder / "images")
    changed = coco_file(["a.png", "b.png"])
    changed["annotations"][0]["bbox"][1] = 6
    load(db, write_files(coco_folder, {"train.json": changed}))
    assert rows(db, "SELECT id, y FROM scene_region") == [(1, 6), (2, 20), (3, 5)]
    assert one(db, "SELECT count(*) FROM scene_pixels") == 3
    assert "'images' is missing or empty" in flaws(db)


def test_a_removed_image_takes_the_users_work_into_the_history(db, folder):
    add(db, image="train/b.png", x=1, y=1, w=5, h=5, label="owl")
    before = copy_of(db)
    for file in ("images/train/b.png", "labels/train/b.txt"):
        (folder / file).unlink()
    load(db, folder)
    assert (worked_on(db), conflicts(db)) == ([1, 2, 4], [("train/b.png", None)])
    db.execute("INSERT INTO scene_undo SELECT edit_id FROM scene_conflict")
    load(db, folder)
    for table in ("objects", "pixels", "feature", "checked"):
        assert set(rows(db, f"SELECT * FROM scene_{table}")) == set(
            rows(before, f"SELECT * FROM scene_{table}")
        )
