"""Whether pairs beat single words: intervals from resampling the held-out images."""

import itertools
import sqlite3

import numpy as np
from tables import Array, column, matrix

SAMPLES = 500


def weighted_auc(scores: Array, correct: Array, weights: Array) -> Array:
    """ROC AUC under each column of `weights`, which has a row an image. Ties count half."""
    order = np.argsort(scores[~correct])
    ordered = scores[~correct][order]
    below = np.vstack([np.zeros(weights.shape[1]), weights[~correct][order].cumsum(0)])
    lower, upper = (
        below[ordered.searchsorted(scores[correct], side)] for side in ("left", "right")
    )
    wins = (weights[correct] * (lower + upper) / 2).sum(0)
    pairs = weights[correct].sum(0) * below[-1]
    areas: Array = wins / np.where(pairs > 0, pairs, np.nan)
    return areas


def compare_graphs(db: sqlite3.Connection) -> None:
    """Makes the table pairs_gain: each graph's mean AUC less that of words, with a 95% interval."""
    images = column(db, "SELECT image_id FROM held_out")
    labels = column(db, "SELECT label FROM scored_label")
    correct = matrix(db.execute("SELECT image_id, label, 1 FROM present"), images, labels) > 0
    draws = np.random.default_rng(0).multinomial(
        len(images), [1 / len(images)] * len(images), SAMPLES
    )
    weights = np.vstack([np.ones(len(images)), draws]).T.copy()
    areas = {}
    tagged = db.execute("SELECT name, image_id, label, probability FROM tagged")
    for name, cells in itertools.groupby(tagged, lambda row: row[0]):
        scores = matrix((cell[1:] for cell in cells), images, labels)
        of_labels = [weighted_auc(s, c, weights) for s, c in zip(scores.T, correct.T, strict=True)]
        areas[name] = np.nanmean(of_labels, 0)
    db.execute("CREATE TABLE pairs_gain(tagger, graph, gain)")
    query = """SELECT words || ' words, ' || classifier, pairs.graph, pairs.name, single.name
        FROM run AS pairs JOIN run AS single USING (words, classifier)
        WHERE single.graph = 'none' AND pairs.graph != 'none' ORDER BY pairs.rowid"""
    for tagger, graph, pairs, single in db.execute(query).fetchall():
        gain, *resampled = areas[pairs] - areas[single]
        low, high = np.percentile(resampled, [2.5, 97.5])
        text = f"{gain:+.3f} ({low:+.3f}, {high:+.3f})"
        db.execute("INSERT INTO pairs_gain VALUES (?, ?, ?)", [tagger, graph, text])
