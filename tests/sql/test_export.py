import csv
import io
import json
from pathlib import PureWindowsPath
from xml.etree import ElementTree

import pytest
from annotation_files import voc, with_picture
from support import (
    add,
    connect,
    export,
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

every_writer = pytest.mark.parametrize("writer", ["coco", "yolo", "voc", "csv"])
BOX = {"x": 10, "y": 5, "w": 20, "h": 25, "width": 100, "height": 50}
ANNOTATION = {"image_id": 20180000001, "category_id": 90, "area": 12.5, "iscrowd": 0}
COCO = {
    "info": {"year": 2026},
    "licenses": [{"id": 2, "name": "CC0"}],
    "images": [
        {"id": 0, "file_name": "bare.png", "width": 100, "height": 50},
        {"id": 20180000001, "file_name": "a.png", "width": 100, "height": 50, "license": 2},
    ],
    "categories": [{"id": 3, "name": "unused"}, {"id": 90, "name": "cat", "supercategory": "pet"}],
    "annotations": [
        {
            **ANNOTATION,
            "id": 5,
            "bbox": [1.25, 2, 3, 4],
            "segmentation": [],
            "keypoints": [1, 2, 2],
        },
        {
            **ANNOTATION,
            "id": 900100259690,
            "bbox": [10, 10, 30, 20.07],
            "segmentation": [[10, 10, 20, 10, 20, 30.07], [30, 10, 40, 10, 40, 1 / 3 + 20]],
            "attributes": {"occluded": False},
        },
        {
            **ANNOTATION,
            "id": 6,
            "bbox": [2, 10, 2, 5],
            "segmentation": {"size": [50, 100], "counts": "^35]10fe4"},
            "iscrowd": 1,
        },
    ],
}


def again(db, folder, writer, **options):
    """A new database with what this one exports."""
    other = connect()
    load(other, write_files(folder, export(db, writer, **options)))
    return other


@pytest.fixture
def rich(db, tmp_path):
    pictures = dict.fromkeys(["a.png", "bare.png"], plain_picture())
    load(db, write_files(tmp_path / "in", {"val.json": COCO, **pictures}))
    return db


@every_writer
def test_a_round_trip_keeps_boxes_splits_classes_and_pictures(small, tmp_path, writer):
    add(small, image="val/bare.png", split="val", pixels=plain_picture(), width=100, height=50)
    other = again(small, tmp_path, writer)
    assert objects(other) == objects(small)
    for sql in (
        "SELECT name, split, width, height, data "
        "FROM scene_image JOIN scene_pixels ON id = image_id ORDER BY 1",
        "SELECT name, number FROM scene_label ORDER BY id",
    ):
        assert rows(other, sql) == rows(small, sql)
    assert flaws(other) == ""
    pictures = set(export(small, writer)) - set(export(small, writer, pictures=False))
    assert len(pictures) == 11
    assert "not_exported.txt" not in export(small, writer)


def test_coco_comes_back_whole(rich):
    assert json.loads(export(rich, "coco")["annotations/instances_val.json"]) == COCO


def test_csv_holds_all_of_coco_but_its_description(rich, tmp_path):
    written = export(again(rich, tmp_path / "out", "csv"), "coco")["annotations/instances_val.json"]
    assert json.loads(written) == {**COCO, "info": {}, "licenses": []}


def test_voc_comes_back_whole(db, tmp_path):
    [(path, text)] = voc().items()
    extra = "<pose>Left</pose><difficult>1</difficult>" + "<part><name>hand</name></part>" * 2
    text = text.replace("</object>", extra + "</object>")
    load(db, write_files(tmp_path, with_picture({path: text})))

    def described(xml):
        found = ElementTree.fromstring(xml).iter("object")
        return [sorted((e.tag, (e.text or "").strip()) for e in entry.iter()) for entry in found]

    assert described(export(db, "voc")[path]) == described(text)


def test_annotation_ids_are_unique_and_never_zero(db):
    for attributes in ('{"id":0}', '{"id":2}', '{"id":2}', None):
        add(db, image="a", label="cat", attributes=attributes, **BOX)
    content = json.loads(export(db, "coco")["annotations/instances.json"])
    found = [(entry["id"], entry.get("original_id")) for entry in content["annotations"]]
    assert found == [(3, 0), (2, None), (4, 2), (5, None)]


def test_images_of_two_data_sets_get_distinct_ids(db):
    for name, attributes in (("a", '{"id":2}'), ("b", '{"id":2}'), ("c", None)):
        add(db, image=name, attributes=attributes)
    content = json.loads(export(db, "coco")["annotations/instances.json"])
    assert [image["id"] for image in content["images"]] == [2, 4, 5]


def test_yolo_has_polygons_and_says_what_it_cannot_hold(rich, tmp_path):
    files = export(rich, "yolo")
    assert b"Crowds, left out: 1" in files["not_exported.txt"]
    assert files["labels/val/bare.txt"] == b""
    other = again(rich, tmp_path / "out", "yolo")
    assert [row[1:] for row in objects(other)] == [
        ("cat", 1.25, 2, 3, 4),
        ("cat", 10, 10, 30, 20.07),
    ]
    assert one(other, "SELECT max(json_array_length(polygon, '$[0]')) FROM scene_region") == 16
    boxes = export(rich, "yolo", outlines=False)["labels/val/a.txt"].splitlines()
    assert [len(row.split()) for row in boxes] == [5, 5]


def test_an_edit_is_not_undone_by_an_old_outline_or_area(rich, tmp_path):
    rich.execute("UPDATE scene_region SET w = 60, crowd = 0 WHERE mask IS NULL")
    rich.execute("UPDATE scene_region SET crowd = 0")
    found = [row[2:] for row in objects(again(rich, tmp_path / "out", "yolo"))]
    assert found == [(1.25, 2, 60, 4), (2, 10, 2, 5), (10, 10, 60, 20.07)]
    content = json.loads(export(rich, "coco")["annotations/instances_val.json"])
    assert content["annotations"][0]["area"] == 240


def test_yolo_poses_come_back(db, tmp_path):
    pose = "kpt_shape: [2, 3]\n"
    files = {
        "data.yaml": f"val: images/val\nnames: [a]\n{pose}flip_idx: [1, 0]",
        "labels/val/x.txt": "0 .5 .5 .2 .2 0.45 0.5 2 0.55 0.5 1\n0 .5 .5 .2 .2",
    }
    load(db, write_files(tmp_path, files))
    written = export(db, "yolo")
    found = [row.split()[5:] for row in written["labels/val/x.txt"].decode().splitlines()]
    assert found == [["0.45", "0.5", "2", "0.55", "0.5", "1"], ["0"] * 6]
    assert f"flip_idx: [1, 0]\n{pose}" in written["data.yaml"].decode()


def test_yolo_class_numbers_never_shift(db, tmp_path):
    files = {"classes.txt": "a\nb\nc", "train/x.txt": "2 .5 .5 .1 .1", "val/y.txt": "4 .5 .5 .1 .1"}
    load(db, write_files(tmp_path, files))
    db.execute("DELETE FROM scene_label WHERE name = 'b'")
    for split, path, number in (("train", "train/x", b"2"), ("val", "val/y", b"4")):
        written = export(db, "yolo", split=split)
        assert written[f"labels/{path}.txt"].split()[0] == number
        assert b'2: "c"' in written["data.yaml"]


@every_writer
def test_no_path_leaves_the_folder_or_overwrites_another(db, tmp_path, writer):
    names = ["../up.png", "/etc/up.png", "C:\\up.png", "..", "a/../../up.png", "up.png", "UP.png"]
    names += [
        "up.jpg",
        "up.png/in.png",
        "nul.png",
        "a\nb\0c",
        "é" * 300,
        ".hidden",
        "~/x",
        "data.yaml",
    ]
    for number, name in enumerate(names):
        add(db, image=name, split="../s", pixels=plain_picture(colour=(number, 0, 0)))
        add(db, image=name, label=str(number), x=1, y=1, w=5, h=5)
    paths = [path for (path,) in rows(db, "SELECT path FROM scene_export(?)", writer)]
    assert len({path.lower() for path in paths}) == len(paths)
    for path in map(PureWindowsPath, paths):
        assert not path.anchor
        assert not any(part.startswith(".") for part in path.parts)
    pairs = "SELECT label, data FROM scene_objects JOIN scene_pixels USING (image_id) ORDER BY 1"
    assert rows(again(db, tmp_path, writer), pairs) == rows(db, pairs)


@every_writer
def test_labels_stay_text(db, tmp_path, writer):
    labels = [
        "=1+1",
        "+x",
        "-2",
        "@a",
        "'=b",
        "'c",
        'd,";e',
        "f\ng",
        "<h>&amp;",
        "no",
        "i: #j",
        "é猫",
    ]
    for label in labels:
        add(db, image="=a.png", label=label, **BOX)
    other = again(db, tmp_path, writer)
    assert [row[1] for row in objects(other)] == sorted(labels)


def test_no_cell_is_a_formula(db, tmp_path):
    for label in ("=1+1", "\t=1", " =1", "+1", "-1", "@a", "b;=1"):
        add(db, image="=a", split="-s", label=label, **BOX)
    table = list(csv.reader(io.StringIO(export(db, "csv")["annotations.csv"].decode())))
    assert len(table) == 8
    assert not [cell for row in table for cell in row if cell.strip().startswith(tuple("=+-@"))]
    columns = "SELECT image, split, label FROM scene_objects"
    assert rows(again(db, tmp_path, "csv"), columns) == rows(db, columns)


@every_writer
def test_detections_are_never_written_as_labels(db, tmp_path, writer):
    add(db, image="a.png", label="true", **BOX)
    add(db, image="a.png", label="second", source="second", **BOX)
    add(db, image="a.png", label="guess", score=7.5, **BOX)
    found = "SELECT label, score FROM scene_objects"
    assert rows(again(db, tmp_path / "a", writer), found) == [("true", None)]
    assert b"exports them: 2" in export(db, writer)["not_exported.txt"]
    assert rows(again(db, tmp_path / "b", writer, source="detector"), found) == [("guess", 7.5)]


def test_posteriors_as_coco_results(trained, tmp_path):
    write_files(tmp_path, export(trained, "coco", pictures=False))
    write_files(tmp_path, export(trained, "coco_results", model="m", split="val", top_k=2))
    read = rows(
        trained,
        "SELECT image, x, label, score FROM scene_read(?) WHERE score NOT NULL",
        str(tmp_path / "annotations/results_val.json"),
    )
    assert read
    assert read == rows(
        trained,
        "SELECT image, x, label, probability FROM scene_posterior('m', ?) "
        "JOIN scene_region ON id = region_id ORDER BY region_id, rank",
        '{"split":"val","top_k":2}',
    )


def test_the_shell_writes_an_export(small, tmp_path):
    rows(small, "VACUUM INTO ?", str(tmp_path / "a.db"))
    write = f"SELECT writefile('{tmp_path}/out/' || path, content) FROM scene_export('yolo')"
    shell(tmp_path / "a.db", write)
    files = export(small, "yolo")
    assert {path: (tmp_path / "out" / path).read_bytes() for path in files} == files


@pytest.mark.parametrize(
    ("edit", "writer", "options", "cause"),
    [
        ("SELECT 1", "doc", {}, "unknown format 'doc'; allowed: coco, "),
        ("SELECT 1", "coco", {"model": "m"}, 'unknown option "model"'),
        ("SELECT 1", "coco_results", {}, "no scores; give a"),
        ("DELETE FROM scene_image", "coco", {}, "nothing to export"),
        ("UPDATE scene_image SET width = NULL", "yolo", {}, "image 'a': YOLO needs its size"),
        ("UPDATE scene_region SET polygon = '[[1,'", "coco", {}, "image 'a': its polygon"),
        ("UPDATE scene_label SET name = CAST(x'e9' AS TEXT)", "csv", {}, "not UTF-8"),
    ],
)
def test_wrong_calls(db, edit, writer, options, cause):
    add(db, image="a", label="cat", **BOX)
    db.execute(edit)
    with fails(cause):
        export(db, writer, **options)
