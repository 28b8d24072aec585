"""The samples in Python."""

import re

import pytest
from manual import examples
from PIL import Image
from programs import python
from support import ROOT, connect, one, rows


def test_pandas_plots(dataset, database, tmp_path):
    printed = python(ROOT / "samples/pandas_plots.py", dataset, tmp_path / "plots.png")
    accuracy, regions = re.fullmatch(r"Accuracy (.*) on (.*) regions\n", printed).groups()
    assert float(accuracy) > 0.6
    assert int(regions) == one(connect(database), "SELECT count(*) FROM scene_region")
    assert Image.open(tmp_path / "plots.png").size == (1100, 500)


def test_sqlite_vec_finds_the_nearest_images(database):
    printed = python(ROOT / "samples/with_sqlite_vec.py", database, "m", 1)
    nearest = rows(
        connect(database),
        "WITH p AS MATERIALIZED (SELECT * FROM scene_presence('m')) SELECT b.image FROM p AS a "
        "JOIN p AS b USING (label) WHERE a.image_id = 1 GROUP BY 1 "
        "ORDER BY sum(pow(a.probability - b.probability, 2)) LIMIT 6",
    )
    assert re.findall("'(.*)'", printed) == [name for (name,) in nearest]


@pytest.mark.parametrize("example", examples(ROOT / "docs/python.md", "python"), ids=lambda _: "")
def test_the_manuals_examples(database, example):
    assert python("-c", example, cwd=database.parent).splitlines()[-1].startswith("[(")
