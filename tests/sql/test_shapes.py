"""The shapes of CVAT, labelme and Label Studio."""

import base64
import json

import pytest
from annotation_files import (
    NAME,
    PICTURE,
    cvat_file,
    labelme_file,
    studio_file,
    studio_result,
    with_picture,
)
from PIL import Image
from support import encoded, fails, flaws, load, objects, one, rows, write_files

# Three pixels in the shape of an L: (2, 10), (2, 11) and (3, 11), as COCO's runs and as a picture.
L_RUNS = {"size": [50, 100], "counts": [110, 2, 49, 1, 4838]}
L_PICTURE = base64.b64encode(encoded(Image.frombytes("L", (2, 2), bytes([1, 0, 1, 1])))).decode()


def brush(*runs):
    """Label Studio's bytes for runs of (pixels, level) along the rows."""
    bits = f"{4 * 5000:032b}{7:05b}" + "".join(f"{width - 1:04b}" for width in (3, 4, 8, 16))
    bits += "".join(f"111{4 * pixels - 1:016b}{level:08b}" for pixels, level in runs)
    return [int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8)]


def shape(kind, *points, **members):
    return {"label": "a", "shape_type": kind, "points": points, **members}


def studio(**value):
    return studio_file([studio_result(labels=["a"], **value)])


CVAT_MASK = '<mask label="a" rle="0, 1, 1, 2" left="2" top="10" width="2" height="2"/>'
MASKS = [
    cvat_file(CVAT_MASK),
    labelme_file([shape("mask", [2.4, 10], [3.4, 11], mask=L_PICTURE)]),
    studio(rle=brush((1002, 0), (1, 255), (99, 0), (2, 255), (3896, 0))),
]
OUTLINES = [
    (
        cvat_file('<box label="a" xtl="20" ytl="20" xbr="60" ybr="30" rotation="90"/>'),
        (35, 5, 10, 40),
        4,
    ),
    (cvat_file('<ellipse label="a" cx="50" cy="20" rx="10" ry="5"/>'), (40, 15, 20, 10), 64),
    (cvat_file('<polygon label="a" points="1.5,2;9,2;5,8"/>'), (1.5, 2, 7.5, 6), 3),
    (cvat_file('<polyline label="a" points="1,2;9,4"/>'), (1, 2, 8, 2), None),
    (labelme_file([shape("circle", [20, 20], [23, 24])]), (15, 15, 10, 10), 64),
    (labelme_file([shape("oriented_rectangle", [5, 0], [9, 4], [5, 8], [1, 4])]), (1, 0, 8, 8), 4),
    (labelme_file([shape(None, [1, 1], [9, 1], [5, 5])]), (1, 1, 8, 4), 3),
    (labelme_file([shape("linestrip", [1, 1], [9, 1], [5, 5])]), (1, 1, 8, 4), None),
    (studio(x=50, y=20, width=20, height=10, rotation=90), (45, 10, 5, 20), 4),
    (studio(x=50, y=40, radiusX=10, radiusY=10), (40, 15, 20, 10), 64),
    (studio(points=[[10, 10], [20, 10], [20, 50]]), (10, 5, 10, 20), 3),
]


def read(db, folder, files):
    load(db, write_files(folder, with_picture(files)))


@pytest.mark.parametrize(("files", "box", "corners"), OUTLINES)
def test_outlines(db, tmp_path, files, box, corners):
    read(db, tmp_path, files)
    assert (objects(db), flaws(db)) == ([(NAME, "a", *box)], "")
    assert one(db, "SELECT json_array_length(polygon, '$[0]') / 2 FROM scene_region") == corners


@pytest.mark.parametrize("files", MASKS)
def test_masks_to_the_pixel(db, tmp_path, files):
    read(db, tmp_path / "a", files)
    annotation = {"image_id": 1, "category_id": 1, "segmentation": L_RUNS}
    same = {"images": [{"id": 1, "file_name": NAME}], "annotations": [annotation]}
    write_files(tmp_path, {"same.json": same})
    assert rows(db, "SELECT x, y, w, h, mask FROM scene_region") == rows(
        db, "SELECT x, y, w, h, mask FROM scene_read(?) WHERE x", str(tmp_path / "same.json")
    )
    assert objects(db) == [(NAME, "a", 2, 10, 2, 2)]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (cvat_file(CVAT_MASK.replace("1, 2", "1, 3")), "image 1: shape 1: its rle does not fit"),
        ({"a.xml": "<annotations><meta/><track/></annotations>"}, "CVAT for images"),
        (labelme_file([shape("point", [1, 1]), shape("star", [1, 1])]), "shape 2: .*'star'"),
        (labelme_file([shape("mask", [1, 1], mask="!")]), "not base64"),
        (studio(rle=brush((4000, 0))), 'entry 1: its "rle" is cut off'),
        (studio(rle=brush((5001, 255))), "runs past"),
    ],
)
def test_broken_shapes(db, tmp_path, files, cause):
    with fails(cause):
        read(db, tmp_path, files)


def test_labelme_groups_flags_and_an_embedded_picture(db, tmp_path):
    shapes = [
        shape("rectangle", [1, 1], [2, 2], group_id=0),
        shape("rectangle", [1, 1], [2, 2], group_id=0, label="b"),
        shape("polygon", [5, 5], [9, 5], [9, 9], group_id=0),
    ]
    data = base64.b64encode(PICTURE).decode()
    files = labelme_file(shapes, imageData=data, flags={"night": True, "rain": False})
    load(db, write_files(tmp_path, with_picture(files, b"another")) / "drawn")
    assert [row[1:] for row in objects(db)] == [
        ("a", 1, 1, 8, 8),
        ("b", 1, 1, 1, 1),
        ("night", None, None, None, None),
    ]
    assert one(db, "SELECT data FROM scene_pixels") == PICTURE


def test_cvat_projects_tags_and_attributes(db, tmp_path):
    tag = '<tag label="night"><attribute name="sure">yes</attribute></tag>'
    images = "".join(f'<image name="a.jpg" subset="{s}">{tag}</image>' for s in ("Train", "extra"))
    files = {"annotations.xml": f"<annotations><meta><project/></meta>{images}</annotations>"}
    files |= {"images/Train/a.jpg": PICTURE, "images/extra/a.jpg": PICTURE}
    load(db, write_files(tmp_path, files))
    assert rows(db, "SELECT image, split, label FROM scene_objects") == [
        ("Train/a.jpg", "train", "night"),
        ("extra/a.jpg", "extra", "night"),
    ]
    assert (
        one(db, "SELECT DISTINCT attributes ->> '$.attributes.sure' FROM scene_annotation") == "yes"
    )
    assert flaws(db) == ""


def test_label_studio_keeps_annotators_and_predictions_apart(db, tmp_path):
    def drawn(label):
        return {"result": [studio_result(x=1, y=2, width=3, height=4, rectanglelabels=[label])]}

    tag = {"value": {"choices": ["night"]}}
    annotations = [{**drawn("no"), "was_cancelled": True}, drawn("second"), drawn("first")]
    annotations[2] = {"result": [*annotations[2]["result"], tag], "ground_truth": True}
    predictions = [{**drawn("guess"), "model_version": "v1", "score": 0.5}, drawn("unscored")]
    read(db, tmp_path, studio_file([], annotations=annotations, predictions=predictions))
    assert rows(db, "SELECT label, source, score FROM scene_objects") == [
        ("first", None, None),
        ("second", "annotation 2", None),
        ("guess", "v1", 0.5),
        ("unscored", "detector", 1),
        ("night", None, None),
    ]


def test_label_studios_minimal_export(db, tmp_path):
    value = {"x": 10, "y": 10, "width": 20, "height": 50, "rectanglelabels": ["dog"]}
    task = {
        "photo": f"/data/local-files/?d={NAME}",
        "label": [{**value, "original_width": 100, "original_height": 50}],
    }
    read(db, tmp_path, {"min.json": json.dumps([task])})
    assert (objects(db), flaws(db)) == ([(NAME, "dog", 10, 5, 20, 25)], "")
