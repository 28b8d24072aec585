"""Scores a corpus that is split over several databases, on Ray, and merges the rows.

The model's BLOB is sent to the workers, and the shards are only read. Every node needs
sqlite-scene, and must see the shards at the same paths. Ray starts on this machine unless
RAY_ADDRESS names a cluster.
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path

import ray
import sqlite_scene

Row = tuple[str, int, str, int, float]


def open_to_read(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)


def score_shard(shard: Path, model: bytes) -> list[Row]:
    # Functions find a model in scene_model, so it goes into a temporary copy of the shard.
    with closing(open_to_read(shard)) as original, closing(sqlite3.connect("")) as db:
        original.backup(db)
        sqlite_scene.load(db)
        db.execute("REPLACE INTO scene_model(name, data) VALUES ('sent', ?)", [model])
        # Ray gives each task one core.
        return db.execute(
            """SELECT image, region_id, label, rank, probability
            FROM scene_posterior('sent', '{"threads":1}')"""
        ).fetchall()


def score_shards(shards: list[Path], model: bytes, merged: sqlite3.Connection) -> None:
    stored_once = ray.put(model)
    task = ray.remote(score_shard)
    pending = {task.remote(shard, stored_once): shard for shard in shards}
    with merged:
        merged.execute("BEGIN")
        merged.execute("CREATE TABLE posterior(shard, image, region_id, label, rank, probability)")
        while pending:
            [finished], _ = ray.wait(list(pending))
            shard = str(pending.pop(finished))
            rows = ((shard, *row) for row in ray.get(finished))
            merged.executemany("INSERT INTO posterior VALUES (?, ?, ?, ?, ?, ?)", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path, help="the one that has the model")
    parser.add_argument("model", help="its name in scene_model")
    parser.add_argument("merged", type=Path, help="a database, which gets the table `posterior`")
    parser.add_argument("shards", type=Path, nargs="+")
    arguments = parser.parse_args()
    sql = "SELECT data FROM scene_model WHERE name = ?"
    found = open_to_read(arguments.database.resolve()).execute(sql, [arguments.model]).fetchone()
    if not found:
        parser.error(f"no model is named {arguments.model!r}")
    shards = [shard.resolve() for shard in arguments.shards]
    score_shards(shards, found[0], sqlite3.connect(arguments.merged))


if __name__ == "__main__":
    main()
