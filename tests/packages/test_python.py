"""The loader."""

import sqlite3
from importlib.metadata import version
from pathlib import Path

import pytest
import sqlite_scene
from programs import python
from support import fails, one

TRAIN = """
db.execute("SELECT scene_init()").fetchall()
db.execute("INSERT INTO scene_import SELECT * FROM scene_read(?)", [sys.argv[1]])
db.execute("INSERT INTO scene_model(name, data) VALUES ('m', scene_train('vsim'))")
print(db.execute("SELECT hex(digest) FROM scene_model").fetchall())
"""
NEIGHBOURS = {
    "cv2": "import cv2, numpy; cv2.blur(numpy.ones((99, 99), 'uint8'), (3, 3))",
    "sqlite_vec": "import sqlite_vec; db.enable_load_extension(True); sqlite_vec.load(db)",
    "sqlite_scene": "import sqlite_scene; sqlite_scene.load(db)",
}
USE_NEIGHBOURS = """
assert cv2.SIFT_create().compute(numpy.eye(64, dtype="uint8"), [cv2.KeyPoint(32, 32, 8)])[1].any()
assert cv2.__version__ in cv2.getBuildInformation()
assert db.execute("SELECT vec_distance_l2('[0, 3]', '[4, 0]')").fetchone() == (5,)
"""


@pytest.mark.parametrize("restricted", [False, True])
def test_loading_leaves_no_way_to_load_more(restricted):
    db = sqlite3.connect(":memory:")
    sqlite_scene.load(db, restricted=restricted)
    assert one(db, "SELECT scene_version()") == version("sqlite-scene")
    assert (
        one(db, "SELECT count(*) FROM pragma_function_list WHERE name = 'scene_init'") != restricted
    )
    with fails("not authorized"):
        one(db, "SELECT load_extension(?)", sqlite_scene.loadable_path())


def test_the_package_is_marked_as_typed():
    assert Path(sqlite_scene.__file__).with_name("py.typed").exists()


def test_a_python_that_cannot_load_extensions_is_told_what_to_do():
    class WithoutExtensions:
        execute = sqlite3.connect(":memory:").execute

    with pytest.raises(RuntimeError, match=r"cannot load extensions.*apsw\.Connection"):
        sqlite_scene.load(WithoutExtensions())


def test_apsw_and_any_order_of_neighbours_give_the_same_model(tiny_dataset):
    start = "import sys, apsw; db = apsw.Connection('')\n" + NEIGHBOURS["sqlite_scene"]
    alone = python("-c", start + TRAIN, tiny_dataset)
    for order in (NEIGHBOURS, reversed(NEIGHBOURS)):
        lines = ["import sys, sqlite3; db = sqlite3.connect('')", *map(NEIGHBOURS.get, order)]
        assert python("-c", "\n".join(lines) + TRAIN + USE_NEIGHBOURS, tiny_dataset) == alone


def test_a_second_copy_of_sqlite_is_refused_and_the_first_goes_on():
    script = """
import apsw, sqlite3, sqlite_scene
sqlite_scene.load(db := sqlite3.connect(""))
try:
    sqlite_scene.load(apsw.Connection(""))
except apsw.ExtensionLoadingError as error:
    print(error)
print(db.execute("SELECT scene_iou(0, 0, 2, 2, 0, 0, 1, 2)").fetchone())
"""
    refusal, answer = python("-c", script).splitlines()
    assert "another copy of SQLite" in refusal
    assert answer == "(0.5,)"


def with_apsw(script, *arguments):
    """In a process of its own, since this one has given the extension to sqlite3."""
    start = "import subprocess, sys, apsw, sqlite_scene\nfrom sqlite_scene.audit import Audit\n"
    start += "from pathlib import Path\nfrom sqlite_scene.database import Database\n"
    return python("-c", f"{start}path, dataset = sys.argv[1:]\n{script}", *arguments).splitlines()


def test_another_connection_writes_while_the_command_trains(tiny_dataset, tmp_path):
    script = """
db = Database(Path(path), threads=1)
db.read(Path(dataset))
model = db.value("SELECT scene_train('vsim')")

def train_beside_a_writer(kind, options):
    insert = "INSERT INTO scene_import(image) VALUES ('meanwhile')"
    subprocess.run(["sqlite3", path, insert], check=True)
    return model

db.connection.create_scalar_function("scene_train", train_beside_a_writer, 2)
Audit(db).train()
print(db.value("SELECT count(*) FROM scene_image WHERE name = 'meanwhile'"))
print(db.value("SELECT data FROM scene_model") == model)
"""
    assert with_apsw(script, tmp_path / "a.db", tiny_dataset) == ["1", "True"]


def test_a_host_names_the_folder_of_linked_pictures(tiny_dataset, tmp_path):
    script = """
Database(Path(path)).read(Path(dataset))
for folder in (None, dataset):
    sqlite_scene.load(db := apsw.Connection(path), restricted=True, pictures=folder)
    try:
        print(db.execute("SELECT scene_crop(1)").get[1:4].decode())
    except apsw.SQLError as error:
        print(error)
"""
    refusal, kind = with_apsw(script, tmp_path / "a.db", tiny_dataset)
    assert "has named no folder" in refusal
    assert kind == "PNG"
