import json

import pytest
from support import fails, flaws, load, objects, one, plain_picture, rows, write_files

IMAGE = {"id": 0, "file_name": "a.png", "width": 100, "height": 50}


def coco(*annotations, image=IMAGE):
    base = {"image_id": image["id"], "category_id": 20180000001}
    return {
        "annotations": [{**base, **annotation} for annotation in annotations],
        "images": [image],
        "categories": [{"id": 20180000001, "name": "cat"}, {"id": 0, "name": "unused"}],
    }


def read(db, folder, content):
    load(db, write_files(folder, {"c.json": content, "images/a.png": plain_picture()}) / "c.json")


def test_boxes_polygons_and_both_kinds_of_rle(db, tmp_path):
    runs = {"size": [50, 100], "counts": [110, 5, 45, 5, 4835]}
    read(
        db,
        tmp_path,
        coco(
            {"bbox": [1.5, 2, 3, 4], "segmentation": [], "image_id": "0"},
            {"segmentation": [[10, 10, 20, 10, 20, 30]]},
            {"segmentation": runs, "iscrowd": 1},
            {"segmentation": {"size": [50, 100], "counts": "^35]10fe4"}},
            {"bbox": [9, 9, 9, 9], "score": 0.25},
        ),
    )
    assert flaws(db) == ""
    assert rows(db, "SELECT x, y, w, h, crowd, score FROM scene_objects") == [
        (1.5, 2, 3, 4, 0, None),
        (10, 10, 10, 20, 0, None),
        (2, 10, 2, 5, 1, None),
        (2, 10, 2, 5, 0, None),
        (9, 9, 9, 9, 0, 0.25),
    ]
    assert one(db, "SELECT count(DISTINCT mask) FROM scene_region") == 1
    assert rows(db, "SELECT name, number FROM scene_label") == [("cat", 20180000001), ("unused", 0)]
    assert one(db, "SELECT count(*) FROM scene_pixels") == 1


@pytest.mark.parametrize(
    ("annotation", "flaw", "kept"),
    [
        (
            {"bbox": [1, 1, 2, 2], "segmentation": [[1, 1, 2, 2]]},
            "three whole points",
            [("cat", 1, 1, 2, 2)],
        ),
        (
            {"bbox": [1, 1, 2, 2], "segmentation": {"counts": "!"}},
            "segmentation was left out",
            [("cat", 1, 1, 2, 2)],
        ),
        ({"bbox": [5, 5, -2, 2]}, "negative", [("cat", 3, 5, 2, 2)]),
        ({"bbox": [1, 1]}, "kept as a tag", [("cat", None, None, None, None)]),
        ({"bbox": [1, 1, 2, 2], "category_id": 5}, "category 5 is not listed", [("5", 1, 1, 2, 2)]),
        ({"bbox": [1, 1, 2, 2], "image_id": 5}, "no image has the id 5", []),
    ],
)
def test_a_flaw_does_not_stop_the_import(db, tmp_path, annotation, flaw, kept):
    read(db, tmp_path, coco(annotation))
    assert flaw in flaws(db)
    assert [row[1:] for row in objects(db)] == kept


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(coco())[:-9], "c.json': not valid JSON: .*line 1"),
        (b'{"images": [{"id": 1, "file_name": "caf\xe9"}]}', "c.json'.*UTF-8"),
        ({"version": 1}, 'no list of "images"'),
        (coco({"bbox": [1, None, 2, 2]}), 'entry 1 of "annotations": its "bbox" has null'),
        ({"images": [{"id": 1}]}, 'no "file_name"'),
        ({"images": [IMAGE, {**IMAGE, "file_name": "b.png"}]}, "belongs to two images"),
    ],
)
def test_a_broken_file_is_named_with_the_place(db, tmp_path, content, cause):
    with fails(cause):
        read(db, tmp_path, content)


def test_files_for_different_splits_combine(db, tmp_path):
    files = {}
    for split in ("train", "val"):
        image = {**IMAGE, "file_name": f"sub\\{split}.png"}
        files[f"annotations/instances_{split}2017.json"] = coco({"bbox": [1, 1, 2, 2]}, image=image)
        files[f"{split}2017/sub/{split}.png"] = plain_picture()
    load(db, write_files(tmp_path, files))
    assert rows(db, "SELECT image, split FROM scene_objects") == [
        ("sub/train.png", "train"),
        ("sub/val.png", "val"),
    ]
    assert flaws(db) == ""


def test_one_name_for_two_pictures_stays_two_images(db, tmp_path):
    for split, colour in (("train", "red"), ("valid", "blue")):
        write_files(
            tmp_path / split,
            {"_annotations.coco.json": coco(), "a.png": plain_picture(colour=colour)},
        )
    load(db, tmp_path)
    assert rows(db, "SELECT name, split FROM scene_image") == [
        ("train/a.png", "train"),
        ("valid/a.png", "val"),
    ]


def test_files_for_the_same_images_are_listed(db, tmp_path):
    with fails("read one of them: v1.json, v2.json"):
        load(
            db,
            write_files(tmp_path, {"v1.json": coco(), "v2.json": coco(), "a.png": plain_picture()}),
        )


def test_no_picture_outside_the_root_is_read(db, tmp_path):
    write_files(tmp_path, {"private/secret.png": plain_picture()})
    for name in ("../../private/secret.png", str(tmp_path / "private/secret.png")):
        file = write_files(tmp_path / "a/b", {"c.json": coco(image={**IMAGE, "file_name": name})})
        assert one(db, "SELECT count(pixels) FROM scene_read(?)", str(file)) == 0
