"""The SQL that a report gives changes what its reader saw, and nothing else."""

import shutil

import damage
import pytest
from browser import TICK_ALL, run_in_report
from drawn_corpus import write_corpus
from support import ROOT, add, audit, connect, copy_of, dump, load, one, plain_picture, rows, shell

EACH_ALONE = """
return all("#cards article").map((card) => Object.fromEntries(
  [...card.querySelectorAll("input")].map((input) => {
    input.click();
    const script = document.getElementById("sql").value;
    input.click();
    return [input.className, script];
  })));
"""
DETECT = "INSERT INTO scene_import(image, x, y, w, h, label, score) SELECT image, x, y, w, h, label"


@pytest.fixture(scope="module")
def faulty_once(damaged_once):
    db, changed = copy_of(damaged_once[0]), damaged_once[1]
    db.execute(f"{DETECT}, 0.999 FROM scene_objects WHERE label = 'barn' LIMIT 8")
    barns = [r for r, label in rows(db, damage.GIVEN) if label == "barn" and r not in changed]
    rows(db, "DELETE FROM scene_region WHERE id = ?", barns[0])
    rows(db, "UPDATE scene_region SET y = y + 0.6 * h WHERE id = ?", barns[1])
    damage.repeat_boxes(db, 3)
    damage.spoil_pictures(db, 1, seed=4)
    damage.copy_pictures(db, 1, seed=2)
    damage.copy_pictures(db, 1, "test", seed=5)
    add(db, image="train/0000.jpg", label="Car")
    return db


@pytest.fixture
def faulty(faulty_once):
    """It has a finding of every kind."""
    return copy_of(faulty_once)


@pytest.fixture(scope="module")
def scripts(faulty_once, tmp_path_factory):
    """For each kind, a finding that can be accepted, and its script for each decision."""
    pairs = zip(
        audit(faulty_once),
        run_in_report(tmp_path_factory.mktemp("page"), faulty_once, EACH_ALONE),
        strict=True,
    )
    return {
        finding["kind"]: (finding, script)
        for finding, script in reversed(list(pairs))
        if "accept" in script and (finding["region_id"] or finding["kind"] != "missing_label")
    }


def changes(db, script):
    copy = copy_of(db)
    copy.executescript(script)
    return dump(copy) != dump(db)


def test_it_mends_every_kind_without_the_extension_and_can_be_run_twice(faulty, tmp_path):
    before = audit(faulty)
    assert len({finding["kind"] for finding in before}) == 9
    script = run_in_report(tmp_path, faulty, TICK_ALL % "accept")
    path = tmp_path / "mended.db"
    rows(faulty, "VACUUM INTO ?", str(path))
    said = shell(path, stdin=script, extension=False).stdout
    assert said.startswith(f"{len(before)} of {len(before)} findings")
    mended = connect(path)
    after = audit(mended)
    assert len(after) < len(before) / 8
    assert {finding["kind"] for finding in after} <= {"wrong_label", "missing_label"}
    assert not changes(mended, script)


@pytest.mark.parametrize("decision", ["accept", "dismiss"])
def test_another_database_with_the_same_names_and_ids_is_left_alone(faulty, db, tmp_path, decision):
    write_corpus(tmp_path / "other", images=250, seed=7)
    load(db, tmp_path / "other")
    add(db, image="train/0000.jpg", label="Car")
    assert not changes(db, run_in_report(tmp_path, faulty, TICK_ALL % decision))


REPAINT = f"UPDATE scene_pixels SET data = x'{plain_picture().hex()}' WHERE image_id = "
MOVE = "UPDATE scene_region SET x = x + 0.01 WHERE id = "


@pytest.mark.parametrize(
    ("kind", "edit"),
    [
        ("wrong_label", MOVE + ":region_id"),
        ("wrong_label", REPAINT + ":image_id"),
        ("wrong_label", "UPDATE scene_image SET name = 'other' WHERE id = :image_id"),
        ("missing_label", MOVE + ":region_id"),
        ("odd_box", MOVE + ":region_id"),
        ("odd_box", MOVE + ":other_region_id"),
        ("duplicate_box", MOVE + ":region_id"),
        ("duplicate_box", "DELETE FROM scene_region WHERE id = :other_region_id"),
        ("duplicate_box", "DELETE FROM scene_annotation WHERE region_id = :region_id"),
        ("bad_picture", REPAINT + ":image_id"),
        ("duplicate_image", "DELETE FROM scene_image WHERE id = :other_image_id"),
        ("duplicate_image", REPAINT + ":other_image_id"),
        ("split_leak", "UPDATE scene_image SET split = 'test' WHERE id = :other_image_id"),
        ("label_alias", "DELETE FROM scene_label WHERE name = :suggestion"),
    ],
)
def test_a_finding_lapses_when_its_subject_changes(faulty, scripts, kind, edit):
    finding, script = scripts[kind]
    assert changes(faulty, script["accept"])
    assert changes(faulty, script["dismiss"])
    faulty.execute(edit, finding)
    assert not changes(faulty, script["accept"])
    assert not changes(faulty, script["dismiss"])


def test_what_was_labelled_since_is_kept(faulty, scripts):
    copy, deletion = scripts["duplicate_image"]
    add(faulty, image=copy["image"], label="Car")
    assert not changes(faulty, deletion["accept"])
    faulty.executescript(scripts["label_alias"][1]["accept"])
    assert rows(faulty, "SELECT image FROM scene_objects WHERE label = 'Car'") == [(copy["image"],)]


def test_a_box_that_was_drawn_since_is_not_added_again(faulty, scripts):
    finding, script = scripts["missing_label"]
    faulty.execute(
        "INSERT INTO scene_import(image, x, y, w, h, label) "
        "SELECT image, x + 1, y, w, h, label FROM scene_objects WHERE region_id = :region_id",
        finding,
    )
    assert not changes(faulty, script["accept"])


def test_a_dismissed_leak_covers_only_the_copies_that_the_report_saw(faulty, scripts, tmp_path):
    leak, script = scripts["split_leak"]
    picture = one(faulty, "SELECT data FROM scene_pixels WHERE image_id = ?", leak["image_id"])
    add(faulty, image="a later copy", split="train", pixels=picture)
    faulty.executescript(script["dismiss"])
    assert [found["image_id"] for found in audit(faulty, kinds="split_leak")] == [leak["image_id"]]
    faulty.executescript(run_in_report(tmp_path, faulty, TICK_ALL % "dismiss"))
    assert audit(faulty, kinds="split_leak") == []


@pytest.mark.parametrize("pictures", ["store", "link"])
def test_after_a_new_import_only_unchanged_findings_apply(
    damaged, drawn_folder, tmp_path, pictures
):
    folder = shutil.copytree(drawn_folder, tmp_path / "data")
    for name in ("0000", "0001", "0002"):
        file = folder / f"labels/train/{name}.txt"
        file.write_text(file.read_text() + file.read_text().splitlines()[0])
    load(db := connect(), folder, pictures=pictures)
    model = one(damaged[0], "SELECT data FROM scene_model WHERE name = 'm'")
    rows(db, "INSERT INTO scene_model(name, data) VALUES ('m', ?)", model)
    script = run_in_report(tmp_path, db, TICK_ALL % "accept", min_score=0.9)
    shutil.copy(folder / "images/train/0003.jpg", folder / "images/train/0000.jpg")
    file = folder / "labels/train/0001.txt"
    file.write_text(file.read_text().partition("\n")[2])
    load(db, folder, pictures=pictures)
    counts = "SELECT count(*) FROM scene_objects WHERE image GLOB 'train/000[012].*' GROUP BY image"
    first, second, (third,) = rows(db, counts)
    db.executescript(script)
    assert rows(db, counts) == [first, second, (third - 1,)]


def test_chains_of_copies_and_of_aliases_are_applied_whole(trained, tmp_path):
    boxes = one(trained, "SELECT count(*) FROM scene_region")
    for step in (1, 2):
        trained.execute(
            "INSERT INTO scene_import(image, x, y, w, h, label) "
            f"SELECT image, x + {step} * 0.07 * w, y, w, h, label FROM scene_objects "
            "WHERE region_id = 1"
        )
    # Each is an alias only of the next.
    for image, label in enumerate(["lorries", *["lorry"] * 2, *["lorrys"] * 3]):
        add(trained, image=f"tagged {image}", label=label)
    kinds = ["duplicate_box", "label_alias"]
    assert len(audit(trained, kinds=kinds)) == 4
    tick = """for (const card of all("#cards article"))
      if (/^(duplicate box|label alias)/.test(card.textContent))
        card.querySelector("input").click();
    return document.getElementById("sql").value;"""
    trained.executescript(run_in_report(tmp_path, trained, tick))
    assert one(trained, "SELECT count(*) FROM scene_region") == boxes
    tags = "SELECT DISTINCT label FROM scene_objects WHERE region_id IS NULL"
    assert rows(trained, tags) == [("lorrys",)]


def test_it_runs_on_a_file_of_the_first_release(tmp_path):
    path = shutil.copy(ROOT / "tests/fixtures/worked1.sqlite", tmp_path)
    db = connect(path, init=False)
    before = audit(db)
    shell(path, stdin=run_in_report(tmp_path, db, TICK_ALL % "accept"), extension=False)
    assert one(db, "SELECT value FROM scene_meta WHERE key = 'schema_version'") == 1
    assert len(audit(db)) < len(before) / 2
