"""A model that does not know the corpus's labels says so."""

import pytest
from support import QUICK, add, audit, evaluate, fails, one, rows, train

RENAME = "UPDATE scene_label SET name = 'new ' || name"


@pytest.mark.parametrize(
    "call",
    [
        "* FROM scene_audit('m')",
        "* FROM scene_audit('m') WHERE image_id = 1",
        "* FROM scene_audit('m') WHERE kind = 'odd_box'",
        "* FROM scene_evaluate('m')",
        "scene_report('m')",
    ],
)
def test_renamed_labels_are_an_error_that_names_them(trained, call):
    trained.execute(RENAME)
    with fails(r"does not know (\d+) of the \1 given labels: 'new .* Train it again"):
        rows(trained, f"SELECT {call}")


def test_checks_that_need_no_label_still_work(trained):
    trained.execute(RENAME)
    assert audit(trained, kinds=["duplicate_box", "bad_picture"]) == []
    assert len(audit(trained, kinds="unknown_label")) == one(
        trained, "SELECT count(*) FROM scene_label"
    )


def test_a_few_unknown_labels_are_listed(trained):
    trained.execute(f"{RENAME} WHERE name = 'kite'")
    add(trained, image="train/0000.jpg", x=1, y=1, w=50, h=50, label="herd", crowd=1)
    uses = one(trained, "SELECT count(*) FROM scene_objects WHERE label = 'new kite'")
    [finding] = audit(trained, where="kind = 'unknown_label'")
    assert (finding["label"], finding["image_id"]) == ("new kite", None)
    assert f"({uses})" in finding["reason"]
    assert '"kind":"unknown_label"' in one(trained, "SELECT scene_report('m')")
    sql = "SELECT label, value FROM scene_evaluate('m') WHERE metric = 'unknown_label'"
    assert rows(trained, sql) == [("new kite", uses)]


def test_one_image_with_only_new_labels_is_no_error(trained):
    add(trained, image="new", split="new", width=99, height=99, x=1, y=1, w=9, h=9, label="yak")
    assert [finding["label"] for finding in audit(trained, split="new")] == ["yak"]
    assert evaluate(trained, split="new")["unknown_label_regions"] == 1


def test_known_images_among_many_unknown_are_no_error(trained):
    trained.execute(
        "INSERT INTO scene_import(image, label) SELECT 'more ' || id, 'yak' FROM scene_region "
        "UNION ALL SELECT 'more ' || id, 'gnu' FROM scene_region"
    )
    with fails("'gnu', 'yak'"):
        audit(trained)
    assert evaluate(trained, split="val")["unknown_label_regions"] == 0


def test_too_small_a_model_is_refused_before_any_check_runs(small):
    train(small, **QUICK)
    small.execute("INSERT INTO scene_feature VALUES (1, 'broken', x'ffffffff')")
    with fails("not a finite"):
        audit(small, kinds="odd_box")
    with fails("too small to judge"):
        audit(small)
