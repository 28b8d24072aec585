"""Bad input gets an error that names the cause, and nothing stored changes."""

import json
import sqlite3
import struct

import pytest
from support import LIBRARY, add, dump, fails, one, posterior, rows, train


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT * FROM scene_read('/no/such/file')", "/no/such/file': No such file"),
        ("SELECT * FROM scene_read()", "argument 1 must be the path"),
        ("""SELECT * FROM scene_read('.', '{"format":"doc"}')""", "format.*coco.*yolo"),
        ("SELECT scene_train('svm')", "unknown kind 'svm'; allowed: .*vsim"),
        ("SELECT scene_train(NULL)", "argument 1 must be the kind"),
        ("SELECT scene_train('vsim', '{')", "options: not valid JSON"),
        ("SELECT scene_train('vsim', '[]')", "must be a JSON object"),
        ("SELECT scene_train('vsim', printf('%.*c', 100000, '['))", "nested deeper"),
        ("""SELECT scene_train('vsim', '{"topic":3}')""", 'unknown option "topic"; .*topics'),
        ("""SELECT scene_train('vsim', '{"topics":0}')""", '"topics" must be .* from 1 .* not 0'),
        ("""SELECT scene_train('vsim', '{"topics":2.5}')""", "whole number"),
        ("""SELECT scene_train('vsim', '{"preset":"x"}')""", "one of default, paper"),
        ("""SELECT scene_train('vsim', '{"split":"tarin"}')""", "'tarin'; .* has train, val"),
        ("SELECT * FROM scene_posterior('n')", "no model is named 'n'; scene_model has m, paper"),
        ("SELECT * FROM scene_posterior()", "argument 1 must be the name of a model"),
        ("""SELECT * FROM scene_posterior('m', '{"use_labels":"no"}')""", "true or false"),
        ("""SELECT * FROM scene_posterior('m', '{"top_k":-1}')""", "top_k"),
        (
            """SELECT * FROM scene_posterior('m', '{"source":"x"}')""",
            "no region or tag has the source",
        ),
        ("""SELECT * FROM scene_posterior('m', '{"images":"x; --"}')""", "no such table: x; --"),
        ("""SELECT * FROM scene_posterior('m', '{"images":"scene_meta"}')""", "one column"),
        ("""SELECT * FROM scene_neighbors('m', '{"space":"x"}')""", "it has colour"),
        ("SELECT scene_info('n')", "no model is named 'n'"),
        ("SELECT scene_iou(0, 0, -1, 1, 0, 0, 1, 1)", "argument 3 .* negative"),
    ],
)
def test_wrong_calls(trained, sql, cause):
    with fails(cause):
        rows(trained, sql)


def test_no_schema_and_a_newer_one(db):
    bare = sqlite3.connect(":memory:")
    bare.enable_load_extension(True)
    bare.load_extension(LIBRARY)
    with fails(r"run SELECT scene_init\(\) first"):
        train(bare)
    db.execute("UPDATE scene_meta SET value = 99")
    with fails("schema version 99"):
        one(db, "SELECT scene_init()")


def test_nothing_to_learn_from(db):
    with fails("corpus is empty"):
        train(db)
    add(db, image="a", x=1, y=1, w=1, h=1)
    with fails("no chosen region or image has a given label"):
        train(db)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("substr(data, 1, length(data) / 2)", "cut off"),
        ("substr(data, 1, 20)", "cut off"),
        ("x''", "cut off"),
        ("'some text'", "not a model"),
        ("CAST(data || x'00' AS BLOB)", "damaged"),
    ],
)
def test_a_damaged_model_even_after_the_whole_one_was_cached(trained, data, cause):
    posterior(trained, where="image_id = 1")
    trained.execute(f"UPDATE scene_model SET data = {data}")
    with fails(f"model 'm': .*{cause}"):
        posterior(trained)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (
            "UPDATE scene_pixels SET data = substr(data, 1, 900) WHERE image_id = 2",
            "0001.jpg.*Premature end",
        ),
        ("UPDATE scene_region SET polygon = '[[1,' WHERE id = 1", "0000.jpg.*polygon"),
        ("UPDATE scene_region SET mask = '{}' WHERE id = 1", "0000.jpg.*mask"),
        ("INSERT INTO scene_feature VALUES (1, 's', x'0000c07f')", "region 1 in space 's'.*finite"),
        (
            "INSERT INTO scene_feature SELECT id, 's', zeroblob(4 << (id = 3)) FROM scene_region",
            "vector:s.* of . and of . values",
        ),
    ],
)
def test_broken_content_is_named_and_nothing_is_lost(small, edit, cause):
    small.execute(edit)
    before = dump(small)
    with fails(cause):
        small.execute("INSERT INTO scene_model(name, data) VALUES ('m', scene_train('vsim'))")
    assert dump(small) == before


def test_a_vector_of_another_length_than_in_training(small):
    rows(
        small,
        "INSERT INTO scene_feature SELECT id, 's', ? FROM scene_region",
        struct.pack("<2f", 1, 2),
    )
    train(small, iterations=1, folds=2)
    small.execute("UPDATE scene_feature SET vector = zeroblob(12)")
    with fails("vectors of 2 and of 3 values"):
        posterior(small)


def test_a_view_of_images_that_leads_back_to_itself(trained):
    options = json.dumps({"images": "v"})
    trained.execute(f"CREATE VIEW v AS SELECT image_id FROM scene_posterior('m', '{options}')")
    with fails("leads back"):
        rows(trained, "SELECT * FROM v")


@pytest.mark.parametrize("call", ["* FROM scene_read('.')", "scene_train('vsim')", "scene_init()"])
def test_a_stored_view_cannot_read_files_train_or_write(db, call):
    db.execute(f"CREATE VIEW v AS SELECT {call}")
    with fails("unsafe use"):
        rows(db, "SELECT * FROM v")
