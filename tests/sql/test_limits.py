"""Input past a limit is refused, with a message that names the limit."""

import pytest
from annotation_files import cvat_file, labelme_file, with_picture
from support import fails, flaws, load, objects, one, write_files


@pytest.mark.parametrize("name", ["a.json", "a.xml", "a.csv", "classes.txt"])
def test_a_huge_annotation_file_is_not_read(db, tmp_path, name):
    with (tmp_path / name).open("wb") as sparse:
        sparse.truncate(4_000_000_001)
    with fails(f"{name}' has 4000000001 bytes; the limit is 4000000000"):
        load(db, tmp_path / name)


def test_a_huge_picture_file_is_not_read(db, tmp_path):
    with (tmp_path / "a.jpg").open("wb") as sparse:
        sparse.truncate(10**9)
    load(db, tmp_path)
    assert "the limit is 999000000" in flaws(db)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", "[" * 100_000, "JSON nested deeper than the limit of 64"),
        ("a.xml", "<a>" * 100_000 + "</a>" * 100_000, "XML nested deeper than the limit of 64"),
        ("a.yaml", "names: " + "[" * 100_000, "a.yaml'"),
        ("a.csv", "image,x,y,w,h\na,1,1,1,1e10", "its h, 1e\\+10, is past the limit"),
    ],
    ids=["json", "xml", "yaml", "coordinate"],
)
def test_nesting_and_coordinates(db, tmp_path, name, text, cause):
    with fails(cause):
        load(db, write_files(tmp_path, {name: text}) / name)


def test_an_endless_json_list(db, tmp_path):
    with fails("the limit of 20000000 JSON values"):
        load(db, write_files(tmp_path, {"a.json": "[" + "0," * 20_000_000}) / "a.json")


def test_a_mask_of_too_many_pixels(db, tmp_path):
    mask = '<mask label="a" rle="0, 1" left="0" top="0" width="1" height="1"/>'
    with fails("60000 x 60000 pixels; the limit is 200000000"):
        load(db, write_files(tmp_path, cvat_file(mask, size=(60_000, 60_000))))


def test_a_polygon_of_too_many_points_keeps_its_box(db, tmp_path):
    [(path, text)] = labelme_file([{"label": "a", "points": [[9, 9], "more"]}]).items()
    text = text.replace('"more"', ",".join(["[1,1]"] * 1_000_000))
    load(db, write_files(tmp_path, with_picture({path: text})))
    assert "the limit of 1000000 points" in flaws(db)
    assert objects(db)[0][2:] == (1, 1, 8, 8)


def test_too_many_labels_in_a_data_set(db, tmp_path):
    files = {"classes.txt": "\n".join(map(str, range(1_000_001))), "a.txt": "0 .5 .5 .1 .1"}
    with fails("the limit of 1000000 labels"):
        load(db, write_files(tmp_path, files))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("'vsim'", "5001 .*labels.* 5000"),
        ("""'lda', '{"topics":10001}'""", '"topics" must be .* to 10000'),
        ("""'pam', '{"super_topics":1001}'""", '"super_topics" must be .* to 1000'),
    ],
)
def test_too_many_labels_or_topics_for_a_model(db, call, cause):
    db.execute(
        "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) "
        "INSERT INTO scene_import(image, label, x, y, w, h) SELECT i, i, 0, 0, 1, 1 FROM n"
    )
    with fails(cause):
        one(db, f"SELECT scene_train({call})")
