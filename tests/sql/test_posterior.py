import math
import random
import struct
from collections import defaultdict

import pytest
from support import QUICK, add, evaluate, info, one, plain_picture, posterior, rows, train


def assert_proper(db, model="m"):
    for use_labels in (False, True):
        sums = defaultdict(lambda: [0, 0, 0])
        for (region, _), values in posterior(db, model, use_labels=use_labels).items():
            assert all(0 < value <= 1 for value in values)
            sums[region] = [a + b for a, b in zip(sums[region], values, strict=True)]
        assert len(sums) == one(db, "SELECT count(*) FROM scene_region")
        assert all(abs(total - 1) < 1e-5 for totals in sums.values() for total in totals)


def add_awkward_images(db):
    picture = plain_picture()
    add(db, image="one pixel", pixels=picture, x=3, y=3, w=1, h=1, label="only here")
    add(db, image="flat", pixels=plain_picture(colour="red"), x=3, y=3, w=0, h=0, label="sun")
    add(db, image="flat", x=900, y=-900, w=5, h=5, label="sun")
    add(db, image="flat", x=-1e9, y=-1e9, w=2e9, h=2e9, polygon="[[-1e9, 0, 1e9, 1, 5, 1e9]]")
    add(db, image="no pixels", x=3, y=3, w=10, h=10, label="sun")
    add(db, image="tiny", pixels=plain_picture((1, 1)), x=0, y=0, w=1, h=1, label="sun")
    add(db, image="thin", pixels=plain_picture((3000, 2)), x=0, y=0, w=9, h=1, label="sun")
    add(db, image="no regions", pixels=picture)


def test_context_corrects_appearance(trained, model):
    scores = evaluate(trained, model, split="val")
    # The paper's fixed prior over super-topics lets little context through.
    gain = 0.02 if model == "paper" else 0.12
    assert scores["accuracy"] > scores["appearance_accuracy"] + gain
    assert scores["map"] > scores["appearance_map"] + gain
    assert evaluate(trained, model, split="val", use_labels=True)["accuracy"] > 0.85


def test_probabilities_are_proper_for_awkward_new_images(trained, model):
    add_awkward_images(trained)
    assert_proper(trained, model)


def test_an_empty_bag_is_proper(trained):
    train(trained, "paper", preset="paper", neighbors=1, samples=10, rounds=1, **QUICK)
    add(trained, image="black", pixels=plain_picture(colour="black"), x=1, y=1, w=20, h=20)
    bag = """SELECT count(*) FROM scene_neighbors('paper', '{"top_k":0,"space":"colour"}')"""
    assert one(trained, bag + " WHERE image = 'black'") == 0
    assert one(trained, bag + " WHERE image_id < 20") > 0
    assert_proper(trained, "paper")


@pytest.mark.parametrize("preset", ["default", "paper"])
@pytest.mark.parametrize("images", [1, 2, 10])
def test_tiny_corpora_with_labels_absent_from_folds(small, preset, images):
    rows(small, "DELETE FROM scene_image WHERE id > ?", images)
    if images == 10:
        add_awkward_images(small)
    train(small, preset=preset, iterations=30)
    assert_proper(small)
    assert all(pool["converged"] for pool in info(small)["pools"].values())


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_one_label_and_one_region_an_image(db, preset):
    for image in range(6):
        add(db, image=image, x=image, y=0, w=5, h=5, label="thing")
    train(db, preset=preset, **QUICK)
    assert_proper(db)


def test_the_weight_of_a_repeated_label_is_learnt_with_its_sign(db):
    rng = random.Random(1)
    for split in ("crowds", "singles"):
        for image in range(300):
            labels = [rng.randrange(5)] * 3 if split == "crowds" else rng.sample(range(5), 4)
            for label in labels:
                box = dict(zip("xywh", rng.choices(range(1, 50), k=4), strict=True))
                add(db, image=f"{split}{image}", split=split, label=label, **box)
        train(db, split, split=split, **QUICK)
    for label in (0, 1, 2):
        add(db, image="new", x=9 * label, y=9, w=9, h=9, label=label)
    add(db, image="other", x=1, y=9, w=9, h=9, label=0)
    add(db, image="other", x=20, y=9, w=9, h=9, label=0)
    for image in ("new", "other"):
        add(db, image=image, x=30, y=30, w=9, h=9)
    last = one(db, "SELECT max(id) FROM scene_region")
    assert posterior(db, "crowds", use_labels=True)[last, "0"][0] > 0.9
    assert posterior(db, "singles", use_labels=True)[last - 1, "0"][0] < 0.05


def test_the_users_vectors_are_evidence(db):
    rng = random.Random(2)
    for image in range(300):
        label = rng.randrange(4)
        add(db, image=image, x=1, y=1, w=9, h=9, label=label)
        vector = [rng.gauss(5 * (i == label), 1) for i in range(16)]
        if image % 20:
            rows(
                db,
                "INSERT INTO scene_feature VALUES (?, 'net', ?)",
                image + 1,
                struct.pack("<16f", *vector),
            )
    train(db, **QUICK)
    assert evaluate(db)["accuracy"] > 0.9
    assert_proper(db)


def test_max_regions_keeps_every_label_and_says_what_it_left_out(trained):
    add(trained, image="rare", x=1, y=1, w=5, h=5, label="unicorn")
    train(trained, max_regions=100, **QUICK)
    about = info(trained)
    assert "unicorn" in about["labels"]
    assert about["regions_left_out"] > 0
    assert about["regions"] + about["regions_left_out"] == one(
        trained, "SELECT count(*) FROM scene_region"
    )


def test_evaluate_agrees_with_the_posterior_rows(trained):
    add(trained, image="val/0004.jpg", x=1, y=1, w=9, h=9, label="unicorn")
    truth = dict(rows(trained, "SELECT region_id, label FROM scene_objects WHERE split = 'val'"))
    found = {key: values[0] for key, values in posterior(trained, split="val").items()}
    best = dict(
        rows(trained, """SELECT region_id, label FROM scene_posterior('m', '{"top_k":1}')""")
    )

    def average_precision(label):
        if label == "unicorn":
            return 0
        scores = [(found[region, label], given == label) for region, given in truth.items()]
        above = [[hit for s, hit in scores if s >= score] for score, true in scores if true]
        return sum(sum(hits) / len(hits) for hits in above) / len(above)

    scores = evaluate(trained, split="val")
    labels = set(truth.values())
    assert (scores["regions"], scores["unknown_label_regions"]) == (len(truth), 1)
    assert scores["accuracy"] == sum(best[r] == label for r, label in truth.items()) / len(truth)
    assert scores["map"] == pytest.approx(sum(map(average_precision, labels)) / len(labels))
    losses = [-math.log(max(1e-15, found.get(pair, 0))) for pair in truth.items()]
    assert scores["log_loss"] == pytest.approx(sum(losses) / len(truth))


def test_topics_links_and_mixtures_name_the_drawn_scenes(trained):
    for table, group in (
        ("""scene_topics('m', '{"top_k":0}')""", "topic"),
        ("""scene_topics('m', '{"top_k":0,"space":"sift"}')""", "topic"),
        ("scene_topic_links('m')", "super_topic"),
        ("scene_mixture('m')", "doc"),
        ("""scene_mixture('m', '{"level":"super_topic","use_labels":true}')""", "doc"),
    ):
        sums = rows(trained, f"SELECT sum(weight) FROM {table} GROUP BY {group}")
        assert len(sums) >= 20
        assert all(total == pytest.approx(1, abs=1e-5) for (total,) in sums)
    harbour = one(
        trained,
        """SELECT sum(m.weight * t.weight) / count(DISTINCT doc)
        FROM scene_mixture('m') AS m JOIN scene_topics('m', '{"top_k":0}') AS t USING (topic)
        WHERE doc IN (SELECT image_id FROM scene_objects WHERE label = 'lighthouse')
          AND term IN ('lighthouse', 'fish', 'boat', 'buoy')""",
    )
    assert harbour > 0.8


def test_neighbors_are_training_regions_that_look_alike(trained):
    found = rows(
        trained,
        """SELECT n.label = theirs.label AND n.neighbor_image = theirs.image
                  AND theirs.split = 'train', n.label = 'tree'
        FROM scene_neighbors('m', '{"split":"val","space":"colour","top_k":3}') AS n
        JOIN scene_objects AS ours USING (region_id)
        JOIN scene_objects AS theirs ON theirs.region_id = n.neighbor_region_id
        WHERE ours.label = 'tree'""",
    )
    trees = one(
        trained, "SELECT count(*) FROM scene_objects WHERE label = 'tree' AND split = 'val'"
    )
    assert [consistent for consistent, _ in found] == [1] * 3 * trees
    assert sum(alike for _, alike in found) > 0.9 * len(found)


def test_iou(db):
    assert one(db, "SELECT scene_iou(0, 0, 2, 2, 1, 1, 2.0, 2)") == pytest.approx(1 / 7)
    assert one(db, "SELECT scene_iou(0, 0, 0, 0, 0, 0, 0, 0)") == 0
    assert one(db, "SELECT scene_iou(0, 0, 2, 2, 1, 1, 2, NULL)") is None
