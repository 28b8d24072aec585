"""Finds the images whose contents are most like one image's, in a sqlite-vec index.

An image's vector is its row of scene_presence: the probability of each label. Needs sqlite-scene
and sqlite-vec. The database is not changed.
"""

import argparse
import itertools
import sqlite3
from pathlib import Path

import sqlite_scene
import sqlite_vec

NEAREST = """
SELECT name, distance FROM contents JOIN scene_image ON id = contents.rowid
WHERE vector MATCH (SELECT vector FROM contents WHERE rowid = ?) AND k = 6 ORDER BY distance"""


def build_index(db: sqlite3.Connection, model: str) -> None:
    sql = "SELECT image_id, probability FROM scene_presence(?) ORDER BY image_id, label"
    by_image = itertools.groupby(db.execute(sql, [model]), key=lambda row: row[0])
    vectors = {image: [probability for _, probability in rows] for image, rows in by_image}
    length = max(map(len, vectors.values()))
    db.execute(f"CREATE VIRTUAL TABLE temp.contents USING vec0(vector float[{length}])")
    db.executemany(
        "INSERT INTO contents(rowid, vector) VALUES (?, ?)",
        [(image, sqlite_vec.serialize_float32(vector)) for image, vector in vectors.items()],
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("model", help="its name in scene_model")
    parser.add_argument("image_id", type=int)
    arguments = parser.parse_args()
    db = sqlite3.connect(f"{arguments.database.resolve().as_uri()}?mode=ro", uri=True)
    db.enable_load_extension(True)
    sqlite_vec.load(db)
    sqlite_scene.load(db)
    build_index(db, arguments.model)
    for name, distance in db.execute(NEAREST, [arguments.image_id]):
        print(f"{distance:.3f}  {name!r}")
