"""What the tests share. Every test goes through the real, loaded library."""

import io
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = os.environ.get("SCENE_LIBRARY", str(ROOT / "build/scene.so"))
DATA = Path(os.environ.get("SCENE_DATA", ROOT.parent / "shared/data"))
# For tests that need some model, and not a good one.
QUICK = {"iterations": 30, "folds": 2}


def connect(path=":memory:", init=True, **options):
    db = sqlite3.connect(path, isolation_level=None, **options)
    db.enable_load_extension(True)
    db.load_extension(LIBRARY)
    if init:
        db.execute("SELECT scene_init()").fetchall()
    return db


def copy_of(db):
    """A connection of its own, so that nothing comes from another's cache."""
    copy = connect()
    db.backup(copy)
    return copy


def rows(db, sql, *parameters):
    return db.execute(sql, parameters).fetchall()


def one(db, sql, *parameters):
    [(value,)] = rows(db, sql, *parameters)
    return value


def load(db, path, **options):
    rows(
        db,
        "INSERT INTO scene_import SELECT * FROM scene_read(?, ?)",
        str(path),
        json.dumps(options),
    )


def export(db, writer, **options):
    """{path: content}"""
    return dict(rows(db, "SELECT * FROM scene_export(?, ?)", writer, json.dumps(options)))


def add(db, **row):
    marks = ", ".join("?" * len(row))
    rows(db, f"INSERT INTO scene_import({', '.join(row)}) VALUES ({marks})", *row.values())


def train(db, name="m", **options):
    blob = one(db, "SELECT scene_train('vsim', ?)", json.dumps(options))
    rows(db, "REPLACE INTO scene_model(name, data) VALUES (?, ?)", name, blob)
    return blob


def posterior(db, model="m", where="1", **options):
    """{(region_id, label): (probability, appearance, context)}"""
    found = rows(
        db,
        "SELECT region_id, label, probability, appearance, context "
        f"FROM scene_posterior(?, ?) WHERE {where}",
        model,
        json.dumps({"top_k": 0, **options}),
    )
    assert found
    return {row[:2]: row[2:] for row in found}


def evaluate(db, model="m", **options):
    sql = "SELECT metric, value FROM scene_evaluate(?, ?) WHERE label IS NULL"
    return dict(rows(db, sql, model, json.dumps(options)))


def audit(db, model="m", where="1", **options):
    """The findings, each as a dictionary."""
    found = db.execute(
        f"SELECT * FROM scene_audit(?, ?) WHERE {where}", [model, json.dumps(options)]
    )
    names = [column[0] for column in found.description]
    return [dict(zip(names, row, strict=True)) for row in found]


def info(db, model="m"):
    return json.loads(one(db, "SELECT scene_info(?)", model))


def objects(db):
    sql = (
        "SELECT image, label, round(x, 2), round(y, 2), round(w, 2), round(h, 2) FROM scene_objects"
    )
    return rows(db, sql + " ORDER BY 1, 2, 3, 4, 5, 6")


def flaws(db):
    return "\n".join(message for (message,) in rows(db, "SELECT message FROM scene_flaw"))


def dump(db):
    return list(db.iterdump())


def fails(cause):
    return pytest.raises(sqlite3.DatabaseError, match=cause)


def shell(database, *commands, stdin=None, extension=True):
    start = ["-cmd", f".load {LIBRARY}"] if extension else []
    return subprocess.run(
        ["sqlite3", "-bail", *start, str(database), *commands],
        input=stdin,
        capture_output=True,
        text=True,
        check=True,
    )


def encoded(picture, kind="PNG", **options):
    out = io.BytesIO()
    picture.save(out, kind, **options)
    return out.getvalue()


def plain_picture(size=(100, 50), colour="grey", kind="PNG"):
    return encoded(Image.new("RGB", size, colour), kind)


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content) if isinstance(content, dict | list) else content
        path.write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def public_data(name):
    if not (DATA / name).exists():
        pytest.skip(f"the public data set {name} is not in SCENE_DATA")
    return DATA / name


def conflicts(db):
    return rows(db, "SELECT image, region_id FROM scene_conflict ORDER BY edit_id")


def worked_day(folder):
    """A copy of the database that 0.1.0 left after a day's work, and the folder that it read."""
    path = Path(shutil.copy(ROOT / "tests/fixtures/worked1.sqlite", folder))
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        files = """SELECT path, coalesce(content, data)
            FROM file LEFT JOIN scene_pixels ON image_id = image"""
        write_files(folder / "drawn", dict(rows(db, files)))
        rows(db, "UPDATE scene_origin SET path = ?", str(folder / "drawn/data.yaml"))
    return path, folder / "drawn"
