import json
import random

import pytest
from PIL import Image
from support import encoded, fails, flaws, load, objects, one, plain_picture, rows, write_files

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


RESULTS = [{"image_id": 0, "category_id": 20180000001, "bbox": [1, 2, 3, 4], "score": 0.5}]


@pytest.mark.parametrize("truth", ["beside", "imported", "named"])
def test_results_take_their_names_from_the_annotations(db, tmp_path, truth):
    file = tmp_path / ("c.json" if truth == "beside" else "set/c.json")
    write_files(tmp_path, {"results.json": RESULTS, file: coco({"bbox": [9, 9, 9, 9]})})
    if truth != "beside":
        with fails('name the one that does with {"annotations"'):
            load(db, tmp_path / "results.json")
    if truth == "imported":
        load(db, file)
    load(db, tmp_path / "results.json", **({"annotations": str(file)} if truth == "named" else {}))
    found = "SELECT image, label, x, score, source FROM scene_objects WHERE score"
    assert rows(db, found) == [("a.png", "cat", 1, 0.5, "detector")]
    assert len(objects(db)) == 1 + (truth == "imported")


def test_results_that_are_empty_ambiguous_or_unscored(db, tmp_path):
    write_files(tmp_path, {"a.json": coco(), "b.json": coco(), "results.json": RESULTS})
    with fails("fit several files: .*a.json, .*b.json"):
        load(db, tmp_path / "results.json")
    with fails('entry 1: .* no "score"'):
        read(db, tmp_path, [{**RESULTS[0], "score": None}])
    read(db, tmp_path, [])
    assert objects(db) == []


def test_panoptic_segments_get_their_masks(db, tmp_path):
    segments = Image.new("RGB", (100, 50))
    segments.paste((1, 2, 3), (2, 10, 4, 15))
    described = [
        {"id": n, "category_id": 20180000001, "bbox": [2, 10, 2, 5]} for n in (0x030201, 9)
    ]
    write_files(tmp_path, {"c/a.png": encoded(segments)})
    read(db, tmp_path, coco({"file_name": "a.png", "segments_info": described}))
    assert rows(db, "SELECT mask ->> 'counts' FROM scene_region") == [("^35]10fe4",), (None,)]
    assert flaws(db) == "its mask was left out: its picture has no such segment"


def test_lvis_names_a_picture_by_its_address(db, tmp_path):
    image = {"id": 1, "coco_url": "http://example.org/train2017/1.png", "neg_category_ids": [3]}
    files = {"lvis_v1_val.json": coco(image=image), "train2017/1.png": plain_picture()}
    load(db, write_files(tmp_path, files))
    found = "SELECT name, split, attributes ->> 'neg_category_ids' FROM scene_image"
    assert (rows(db, found), flaws(db)) == ([("train2017/1.png", "val", "[3]")], "")


def test_numbers_are_read_exactly_however_they_are_written(db, tmp_path):
    rng = random.Random(0)
    forms = ["{:.0f}", "{:.2f}", "{!r}", "{:.3e}", "{:.1f}E2", "0.{:.0f}", "-{:.1f}"]
    lists = [
        rng.choice([",", ", ", " ,"]).join(
            rng.choice(forms[: rng.choice([3, 7])]).format(rng.uniform(0, 99)) for _ in range(6)
        )
        for _ in range(4000)
    ]
    text = json.dumps(coco(*[{"segmentation": "here", "kept": "here"}] * len(lists)))
    for numbers in lists:
        text = text.replace('"here"', f"[[{numbers}]]", 2)
    read(db, tmp_path, text)
    found = rows(db, "SELECT polygon, attributes -> 'kept' FROM scene_region")
    assert [[json.loads(cell) for cell in row] for row in found] == [
        [json.loads(f"[[{numbers}]]")] * 2 for numbers in lists
    ]


@pytest.mark.parametrize("numbers", ["1,02", "1,2.", "1,", "1,.5", "1 2", "1,2.5e", "1,nan"])
def test_numbers_that_json_forbids(db, tmp_path, numbers):
    with fails(r"not valid JSON: .*line 1, byte 2\d of the file"):
        read(db, tmp_path, f'{{"a": [1,2,3], "b": [{numbers}]}}')
