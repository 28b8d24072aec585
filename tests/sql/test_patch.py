"""What scene_patch changes in a file, what it leaves, and what it refuses."""

import json

import annotation_files
import pytest
from patching import (
    carry_out,
    coco,
    csv,
    folders,
    imported,
    patch,
    picture,
    problems,
    substance,
    voc,
    yolo,
)
from PIL import Image
from support import add, conflicts, encoded, fails, load, one, rows, write_files

IMAGES = {
    ("train", "a"): [("cat", 10, 10, 20, 20), ("dog", 50, 10, 40, 30), ("cat", 100, 50, 20, 20)],
    ("val", "a"): [("dog", 0, 0, 50, 50)],
}


def edited(folder, files):
    """The first box becomes a fox, the second is wider, the third goes, and a dog is added."""
    db = imported(write_files(folder, files))
    rows(
        db,
        """INSERT INTO scene_change(action, image_id, region_id, label)
            VALUES ('relabel', 1, 1, 'fox')""",
    )
    rows(db, "UPDATE scene_region SET w = 60 WHERE id = 2")
    rows(db, "DELETE FROM scene_region WHERE id = 3")
    add(
        db,
        image=one(db, "SELECT name FROM scene_image WHERE id = 1"),
        label="dog",
        x=2,
        y=4,
        w=6,
        h=8,
    )
    return db


def texts(db):
    return {path: content.decode() for path, content, *_ in patch(db)}


def test_yolo_keeps_comments_digits_spaces_and_line_ends(tmp_path):
    files = yolo(IMAGES)
    assert texts(edited(tmp_path, files)) == {
        "data.yaml": files["data.yaml"].replace("nc: 4", "  4: fox\nnc: 5"),
        "labels/train/a.txt": "# by hand\r\n4 0.1 0.2  0.1 0.2\r\n1 0.400000 0.25  0.300000 0.3\r\n"
        "1 0.025000 0.080000 0.030000 0.080000\r\n",
    }


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("names: ['cat', 'dog'] # é\n", "names: ['cat', 'it''s', 'fox'] # é\n"),
        (
            '\ufeff# é\r\nnames:\r\n- cat\r\n- "dog"',
            '\ufeff# é\r\nnames:\r\n- cat\r\n- "it\'s"\r\n- "fox"',
        ),
        ("names: {0: cat, 1: dog}\n", 'names: {0: cat, 1: "it\'s", 2: fox}\n'),
    ],
)
def test_a_list_of_classes_keeps_its_style(tmp_path, names, expected):
    db = edited(tmp_path, yolo(IMAGES) | {"data.yaml": names})
    rows(db, "UPDATE scene_label SET name = 'it''s' WHERE name = 'dog'")
    assert texts(db)["data.yaml"] == expected


def test_coco_keeps_its_layout_and_unknown_fields(tmp_path):
    name = "annotations/instances_train.json"
    content = json.loads(coco(IMAGES)[name])
    for entry in content["annotations"]:
        entry.update(area=entry["bbox"][2] * entry["bbox"][3], iscrowd=0, by="é")
    db = edited(tmp_path, coco(IMAGES) | {name: json.dumps(content, indent=2)})
    content["annotations"][0]["category_id"] = 14
    content["annotations"][1].update(bbox=[50, 10, 60, 30], area=1800)
    content["annotations"][2] = {
        "id": 4,
        "image_id": 0,
        "category_id": 11,
        "bbox": [2, 4, 6, 8],
        "area": 48,
        "iscrowd": 0,
    }
    content["categories"].append({"id": 14, "name": "fox"})
    assert texts(db) == {name: json.dumps(content, indent=2)}


def test_voc_changes_only_the_values(tmp_path):
    files = voc(IMAGES)
    old = files["Annotations/0.xml"].split("\n")
    new = texts(edited(tmp_path, files))["Annotations/0.xml"].split("\n")
    assert new[:4] == [
        *old[:2],
        old[2].replace("<![CDATA[cat]]>", "fox"),
        old[3].replace("90", "110"),
    ]
    assert new[4:6] == ["\t<object>", "\t\t<name>dog</name>"]
    assert new[-3:] == ["\t</object>", "</annotation>", ""]


def test_csv_changes_only_the_cells(tmp_path):
    assert texts(edited(tmp_path, csv(IMAGES)))["boxes.csv"].split("\r\n")[2:] == [
        "0.png;train;fox;10;10;30;30",
        '0.png;train;"dog";50;10;110;40',
        '0.png;train;"dog";2;4;8;12',
        '1.png;val;"dog";0;0;50;50',
    ]


def test_a_label_stays_text_in_a_spreadsheet_and_in_a_path(tmp_path):
    db = imported(write_files(tmp_path / "csv", csv(IMAGES)))
    rows(db, "UPDATE scene_label SET name = '=1+1' WHERE name = 'dog'")
    assert "1.png;val;'=1+1;" in texts(db)["boxes.csv"]
    db = imported(write_files(tmp_path / "folders", folders(IMAGES)))
    rows(db, "UPDATE scene_label SET name = '../../x' WHERE name = 'dog'")
    assert (patch(db), problems(db)) == ([], ["its label cannot be the name of a class folder"])


def test_a_picture_that_changes_its_class_overwrites_no_other(tmp_path):
    db = imported(write_files(tmp_path, {"cat/1.png": picture(1), "dog/1.png": picture(2)}))
    rows(db, "UPDATE scene_annotation SET label_id = 3 - label_id")
    wanted = substance(db)
    carry_out(patch(db), tmp_path)
    assert substance(imported(tmp_path)) == wanted


def test_rows_of_outlines_and_of_poses_keep_their_form(tmp_path):
    files = {"images/a.png": picture(0), "data.yaml": "names: [cat]\nkpt_shape: [1, 3]"}
    for folder, declared, row, added in (
        (
            "pose",
            files["data.yaml"],
            "0 .5 .5 .2 .2 .5 .5 2\n",
            "0 0.050000 0.100000 0.100000 0.200000 0 0 0\n",
        ),
        (
            "outline",
            "names: [cat]",
            "0 .1 .1 .5 .1 .5 .5\n",
            "0 0.000000 0.000000 0.100000 0.000000 0.100000 0.200000 0.000000 0.200000\n",
        ),
    ):
        db = imported(
            write_files(tmp_path / folder, files | {"data.yaml": declared, "labels/a.txt": row})
        )
        add(db, image="a.png", label="cat", x=0, y=0, w=20, h=20)
        assert texts(db) == {"labels/a.txt": row + added}


def test_a_box_goes_back_into_the_frame_of_a_file_that_has_its_picture_turned(tmp_path):
    exif = Image.Exif()
    exif[0x112] = 6
    turned = encoded(Image.new("RGB", (100, 50)), "JPEG", exif=exif)
    db = imported(
        write_files(tmp_path, annotation_files.with_picture(annotation_files.coco(), turned))
    )
    rows(db, "UPDATE scene_region SET x = 3, h = 7 WHERE id = 1")
    wanted = substance(db)
    carry_out(patch(db), tmp_path)
    assert substance(imported(tmp_path)) == wanted


@pytest.mark.parametrize("layout", [yolo, voc, coco, csv])
def test_a_file_that_has_changed_is_refused_until_it_is_merged(tmp_path, layout):
    db = edited(tmp_path, layout(IMAGES))
    write_files(
        tmp_path, layout(IMAGES | {("train", "a"): [*IMAGES["train", "a"], ("cat", 150, 0, 9, 9)]})
    )
    with fails("has changed since it was read"):
        patch(db)
    load(db, tmp_path)
    carry_out(patch(db), tmp_path)
    assert substance(imported(tmp_path)) == substance(db)


def test_a_deleted_box_that_the_files_have_moved_is_refused_too(tmp_path):
    db = imported(write_files(tmp_path, yolo(IMAGES)))
    rows(db, "DELETE FROM scene_region WHERE id = 4")
    write_files(tmp_path, yolo(IMAGES | {("val", "a"): [("dog", 5, 0, 50, 50)]}))
    with fails("has changed since it was read"):
        patch(db)


def test_was_is_the_digest_that_the_file_has(tmp_path):
    db = edited(tmp_path, yolo(IMAGES))
    digests = [
        (was, one(db, "SELECT scene_digest(?)", (tmp_path / path).read_bytes()))
        for path, _, was, *_ in patch(db)
    ]
    assert [was == digest for was, digest in digests] == [True, True]


def test_what_the_format_cannot_hold_is_listed_and_stays_pending(tmp_path):
    db = edited(tmp_path, yolo(IMAGES))
    add(db, image="train/a.png", label="indoors")
    add(db, image="train/a.png", label="cat", score=0.9, x=1, y=1, w=5, h=5)
    rows(db, "UPDATE scene_image SET split = 'test' WHERE id = 2")
    add(db, image="train/a.png", label="cat", x=900, y=1, w=5, h=5)
    carry_out(patch(db), tmp_path)
    assert patch(db) == []
    load(db, tmp_path)
    assert rows(db, "SELECT change, substr(problem, 1, 25) FROM scene_pending()") == [
        ("add the box cat", "it lies far outside the p"),
        ("add the tag indoors", "yolo files hold no tags"),
        ("move to the split 'test'", "the data set has no place"),
    ]
    assert patch(db) == []


def test_nothing_outside_the_data_set_is_changed(tmp_path):
    folder = write_files(tmp_path / "data", yolo(IMAGES))
    (folder / "labels/train/a.txt").rename(tmp_path / "a.txt")
    (folder / "labels/train/a.txt").symlink_to(tmp_path / "a.txt")
    (folder / "images/val").rename(tmp_path / "val")
    (folder / "images/val").symlink_to(tmp_path / "val")
    db = imported(folder)
    rows(db, "DELETE FROM scene_region WHERE id = 1")
    rows(db, "DELETE FROM scene_image WHERE id = 2")
    assert (patch(db), problems(db)) == ([], ["its files lie outside the data set's folder"] * 2)


def test_another_format_is_named_with_the_way_out(tmp_path):
    db = imported(write_files(tmp_path, annotation_files.with_picture(annotation_files.cvat())))
    assert patch(db) == []
    rows(db, "DELETE FROM scene_region WHERE id = 1")
    with fails("format cvat.*scene_export"):
        patch(db)


@pytest.mark.parametrize("layout", [yolo, voc, coco, csv, folders])
@pytest.mark.parametrize("is_written", [True, False])
def test_two_labels_that_swap_their_names_keep_them(tmp_path, layout, is_written):
    db = imported(write_files(tmp_path, layout(IMAGES)))
    for old, new in (("cat", "spare"), ("dog", "cat"), ("spare", "dog")):
        rows(db, "UPDATE scene_label SET name = ? WHERE name = ?", new, old)
    wanted = substance(db)
    carry_out(patch(db) if is_written else [], tmp_path)
    load(db, tmp_path)
    assert substance(db) == wanted
    assert (substance(imported(tmp_path)) == wanted, patch(db) == []) == (is_written, is_written)


def test_a_box_that_was_deleted_and_drawn_anew_comes_back_once(tmp_path):
    db = imported(write_files(tmp_path, yolo(IMAGES)))
    rows(db, "DELETE FROM scene_region WHERE id = 1")
    add(db, image="train/a.png", label="cat", x=12, y=12, w=20, h=20)
    wanted = substance(db)
    carry_out(patch(db), tmp_path)
    load(db, tmp_path)
    assert (substance(db), conflicts(db)) == (wanted, [])
