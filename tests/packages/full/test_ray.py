"""The sample that scores shards, on a local Ray."""

import os
import shutil

from programs import python
from support import ROOT, connect, dump, rows

LOCAL = {
    "RAY_ADDRESS": "local",
    "RAY_USAGE_STATS_ENABLED": "0",
    # Off, Ray takes the loopback address and looks for no other.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


def test_shards_give_the_rows_of_one_process(database, tmp_path):
    shards = [tmp_path / f"shard {number}.db" for number in range(3)]
    for number, shard in enumerate(shards):
        db = connect(shutil.copy(database, shard))
        db.executescript(
            f"DELETE FROM scene_image WHERE id % 3 <> {number}; DELETE FROM scene_model"
        )
    before = dump(db)
    merged = tmp_path / "merged.db"
    # Without this file Ray asks the clouds' metadata services where it is, even with reports off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    environment = os.environ | LOCAL | {"HOME": str(tmp_path)}
    python(ROOT / "samples/ray_shards.py", database, "m", merged, *shards, env=environment)
    sql = "SELECT image, region_id, label, rank, probability FROM {} ORDER BY region_id, rank"
    expected = rows(connect(database), sql.format("scene_posterior('m')"))
    assert len(expected) > 1000
    assert rows(connect(merged), sql.format("posterior")) == expected
    assert dump(db) == before
