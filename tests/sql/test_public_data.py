"""On real, public data sets, where they are at hand."""

import json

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


def test_voc100_layouts_agree():
    folder = public_data("voc100")
    found = []
    for layout in ("coco-v1", "coco-v2", "yolo"):
        db = connect()
        load(db, folder / layout, image_root=str(folder / "images"))
        found.append(objects(db))
    assert len(found[0]) == 273
    for other in found[1:]:
        assert other == [pytest.approx(row, abs=1.01) for row in found[0]]


def test_the_floors_on_coco256(db):
    load(db, public_data("coco256") / "data.yaml")
    train(db, split="train")
    scores = evaluate(db, split="val")
    assert scores["regions"] == 8581
    assert scores["map"] >= 0.36
    assert scores["accuracy"] >= 0.50
    assert scores["ece"] <= 0.04
    assert evaluate(db, split="val", use_labels=True)["accuracy"] >= 0.70
