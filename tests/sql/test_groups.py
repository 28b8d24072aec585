"""Copies, frames of one shot, and what merely shares a backdrop."""

import random
from collections import Counter, defaultdict
from itertools import pairwise

import damage
import pytest
from PIL import Image, ImageDraw, ImageFilter
from support import QUICK, add, audit, encoded, evaluate, fails, load, one, public_data, rows, train

COPIES = ["duplicate_image", "split_leak"]


def landscape(seed, size=(240, 180)):
    """Blotches of all sizes, as a photograph has them."""
    rng = random.Random(seed)
    picture = Image.new("RGB", size, "grey")
    draw = ImageDraw.Draw(picture)
    for _ in range(size[0] * size[1] // 150):
        x, y, side = rng.uniform(0, size[0]), rng.uniform(0, size[1]), 4 + rng.expovariate(0.08)
        shape = rng.choice((draw.ellipse, draw.rectangle))
        colour = tuple(rng.randrange(20, 220) for _ in range(3))
        shape((x - side, y - side * rng.uniform(0.2, 1), x, y), colour)
    return picture.filter(ImageFilter.GaussianBlur(0.7))


def put(db, name, picture, **row):
    add(db, image=name, pixels=encoded(picture, "JPEG", quality=85), **row)


def groups(db, model=None):
    """The sets of names, of those with several."""
    members = defaultdict(set)
    for name, group in rows(db, "SELECT image, group_id FROM scene_groups(?)", model):
        members[group].add(name)
    return {frozenset(names) for names in members.values() if len(names) > 1}


def copies(db, **options):
    return audit(db, None, kinds=COPIES, **options)


def test_each_kind_of_copy_is_found_and_nothing_else(db):
    for number in range(40):
        put(db, f"{number}", landscape(number))
    for number, copier in enumerate(damage.COPIERS):
        add(
            db,
            image=f"copy {number}",
            pixels=encoded(copier(landscape(number)), "JPEG", quality=60),
        )
    pairs = {frozenset((f"{number}", f"copy {number}")) for number in range(len(damage.COPIERS))}
    assert groups(db) == pairs
    reasons = {finding["image"]: finding["reason"] for finding in copies(db)}
    assert len(reasons) == len(pairs)
    assert [reasons[f"copy {number}"] for number in (1, 4, 6, 7, 8)] == [
        "This is nearly the same picture as 1.",
        "This is a mirrored copy of 4.",
        "This is a turned copy of 6.",
        "This is a tilted copy of 7.",
        "This is a cropped copy of 8.",
    ]


def test_many_copies_are_one_finding_and_so_is_their_leak(db):
    put(db, "other", landscape(1), split="train")
    for number, copier in enumerate(damage.COPIERS[:6]):
        put(db, f"{number}", copier(landscape(0)), split=("train", "train", "val")[number % 3])
    found = {(finding["kind"], finding["image"]): finding["reason"] for finding in copies(db)}
    assert Counter(kind for kind, _ in found) == {"duplicate_image": 2, "split_leak": 1}
    assert found["duplicate_image", "1"].endswith(" 0. The same goes for 3, 4.")
    assert rows(db, "SELECT copy_of FROM scene_groups(NULL)") == [(None,)] * 2 + [(2,)] * 5
    db.execute("""INSERT INTO scene_checked(kind, image_id)
        SELECT kind, image_id FROM scene_audit(NULL)
        WHERE kind IN ('duplicate_image', 'split_leak')""")
    assert copies(db) == []
    put(db, "late", landscape(0).rotate(3), split="test")
    [leak] = copies(db)
    assert "late" in leak["image"] + leak["reason"]


def form(number):
    page = Image.new("RGB", (400, 520), "white")
    draw = ImageDraw.Draw(page)
    for line in range(12):
        draw.text((20, 30 + 40 * line), f"Question {line} of the form, to be answered", "black")
        draw.rectangle((280, 24 + 40 * line, 380, 48 + 40 * line), outline="black", width=2)
    draw.text((290, 150), str(random.Random(number).randrange(10**7, 10**8)), "black")
    return page


def test_forms_that_differ_in_one_field_are_no_duplicates(db):
    for number in range(12):
        put(db, f"{number}", form(number))
    assert copies(db) == []
    add(db, image="again", pixels=encoded(form(5), "JPEG", quality=60))
    assert [(found["image"], found["other_image_id"]) for found in copies(db)] == [("again", 6)]


@pytest.mark.parametrize("boxed", [True, False])
def test_a_shared_backdrop_makes_no_group(db, boxed):
    def staged(number):
        picture = landscape("backdrop")
        box = {"x": 10 + number % 5 * 45, "y": 10 + number // 5 * 42, "w": 34, "h": 34}
        picture.paste(landscape(number, (60, 60)).resize((34, 34)), (box["x"], box["y"]))
        return picture, box if boxed else {}

    for number in range(20):
        picture, box = staged(number)
        put(db, f"{number}", picture, label="thing", **box)
    assert (groups(db), copies(db)) == (set(), [])
    picture, box = staged(7)
    put(db, "again", picture.resize((200, 150)))
    assert groups(db) == {frozenset(("7", "again"))}


def test_on_a_backdrop_other_labels_part_lookalikes_but_not_copies(db):
    def staged(number, mark=None):
        picture = landscape("backdrop", (480, 360))
        box = {"x": 20 + number % 5 * 90, "y": 20 + number // 5 * 84, "w": 68, "h": 68}
        picture.paste(landscape(number, (68, 68)), (box["x"], box["y"]))
        if mark:
            for step, colour in enumerate(mark):
                left, top = box["x"] + 30 + 2 * step, box["y"] + 30
                ImageDraw.Draw(picture).rectangle((left, top, left + 1, top + 5), colour)
        return picture, box

    for number in range(15):
        picture, box = staged(number, ("black", "white"))
        put(db, f"{number}", picture, label="thing", split="train", **box)
    for name, (picture, box) in {
        "lookalike": staged(3, ("white", "black")),
        "copy": staged(7, ("black", "white")),
    }.items():
        add(db, image=name, pixels=encoded(picture), label="other", split="val", **box)
    assert groups(db) == {frozenset(("7", "copy"))}
    assert [found["image"] for found in copies(db)] == ["copy"]


def test_neighbouring_tiles_are_a_group_but_no_duplicates(db):
    wide = landscape(0, (330, 180))
    put(db, "left", wide.crop((0, 0, 240, 180)), split="train")
    put(db, "right", wide.crop((90, 0, 330, 180)), split="train")
    assert (groups(db), copies(db)) == ({frozenset(("left", "right"))}, [])
    db.execute("UPDATE scene_image SET split = 'val' WHERE name = 'right'")
    assert [found["reason"] for found in copies(db)] == [
        "This is in val, and is from the same shot as left in train."
    ]


@pytest.mark.parametrize(
    ("kind", "options"), [("vsim", "{}"), ("vsim", '{"max_regions":120}'), ("tagger", "{}")]
)
def test_frames_do_not_vouch_for_each_other(db, kind, options):
    # The labels are drawn at random, so only memory of the shot could get one right.
    rng = random.Random(0)
    for number in range(40):
        put(db, f"{number}", landscape(number), x=70, y=50, w=90, h=80, label=rng.choice("abcd"))
    damage.add_frames(db, 3)
    rows(db, "INSERT INTO scene_model(name, data) VALUES ('m', scene_train(?, ?))", kind, options)
    sql = (
        "SELECT count(*), count(DISTINCT ifnull(fold, -1)) FROM scene_groups('m') GROUP BY group_id"
    )
    assert rows(db, sql) == [(4, 1)] * 40
    assert evaluate(db)["accuracy" if kind == "vsim" else "presence_top_label"] < 0.5


def test_one_long_shot_is_cut_into_stretches_and_still_judged(db):
    panorama = landscape(0, (240 + 12 * 59, 180))
    draw = ImageDraw.Draw(panorama)
    things = [
        (20 + 45 * number, 40 + number % 3 * 40, ("red", "blue")[number % 2])
        for number in range(20)
    ]
    for x, y, colour in things:
        draw.rectangle((x, y, x + 24, y + 24), colour)
    for frame in range(60):
        left = 12 * frame
        put(db, f"{frame:02}", panorama.crop((left, 0, left + 240, 180)))
        for x, y, colour in things:
            if left <= x <= left + 216:
                label = "blue" if (frame, x) == (30, 470) else colour
                add(db, image=f"{frame:02}", x=x - left, y=y, w=24, h=24, label=label)
    train(db)
    assert len(groups(db, "m")) == 1
    folds = [fold for (fold,) in rows(db, "SELECT fold FROM scene_groups('m') ORDER BY image")]
    assert Counter(folds) == dict.fromkeys(range(4), 15)
    assert sum(a != b for a, b in pairwise(folds)) < 20
    [wrong] = audit(db, kinds="wrong_label")
    assert (wrong["image"], wrong["suggestion"]) == ("30", "red")


def test_every_image_has_a_row_and_a_group_takes_its_lowest_id(small):
    add(small, image="no picture")
    add(
        small,
        image="copy",
        split="train",
        pixels=one(small, "SELECT data FROM scene_pixels WHERE image_id = 4"),
    )
    train(small, split="train", **QUICK)
    found = rows(small, "SELECT image_id, group_id, copy_of, fold IS NULL FROM scene_groups('m')")
    assert len(found) == 12
    assert found[10:] == [(11, 11, None, True), (12, 4, 4, False)]


def test_without_a_model_only_pictures_can_be_checked(small):
    with fails("the name of a model"):
        audit(small, None)


def test_one_chess_board_from_a_tripod(db):
    load(db, public_data("chess"))
    assert len(audit(db, None, kinds="duplicate_image")) <= 3
