"""scene_audit finds what was planted, and little else."""

import re

import damage
import pytest
from support import QUICK, ROOT, add, audit, copy_of, fails, one, rows, train


def ids(db, kind, column="region_id", **options):
    return {finding[column] for finding in audit(db, kinds=kind, **options)}


def test_a_clean_corpus_gives_a_short_list(trained):
    assert len(audit(trained)) <= 3


def test_wrong_labels_are_found_with_a_suggestion_and_a_reason(damaged):
    db, changed = damaged
    found = audit(db, kinds="wrong_label")
    hits = [finding for finding in found if finding["region_id"] in changed]
    assert len(hits) >= 0.8 * max(len(changed), len(found))
    assert sum(hit["suggestion"] == changed[hit["region_id"]] for hit in hits) >= 0.8 * len(hits)
    assert all(hit["label"] in hit["reason"] and hit["suggestion"] in hit["reason"] for hit in hits)


def test_scores_are_probabilities_of_a_fault(damaged):
    db, changed = damaged
    every = audit(db, kinds="wrong_label", min_score=0)
    assert len(every) == one(db, "SELECT count(*) FROM scene_region")
    scores = [finding["score"] for finding in every]
    assert scores == sorted(scores, reverse=True)
    assert 0 <= scores[-1] < scores[0] <= 1
    assert sum(scores) == pytest.approx(len(changed), rel=0.4)


def test_a_stored_judgement_equals_a_fresh_one(damaged):
    db, _ = damaged
    stored = {f["region_id"]: f["score"] for f in audit(db, kinds="wrong_label", min_score=0)}
    # The model still knows each picture's fold, but has no judgement under the new name.
    db.execute("UPDATE scene_image SET name = 'moved/' || name")
    fresh = {f["region_id"]: f["score"] for f in audit(db, kinds="wrong_label", min_score=0)}
    assert fresh == pytest.approx(stored, abs=1e-4)


def test_an_edit_after_training_is_judged_as_it_now_is(damaged):
    db, changed = damaged
    worst = next(f for f in audit(db, kinds="wrong_label") if f["region_id"] in changed)
    region = worst["region_id"]
    rows(db, f"{damage.RELABEL} WHERE region_id = ?", changed[region], region)
    assert audit(db, where=f"region_id = {region}") == []


def test_boxes_alone_show_wrong_labels(damaged):
    db, changed = damaged
    db.execute("DELETE FROM scene_pixels")
    train(db)
    ranked = [finding["region_id"] for finding in audit(db, kinds="wrong_label", min_score=0)]
    assert len(set(ranked[: len(changed)]) & set(changed)) >= 0.7 * len(changed)


def test_tags_alone_show_wrong_and_missing_tags(db):
    for image in range(600):
        for label in "abcd":
            if (image, label) != (7, "a"):
                add(db, image=f"{image}", label=f"{label}{image % 3}")
    add(db, image="4", label="a0")
    train(db)
    found = {(f["kind"], f["image"], f["label"] or f["suggestion"]) for f in audit(db)}
    assert found == {("wrong_label", "4", "a0"), ("missing_label", "7", "a1")}


@pytest.mark.parametrize(
    ("kind", "column", "plant", "least_recall"),
    [
        ("duplicate_box", "region_id", damage.repeat_boxes, 1),
        ("odd_box", "region_id", damage.distort_boxes, 0.9),
        ("bad_picture", "image_id", damage.spoil_pictures, 1),
        ("duplicate_image", "image_id", damage.copy_pictures, 0.8),
        ("split_leak", "image_id", lambda db, count: damage.copy_pictures(db, count, "test"), 0.8),
    ],
)
def test_planted_faults(trained, kind, column, plant, least_recall):
    planted = plant(trained, 24)
    found = ids(trained, kind, column)
    assert found <= planted
    assert len(found) >= least_recall * len(planted)


def test_flat_boxes_boxes_outside_and_broken_pictures(trained):
    trained.execute("UPDATE scene_region SET w = 0 WHERE id = 1")
    trained.execute("UPDATE scene_region SET x = 5000 WHERE id = 2")
    assert ids(trained, "odd_box") == {1, 2}
    trained.execute("UPDATE scene_pixels SET data = substr(data, 1, 300) WHERE image_id = 3")
    [broken] = audit(trained, kinds="bad_picture")
    assert (broken["image_id"], broken["score"]) == (3, 1)
    assert "cannot be decoded" in broken["reason"]


def test_aliases_by_spelling_and_by_looks(trained):
    damage.give_alias(trained, "car", "Car")
    damage.give_alias(trained, "fish", "trout")
    train(trained)
    found = {(f["label"], f["suggestion"]) for f in audit(trained, kinds="label_alias")}
    assert found == {("Car", "car"), ("trout", "fish")}


def test_confident_detections_dispute_the_given_boxes(trained):
    trained.execute(
        "INSERT INTO scene_import(image, x, y, w, h, label, score) "
        "SELECT image, x, y, w, h, label, 0.99 FROM scene_objects WHERE split = 'val'"
    )
    assert audit(trained, split="val", kinds=["missing_label", "odd_box"]) == []
    sql = "SELECT region_id FROM scene_objects WHERE split = 'val' AND score IS NULL AND label = ?"
    lost, shifted = (rows(trained, sql, label)[0][0] for label in ("barn", "kite"))
    rows(trained, "DELETE FROM scene_region WHERE id = ?", lost)
    rows(trained, "UPDATE scene_region SET y = y + 0.6 * h WHERE id = ?", shifted)
    [missing] = audit(trained, split="val", kinds="missing_label")
    assert missing["suggestion"] == "barn"
    assert ids(trained, "odd_box", split="val") == {shifted}


def test_a_checked_finding_stays_off_later_lists(damaged):
    db, _ = damaged
    first, *rest = audit(db)
    db.execute(
        "INSERT INTO scene_checked SELECT kind, image_id, region_id, label, suggestion "
        "FROM scene_audit('m') LIMIT 1"
    )
    assert audit(db) == rest
    train(db, seed=1, **QUICK)
    assert first["region_id"] not in ids(db, "wrong_label", min_score=0)


def test_conditions_and_threads_change_no_finding(damaged):
    db, _ = damaged
    damage.copy_pictures(db, 6)
    every = audit(db, threads=1)
    assert audit(copy_of(db), threads=8) == every
    for column in ("kind", "image_id", "region_id"):
        for value in {finding[column] for finding in every[:10]} - {None}:
            wanted = [finding for finding in every if finding[column] == value]
            assert audit(db, where=f"{column} = {value!r}") == wanted


def test_a_small_corpus_gets_a_message_and_no_list(small):
    train(small, **QUICK)
    with fails("too small to judge"):
        audit(small)
    planted = damage.repeat_boxes(small, 2)
    assert ids(small, "duplicate_box") == planted


@pytest.mark.parametrize(
    ("options", "cause"), [({"kinds": "typo"}, "wrong_label"), ({"min_score": 2}, "min_score")]
)
def test_wrong_options(trained, options, cause):
    with fails(cause):
        audit(trained, **options)


def test_the_manuals_sql_accepts_suggestions_and_marks_findings(damaged):
    db, changed = damaged
    _, accept, mark = re.findall("```sql(.*?)```", (ROOT / "docs/audit.md").read_text(), re.DOTALL)
    db.executescript(accept)
    mended = changed.items() & set(rows(db, damage.GIVEN))
    assert len(mended) >= 0.8 * one(db, "SELECT count(*) FROM accepted") > 0
    damage.repeat_boxes(db, 1)
    image = audit(db, kinds="duplicate_box")[0]["image_id"]
    db.executescript(mark.replace("= 12", f"= {image}"))
    assert audit(db, where=f"image_id = {image}") == []


def test_splits_that_name_one_class_differently(trained):
    trained.execute("INSERT INTO scene_label(name) VALUES ('lamb')")
    trained.execute("UPDATE scene_image SET split = 'val' WHERE id % 4 = 0")
    val = "image_id IN (SELECT id FROM scene_image WHERE split = 'val')"
    rows(trained, f"{damage.RELABEL} WHERE label_id = {damage.LABEL_ID} AND {val}", "lamb", "sheep")
    train(trained)
    [found] = audit(trained, kinds="label_alias")
    assert (found["label"], found["suggestion"]) == ("lamb", "sheep")
    assert "never in the same split" in found["reason"]


def test_outlines_decide_whether_a_box_is_repeated(trained):
    box = {"x": 10, "y": 10, "w": 40, "h": 40, "label": "kite"}
    upper, lower = "[[10,10,50,10,10,50]]", "[[50,50,50,10,10,50]]"
    for image, second in (("apart", lower), ("same", upper)):
        for polygon in (upper, second):
            add(trained, image=image, width=100, height=100, polygon=polygon, **box)
    assert ids(trained, "duplicate_box", "image") == {"same"}


def test_small_boxes_in_company_are_no_fault(trained):
    for image, count in (("alone", 1), ("heap", 7)):
        for place in range(count):
            add(
                trained,
                image=image,
                width=256,
                height=256,
                x=20 * place + 9,
                y=200,
                w=3,
                h=3,
                label="car",
            )
    assert ids(trained, "odd_box", "image") == {"alone"}


def test_labels_that_are_swapped_for_one_other_lead_the_list(trained):
    changed = damage.swap_labels(trained, [("car", "boat"), ("sheep", "fish")], 0.1)
    train(trained)
    ranked = [finding["region_id"] for finding in audit(trained, kinds="wrong_label", min_score=0)]
    assert len(set(ranked[: len(changed)]) & changed.keys()) >= 0.9 * len(changed)


def test_reasons_are_sentences(damaged):
    db, _ = damaged
    for plant in (
        damage.repeat_boxes,
        damage.distort_boxes,
        damage.spoil_pictures,
        damage.copy_pictures,
    ):
        plant(db, 3)
    found = audit(db)
    assert len({finding["kind"] for finding in found}) >= 4
    assert all(re.fullmatch(r"Th.+\.", finding["reason"]) for finding in found)
