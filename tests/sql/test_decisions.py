"""Keeping findings, deciding about them, and taking that back."""

import pytest
from patching import imported, substance, yolo
from support import add, audit, fails, one, rows, write_files

IMAGES = {
    ("train", "a"): [("cat", 10, 10, 20, 20), ("dog", 50, 10, 40, 30)],
    ("val", "b"): [("dog", 0, 0, 50, 50)],
}
BOX = {"x": 100.4, "y": 49.6, "w": 20, "h": 20}
RELABEL = {
    "kind": "wrong_label",
    "image_id": 1,
    "region_id": 1,
    "label": "cat",
    "suggestion": "dog",
    "action": "relabel",
}
MOVE = {
    "kind": "odd_box",
    "image_id": 1,
    "region_id": 1,
    "label": "cat",
    "action": "move_box",
    **BOX,
}
ADD = {"kind": "missing_label", "image_id": 1, "suggestion": "cat", "action": "add_box", **BOX}
DELETE = {
    "kind": "empty_box",
    "image_id": 1,
    "region_id": 2,
    "label": "dog",
    "action": "delete_box",
}
MERGE = {"kind": "label_alias", "label": "cat", "suggestion": "dog", "action": "merge_label"}
COPY = {
    "kind": "split_leak",
    "image_id": 2,
    "other_image_id": 1,
    "action": "delete_image",
    "more_image_ids": "[]",
}


@pytest.fixture
def db(tmp_path):
    return imported(write_files(tmp_path, yolo(IMAGES)))


def keep(db, *findings):
    for row in ({"kind": "run"}, *findings):
        rows(
            db,
            f"INSERT INTO scene_keep({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
            *row.values(),
        )


def decide(db, finding, decision="accept", label=None):
    sql = "INSERT INTO scene_decide(finding_id, decision, label) VALUES (?, ?, ?)"
    rows(db, sql, finding, decision, label)
    return one(db, "SELECT max(id) FROM scene_decision")


def take_back(db, decision):
    rows(db, "INSERT INTO scene_take_back VALUES (?)", decision)


def waiting(db):
    return [finding for (finding,) in rows(db, "SELECT id FROM scene_open_finding ORDER BY id")]


def boxes(db):
    return rows(db, "SELECT label, round(x), round(y) FROM scene_objects ORDER BY region_id")


@pytest.mark.parametrize(
    ("finding", "expected"),
    [
        (RELABEL, [("dog", 10, 10), ("dog", 50, 10), ("dog", 0, 0)]),
        (MOVE, [("cat", 100, 50), ("dog", 50, 10), ("dog", 0, 0)]),
        (ADD, [("cat", 10, 10), ("dog", 50, 10), ("dog", 0, 0), ("cat", 100, 50)]),
        (DELETE, [("cat", 10, 10), ("dog", 0, 0)]),
        (MERGE, [("dog", 10, 10), ("dog", 50, 10), ("dog", 0, 0)]),
        (COPY, [("cat", 10, 10), ("dog", 50, 10)]),
    ],
)
def test_each_remedy_is_made_and_can_be_taken_back(db, finding, expected):
    db.execute("PRAGMA trusted_schema = OFF")
    before = substance(db)
    keep(db, finding)
    for decision in ("accept", "dismiss"):
        made = decide(db, 1, decision)
        assert (boxes(db) == expected, waiting(db)) == (decision == "accept", [])
        with fails("has been decided"):
            decide(db, 1)
        take_back(db, made)
        assert (substance(db), waiting(db)) == (before, [1])
        assert (
            rows(db, "SELECT * FROM scene_checked")
            == rows(db, "SELECT * FROM scene_pending()")
            == []
        )


def test_an_edit_overtakes_only_the_findings_that_it_answers(db):
    keep(db, RELABEL, MOVE, ADD, COPY, {**COPY, "image_id": 1, "other_image_id": 2})
    rows(db, "UPDATE scene_region SET x = 0 WHERE id = 1")
    add(db, image="train/a.png", label="dog", **BOX)
    assert waiting(db) == [1, 4, 5]
    decide(db, 4)
    decide(db, 1, label="fox")
    assert (waiting(db), boxes(db)[0]) == ([], ("fox", 0, 10))


def test_a_later_run_knows_what_is_new_and_what_waits_for_rework(db):
    keep(db, RELABEL, ADD, DELETE, MERGE)
    decide(db, 3, "rework")
    keep(db, {**RELABEL, "suggestion": "person"}, {**ADD, "x": 102}, {**ADD, "x": 150})
    assert rows(db, "SELECT id, is_new, decision FROM scene_open_finding ORDER BY id") == [
        (1, 0, None),
        (2, 0, None),
        (3, 0, "rework"),
        (5, 1, None),
    ]


def test_nobody_overwrites_a_change_that_they_have_not_seen(db):
    move = """INSERT INTO scene_change(action, image_id, region_id, x, y, w, h, seen)
        VALUES ('move_box', 1, 1, ?, 0, 9, 9, ?)"""
    rows(db, move, 1, 0)
    with fails("changed elsewhere"):
        rows(db, move, 2, 0)
    rows(db, move, 3, one(db, "SELECT max(id) FROM scene_edit"))
    with fails("changed again since"):
        take_back(db, 1)
    take_back(db, 2)
    take_back(db, 1)
    assert boxes(db)[0] == ("cat", 10, 10)


def test_the_audits_findings_are_kept_and_no_decided_one_returns(damaged):
    db, _ = damaged
    found = audit(db)
    rows(db, "INSERT INTO scene_keep SELECT * FROM scene_review('m')")
    assert len(waiting(db)) == len(found) > 10
    first, second = rows(
        db, "SELECT id, region_id FROM scene_finding WHERE action = 'relabel' LIMIT 2"
    )
    decide(db, first[0], "dismiss")
    decide(db, second[0], label=one(db, "SELECT name FROM scene_label WHERE id = 1"))
    assert not {first[1], second[1]} & {row["region_id"] for row in audit(db, kinds="wrong_label")}
    # A scene is named by labels that its images have, and an example has its label.
    named = """SELECT avg(EXISTS (SELECT 1 FROM scene_objects AS o
        WHERE o.image_id = s.image_id AND instr(scene, label))) FROM scene_image_scene AS s"""
    assert one(db, named) > 0.95
    typical = rows(db, "SELECT region_id FROM scene_example")
    assert len(typical) > 20
    assert not {region for (region,) in typical} & set(damaged[1])
