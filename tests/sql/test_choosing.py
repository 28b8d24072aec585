"""New splits, and the pictures to label next."""

import io
import json
import random

from PIL import Image, ImageOps
from support import add, encoded, fails, load, one, public_data, rows
from tiny_network import store_backbone

SHARES = {"train": 0.8, "val": 0.1, "test": 0.1}


def deal(db, **options):
    db.execute("DROP TABLE IF EXISTS dealt")
    rows(db, "CREATE TABLE dealt AS SELECT * FROM scene_split(NULL, ?)", json.dumps(options))
    return rows(db, "SELECT split FROM dealt")


def worst_miss(db, least_uses):
    sql = """SELECT abs(avg(d.split = ?) - ?) FROM scene_objects JOIN dealt AS d USING (image_id)
        GROUP BY label HAVING count(*) >= ?"""
    return max(miss for share in SHARES.items() for (miss,) in rows(db, sql, *share, least_uses))


def divided_groups(db):
    sql = """SELECT group_id FROM dealt JOIN scene_groups(NULL) USING (image_id)
        GROUP BY 1 HAVING count(DISTINCT split) > 1"""
    return rows(db, sql)


def test_rare_labels_get_their_share_and_a_seed_gives_another_split(db):
    draw = random.Random(0)
    for image in range(400):
        for label in draw.choices(range(20), [1 / (n + 1) for n in range(20)], k=draw.randrange(6)):
            add(db, image=str(image), label=str(label), x=0, y=0, w=1, h=1)
    first = deal(db)
    assert worst_miss(db, 20) < 0.03
    assert first == deal(db) != deal(db, seed=1)
    assert abs(deal(db, val=0.5, test=0).count(("val",)) - len(first) / 2) <= 2
    with fails("leave a share for train"):
        deal(db, val=0.5, test=0.5)


def test_augmented_copies_stay_with_their_original(db, drawn_folder):
    load(db, drawn_folder)
    for image, data in rows(db, "SELECT image_id, data FROM scene_pixels WHERE image_id <= 60"):
        copy = ImageOps.mirror(Image.open(io.BytesIO(data))).point(lambda value: value * 0.9)
        add(db, image=f"copy {image}", pixels=encoded(copy, "JPEG"))
    deal(db)
    together = """SELECT sum(a.split = b.split) FROM dealt AS a JOIN dealt AS b
        ON b.image = 'copy ' || a.image_id"""
    assert (one(db, together), divided_groups(db)) == (60, [])
    assert worst_miss(db, 30) < 0.03


def test_no_group_of_chess_is_divided(db):
    load(db, public_data("chess") / "boxes.csv", pictures="link")
    deal(db)
    assert divided_groups(db) == []
    # Two games have nine tenths of the boxes, and so fit nowhere else.
    games = """SELECT split FROM dealt JOIN scene_groups(NULL) USING (image_id)
        GROUP BY group_id HAVING count(*) > 50"""
    assert rows(db, games) == [("train",), ("train",)]


def test_the_pictures_to_label_cover_what_the_labelled_ones_do_not(db, network_folder):
    draw = random.Random(0)
    for name, colour, count in (("red", 0, 9), ("green", 1, 6), ("blue", 2, 3)):
        for number in range(count):
            shade = [draw.randrange(9) + 240 * (channel == colour) for channel in range(3)]
            add(
                db,
                image=f"{name} {number}",
                pixels=encoded(Image.new("RGB", (56, 56), tuple(shade))),
            )
    add(db, image="red 0", label="thing")
    store_backbone(db, network_folder)
    chosen = rows(db, "SELECT image, rank, reason FROM scene_next('net')")
    assert {image.split()[0] for image, *_ in chosen[:2]} == {"green", "blue"}
    assert [rank for _, rank, _ in chosen] == list(range(1, 18))
    assert "red 0" not in [image for image, *_ in chosen]
