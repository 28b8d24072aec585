"""A condition that narrows a function's work gives the rows that it would give on a table."""

import json

import pytest
from support import QUICK, add, connect, copy_of, fails, load, one, rows, train

NAMES = ["1", "01", "1.0", " 1", "2", "a", "A", "a ", "b", "ba"]
CONDITIONS = [
    "JOIN numbers ON {c} = n",
    "JOIN texts ON {c} = t",
    "WHERE {c} = 1",
    "WHERE {c} = '1'",
    "WHERE {c} = CAST(1 AS INTEGER)",
    "WHERE {c} = CAST(1 AS REAL)",
    "WHERE {c} = 'A' COLLATE NOCASE",
    "WHERE {c} IN ('a', 2, NULL)",
    "WHERE {c} IN (SELECT n FROM numbers)",
    "WHERE {c} IN (SELECT t FROM texts)",
    "WHERE {c} IN (SELECT t COLLATE NOCASE FROM texts)",
    "WHERE {c} IN (SELECT t COLLATE RTRIM FROM texts)",
    "WHERE {c} IN (SELECT t COLLATE initial FROM texts)",
    "WHERE {c} IN (SELECT t COLLATE NOCASE FROM many)",
    "WHERE {c} COLLATE NOCASE IN ('A', 'B')",
]


def add_operands(db):
    db.create_collation("initial", lambda a, b: (a[:1] > b[:1]) - (a[:1] < b[:1]))
    db.executescript(
        """CREATE TEMP TABLE numbers(n INTEGER); INSERT INTO numbers VALUES (1), (7);
        CREATE TEMP TABLE texts(t TEXT); INSERT INTO texts VALUES ('a'), ('b'), ('1');
        CREATE TEMP TABLE many(t TEXT); INSERT INTO many VALUES ('a');"""
    )
    db.executemany("INSERT INTO many VALUES (?)", [[f"9{number}"] for number in range(1000)])


@pytest.fixture(scope="module")
def oddly_named(small_folder):
    db = connect()
    load(db, small_folder)
    db.execute("DELETE FROM scene_pixels")
    db.executemany(
        "UPDATE scene_image SET name = ? WHERE id = ?", zip(NAMES, range(1, 11), strict=True)
    )
    train(db, **QUICK)
    db.executemany(
        "INSERT INTO scene_count VALUES ('x', ?, ?, 2)",
        [(doc, (place + term) % 5) for place, doc in enumerate([*NAMES, 1, 7]) for term in (0, 1)],
    )
    db.executescript(
        """CREATE VIEW counted AS SELECT doc, term, n FROM scene_count;
        CREATE VIEW wrote AS SELECT DISTINCT doc, doc AS author FROM scene_count;"""
    )
    options = json.dumps({"matrix": "x", "authors": "wrote", "topics": 2, "iterations": 5})
    sql = "INSERT INTO scene_model(name, data) VALUES ('t', scene_train('author_topic', ?))"
    rows(db, sql, options)
    return db


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize(
    ("call", "column"),
    [
        ("scene_presence('m')", "image"),
        ("scene_mixture('t')", "doc"),
        ("""scene_mixture('t', '{"counts":"counted"}')""", "doc"),
        ("""scene_mixture('t', '{"level":"author"}')""", "doc"),
        ("scene_similar('t')", "doc"),
    ],
)
def test_affinity_and_collation(oddly_named, call, column, condition):
    db = copy_of(oddly_named)
    add_operands(db)
    db.execute(f"CREATE TEMP TABLE plain AS SELECT * FROM {call}")
    query = "SELECT f.* FROM {f} AS f " + condition
    expected = rows(db, query.format(f="plain", c=column))
    assert expected
    assert sorted(rows(db, query.format(f=call, c=column)), key=repr) == sorted(expected, key=repr)


def test_a_kind_in_another_spelling(trained):
    add(trained, image="train/0000.jpg", label="Car")
    sql = "SELECT kind FROM scene_audit('m') WHERE kind IN (SELECT 'LABEL_ALIAS' COLLATE NOCASE)"
    assert rows(trained, sql) == [("label_alias",)]


def test_lists_of_names_and_numbers_still_narrow_the_work(trained):
    trained.execute("UPDATE scene_image SET name = format('%03d', id)")
    # Any other image that was touched would raise an error.
    trained.execute("UPDATE scene_pixels SET data = x'00' WHERE image_id NOT IN (7, 9)")
    count = "SELECT count(DISTINCT image) FROM scene_posterior('m')"
    with fails("cannot be decoded"):
        one(trained, count)
    assert one(trained, f"{count} WHERE image IN ('007', '009')") == 2
    assert one(trained, f"{count} WHERE image = CAST(7 AS INTEGER)") == 1
