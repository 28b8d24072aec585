"""Table functions behave as tables, however a query reaches them."""

import pytest
from support import add, fails, one, rows

INFERRED = ["posterior", "mixture", "neighbors", "presence", "proposals"]
BY_IMAGE = [*INFERRED, "similar", "rescore", "audit"]
MODEL_FUNCTIONS = [*BY_IMAGE, "evaluate", "topics", "topic_links"]


@pytest.fixture
def few(trained):
    """Twelve images, each with a detection and a finding."""
    trained.execute("DELETE FROM scene_image WHERE id > 12")
    firsts = "SELECT image, x, y, w, h, label, min(region_id) FROM scene_objects GROUP BY 1"
    for image, x, y, w, h, label, _ in rows(trained, firsts):
        for score in (None, 0.5):
            add(trained, image=image, x=x, y=y, w=w, h=h, label=label, score=score)
    return trained


def same_rows(db, sql, expected):
    found = sorted(rows(db, sql), key=repr)
    assert found
    assert found == sorted(rows(db, expected), key=repr)


@pytest.mark.parametrize("function", [*MODEL_FUNCTIONS, "read"])
@pytest.mark.parametrize("join", ["a, {f}", "{f}, a", "a CROSS JOIN {f}", "a LEFT JOIN {f}"])
def test_arguments_from_another_table(few, small_folder, function, join):
    first = str(small_folder) if function == "read" else "m"
    rows(few, "CREATE TEMP TABLE a AS SELECT ? AS first, '{}' AS second", first)
    tables = join.format(f=f"scene_{function}(a.first, a.second) AS f")
    same_rows(few, f"SELECT f.* FROM {tables}", f"SELECT * FROM scene_{function}('{first}')")


@pytest.mark.parametrize("function", BY_IMAGE)
@pytest.mark.parametrize(
    "query",
    [
        "SELECT f.* FROM scene_image AS i JOIN {f} AS f ON f.image_id = i.id",
        "SELECT f.* FROM scene_image AS i CROSS JOIN {f} AS f ON f.image = i.name",
        "SELECT f.* FROM {f} AS f RIGHT JOIN scene_image AS i ON f.image_id = i.id",
        "SELECT * FROM {f} WHERE image_id IN (3, 5, 5.0, '7', 2.5, NULL, 'x', 999)",
        "SELECT * FROM {f} WHERE image_id = '4'",
        "SELECT * FROM {f} WHERE image_id = 2 OR image = 'train/0005.jpg' OR image_id = 9",
        "SELECT * FROM {f} WHERE image = 'TRAIN/0001.JPG' COLLATE NOCASE",
        "SELECT * FROM {f} WHERE image_id IN (1, 2, 3) AND image_id IN (2, 3, 4)",
        "SELECT * FROM {f} WHERE image_id > 10",
        "SELECT * FROM {f} LIMIT 7 OFFSET 3",
    ],
)
def test_constraints_and_joins(few, function, query):
    few.execute(f"CREATE TEMP TABLE plain AS SELECT * FROM scene_{function}('m')")
    same_rows(few, query.format(f=f"scene_{function}('m')"), query.format(f="plain"))


@pytest.mark.parametrize("function", ["posterior", "neighbors"])
def test_joins_by_region(few, function):
    table = f"scene_{function}('m')"
    for join in ("JOIN", "CROSS JOIN", "LEFT JOIN"):
        sql = f"SELECT f.* FROM scene_objects AS o {join} {table} AS f USING (region_id)"
        same_rows(few, sql, f"SELECT * FROM {table}")


@pytest.mark.parametrize("function", INFERRED)
def test_a_constraint_computes_only_its_images(trained, function):
    # Any other image that was touched would raise an error.
    trained.execute("UPDATE scene_pixels SET data = x'00' WHERE image_id NOT IN (7, 9)")
    count = f"SELECT count(*) FROM scene_{function}('m')"
    with fails("cannot be decoded"):
        one(trained, count)
    conditions = [
        "image_id = 7",
        "image_id IN (7, 9)",
        "image = (SELECT name FROM scene_image WHERE id = 9)",
    ]
    if function in ("posterior", "neighbors"):
        conditions.append("region_id IN (SELECT id FROM scene_region WHERE image_id = 7)")
    for condition in conditions:
        assert one(trained, f"{count} WHERE {condition}") > 0


def test_images_and_split_narrow_together(trained):
    trained.execute('CREATE VIEW "odd ""name" AS SELECT * FROM scene_image WHERE id % 50 = 0')
    options = '{"images": "odd \\"name", "split": "train"}'
    found = rows(trained, "SELECT DISTINCT image_id FROM scene_posterior('m', ?)", options)
    assert found == [(50,), (100,), (150,), (200,)]
