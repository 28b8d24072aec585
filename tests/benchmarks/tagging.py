"""Tagging: quality, the choice of the default, and the speed of the relational dictionary."""

import concurrent.futures
import functools
import json
import multiprocessing
import statistics
import subprocess
from pathlib import Path

import numpy as np
from harness import SCRATCH, measured_shell, show, timed
from support import DATA, LIBRARY, connect, info, load, one, rows

# Our own threshold, so that both sides find about as many keypoints.
CONTRAST = 0.01


@functools.cache
def imported():
    database = SCRATCH / "tagging.db"
    load(connect(database), DATA / "coco256")
    return database


def training(name, kind="tagger", **options):
    trained = f"scene_train('{kind}', '{json.dumps({'split': 'train', **options})}')"
    return f"REPLACE INTO scene_model(name, data) VALUES ('{name}', {trained})"


def show_scores(db, title, name="t", **figures):
    """On val, over the labels with ten or more images there."""
    rows(
        db,
        """CREATE TEMP TABLE scored AS
        SELECT label, probability AS p,
            EXISTS (SELECT 1 FROM scene_objects AS o
                    WHERE o.image_id = s.image_id AND o.label = s.label) AS present
        FROM scene_presence(?, '{"split":"val"}') AS s""",
        name,
    )
    areas = """SELECT scene_roc_auc(p, present) AS auc FROM scored
        GROUP BY label HAVING sum(present) >= 10"""
    # Most probabilities are near zero, so each of ten bins holds a tenth of their sum.
    bins = """SELECT abs(sum(p - present)) AS gap FROM (
        SELECT *, CAST(10 * sum(p) OVER (ORDER BY p) / (sum(p) OVER () + 1e-6) AS INTEGER) AS bin
        FROM scored) GROUP BY bin"""
    show(
        title,
        val_auc=one(db, f"SELECT avg(auc) FROM ({areas})"),
        out_of_fold_auc=info(db, name)["out_of_fold_auc"],
        calibration_gap=one(
            db, f"SELECT sum(gap) / (SELECT sum(present) FROM scored) FROM ({bins})"
        ),
        **figures,
    )
    rows(db, "DROP TABLE scored")


def tagger():
    seconds, megabytes = measured_shell(imported(), training("t"))
    db = connect(imported())
    size = one(db, "SELECT length(data) / 1e6 FROM scene_model WHERE name = 't'")
    show_scores(db, "the default", seconds=seconds, peak_MB=megabytes, model_MB=size)
    for options in (
        {},
        {"keypoints": "sift", "classifier": "logistic"},
        {"keypoints": "sift", "classifier": "author_topic"},
    ):
        seconds, _ = timed(rows, db, training("t", preset="paper", **options))
        show_scores(db, f"the paper preset {options}", seconds=seconds)


def tagger_choices():
    db = connect(imported())
    for options in (
        {"classifier": "logistic"},
        {"classifier": "svm"},
        {"classifier": "naive_bayes"},
        {"graph": "grid", "pairs": "edges"},
        {"appearance": False},
    ):
        rows(db, training("t", **options))
        show_scores(db, f"the default with {options}")


def edges():
    db = connect(imported())
    for words in (100, 1000):
        for options in ({"graph": "none"}, {"pairs": "dictionary"}, {"pairs": "edges"}):
            chosen = {"keypoints": "sift", "classifier": "logistic", "words": words, **options}
            rows(db, training("t", preset="paper", **chosen))
            size = one(db, "SELECT length(data) / 1e6 FROM scene_model WHERE name = 't'")
            show_scores(db, f"{words} words, {options}", model_MB=size)


def python_histograms(pictures, centres):
    """The same steps with OpenCV, scikit-learn and SciPy. Returns the number of edges."""
    import cv2
    from scipy.spatial import Delaunay
    from threadpoolctl import threadpool_limits

    cv2.setNumThreads(1)
    sift = cv2.SIFT_create(contrastThreshold=CONTRAST)
    total = 0
    with threadpool_limits(1):
        for data in pictures:
            grey = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_GRAYSCALE)
            keypoints, descriptors = sift.detectAndCompute(grey, None)
            if len(keypoints) < 10:
                continue
            places, firsts = np.unique(cv2.KeyPoint_convert(keypoints), axis=0, return_index=True)
            words = centres.predict(descriptors[firsts])
            starts, others = Delaunay(places).vertex_neighbor_vertices
            owners = np.repeat(np.arange(len(places)), np.diff(starts))
            a, b = words[owners[owners < others]], words[others[owners < others]]
            terms = np.minimum(a, b) * 10_000 + np.maximum(a, b)
            total += int(np.unique(terms, return_counts=True)[1].sum())
    return total


def histograms():
    import cv2
    from sklearn.cluster import KMeans

    db = connect(imported())
    rows(db, training("c", "codebook", words=100))
    sql = "SELECT data FROM scene_pixels JOIN scene_image ON id = image_id WHERE split = 'val'"
    pictures = [data for (data,) in rows(db, sql)]
    greys = (cv2.imdecode(np.frombuffer(data, np.uint8), 0) for data in pictures[:40])
    samples = [
        cv2.SIFT_create(contrastThreshold=CONTRAST).detectAndCompute(grey, None)[1]
        for grey in greys
    ]
    centres = KMeans(100, n_init=1, random_state=0).fit(
        np.vstack([s for s in samples if s is not None])
    )
    for threads in (1, 2):
        options = json.dumps({"split": "val", "graph": "delaunay", "threads": threads})
        ours, theirs = [], []
        # scikit-learn's OpenMP hangs in a forked process.
        spawning = multiprocessing.get_context("spawn")
        with concurrent.futures.ProcessPoolExecutor(threads, spawning) as pool:
            for _ in range(3):
                # A new connection has found no words yet.
                sql = "SELECT sum(n) FROM scene_histogram('c', ?)"
                seconds, our_edges = timed(one, connect(imported()), sql, options)
                ours.append(seconds)
                parts = [pictures[part::threads] for part in range(threads)]
                seconds, edges = timed(
                    lambda p=parts: sum(pool.map(python_histograms, p, [centres] * len(p)))
                )
                theirs.append(seconds)
        show(
            f"pixels to Delaunay histogram, {len(pictures)} pictures, {threads} cores",
            seconds=statistics.median(ours),
            python_seconds=statistics.median(theirs),
            times_faster=statistics.median(theirs) / statistics.median(ours),
            edges=our_edges,
            python_edges=edges,
        )


def repeatability():
    program = Path(LIBRARY).parent / "tests/kernels_benchmark"
    subprocess.run([program, DATA / "coco-polygons", "repeatability"], check=True)


BENCHMARKS = (tagger, tagger_choices, edges, histograms, repeatability)
