"""scene_train('tagger'), through scene_presence and scene_evaluate."""

import json
import random

import pytest
from PIL import Image, ImageDraw
from support import add, connect, copy_of, encoded, evaluate, fails, info, one, plain_picture, rows

SHAPES = ["cross", "ring", "stripes"]
CLASSIFIERS = ["naive_bayes", "svm", "logistic", "author_topic", "network"]


def draw(shapes, rng):
    picture = Image.new("L", (96, 96), rng.randrange(20, 60))
    pen = ImageDraw.Draw(picture)
    for cell, shape in enumerate(rng.sample(shapes * (4 // len(shapes)), 4)):
        x, y = 48 * (cell % 2) + rng.randrange(4, 14), 48 * (cell // 2) + rng.randrange(4, 14)
        if shape == "ring":
            pen.ellipse([x, y, x + 28, y + 28], outline=220, width=5)
        elif shape == "cross":
            pen.line([x, y, x + 28, y + 28], 220, 5)
            pen.line([x + 28, y, x, y + 28], 220, 5)
        else:
            for offset in range(0, 29, 9):
                pen.line([x, y + offset, x + 28, y + offset], 220, 4)
    return encoded(picture)


@pytest.fixture(scope="module")
def shapes_once():
    """Each picture has one or two kinds of shape as its tags, and half have a meaningless tag."""
    db = connect()
    rng = random.Random(0)
    for number in range(240):
        shapes = rng.sample(SHAPES, rng.choice([1, 2]))
        add(
            db,
            image=f"{number}",
            split="val" if number % 3 == 0 else "train",
            pixels=draw(shapes, rng),
        )
        for tag in shapes + ["coin"] * rng.randrange(2):
            add(db, image=f"{number}", label=tag)
    return db


@pytest.fixture
def shapes(shapes_once):
    return copy_of(shapes_once)


def tagger(db, **options):
    options = {"split": "train", "topics": 8, **options}
    blob = one(db, "SELECT scene_train('tagger', ?)", json.dumps(options))
    rows(db, "REPLACE INTO scene_model(name, data) VALUES ('m', ?)", blob)
    return blob


def areas(db, split="val"):
    sql = "SELECT label, value FROM scene_evaluate('m', ?) WHERE metric = 'presence_auc'"
    return dict(rows(db, sql, json.dumps({"split": split})))


def presence(db, where="1"):
    sql = f"SELECT image, label, probability FROM scene_presence('m') WHERE {where}"
    return {(image, label): p for image, label, p in rows(db, sql)}


@pytest.mark.parametrize(
    "options",
    [
        {},
        *({"preset": "paper", "classifier": classifier} for classifier in CLASSIFIERS),
        {"preset": "paper", "keypoints": "sift", "graph": "knn", "pairs": "edges"},
        {"keypoints": "dense", "graph": "grid", "words": 30, "appearance": False},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_it_learns_the_shapes_and_stays_unsure_of_chance(shapes, options):
    tagger(shapes, **options)
    found = areas(shapes)
    assert min(found[shape] for shape in SHAPES) > 0.85
    assert evaluate(shapes, split="val")["presence_mean_auc"] == pytest.approx(
        sum(found.values()) / 4
    )
    # A training image is scored by the parts that never saw it, so chance cannot be memorised.
    assert areas(shapes, "train")["coin"] < 0.65
    coins = presence(shapes, "label = 'coin'").values()
    assert 0.2 < min(coins) <= max(coins) < 0.8
    assert options.items() <= info(shapes)["options"].items()


def test_probabilities_add_up_to_how_often_labels_are_there(shapes):
    tagger(shapes, preset="paper")
    sql = "SELECT label, count(*) FROM scene_objects GROUP BY label"
    for label, count in rows(shapes, sql):
        assert sum(presence(shapes, f"label = '{label}'").values()) == pytest.approx(count, rel=0.1)


def test_nothing_but_the_training_split_shapes_the_model(shapes):
    before = tagger(shapes, threads=1)
    answers = presence(shapes, "image_id < 9")
    rows(
        shapes,
        "DELETE FROM scene_annotation WHERE image_id % 3 = 1",
    )
    assert presence(shapes, "image_id < 9") == answers
    rows(shapes, "DELETE FROM scene_image WHERE split = 'val'")
    assert tagger(copy_of(shapes), threads=3) == before


def test_it_lists_the_recipes_that_it_uses(shapes):
    rows(shapes, "DELETE FROM scene_image WHERE id > 20")
    tagger(shapes)
    assert info(shapes)["recipes"] == {"words": 1, "appearance": 2}
    tagger(shapes, appearance=False)
    assert info(shapes)["recipes"] == {"words": 1}


def test_a_region_label_is_a_tag(small):
    tagger(small, preset="paper")
    labels = rows(small, "SELECT DISTINCT label FROM scene_objects WHERE split = 'train'")
    assert {label for _, label in presence(small)} == {label for (label,) in labels}


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_few_pictures_and_odd_ones(shapes, classifier):
    rows(shapes, "DELETE FROM scene_image WHERE id > 5")
    add(shapes, image="blank", split="train", pixels=plain_picture(), label="ring")
    add(shapes, image="dot", split="val", pixels=plain_picture((1, 1)))
    add(shapes, image="bare", split="train", label="ring")
    tagger(shapes, keypoints="sift", graph="delaunay", classifier=classifier)
    found = presence(shapes)
    assert len(found) == 8 * info(shapes)["labels"]
    assert all(0 < p < 1 for p in found.values())
    sql = "SELECT count(*) FROM scene_objects WHERE split = 'train' AND label = 'ring'"
    rate = (one(shapes, sql) - 1 + 0.5) / (info(shapes)["images"] + 1)
    assert found["bare", "ring"] == pytest.approx(rate)


def test_a_named_codebook_is_the_one_it_uses(shapes):
    trained = """scene_train('codebook', '{"words":30,"seed":7}')"""
    rows(shapes, f"INSERT INTO scene_model(name, data) VALUES ('c', {trained})")
    tagger(shapes, preset="paper", codebook="c", graph="knn", neighbors=2)
    ours = rows(shapes, "SELECT * FROM scene_histogram('m') WHERE doc = 1")
    graph = '{"graph":"knn","neighbors":2}'
    assert ours == rows(shapes, "SELECT * FROM scene_histogram('c', ?) WHERE doc = 1", graph) != []
    with fails("differ from those of the named codebook"):
        tagger(shapes, codebook="c", words=100)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"classifier": "forest"}, "naive_bayes, svm, logistic, author_topic"),
        ({"graph": "mesh"}, "none, knn, radius, delaunay, grid"),
        ({"keypoints": "orb"}, "harris_affine, sift, dense"),
        ({"preset": "paper", "graph": "grid"}, "grid needs dense keypoints"),
        ({"pairs": "edges", "graph": "none"}, "needs a graph"),
        ({"classifier": "author_topic", "appearance": True}, "reads only the dictionary"),
        ({"images": "single"}, "two different pictures"),
        (
            {"preset": "paper", "graph": "radius", "radius": 0.0625},
            "no picture has keypoints that the graph joins",
        ),
    ],
)
def test_wrong_options_name_the_cause(shapes, options, cause):
    rows(shapes, "CREATE TEMP VIEW single AS SELECT 2")
    rows(shapes, "DELETE FROM scene_image WHERE id > 20")
    with fails(cause):
        tagger(shapes, **options)
