"""What holds for every format."""

import random
import re
import sqlite3

import pytest
from annotation_files import BOXES, EXPECTED, FORMATS, NAME, XML_FORMATS, coco, voc, with_picture
from PIL import Image, ImageOps
from support import (
    dump,
    encoded,
    fails,
    flaws,
    load,
    objects,
    one,
    plain_picture,
    rows,
    write_files,
)

every_format = pytest.mark.parametrize("layout", FORMATS)
SAVINGS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "empty rows at the end": lambda text: text + "\n\n \n",
    "trailing tabs": lambda text: text.replace("\n", "\t\n"),
}


def assert_clean(db, expected=EXPECTED):
    assert (objects(db), flaws(db)) == (expected, "")
    assert one(db, "SELECT count(*) FROM scene_pixels") == 1


@every_format
@pytest.mark.parametrize("saving", SAVINGS)
def test_as_people_save_it(db, tmp_path, layout, saving):
    files = {path: SAVINGS[saving](text) for path, text in layout().items()}
    load(db, write_files(tmp_path, with_picture(files)))
    assert_clean(db)


@every_format
def test_with_litter_and_a_png_named_jpg_in_capitals(db, tmp_path, layout):
    name = NAME.replace(".jpg", ".JPG")
    files = with_picture(layout(), plain_picture(kind="PNG"), name)
    for path in list(files):
        folder, _, file = path.rpartition("/")
        for litter in (f"__MACOSX/{path}", f"./{folder}/._{file}", f"./{folder}/.DS_Store"):
            files[litter] = b"\0\5\x16\7\xff"
    load(db, write_files(tmp_path, files))
    assert_clean(db, [(name, *box) for box in BOXES])


@pytest.mark.parametrize("layout", XML_FORMATS)
def test_xml_in_another_order_and_letter_case(db, tmp_path, layout):
    files = {
        path.replace(".xml", ".XML"): re.sub(r"</?\w+", lambda tag: tag[0].upper(), text)
        for path, text in layout(order=-1).items()
    }
    load(db, write_files(tmp_path, with_picture(files)))
    assert_clean(db)


@every_format
def test_pictures_elsewhere_or_nowhere(db, tmp_path, layout):
    folder = write_files(tmp_path / "a/set", layout())
    write_files(tmp_path / "far", {NAME: plain_picture()})
    missing = rows(db, "SELECT flaw FROM scene_read(?) WHERE image NOT NULL", str(folder))
    assert "not found" in missing[0][0]
    assert len(missing) == 1 + len(BOXES)
    load(db, folder, image_root=str(tmp_path / "far"))
    assert_clean(db)


@every_format
def test_text_that_is_not_utf8_is_named(db, tmp_path, layout):
    files = {path: text.encode("latin-1") for path, text in layout().items()}
    with fails(r"\.(json|xml|csv|txt)'.*UTF-8"):
        load(db, write_files(tmp_path, with_picture(files)))


@every_format
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_boxes_land_on_their_objects_in_every_orientation(db, tmp_path, layout, kind):
    for orientation in range(1, 9):
        stored = Image.new("L", (96, 48))
        stored.paste(255, (8, 16, 32, 24))
        exif = Image.Exif()
        exif[0x0112] = orientation
        picture = encoded(stored, kind, exif=exif, quality=100, lossless=True)
        folder = write_files(tmp_path / str(orientation), with_picture({}, picture))
        shown = ImageOps.exif_transpose(Image.open(folder / "images" / NAME)).convert("L")
        left, top, right, bottom = shown.point(lambda level: 255 * (level > 128)).getbbox()
        box = (left, top, right - left, bottom - top)
        frames = [(box, shown.size)]
        # A tool that ignores the orientation shows it by the size that it states.
        if shown.size != stored.size and layout.__name__ != "yolo":
            frames.append(((8, 16, 24, 8), stored.size))
        for drawn, size in frames:
            write_files(folder, layout([("dog", *drawn)], size))
            sql = "SELECT width, height, x, y, w, h FROM scene_read(?) WHERE x NOT NULL"
            assert rows(db, sql, str(folder)) == [pytest.approx((*shown.size, *box))]


@every_format
def test_one_name_for_two_pictures_is_never_merged(db, tmp_path, layout):
    for split, colour in (("train", "red"), ("valid", "blue")):
        write_files(tmp_path / split, with_picture(layout(), plain_picture(colour=colour)))
    load(db, tmp_path / "train", split="all")
    before = dump(db)
    with fails("stored with a different picture"):
        load(db, tmp_path / "valid", split="all")
    assert dump(db) == before

    db.execute("DELETE FROM scene_origin")
    load(db, tmp_path)
    found = "SELECT split, data FROM scene_image JOIN scene_pixels ON image_id = id ORDER BY 1"
    assert rows(db, found) == [
        ("train", plain_picture(colour="red")),
        ("val", plain_picture(colour="blue")),
    ]
    assert rows(db, "SELECT count(*) FROM scene_region GROUP BY image_id") == [(2,), (2,)]


def test_two_foreign_paths_that_end_in_one_picture(db, tmp_path):
    images = [{"id": n, "file_name": f"C:\\{n}\\a.png"} for n in (1, 2)]
    with fails("two images that lead to the picture 'a.png'"):
        load(db, write_files(tmp_path, {"c.json": {"images": images}, "a.png": plain_picture()}))


def test_a_folder_with_several_formats(db, tmp_path):
    write_files(tmp_path, with_picture({**coco(), **voc()}))
    with fails(r"several formats: coco \(instances.json\), voc \(Annotations/"):
        load(db, tmp_path)
    load(db, tmp_path, format="voc")
    assert_clean(db)


@every_format
def test_damage_is_read_or_refused_with_the_files_name(db, tmp_path, layout):
    rng = random.Random(1)
    path, text = next(iter(layout().items()))
    pieces = re.findall(r"\w+|\W", text)
    odd = ["", "-1", "1e99", "null", "[]", "{}", '"', "<", ",", "\n", "0", "999999999", "../"]
    write_files(tmp_path, with_picture(layout()))
    messages = []
    for _ in range(150):
        damaged = list(pieces)
        for _ in range(rng.randint(1, 2)):
            damaged[rng.randrange(len(damaged))] = rng.choice(rng.choice([odd, pieces]))
        write_files(tmp_path, {path: "".join(damaged)})
        db.execute("BEGIN")
        try:
            load(db, tmp_path, format=layout.__name__)
        except sqlite3.DatabaseError as error:
            messages.append(str(error))
            assert objects(db) == []
        db.execute("ROLLBACK")
    assert 0 < len(messages) < 150
    assert [message for message in messages if str(tmp_path) not in message] == []


def test_a_plain_folder_has_its_subfolders_for_splits_and_tags(db, tmp_path):
    names = ["train/car/a.jpg", "train/train/a.jpg", "valid/car/red/b.PNG", "c.png"]
    load(db, write_files(tmp_path, {**dict.fromkeys(names, plain_picture()), "README.txt": "Hi"}))
    assert rows(db, "SELECT image, split, label FROM scene_objects ORDER BY 1, 3") == [
        ("train/car/a.jpg", "train", "car"),
        ("train/train/a.jpg", "train", "train"),
        ("valid/car/red/b.PNG", "val", "car"),
        ("valid/car/red/b.PNG", "val", "red"),
    ]
    assert one(db, "SELECT count(*) FROM scene_pixels") == 4


def test_unknown_annotations_are_not_passed_over(db, tmp_path):
    write_files(tmp_path, {"a.png": plain_picture(), "boxes.json": {"a.png": [1, 2, 3, 4]}})
    with fails("'boxes.json' is in no known format"):
        load(db, tmp_path)
    load(db, tmp_path, format="folder")
    assert rows(db, "SELECT name FROM scene_image") == [("a.png",)]
