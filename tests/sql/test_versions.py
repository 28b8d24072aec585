"""Every release opens what earlier ones stored, and refuses what later ones did."""

import json
import re
import shutil
import sqlite3
import struct

import pytest
from support import ROOT, add, connect, export, fails, info, objects, one, rows

FIXTURES = sorted((ROOT / "tests/fixtures").glob("version*.sqlite"))
WORKED = ROOT / "tests/fixtures/worked1.sqlite"
SCHEMA = "SELECT name, sql FROM sqlite_schema WHERE name LIKE 'scene%' ORDER BY 1"


@pytest.fixture(params=FIXTURES, ids=lambda path: path.stem)
def stored(request, tmp_path):
    return connect(shutil.copy(request.param, tmp_path))


@pytest.fixture
def newest(tmp_path):
    return connect(shutil.copy(FIXTURES[-1], tmp_path))


def test_every_stored_model_gives_its_old_answers(stored):
    expected = rows(stored, "SELECT model, query, answer FROM expected")
    assert {row[:1] for row in expected} == set(rows(stored, "SELECT name FROM scene_model"))
    for model, query, answer in expected:
        old = {tuple(key): share for *key, share in json.loads(answer)}
        new = {tuple(key): share for *key, share in rows(stored, query, model)}
        # Processors round differently, which can even make a rare word come or go.
        gaps = [abs(old.get(key, 0) - new.get(key, 0)) for key in old.keys() | new.keys()]
        assert max(gaps) < 0.02 < max(old.values()), model


def test_the_default_models_give_their_old_answers(tmp_path):
    db = connect(shutil.copy(WORKED, tmp_path))
    for name, query, answer in rows(db, "SELECT * FROM answer"):
        old = {tuple(key): value for *key, value in json.loads(answer)}
        new = {tuple(key): value for *key, value in rows(db, query)}
        # Processors round differently, which moves a few answers. A changed feature moves most.
        gaps = [abs(old.get(key, 0) - new.get(key, 0)) for key in old.keys() | new.keys()]
        assert sum(gaps) < 0.002 * sum(old.values()), name


def test_a_stored_corpus_can_be_added_to_and_exported(stored):
    count = len(objects(stored))
    add(stored, image="new", label="sun", x=1, y=1, w=2, h=2)
    assert export(stored, "csv")["annotations.csv"].count(b"\ntrain/") > 10
    assert len(objects(stored)) == count + 1


def test_the_schema_has_not_changed_without_a_new_version(db, newest):
    def without_comments(connection):
        return [re.sub(r"--.*", "", sql).split() for _, sql in rows(connection, SCHEMA)]

    assert without_comments(newest) == without_comments(db)


def test_the_newest_fixture_has_a_model_of_every_kind(newest):
    with pytest.raises(sqlite3.DatabaseError, match="allowed: ") as refusal:
        one(newest, "SELECT scene_train('none')")
    kinds = str(refusal.value).partition("allowed: ")[2].split(", ")
    names = rows(newest, "SELECT name FROM scene_model")
    assert {info(newest, name)["kind"] for (name,) in names} == {*kinds, "backbone"}


def test_newer_versions_are_refused(newest):
    for name, data in rows(newest, "SELECT name, data FROM scene_model"):
        newer = data[:8] + struct.pack("<I", 99) + data[12:]
        # A connection that has not seen the model in its true version.
        other = connect()
        rows(other, "INSERT INTO scene_model(name, data) VALUES (?, ?)", name, newer)
        with fails("format version 99, .* a newer sqlite-scene is needed"):
            info(other, name)
    newest.execute("UPDATE scene_meta SET value = 99")
    for call in ("scene_init()", "* FROM scene_export('csv')", "scene_train('lda')"):
        with fails("schema version 99, .* a newer sqlite-scene is needed"):
            rows(newest, f"SELECT {call}")
