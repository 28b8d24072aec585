"""Pictures that stay in their files."""

import os
import shutil
import sqlite3

import pytest
from support import LIBRARY, QUICK, connect, export, fails, load, one, rows, train

CROP = "SELECT scene_crop(1)"


@pytest.fixture
def home(tmp_path, small_folder):
    """A folder with a data set and its linked database."""
    shutil.copytree(small_folder, tmp_path / "home/set")
    load(connect(tmp_path / "home/a.db"), tmp_path / "home/set", pictures="link")
    return tmp_path / "home"


@pytest.fixture
def first(home):
    return home / "set/images" / one(connect(home / "a.db"), "SELECT min(name) FROM scene_image")


def restricted(path, folder=None):
    db = sqlite3.connect(path)
    db.enable_load_extension(True)
    rows(db, "SELECT load_extension(?, 'sqlite3_scene_restricted_init')", LIBRARY)
    if folder:
        db.create_function("scene_picture_folder", 0, lambda: str(folder))
    return db


def test_results_equal_those_with_stored_pictures(home, small):
    linked = connect(home / "a.db")
    assert one(linked, "SELECT count(*) FROM scene_pixels") == 0
    assert train(linked, **QUICK) == train(small, **QUICK)
    assert export(linked, "coco") == export(small, "coco")
    for query in (
        "SELECT * FROM scene_posterior('m')",
        """SELECT * FROM scene_audit('m', '{"kinds":["bad_picture"],"min_score":0}')""",
        """SELECT scene_train('tagger', '{"folds":2}')""",
        "SELECT scene_report('m'), scene_draw(1), scene_crop(1)",
    ):
        assert rows(linked, query) == rows(small, query)


@pytest.mark.parametrize(
    "call", [CROP, "SELECT scene_train('vsim')", "SELECT * FROM scene_export('voc')"]
)
def test_a_file_that_has_changed_or_gone_is_named(home, first, call):
    db = connect(home / "a.db")
    one(db, CROP)
    first.write_bytes(first.read_bytes() + b"!")
    with fails(f"'{first}' has changed since it was imported"):
        rows(db, call)
    first.unlink()
    with fails(f"'{first}' is gone"):
        rows(db, call)


def test_the_next_import_follows_a_changed_file(home, first):
    db = connect(home / "a.db")
    before = one(db, CROP)
    shutil.copy(max(first.parent.iterdir()), first)
    load(db, home / "set", pictures="link")
    assert one(db, CROP) not in (before, None)


def test_the_database_moves_with_its_folder_or_alone(home, small, tmp_path):
    alone = shutil.copy(home / "a.db", tmp_path)
    assert one(connect(alone), CROP) == one(small, CROP)
    assert one(connect(home.rename(tmp_path / "new") / "a.db"), CROP) == one(small, CROP)


def test_storing_and_linking_in_turn_is_no_edit(home, small):
    db = connect(home / "a.db")
    db.execute("INSERT INTO scene_feature VALUES (1, 'mine', zeroblob(4))")
    for pictures, stored in (("store", 10), ("link", 0)):
        load(db, home / "set", pictures=pictures)
        counts = [
            one(db, f"SELECT count(*) FROM scene_{name}") for name in ("pixels", "feature", "edit")
        ]
        assert (counts, one(db, CROP)) == ([stored, 1, 0], one(small, CROP))


def test_the_restricted_entry_reads_only_the_hosts_folder(home, first, small, tmp_path):
    with fails("has named no folder"):
        one(restricted(home / "a.db"), CROP)
    assert one(restricted(home / "a.db", home), CROP) == one(small, CROP)
    first.symlink_to(first.rename(tmp_path / "outside.jpg"))
    with fails("outside the folder"):
        one(restricted(home / "a.db", home), CROP)


def test_a_link_to_a_pipe_is_not_opened(home, first):
    first.unlink()
    os.mkfifo(first)
    with fails("is gone"):
        one(connect(home / "a.db"), CROP)
