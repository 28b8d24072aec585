import json

import pytest
from annotation_files import EXPECTED, NAME, labelme_xml, voc, with_picture
from support import add, evaluate, fails, flaws, load, objects, one, rows, train, write_files

[(PATH, TEXT)] = voc().items()


def box(xmin, ymin, xmax, ymax):
    corners = f"<xmin>{xmin}</xmin><ymin>{ymin}</ymin><xmax>{xmax}</xmax><ymax>{ymax}</ymax>"
    return f"<bndbox>{corners}</bndbox>"


def read(db, folder, *described):
    text = "".join(f"<object>{entry}</object>" for entry in described)
    files = {PATH: f"<annotation><size><width>0</width><height/></size>{text}</annotation>"}
    load(db, write_files(folder, with_picture(files)))


def test_corners_count_from_one_and_a_part_is_not_the_object(db, tmp_path):
    part = f"<part><name>head</name>{box(2, 2, 3, 3)}</part>"
    read(
        db,
        tmp_path,
        f"{part}<name>man</name><difficult/>{box(1, 1, 100, 50)}",
        f"<name><![CDATA[a&b]]></name>{box('2.5', '3,5', 4, 5)}",
    )
    assert objects(db) == [(NAME, "a&b", 1.5, 2.5, 2.5, 2.5), (NAME, "man", 0, 0, 100, 50)]
    assert flaws(db) == ""
    assert json.loads(one(db, "SELECT attributes FROM scene_region WHERE id = 1")) == {
        "difficult": "",
        "part": {"name": "head", "bndbox": {"xmin": 2, "ymin": 2, "xmax": 3, "ymax": 3}},
    }


def test_a_wrong_filename_gives_way_to_the_files_own_name(db, tmp_path):
    files = {PATH: TEXT.replace(NAME, "other.jpg"), "images/other.jpg": b"not it"}
    load(db, write_files(tmp_path, with_picture(files)))
    assert (objects(db), flaws(db)) == (EXPECTED, "")


def test_splits_come_from_the_image_sets(db, tmp_path):
    files = {f"Annotations/00000{n}.xml": TEXT for n in range(6)}
    lists = {"train": range(5), "val": [5], "trainval": range(6), "dog_val": range(6)}
    for name, numbers in lists.items():
        files[f"ImageSets/Main/{name}.txt"] = "".join(f"00000{n}\r\n" for n in numbers)
    load(db, write_files(tmp_path, files))
    assert rows(db, "SELECT split FROM scene_image ORDER BY name") == [("train",)] * 5 + [("val",)]


def test_difficult_objects_are_ignored_in_scoring(small, tmp_path):
    train(small, iterations=5, folds=2)
    name = "<name>dog</name>"
    read(
        small,
        tmp_path,
        name + box(1, 1, 9, 9),
        f"{name}<difficult>1</difficult>{box(41, 1, 60, 9)}",
    )
    add(small, image=NAME, x=0, y=0, w=9, h=9, label="dog", score=0.5)
    small.execute(f"CREATE VIEW chosen AS SELECT id FROM scene_image WHERE name = '{NAME}'")
    assert evaluate(small, images="chosen")["detection_ap"] == pytest.approx(1)
    small.execute("UPDATE scene_region SET attributes = NULL")
    assert evaluate(small, images="chosen")["detection_ap"] < 0.51


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"Annotations/b.xml": TEXT[:-9]}, r"b.xml', line \d+: not valid XML"),
        ({"Annotations/b.xml": ""}, "b.xml', line 1: not valid XML"),
        ({"Annotations/b.xml": TEXT + TEXT}, "b.xml'.*several documents"),
        ({"Annotations/b.xml": TEXT.replace(">11<", ">x<")}, "object 1: its xmin, 'x', is not a"),
        ({"Annotations/b.xml": TEXT}, "both describe the image"),
    ],
)
def test_one_broken_file_stops_the_import(db, tmp_path, files, cause):
    with fails(cause):
        load(db, write_files(tmp_path, with_picture({**voc(), **files})))


def test_an_entity_reads_no_other_file(db, tmp_path):
    write_files(tmp_path, {"private.md": "secret"})
    head = f'<!DOCTYPE a [<!ENTITY e SYSTEM "file://{tmp_path}/private.md">]>'
    load(db, write_files(tmp_path, {PATH: head + TEXT.replace("dog", "&e;")}))
    assert objects(db)[0][1] == "&e;"


def test_labelme_skips_the_deleted_and_reads_a_segment_by_its_box(db, tmp_path):
    [text] = labelme_xml().values()
    segment = box(1, 2, 4, 8).replace("bndbox", "box")
    text = text.replace("<deleted>0", "<deleted>1", 1).replace(
        "</annotation>", f"<object><name>cat</name><segm>{segment}</segm></object></annotation>"
    )
    files = {"Annotations/street/a.xml": text, "Images/street/a.jpg": with_picture({}).popitem()[1]}
    load(db, write_files(tmp_path, files))
    assert objects(db) == [("street/a.jpg", "cat", 1, 2, 3, 6), ("street/a.jpg", *EXPECTED[1][1:])]
    assert flaws(db) == ""
