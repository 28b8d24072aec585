import struct
import zlib

import pytest
from PIL import Image, ImageOps
from support import (
    add,
    encoded,
    flaws,
    load,
    objects,
    one,
    plain_picture,
    posterior,
    rows,
    shell,
    write_files,
)

ROW = "0 0.5 0.5 0.2 0.4"
NOISE = Image.effect_noise((100, 50), 60).convert("RGB")


def oversized_png():
    header = b"IHDR" + struct.pack(">IIBBBBB", 60000, 60000, 8, 2, 0, 0, 0)
    whole = plain_picture()
    return whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:]


BROKEN = {
    "Premature end": encoded(NOISE, "JPEG")[:1500],
    "read beyond end": encoded(NOISE)[:1500],
    "cut off": encoded(NOISE, "BMP")[:1500],
    "not a JPEG, PNG": b"<html>Not found</html>",
    "the limit is": oversized_png(),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_picture_is_recorded_and_its_objects_come(db, tmp_path, cause):
    load(db, write_files(tmp_path, {"a.jpg": BROKEN[cause], "a.txt": ROW}))
    assert cause in flaws(db)
    assert (len(objects(db)), one(db, "SELECT count(*) FROM scene_pixels")) == (1, 0)


def test_decoders_say_nothing_on_stderr(tmp_path):
    files = {f"{number}.jpg": data for number, data in enumerate(BROKEN.values())}
    for kind in ("TIFF", "GIF", "WEBP"):
        files[f"{kind}.jpg"] = encoded(NOISE, kind)[:700]
    write_files(tmp_path, {**files, "0.txt": ROW})
    result = shell(":memory:", f"SELECT count(pixels) FROM scene_read('{tmp_path}')")
    assert (result.stdout, result.stderr) == ("0\n", "")


def last_posterior(db, name):
    return {
        label: values[0] for (_, label), values in posterior(db, where=f"image = '{name}'").items()
    }


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("RGB", "BMP"),
        ("RGB", "TIFF"),
        ("RGBA", "PNG"),
        ("P", "GIF"),
        ("RGB", "WEBP"),
        ("CMYK", "JPEG"),
    ],
)
def test_every_format_shows_the_model_the_same_picture(trained, drawn_folder, mode, kind):
    picture = Image.open(drawn_folder / "images/val/0004.jpg").convert(mode)
    add(
        trained,
        image="again",
        pixels=encoded(picture, kind, **({"quality": 98} if kind in ("JPEG", "WEBP") else {})),
    )
    trained.execute(
        "INSERT INTO scene_import(image, x, y, w, h) "
        "SELECT 'again', x, y, w, h FROM scene_objects WHERE image = 'val/0004.jpg'"
    )
    best = "SELECT label FROM scene_posterior('m') WHERE rank = 1 AND image = ?"
    assert rows(trained, best, "again") == rows(trained, best, "val/0004.jpg")


def test_sixteen_bits_are_scaled_and_not_clipped(trained, drawn_folder):
    grey = Image.open(drawn_folder / "images/val/0004.jpg").convert("L")
    deep = Image.frombytes("I;16", grey.size, bytes(v for v in grey.tobytes() for _ in range(2)))
    for name, picture in (("eight", grey), ("sixteen", deep)):
        add(trained, image=name, pixels=encoded(picture), x=0, y=0, w=90, h=90)
    assert last_posterior(trained, "sixteen") == last_posterior(trained, "eight")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_land_on_their_objects_under_exif(db, tmp_path, orientation):
    stored = Image.new("L", (96, 48))
    stored.paste(255, (8, 16, 32, 24))
    exif = Image.Exif()
    exif[0x0112] = orientation
    write_files(tmp_path, {"a.jpg": encoded(stored, "JPEG", exif=exif, quality=100)})
    shown = ImageOps.exif_transpose(Image.open(tmp_path / "a.jpg"))
    left, top, right, bottom = shown.point(lambda level: 255 * (level > 128)).getbbox()
    displayed = [left, top, right - left, bottom - top]
    # Where the stated size fits only the stored frame, the box is in that frame.
    box = [8, 16, 24, 8] if shown.size != stored.size else displayed
    coco = {
        "images": [{"id": 1, "file_name": "a.jpg", "width": 96, "height": 48}],
        "annotations": [{"image_id": 1, "category_id": 1, "bbox": box}],
    }
    load(db, write_files(tmp_path, {"c.json": coco}))
    assert rows(db, "SELECT width, height FROM scene_image") == [shown.size]
    assert objects(db) == [("a.jpg", "1", *displayed)]


def test_masks_become_connected_pieces(db, tmp_path):
    mask = Image.new("RGB", (100, 50))
    for box in ((0, 0, 10, 10), (30, 20, 50, 25), (90, 40, 92, 42)):
        mask.paste((128, 0, 0), box)
    names = "# label:color_rgb:parts:actions\nbackground:0,0,0::\ncow:128,0,0::\n"
    files = {
        "labelmap.txt": names,
        "masks/a.png": encoded(mask.quantize()),
        "images/a.jpg": plain_picture(),
    }
    load(db, write_files(tmp_path, files))
    assert objects(db) == [("a.jpg", "cow", 0, 0, 10, 10), ("a.jpg", "cow", 30, 20, 20, 5)]
    assert "specks" in flaws(db)


def test_masks_as_people_save_them(db, tmp_path):
    mask = Image.new("RGB", (100, 50))
    mask.paste((128, 0, 0), (0, 0, 10, 10))
    files = {
        "LabelMap.txt": "\ufeff\r\nVoid:0,0,0::\r\n\r\n bœuf gras :128, 0,\t0::\r\n",
        "Masks/é 1.PNG": encoded(mask),
        "Masks/._é 1.PNG": b"\0\5",
        "Images/é 1.JPG": plain_picture(),
        "__MACOSX/LabelMap.txt": b"\0\5",
    }
    load(db, write_files(tmp_path, files))
    assert (objects(db), flaws(db)) == ([("é 1.JPG", "bœuf gras", 0, 0, 10, 10)], "")
