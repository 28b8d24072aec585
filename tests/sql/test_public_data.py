"""On real, public data sets, where they are at hand."""

import json
import os

import pytest
from support import connect, evaluate, flaws, load, objects, one, public_data, rows, train


def test_coco_polygons(db):
    folder = public_data("coco-polygons")
    load(db, folder)
    counts = "SELECT count(*), count(polygon), count(mask), sum(crowd) FROM scene_region"
    assert rows(db, counts) == [(576, 566, 10, 10)]
    assert (one(db, "SELECT count(*) FROM scene_pixels"), flaws(db)) == (53, "")


def test_string_rle_is_written_back_as_cocos_tools_wrote_it(db):
    file = public_data("formats") / "coco-rle/panoptic_coco_detection_format.json"
    found = rows(db, "SELECT mask ->> 'counts' FROM scene_read(?) WHERE mask NOT NULL", str(file))
    written = [
        entry["segmentation"]["counts"] for entry in json.loads(file.read_text())["annotations"]
    ]
    assert sorted(counts for (counts,) in found) == sorted(written)


@pytest.mark.parametrize("layout", ["coco-v2", "yolo", "voc", "cvat", "labelme", "openimages"])
def test_voc100_layouts_agree(db, layout):
    folder = public_data("voc100")
    reference = connect()
    load(reference, folder / "coco-v1")
    load(db, folder / layout, image_root=str(folder / "images"))
    assert len(objects(reference)) == 273
    assert objects(db) == [pytest.approx(row, abs=1.01) for row in objects(reference)]
    assert one(db, "SELECT count(*) FROM scene_pixels") == 100


@pytest.mark.parametrize(
    ("path", "regions", "pictures"),
    [
        ("voc100/detections", 452, 98),
        ("formats/labelimg/annotations", 20, 19),
        ("formats/labelimg/data", 217, 19),
        ("formats/labelme-json/tutorial", 4, 1),
        ("formats/labelme-json/primitives", 8, 1),
        ("formats/labelme-json/bbox_detection", 9, 3),
        ("formats/labelme-json/instance_segmentation/data_annotated", 14, 3),
        ("formats/labelme-xml/csail", 2, 1),
        ("formats/labelme-xml/shuffler/w55-e04-images1", 20, 20),
        ("formats/labelme-xml/shuffler/w55-e04-objects3", 20, 0),
    ],
)
def test_each_export_reads_in_one_call(db, path, regions, pictures):
    load(db, public_data(path))
    assert (len(objects(db)), one(db, "SELECT count(*) FROM scene_pixels")) == (regions, pictures)


@pytest.mark.parametrize(
    ("paths", "columns"),
    [
        (
            ["coco-rle/panoptic_examples.json", "coco-rle/panoptic_coco_detection_format.json"],
            "image, label, x, y, w, h, mask",
        ),
        (
            ["label-studio/only-json", "label-studio/coco", "label-studio/yolo"],
            "label, round(x / width, 4), round(y / height, 4), json_array_length(polygon, '$[0]')",
        ),
        (
            [f"labelme-json/instance_segmentation/data_{n}" for n in ("annotated", "dataset_coco")],
            "label, polygon",
        ),
    ],
)
def test_a_tools_exports_of_the_same_work_agree(db, paths, columns):
    sql = f"SELECT {columns} FROM scene_read(?) WHERE x NOT NULL AND label <> '__ignore__'"
    first, *others = [sorted(rows(db, sql, str(public_data("formats") / path))) for path in paths]
    assert len(first) > 10
    for other in others:
        assert other == first


@pytest.mark.skipif("SCENE_FULL" not in os.environ, reason="takes minutes; ./run test full has it")
def test_the_floors_on_coco256(db):
    load(db, public_data("coco256") / "data.yaml")
    train(db, split="train")
    scores = evaluate(db, split="val")
    assert scores["regions"] == 8581
    assert scores["map"] >= 0.36
    assert scores["accuracy"] >= 0.50
    assert scores["ece"] <= 0.04
    assert evaluate(db, split="val", use_labels=True)["accuracy"] >= 0.70
