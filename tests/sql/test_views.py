"""Crops, drawings, proposals and similar images."""

import io

import pytest
from drawn_corpus import SCENES
from PIL import Image
from support import add, encoded, fails, one, rows


def picture_of(db, call):
    return Image.open(io.BytesIO(one(db, f"SELECT {call}")))


@pytest.fixture
def flag(db):
    picture = Image.new("RGB", (100, 50), "blue")
    picture.paste("red", (20, 10, 60, 30))
    add(db, image="flag", pixels=encoded(picture), x=20, y=10, w=40, h=20, label="red")
    return db


def test_a_crop_is_exactly_the_box(flag):
    assert picture_of(flag, "scene_crop(1)").getcolors() == [(800, (255, 0, 0))]
    assert picture_of(flag, """scene_crop(1, '{"margin":0.25}')""").size == (60, 30)
    small = picture_of(flag, """scene_crop(1, '{"size":10,"format":"jpeg"}')""")
    assert (small.size, small.format) == ((10, 5), "JPEG")


def test_a_drawing_has_the_box_on_the_picture(flag):
    drawn = picture_of(flag, "scene_draw(1)")
    assert drawn.size == (100, 50)
    assert (drawn.getpixel((90, 45)), drawn.getpixel((40, 22))) == ((0, 0, 255), (255, 0, 0))
    assert drawn.getpixel((40, 29)) not in ((0, 0, 255), (255, 0, 0))


def test_without_a_picture_or_a_row(flag):
    flag.execute("DELETE FROM scene_pixels")
    assert rows(flag, "SELECT scene_crop(1), scene_crop(NULL)") == [(None, None)]
    assert len(picture_of(flag, "scene_draw(1)").getcolors(9999)) > 1
    for call, cause in (("scene_crop(9)", "no region"), ("scene_draw(9)", "no image")):
        with fails(cause):
            one(flag, f"SELECT {call}")


def test_proposals_find_the_objects_of_bare_images(trained):
    trained.execute("CREATE TEMP TABLE truth AS SELECT * FROM scene_objects WHERE split = 'val'")
    trained.execute("DELETE FROM scene_region")
    trained.execute(
        """CREATE TEMP TABLE p AS SELECT * FROM scene_proposals('m', '{"split":"val"}')"""
    )
    found = (
        "SELECT avg(EXISTS (SELECT 1 FROM p WHERE p.image_id = t.image_id AND {} "
        "AND scene_iou(p.x, p.y, p.w, p.h, t.x, t.y, t.w, t.h) >= 0.5)) FROM truth AS t"
    )
    assert one(trained, found.format("1")) > 0.85
    assert one(trained, found.format("p.label = t.label AND p.rank <= 8")) > 0.5


def test_similar_images_show_the_same_kind_of_scene(trained):
    scene_of = {label: name for name, (telling, _) in SCENES.items() for label in telling}
    labels = rows(trained, "SELECT image_id, label FROM scene_objects")
    scenes = {image: scene_of[label] for image, label in labels if label in scene_of}
    pairs = rows(trained, "SELECT image_id, similar_image_id FROM scene_similar('m')")
    assert len(pairs) == 250 * 5
    assert all(a != b for a, b in pairs)
    assert sum(scenes[a] == scenes[b] for a, b in pairs) > 0.95 * len(pairs)
