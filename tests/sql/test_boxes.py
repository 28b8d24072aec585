"""With a backbone, the audit finds missing, loose and empty boxes, and says what to draw."""

import json

import damage
import pytest
from browser import TICK_ALL, run_in_report
from damage import overlap
from support import QUICK, add, audit, copy_of, info, one, rows, train

KINDS = ["missing_label", "odd_box", "empty_box"]
BOX = "SELECT x, y, w, h FROM scene_region WHERE id = ?"
DETECTING = {**QUICK, "detector_epochs": 20}


def box_of(row):
    return row["x"], row["y"], row["w"], row["h"]


def finds(finding, deleted):
    return any(
        finding["image"] == image and overlap(box_of(finding), box) >= 0.5
        for image, _, box in deleted
    )


@pytest.fixture(scope="module")
def spoiled_once(seeing_once):
    db = copy_of(seeing_once)
    deleted, loose = damage.spoil_boxes(db)
    train(db, **DETECTING)
    return db, deleted, loose


@pytest.fixture
def spoiled(spoiled_once):
    return copy_of(spoiled_once[0]), *spoiled_once[1:]


@pytest.fixture
def judged(spoiled):
    return spoiled[0]


def lose_all_boxes(db, image):
    lost = rows(db, "SELECT image, label, x, y, w, h FROM scene_objects WHERE image_id = ?", image)
    rows(db, "DELETE FROM scene_region WHERE image_id = ?", image)
    return [(name, label, box) for name, label, *box in lost]


def missing_in(db, image):
    return audit(db, where=f"image_id = {image}", kinds="missing_label", min_score=0.3)


def test_deleted_boxes_are_found_with_their_box_and_label(spoiled):
    db, deleted, _ = spoiled
    found = audit(db, kinds="missing_label")
    hits = [finding for finding in found if finds(finding, deleted)]
    assert len(hits) >= max(0.6 * len(deleted), 0.85 * len(found))
    named = [hit for hit in hits if finds(hit, [d for d in deleted if d[1] == hit["suggestion"]])]
    assert len(named) >= 0.8 * len(hits)


def test_loose_boxes_are_found_and_mended(spoiled):
    db, _, loose = spoiled
    found = audit(db, kinds="odd_box")
    hits = [finding for finding in found if finding["region_id"] in loose]
    assert len(hits) >= max(0.6 * len(loose), 0.85 * len(found))
    assert sum(overlap(box_of(hit), loose[hit["region_id"]]) for hit in hits) >= 0.75 * len(hits)


def test_scores_add_up_to_the_faults_that_there_are(spoiled):
    db, deleted, loose = spoiled
    for kind, faults in (("missing_label", deleted), ("odd_box", loose)):
        total = sum(finding["score"] for finding in audit(db, kinds=kind, min_score=0))
        assert total == pytest.approx(len(faults), rel=0.4)


def test_boxes_around_nothing_are_the_emptiest(judged):
    added = set()
    for image, name in rows(judged, "SELECT id, name FROM scene_image WHERE id <= 12"):
        others = rows(judged, "SELECT x, y, w, h FROM scene_region WHERE image_id = ?", image)
        free = [x for x in range(160) if not any(overlap((x, 80, 30, 30), box) for box in others)]
        if free:
            add(judged, image=name, x=free[0], y=80, w=30, h=30, label="kite")
            added.add(one(judged, "SELECT max(id) FROM scene_region"))
    ranked = [finding["region_id"] for finding in audit(judged, kinds="empty_box", min_score=0)]
    assert len(added.intersection(ranked[: len(added)])) >= 0.7 * len(added) > 5


def test_an_image_without_boxes_is_searched_unless_its_split_is_unlabelled(judged):
    lost = lose_all_boxes(judged, 3)
    assert sum(finds(finding, lost) for finding in missing_in(judged, 3)) >= len(lost) / 2
    judged.execute("UPDATE scene_image SET split = 'test' WHERE id = 3")
    assert missing_in(judged, 3) == []


@pytest.mark.parametrize(
    "excuse",
    [
        "UPDATE scene_image SET attributes = json_object('neg_category_ids', json_array(:number))",
        """UPDATE scene_image
           SET attributes = json_object('not_exhaustive_category_ids', json_array(:number))""",
        "INSERT INTO scene_import(image, label, score) VALUES (:image, :suggestion, 0)",
        """INSERT INTO scene_import(image, label, x, y, w, h, crowd)
           VALUES (:image, :suggestion, :x - 30, :y - 30, :w + 60, :h + 60, 1)""",
    ],
)
def test_what_the_data_set_excuses_is_not_missing(judged, excuse):
    first = audit(judged, kinds="missing_label")[0]
    number = one(judged, "SELECT number FROM scene_label WHERE name = ?", first["suggestion"])
    judged.execute(excuse, {**first, "number": number})
    later = missing_in(judged, first["image_id"])
    assert not any(overlap(box_of(finding), box_of(first)) > 0.5 for finding in later)


def test_a_stored_critique_equals_a_fresh_one(judged):
    stored = audit(judged, kinds=KINDS, min_score=0.2)
    # The model has no critique of an image with this claim, and is deaf to so weak a one.
    judged.execute("""INSERT INTO scene_import(image, x, y, w, h, label, score)
        SELECT name, 0, 0, 1, 1, 'kite', 1e-6 FROM scene_image""")
    judged.execute("DELETE FROM scene_embedding")
    assert audit(judged, kinds=KINDS, min_score=0.2) == stored != []


def test_proposals_are_the_detectors_and_read_no_region(judged):
    sql = "SELECT image, label, x, y, w, h FROM scene_proposals('m', ?) WHERE score > 0.5"
    truths = {}
    for image, label, *box in rows(judged, "SELECT image, label, x, y, w, h FROM scene_objects"):
        truths.setdefault((image, label), []).append(box)
    found = rows(judged, sql, '{"split":"val"}')
    hits = sum(
        any(overlap(box, truth) >= 0.5 for truth in truths.get((image, label), ()))
        for image, label, *box in found
    )
    assert hits >= 0.7 * one(judged, "SELECT count(*) FROM scene_objects WHERE split = 'val'")
    assert hits >= 0.8 * len(found)
    judged.execute("DELETE FROM scene_region")
    assert rows(judged, sql, '{"split":"val"}') == found
    assert rows(judged, sql, '{"split":"val","context":false}') != found


def test_the_report_draws_the_boxes_and_its_sql_applies_them(spoiled, tmp_path):
    db, _, _ = spoiled
    found = audit(db, kinds=["missing_label", "odd_box"])
    body = """return [all(".suggested").length, all(".together").length];"""
    drawn, together = run_in_report(tmp_path, db, body)
    assert drawn == 2 * len(found)
    places = [(finding["kind"], finding["image"]) for finding in audit(db) if finding["image"]]
    assert together == len({place for place in places if places.count(place) > 1}) > 0
    script = run_in_report(tmp_path, db, TICK_ALL % "accept")
    db.executescript(script)
    applied = rows(db, "SELECT * FROM scene_objects")
    for finding in found:
        sql = "SELECT x, y, w, h FROM scene_region WHERE image_id = ?"
        boxes = rows(db, sql, finding["image_id"])
        assert max(overlap(box, box_of(finding)) for box in boxes) >= 0.5
        if finding["kind"] == "odd_box":
            assert rows(db, BOX, finding["region_id"])[0] == pytest.approx(box_of(finding))
    db.executescript(script)
    assert rows(db, "SELECT * FROM scene_objects") == applied


def test_one_class_gets_a_real_audit_and_a_detector_is_one_more_witness(seeing):
    seeing.execute("UPDATE scene_annotation SET label_id = (SELECT min(id) FROM scene_label)")
    seeing.execute("""INSERT INTO scene_import(image, x, y, w, h, label, score)
        SELECT image, x, y, w, h, label, 0.9 FROM scene_objects""")
    deleted, loose = damage.spoil_boxes(seeing)
    # So brief that its own detector could not do it.
    train(seeing, **{**QUICK, "detector_epochs": 1})
    missing = audit(seeing, kinds="missing_label")
    assert sum(finds(finding, deleted) for finding in missing) >= 0.8 * max(
        len(deleted), len(missing)
    )
    assert all(finding["region_id"] for finding in missing)
    odd = {finding["region_id"] for finding in audit(seeing, kinds="odd_box")}
    assert len(odd & loose.keys()) >= 0.8 * max(len(loose), len(odd))


def test_the_same_model_at_any_thread_count(seeing):
    options = {**QUICK, "detector_epochs": 15, "split": "val"}
    assert train(seeing, threads=1, **options) == train(seeing, threads=3, **options)
    assert "box_faults" in info(seeing)


def test_without_a_backbone_it_says_what_it_did_not_look_for(trained, judged):
    assert "did not look for missing, loose or empty boxes" in info(trained)["boxes_not_checked"]
    assert "did not look for missing" in one(trained, "SELECT scene_report('m')")
    assert "boxes_not_checked" not in json.dumps(info(judged))
