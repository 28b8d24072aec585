import json

import pytest
from support import fails, flaws, load, objects, one, plain_picture, rows, write_files

PICTURE = plain_picture()
ROW = "1 0.5 0.5 0.2 0.4\n"
DOG = ("dog", 40, 15, 20, 20)
ULTRALYTICS = {"images/val/a.png": PICTURE, "labels/val/a.txt": ROW}
NAMES = "names: [cat, dog]\n"


def read_rows(db, folder, text, config=NAMES):
    load(
        db,
        write_files(
            folder,
            {**ULTRALYTICS, "labels/val/a.txt": text, "data.yaml": "val: images/val\n" + config},
        ),
    )


@pytest.mark.parametrize(
    ("files", "name", "split"),
    [
        (
            {**ULTRALYTICS, "data.yaml": "val: images/val\nnames:\n  0: cat\n  1: dog"},
            "val/a.png",
            "val",
        ),
        (
            {**ULTRALYTICS, "d.yml": "path: /elsewhere/set\ntest: [images/val/]\n" + NAMES},
            "val/a.png",
            "test",
        ),
        (
            {**ULTRALYTICS, "d.yaml": "path: ../sets/x\nval: images\\val\n" + NAMES},
            "val/a.png",
            "val",
        ),
        (
            {**ULTRALYTICS, "d.yaml": "train: l.txt\n" + NAMES, "l.txt": "./images/val/a.png"},
            "val/a.png",
            "train",
        ),
        (
            {**ULTRALYTICS, "d.yaml": "val: images/val\n" + NAMES, "runs/plot.png": PICTURE},
            "val/a.png",
            "val",
        ),
        (
            {
                "valid/images/a.png": PICTURE,
                "valid/labels/a.txt": ROW,
                "data.yaml": "val: ../valid/images\n" + NAMES,
            },
            "valid/images/a.png",
            "val",
        ),
        (
            {
                "obj/a.png": PICTURE,
                "obj/a.txt": ROW,
                "obj.names": "cat\ndog\n",
                "train.txt": "data/obj/a.png\n",
            },
            "obj/a.png",
            "train",
        ),
        (
            {
                "é b.JPG": PICTURE,
                "é b.TXT": ROW,
                "classes.txt": "\ufeffcat\r\ndog\r\n\r\n",
                "README.txt": "Hello",
                ".DS_Store": "x",
                "__MACOSX/é b.txt": b"\xff",
                "._é b.JPG": b"\0",
            },
            "é b.JPG",
            None,
        ),
    ],
)
def test_layouts(db, tmp_path, files, name, split):
    load(db, write_files(tmp_path / "set", files))
    assert objects(db) == [(name, *DOG)]
    assert rows(db, "SELECT name, split FROM scene_image") == [(name, split)]
    assert flaws(db) == ""


def test_a_declaration_apart_from_its_data(db, tmp_path):
    write_files(tmp_path / "set", ULTRALYTICS)
    for number, path in enumerate(("../set", tmp_path / "set")):
        write_files(tmp_path, {f"config/{number}.yaml": f"path: {path}\nval: images/val\n{NAMES}"})
        found = rows(
            db,
            "SELECT image, x FROM scene_read(?) WHERE x",
            str(tmp_path / f"config/{number}.yaml"),
        )
        assert found == [("val/a.png", pytest.approx(40))]


def test_a_copy_reads_itself_and_not_the_original(db, tmp_path):
    config = {"data.yaml": f"path: {tmp_path / 'original'}\nval: images/val\n{NAMES}"}
    write_files(tmp_path / "original", {**ULTRALYTICS, **config, "labels/val/a.txt": ""})
    load(db, write_files(tmp_path / "copy", {**ULTRALYTICS, **config}))
    assert objects(db) == [("val/a.png", *DOG)]


@pytest.mark.parametrize(
    "text",
    ["\ufeff" + ROW, "\r\n1\t0.5\t0.5 .2  4e-1 \r\n\r\n", "1.0 0,5 0,5 0,2 0,4", "# note\r" + ROW],
)
def test_rows_as_people_save_them(db, tmp_path, text):
    read_rows(db, tmp_path, text)
    assert objects(db) == [("val/a.png", *DOG)]


def test_boxes_scores_and_polygons_are_told_apart_row_by_row(db, tmp_path):
    read_rows(db, tmp_path, ROW + "1 0.5 0.5 0.2 0.4 0.75\n1 0.4 0.3 0.6 0.3 0.5 0.7\n")
    assert objects(db) == [("val/a.png", *DOG)] * 3
    assert rows(db, "SELECT score FROM scene_annotation") == [(None,), (0.75,), (None,)]
    polygon = one(db, "SELECT polygon FROM scene_region WHERE id = 3")
    assert json.loads(polygon) == [pytest.approx([40, 15, 60, 15, 50, 35])]


def test_pose_rows_are_boxes(db, tmp_path):
    read_rows(db, tmp_path, "1 0.5 0.5 0.2 0.4 0.1 0.1 2 0.9 0.9 2", NAMES + "kpt_shape: [2, 3]")
    assert objects(db) == [("val/a.png", *DOG)]


def test_flaws_are_recorded_and_the_objects_kept(db, tmp_path):
    write_files(
        tmp_path, {"labels/val/lost.txt": ROW, "images/val/a.jpg": plain_picture(kind="JPEG")}
    )
    read_rows(
        db, tmp_path, "7 0.5 0.5 0.2 0.4\n0 0.5 0.5 0 0.4\n0 0.95 0.5 0.3 0.4", NAMES + "test: gone"
    )
    for flaw in (
        "class 7 has no name",
        "flat",
        "past the edge",
        "1000 x 1000",
        "share one label",
        "'gone'",
    ):
        assert flaw in flaws(db)
    assert len(objects(db)) == 7
    assert ("val/lost", "dog", 400, 300, 200, 400) in objects(db)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROW + "dog 0.5 0.5 0.2 0.4", "a.txt', line 2: 'dog' is not a number"),
        ("1 0.5 0.5 0.2", "line 1: a row needs a class and four"),
        ("1 50 25 20 20", "fractions"),
        ("1.5 0.5 0.5 0.2 0.4", "whole number"),
        ("1 nan 0.5 0.2 0.4", "'nan' is not a number"),
        (ROW.encode("utf-16"), "a.txt' is not UTF-8"),
    ],
)
def test_a_broken_file_stops_the_import(db, tmp_path, text, cause):
    with fails(cause):
        read_rows(db, tmp_path, text)
    assert one(db, "SELECT count(*) FROM scene_label") == 0


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"notes.md": "x"}, "found no annotations"),
        ({**ULTRALYTICS, "data.yaml": "val: [\nnames: x"}, "data.yaml'.*line"),
        ({**ULTRALYTICS, "classes.txt": "cat\n\ndog"}, "line 2 is empty"),
        ({**ULTRALYTICS, "classes.txt": "a\nb", "x.names": "b\na"}, "name the classes differently"),
        ({**ULTRALYTICS, "images/val/a.txt": ROW}, "describe the same picture"),
        ({**ULTRALYTICS, "c.json": {"images": [{"id": 1, "file_name": "a"}]}}, "several formats"),
    ],
)
def test_ambiguous_folders(db, tmp_path, files, cause):
    with fails(cause):
        load(db, write_files(tmp_path, files))


@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_a_declaration_with_other_line_ends(db, tmp_path, end):
    read_rows(db, tmp_path, ROW, end.join(["names:", "  - cat", "  - dog"]))
    assert objects(db) == [("val/a.png", *DOG)]
