"""Any edits, written into any format, are what a new import finds."""

import random

import pytest
from patching import (
    LABELS,
    LAYOUTS,
    carry_out,
    coco,
    flat_coco,
    folders,
    imported,
    patch,
    problems,
    substance,
)
from support import add, conflicts, connect, load, rows, write_files

NEW_LABELS = ["fox", "a & <b>", 'say "no", it\'s; 5', "true"]


def any_box(draw):
    return draw.randrange(150), draw.randrange(60), draw.randrange(10, 50), draw.randrange(10, 40)


def any_images(draw):
    return {
        (split, stem): [(draw.choice(LABELS), *any_box(draw)) for _ in range(draw.randrange(5))]
        for split in ("train", "val")
        for stem in "abcdef"
    }


def edit_at_random(db, draw, layout):
    def pick(sql):
        return draw.choice(rows(db, sql) or [(None,)])[0]

    label = draw.choice(LABELS + NEW_LABELS)
    annotation = pick("SELECT annotation_id FROM scene_annotation")
    region = pick("SELECT id FROM scene_region")
    # Each split keeps a picture, since an empty folder may just not be mounted.
    image = pick(
        """SELECT id FROM scene_image WHERE id NOT IN (SELECT min(id) FROM scene_image
            GROUP BY split)"""
    )
    choice = draw.randrange(10)
    if choice < 3:
        rows(db, "INSERT OR IGNORE INTO scene_label(name) VALUES (?)", label)
        relabel = """UPDATE scene_annotation SET label_id = (SELECT id FROM scene_label
            WHERE name = ?)
            WHERE annotation_id = ?"""
        rows(db, relabel, label, annotation)
    elif choice == 3:
        rows(
            db,
            "UPDATE scene_region SET (x, y, w, h) = (?, ?, ?, ?) WHERE id = ?",
            *any_box(draw),
            region,
        )
    elif choice == 4:
        rows(db, "DELETE FROM scene_region WHERE id = ?", region)
    elif choice == 5 and layout is not folders:
        add(
            db,
            image=pick("SELECT name FROM scene_image"),
            label=label,
            **dict(zip("xywh", any_box(draw), strict=True)),
        )
    elif choice == 6:
        rows(db, "DELETE FROM scene_image WHERE id = ?", image)
    elif choice == 7 and layout not in (coco, flat_coco):
        rows(
            db,
            "UPDATE scene_image SET split = iif(split = 'val', 'train', 'val') WHERE id = ?",
            image,
        )
    elif choice == 8:
        rows(
            db,
            "UPDATE OR IGNORE scene_label SET name = ? WHERE id = ?",
            label,
            pick("SELECT id FROM scene_label"),
        )
    elif choice == 9:
        rows(db, "UPDATE scene_region SET x = x + 2 WHERE id = ?", region)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("seed", range(6))
def test_the_files_come_to_say_what_the_database_says(tmp_path, layout, seed):
    draw = random.Random(seed)
    db = imported(write_files(tmp_path, layout(any_images(draw))))
    assert patch(db) == []
    for _ in range(2):
        for _ in range(15):
            edit_at_random(db, draw, layout)
        wanted = substance(db)
        assert problems(db) == []
        changes = patch(db)
        # A run is stopped anywhere, and the next finishes the job.
        carry_out(changes[: draw.randint(0, len(changes))], tmp_path)
        carry_out(patch(db), tmp_path)
        assert patch(db) == []
        assert substance(imported(tmp_path)) == wanted
        load(db, tmp_path)
        assert (substance(db), conflicts(db)) == (wanted, [])
        assert patch(db) == rows(db, "SELECT * FROM scene_pending()") == []


@pytest.mark.parametrize("layout", [layout for layout in LAYOUTS if layout is not folders])
def test_a_label_that_the_import_left_out_stays_in_the_files(tmp_path, layout):
    write_files(tmp_path, layout(any_images(random.Random(0))))
    people = [row for row in substance(imported(tmp_path)) if row[2] == "person"]
    db = connect()
    sql = "INSERT INTO scene_import SELECT * FROM scene_read(?) WHERE label IS NOT 'person'"
    rows(db, sql, str(tmp_path))
    assert patch(db) == []
    rows(db, "DELETE FROM scene_region")
    carry_out(patch(db), tmp_path)
    assert [row for row in substance(imported(tmp_path)) if row[2]] == people != []
