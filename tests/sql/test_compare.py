"""Two sets of boxes, work that comes back from a labelling tool, and a detector's weaknesses."""

import json
import re

import pytest
from patching import coco, folders, imported, picture, substance, voc, yolo
from support import add, evaluate, export, fails, load, one, rows, write_files

FIRST = {
    ("train", "a"): [
        ("cat", 10, 10, 20, 20),
        ("dog", 50, 10, 40, 30),
        ("cat", 100, 50, 20, 20),
        ("dog", 160, 0, 20, 20),
    ],
    ("val", "b"): [("dog", 0, 0, 50, 50)],
}
SECOND = FIRST | {
    ("train", "a"): [
        ("cat", 10, 10, 20, 20),
        ("dog", 50, 10, 30, 30),
        ("dog", 100, 50, 20, 20),
        ("person", 0, 70, 9, 9),
    ],
}
TAKE = """INSERT INTO scene_take SELECT * FROM scene_compare('{"source":"back"}')"""


def compared(db, **options):
    sql = (
        "SELECT change, other_label, label, round(iou, 2) FROM scene_compare(?) WHERE image_id = 1"
    )
    return rows(db, sql, json.dumps(options))


@pytest.mark.parametrize("layout", [yolo, voc, coco])
def test_a_second_version_is_compared_whatever_its_format_calls_the_images(tmp_path, layout):
    db = imported(write_files(tmp_path / "a", yolo(FIRST)))
    load(db, write_files(tmp_path / "b", layout(SECOND)), source="b", attach=True)
    assert one(db, "SELECT count(*) FROM scene_image") == 2
    assert compared(db, source="b") == [
        ("same", "cat", "cat", 1),
        ("moved", "dog", "dog", 0.75),
        ("relabelled", "cat", "dog", 1),
        ("added", None, "person", None),
        ("removed", "dog", None, None),
    ]
    assert ("removed", "person", None, None) in compared(db, against="b")
    assert ("same", "dog", "dog", 0.75) in compared(db, source="b", min_iou=0.7)
    with fails("name two sets"):
        compared(db)


def test_a_detection_counts_from_its_score_and_not_in_a_crowd(db):
    add(db, image="a", label="cat", x=0, y=0, w=100, h=100, crowd=1)
    for x, score in ((10, 0.9), (200, 0.6), (300, 0.4)):
        add(db, image="a", label="cat", x=x, y=10, w=10, h=10, score=score)
    sql = """SELECT score FROM scene_compare('{"source":"detector"}') WHERE change = 'added'"""
    assert rows(db, sql) == [(0.6,)]


@pytest.mark.parametrize("writer", ["cvat", "label_studio", "folder"])
def test_a_tools_export_reads_back_the_same(tmp_path, writer):
    db = imported(write_files(tmp_path / "a", (folders if writer == "folder" else yolo)(FIRST)))
    if writer != "folder":
        add(db, image="val/b.png", label="<b> & 'é'")
        add(db, image="val/b.png", label="cat", x=1, y=1, w=8, h=8, polygon="[[1,1,9,1,9,9]]")
    again = imported(write_files(tmp_path / "b", export(db, writer)))
    assert substance(again) == substance(db)
    assert one(again, "SELECT count(polygon) FROM scene_region") == (writer != "folder")


@pytest.mark.parametrize("writer", ["cvat", "label_studio", "folder"])
def test_no_name_leads_out_of_the_export_or_onto_another_picture(db, tmp_path, writer):
    for number, name in enumerate(("../../a.png", "/a.png", "A.png", "50% & #1?.png")):
        add(db, image=name, split="../up", label="../..", pixels=picture(number))
    files = export(db, writer)
    assert all((tmp_path / path).resolve().is_relative_to(tmp_path) for path in files)
    again = imported(write_files(tmp_path, files))
    assert one(again, "SELECT count(DISTINCT digest) FROM scene_picture") == 4


def test_suggestions_are_exported_as_a_models_and_never_as_labels(tmp_path):
    db = imported(write_files(tmp_path / "a", yolo(FIRST)))
    db.executescript(
        """INSERT INTO scene_keep(kind) VALUES ('run');
        INSERT INTO scene_keep(kind, image_id, region_id, label, suggestion, score, reason,
            action, x, y, w, h)
        VALUES ('wrong_label', 1, 1, 'cat', 'dog', 0.9, 'It barks.', 'relabel', NULL, NULL,
            NULL, NULL),
               ('missing_label', 2, NULL, NULL, 'cat', 0.7, 'A cat.', 'add_box', 100, 0, 20, 20)"""
    )
    files = export(db, "label_studio", suggestions=True)
    assert json.loads(files["tasks.json"])[0]["data"]["note"] == "It barks."
    again = imported(write_files(tmp_path / "b", files))
    assert rows(again, "SELECT label, round(x), score, source FROM scene_objects WHERE score") == [
        ("dog", 10, 0.9, "sqlite-scene (model-labelled)"),
        ("cat", 100, 0.7, "sqlite-scene (model-labelled)"),
    ]
    xml = export(db, "cvat", suggestions=True)["annotations.xml"].decode()
    assert re.findall('label="(.*)" source="auto"', xml) == ["cat"]


def test_rework_comes_back_as_edits_and_spares_what_was_edited_meanwhile(tmp_path):
    db = imported(write_files(tmp_path / "a", yolo(FIRST)))
    rows(db, "INSERT INTO scene_sent VALUES (1, 0, 5, NULL), (2, 0, 5, NULL)")
    rows(db, "DELETE FROM scene_region WHERE id = 1")
    rows(db, "UPDATE scene_region SET x = 5 WHERE id = 5")
    add(db, image="val/b.png", label="cat", x=100, y=0, w=9, h=9)
    load(db, write_files(tmp_path / "back", coco(SECOND)), source="back", attach=True)
    rows(db, TAKE)
    own = """SELECT label, round(x), round(w) FROM scene_objects WHERE source IS NULL
        ORDER BY image_id, 2"""
    assert rows(db, own) == [
        ("person", 0, 9),
        ("dog", 50, 30),
        ("dog", 100, 20),
        ("dog", 5, 50),
        ("cat", 100, 9),
    ]


def test_a_picture_that_comes_back_in_another_class_folder_is_relabelled(tmp_path):
    db = imported(write_files(tmp_path / "a", folders(FIRST)))
    moved = folders(FIRST | {("train", "a"): [("fox",)]})
    load(db, write_files(tmp_path / "back", moved), source="back", attach=True)
    rows(db, TAKE)
    assert rows(db, "SELECT label FROM scene_objects WHERE source IS NULL") == [("fox",), ("dog",)]


@pytest.mark.parametrize("writer", ["yolo", "coco", "voc", "csv", "cvat", "label_studio"])
def test_after_a_new_split_no_path_holds_the_old_one(tmp_path, writer):
    db = imported(write_files(tmp_path, yolo(FIRST)))
    rows(db, "UPDATE scene_image SET split = 'test'")
    assert [path for path in export(db, writer) if "train" in path or "val" in path] == []


def test_a_detector_is_weakest_where_it_was_made_blind(trained):
    blind = one(
        trained, "SELECT label FROM scene_objects GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
    )
    detections = """INSERT INTO scene_import(image, x, y, w, h, label, score)
        SELECT image, x + (label = ?1) * w / 4, y, w, h, label, 0.9 FROM scene_objects"""
    rows(trained, detections, blind)
    found = rows(trained, "SELECT aspect, name, ap, boxes FROM scene_weaknesses('m')")
    labels, sizes, scenes = (
        [row[1:] for row in found if row[0] == key] for key in ("label", "size", "scene")
    )
    assert (labels[0][0], labels[0][1] < 0.4, labels[1][1]) == (blind, True, 1)
    assert (blind in scenes[0][0], blind in scenes[-1][0]) == (True, False)
    assert (
        sum(row[2] for row in scenes)
        == sum(row[2] for row in labels)
        <= sum(row[2] for row in sizes)
    )
    mean = sum(row[1] for row in labels) / len(labels)
    assert mean == pytest.approx(evaluate(trained, source="detector")["detection_ap"])
