"""A detector's output attaches to the images and labels that are there."""

import pytest
from support import add, fails, flaws, load, one, rows, write_files

SCORED = "SELECT image, label, round(x), round(y), round(w), round(h), score FROM scene_objects"
SIZES = "SELECT (SELECT count(*) FROM scene_image), (SELECT count(*) FROM scene_label)"
BOXES = """SELECT image, number, x, y, w, h, width, height FROM scene_objects
    JOIN scene_label AS l ON l.name = label JOIN scene_image AS i ON i.id = image_id
    WHERE score IS NULL"""


def stem(image):
    return image.rpartition("/")[2].removesuffix(".jpg")


def save_txt(db, ending=" 0.9"):
    files = {}
    for image, number, x, y, w, h, width, height in rows(db, BOXES):
        row = f"{number} {(x + w / 2) / width} {(y + h / 2) / height} {w / width} {h / height}"
        name = f"labels/{stem(image)}.txt"
        files[name] = files.get(name, "") + row + ending + "\n"
    return files


def results(db, category=lambda number: number):
    listed = [
        {"image_id": int(stem(image)), "category_id": category(number), "bbox": box, "score": 0.9}
        for image, number, *box, _, _ in rows(db, BOXES)
    ]
    return {"predictions.json": listed}


def table(db):
    lines = [
        f"/runs/{stem(image)}.png,{label.upper()},{x},{y},{w},{h},0.9"
        for image, label, x, y, w, h in rows(
            db, "SELECT image, label, x, y, w, h FROM scene_objects"
        )
    ]
    return {"found.csv": "\n".join(["image,label,x,y,w,h,score", *lines])}


def as_coco_numbers(number):
    return [id for id in range(1, 91) if id not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)][number]


def attach(db, folder, files, **options):
    load(db, write_files(folder, files), **{"format": "predictions", **options})


def assert_repeats_the_given_boxes(db, score=0.9):
    given = rows(db, SCORED + " WHERE score IS NULL")
    found = rows(db, SCORED + " WHERE score NOT NULL")
    assert sorted(found) == sorted((*row[:-1], score) for row in given)


@pytest.mark.parametrize(
    "write",
    [
        save_txt,
        results,
        lambda db: results(db, lambda number: number + 1),
        lambda db: results(db, as_coco_numbers),
        table,
    ],
)
def test_each_form_adds_no_image_and_no_label(small, tmp_path, write):
    before = rows(small, SIZES)
    attach(small, tmp_path, write(small))
    assert_repeats_the_given_boxes(small)
    assert (rows(small, SIZES), flaws(small)) == (before, "")


def test_text_files_with_scores_are_recognised_by_themselves(small, tmp_path):
    before = rows(small, SIZES)
    attach(small, tmp_path, save_txt(small), format="auto")
    assert_repeats_the_given_boxes(small)
    assert rows(small, SIZES) == before


def test_text_files_without_scores_never_pass_for_the_truth(small, tmp_path):
    attach(small, tmp_path, save_txt(small, ending=""))
    assert_repeats_the_given_boxes(small, score=1)


def test_new_predictions_replace_the_old_and_remove_no_image(small, tmp_path):
    files = save_txt(small)
    attach(small, tmp_path, files)
    before = rows(small, SIZES), rows(small, BOXES), rows(small, "SELECT * FROM scene_pixels")
    (tmp_path / "labels/0000.txt").unlink()
    load(small, tmp_path, format="predictions")
    assert one(small, "SELECT count(DISTINCT image) FROM scene_objects WHERE score") == 9
    assert (
        rows(small, SIZES),
        rows(small, BOXES),
        rows(small, "SELECT * FROM scene_pixels"),
    ) == before


def test_coco_ids_and_stems_that_two_splits_share_go_by_the_boxes(db, tmp_path):
    for split, x in (("train", 0), ("val", 50)):
        for number in (1, 2):
            own = {"image": f"{split}/{number}.jpg", "split": split}
            add(db, **own, width=100, height=100, attributes=f'{{"id":{x + number}}}')
            add(db, **own, x=x, y=0, w=20, h=20, label="cat")
    found = {"category_id": 0, "bbox": [50, 0, 20, 20], "score": 0.9}
    for source, id in (("by stem", 2), ("by id", 52)):
        attach(db, tmp_path / source, {"r.json": [{**found, "image_id": id}]}, source=source)
        assert one(db, "SELECT image FROM scene_objects WHERE source = ?", source) == "val/2.jpg"


def test_what_matches_in_part_is_named(small, tmp_path):
    row = " 0.5 0.5 0.1 0.1 0.9\n"
    files = save_txt(small) | {"labels/elsewhere.txt": "0" + row}
    files["labels/0001.txt"] += "500" + row
    attach(small, tmp_path, files)
    assert_repeats_the_given_boxes(small)
    assert "elsewhere" in flaws(small)
    assert "500" in flaws(small)


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (lambda _: {"other.txt": "0 0.5 0.5 0.1 0.1 0.9"}, "none of its images, such as 'other'"),
        (lambda db: results(db, lambda _: 999), "none of its classes, such as '999'"),
        (lambda db: results(db, lambda number: number * 7 % 11), "classes are not the database's"),
        (lambda _: {"notes.md": ""}, "found no annotations"),
    ],
)
def test_what_matches_nothing_is_an_error_that_says_why(small, tmp_path, write, cause):
    with fails(cause):
        attach(small, tmp_path, write(small))


def test_predictions_need_the_data_set_first(db, tmp_path):
    with fails("import the data set first"):
        attach(db, tmp_path, {"a.txt": "0 0.5 0.5 0.1 0.1 0.9"})
