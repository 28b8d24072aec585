"""The papers' experiments, on drawn stand-ins for the data, and their parts against enumeration."""

import contextlib
import gzip
import itertools
import random
import sqlite3
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from drawn_corpus import write_corpus
from support import LIBRARY, ROOT, one, rows

PAPERS = ROOT / "samples/papers"
sys.path.append(str(PAPERS))
import bootstrap  # noqa: E402
import rivals  # noqa: E402


def write_scores(folder):
    """Labels come in two groups, and a weak detector scores each."""
    rng = random.Random(0)
    present, scores = ["image,split,label"], ["image,split,label,score"]
    for image in range(300):
        start = f"{image},{'train' if image < 200 else 'test'}"
        for label in range(12):
            has = label % 2 == image % 2 and rng.random() < 0.9
            present += [f"{start},l{label}"] * has
            scores.append(f"{start},l{label},{0.7 * rng.random() + 0.2 * has:.3f}")
    folder.mkdir()
    (folder / "presence.csv").write_text("\n".join(present))
    (folder / "scores.csv.gz").write_bytes(gzip.compress("\n".join(scores).encode()))


def test_every_table_and_plot_is_made(tmp_path):
    write_corpus(tmp_path / "coco256", images=150)
    write_scores(tmp_path / "sun09")
    (tmp_path / "scene.so").symlink_to(Path(LIBRARY).resolve())
    command = [sys.executable, "-B", PAPERS / "papers.py", tmp_path, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("## ") == 12
    assert len(list(tmp_path.glob("papers/*.png"))) == 6

    def results(name, sql):
        with contextlib.closing(sqlite3.connect(tmp_path / f"papers/{name}.db")) as db:
            return dict(rows(db, sql))

    distances = results("regions", "SELECT * FROM scene_distance")
    assert len(distances) == 5
    assert 0 < distances["Default vsim"] < distances["CorrLDA"]
    top = results("detector", "SELECT method, accuracy FROM top_labels WHERE n = 4")
    assert top["Context tree"] > top["Detector"] + 0.05
    areas = results("dictionary", "SELECT tagger || graph, auc FROM mean_auc")
    assert len(areas) == 32
    assert np.mean(list(areas.values())) > 0.6


def test_precision_at_a_rate_of_false_positives(db):
    db.executescript((PAPERS / "truth.sql").read_text())
    db.executemany("INSERT INTO held_out VALUES (?, 1)", [[image] for image in range(8)])
    db.execute("CREATE TABLE detection(method, label, p, correct)")
    ranked = [1, 0, 1, 0, 1, 0, 1]
    db.executemany("INSERT INTO detection VALUES ('m', 'a', -?, ?)", enumerate(ranked))
    db.executescript((PAPERS / "retrieval.sql").read_text())
    assert one(db, "SELECT precision FROM precision_at_fppi") == 3 / 5


def test_the_tree_is_recovered_and_its_posterior_is_exact():
    rng = np.random.default_rng(0)
    present = np.zeros((4000, 5))
    present[:, 0] = rng.random(4000) < 0.4
    planted = [(0, 3), (3, 1), (3, 2), (0, 4)]
    for parent, child in planted:
        present[:, child] = rng.random(4000) < 0.1 + 0.7 * present[:, parent]
    edges = rivals.chow_liu_tree(present)
    assert {edge[:2] for edge in edges} == set(planted)
    root, ratios = np.array([0.6, 0.4]), np.exp(rng.normal(size=5))
    states = np.array(list(itertools.product([0, 1], repeat=5)))
    weights = root[states[:, 0]] * (ratios**states).prod(1)
    for parent, child, step in edges:
        weights *= step[states[:, parent], states[:, child]]
    found = rivals.tree_posterior(root, edges, ratios[None])
    assert found[0] == pytest.approx(weights @ states / weights.sum())


def test_one_scene_for_all_regions_is_exact():
    rng = np.random.default_rng(1)
    prior, given_class = rng.dirichlet([1] * 2), rng.dirichlet([1] * 4, 2)
    likelihood = rng.random((3, 4))
    expected = np.zeros((3, 4))
    for labels in map(list, itertools.product(range(4), repeat=3)):
        weight = prior @ given_class[:, labels].prod(1) * likelihood[range(3), labels].prod()
        expected[range(3), labels] += weight
    found = rivals.labels_in_one_scene(prior, given_class, np.log(likelihood))
    assert found == pytest.approx(expected / expected[0].sum())


def test_the_labels_of_topics_are_recovered():
    rng = np.random.default_rng(2)
    mixtures, planted = rng.dirichlet([0.3] * 3, 3000), rng.dirichlet([0.5] * 6, 3)
    counts = np.array([rng.multinomial(5, row) for row in mixtures @ planted])
    assert rivals.labels_of_topics(mixtures, counts) == pytest.approx(planted, abs=0.04)


def test_a_weighted_auc_is_that_of_the_repeated_images(db):
    rng = np.random.default_rng(3)
    scores, correct, weights = rng.integers(0, 5, 40), rng.random(40) < 0.3, rng.integers(0, 4, 40)
    db.execute("CREATE TABLE drawn(score, correct)")
    repeated = np.repeat(np.stack([scores, correct], 1), weights, 0)
    db.executemany("INSERT INTO drawn VALUES (?, ?)", repeated.tolist())
    [area] = bootstrap.weighted_auc(scores, correct, weights[:, None])
    assert area == pytest.approx(one(db, "SELECT scene_roc_auc(score, correct) FROM drawn"))
