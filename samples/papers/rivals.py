"""The three models that the first paper compares itself with. Each adds rows to claim or belief."""

import sqlite3

import numpy as np
from tables import Array, column, matrix, normalised

LABELS = "SELECT label FROM training_size"
TRAIN = "SELECT DISTINCT image_id FROM present WHERE train"
HELD_OUT = "SELECT image_id FROM held_out"
GIVEN = "SELECT image_id, label, 1 FROM scene_objects WHERE score IS NULL"


def add_claims(db: sqlite3.Connection, method: str, probabilities: Array) -> None:
    labels = column(db, LABELS)
    for image, row in zip(column(db, HELD_OUT), probabilities.tolist(), strict=True):
        cells = [(method, image, *cell) for cell in zip(labels, row, strict=True)]
        db.executemany("INSERT INTO claim VALUES (?, ?, ?, ?)", cells)


def labels_of_topics(mixtures: Array, counts: Array) -> Array:
    """P(label | topic) by EM, where each label picks a topic from its image's mixture."""
    weights = normalised(np.ones((mixtures.shape[1], counts.shape[1])))
    for _ in range(100):
        weights = normalised(weights * (mixtures.T @ (counts / (mixtures @ weights))) + 0.1)
    return weights


def correspondence_lda(db: sqlite3.Connection) -> None:
    """A label takes the topic of one of the image's visual words (Blei and Jordan).

    An image has a hundred times more words than labels, so the words alone fix its topics.
    """
    topics = column(db, "SELECT DISTINCT topic FROM scene_topics('visual')")

    def mixtures(name: str, images: list[int]) -> Array:
        query = "SELECT doc, topic, weight FROM scene_mixture('visual', json_object('matrix', ?))"
        return normalised(matrix(db.execute(query, [name]), images, topics) + 1e-9)

    train = column(db, TRAIN)
    counts = matrix(db.execute(GIVEN), train, column(db, LABELS))
    weights = labels_of_topics(mixtures("train", train), counts)
    add_claims(db, "CorrLDA", mixtures("held_out", column(db, HELD_OUT)) @ weights)


def words_of_regions(db: sqlite3.Connection, image: int, words: int) -> tuple[list[int], Array]:
    """The image's regions, and how often each has each visual word inside it."""
    query = "SELECT x, y, word FROM scene_words('dense') WHERE image_id = ?"
    x, y, word = np.array(db.execute(query, [image]).fetchall()).reshape(-1, 3).T
    query = "SELECT id, x, y, x + w, y + h FROM scene_region WHERE image_id = ?"
    boxes = db.execute(query, [image]).fetchall()
    inside = [(x >= x0) & (y >= y0) & (x < x1) & (y < y1) for _, x0, y0, x1, y1 in boxes]
    counts = [np.bincount(word[mask].astype(int), minlength=words) for mask in inside]
    return [box[0] for box in boxes], np.array(counts).reshape(-1, words)


def labels_in_one_scene(prior: Array, label_given_class: Array, log_likelihood: Array) -> Array:
    """P(label) of each region, where all the regions share one class of scene. It is exact."""
    likelihood = np.exp(log_likelihood - log_likelihood.max(1, keepdims=True))
    joint = label_given_class[:, None, :] * likelihood
    log_class = np.log(prior) + np.log(joint.sum(2)).sum(1)
    weights = normalised(np.exp(log_class - log_class.max()))
    return np.tensordot(weights, normalised(joint), 1)


def total_scene_understanding(db: sqlite3.Connection) -> None:
    """An image has a class, which emits its labels, which emit words (Li, Socher and Fei-Fei)."""
    labels = column(db, LABELS)
    given = dict(db.execute("SELECT region_id, label FROM given"))
    [words] = column(db, "SELECT scene_info('dense') ->> '$.options.words'")
    counts = np.ones((len(labels), words))
    for image in column(db, TRAIN):
        for region, found in zip(*words_of_regions(db, image, words), strict=True):
            counts[labels.index(given[region])] += found
    mixtures = """scene_mixture('classes', '{"split":"train"}')"""
    prior = np.array(
        column(db, f"SELECT avg(weight) FROM {mixtures} GROUP BY topic ORDER BY topic")
    )
    topics = db.execute(
        """SELECT topic, term, weight FROM scene_topics('classes', '{"top_k":0}')"""
    )
    label_given_class = matrix(topics, range(len(prior)), labels)
    log_words = np.log(normalised(counts)).T
    for image in column(db, HELD_OUT):
        regions, found = words_of_regions(db, image, words)
        beliefs = labels_in_one_scene(prior, label_given_class, found @ log_words)
        for region, row in zip(regions, beliefs.tolist(), strict=True):
            cells = [(image, region, *cell) for cell in zip(labels, row, strict=True)]
            db.executemany("INSERT INTO belief VALUES ('TSU', ?, ?, ?, ?)", cells)


def chow_liu_tree(present: Array) -> list[tuple[int, int, Array]]:
    """The tree of most mutual information, from label 0: parent, child and P(child | parent)."""
    states = np.stack([1 - present, present])
    joint = (np.einsum("sia,tib->abst", states, states) + 0.25) / (len(present) + 1)
    apart = joint.sum(3, keepdims=True) * joint.sum(2, keepdims=True)
    information = (joint * np.log(joint / apart)).sum((2, 3))
    reached = np.arange(len(information)) == 0
    edges = []
    while not reached.all():
        offers = np.where(reached[:, None] & ~reached, information, -1)
        parent, child = divmod(int(offers.argmax()), len(offers))
        edges.append((parent, child, normalised(joint[parent, child])))
        reached[child] = True
    return edges


def tree_posterior(root: Array, edges: list[tuple[int, int, Array]], ratios: Array) -> Array:
    """P(present) for images x labels, by sum-product. `ratios` are the likelihood ratios."""
    beliefs = np.stack([np.ones_like(ratios.T), ratios.T], -1)
    for parent, child, step in reversed(edges):
        beliefs[parent] = normalised(beliefs[parent] * (beliefs[child] @ step.T))
    beliefs[0] = normalised(beliefs[0] * root)
    for parent, child, step in edges:
        from_above = (beliefs[parent] / (beliefs[child] @ step.T)) @ step
        beliefs[child] = normalised(beliefs[child] * from_above)
    return beliefs[:, :, 1].T


def likelihood_ratios(scores: Array, present: Array, new_scores: Array) -> Array:
    """Of one label, from a logistic regression on the root of its score."""
    inputs, new_inputs = (np.stack([np.sqrt(s), np.ones_like(s)], 1) for s in (scores, new_scores))
    weights = np.zeros(2)
    for _ in range(25):
        p = 1 / (1 + np.exp(-inputs @ weights))
        hessian = (inputs.T * p * (1 - p)) @ inputs + 0.01 * np.eye(2)
        weights -= np.linalg.solve(hessian, inputs.T @ (p - present) + 0.01 * weights)
    ratios: Array = np.exp(new_inputs @ weights) * (1 - present).sum() / present.sum()
    return ratios


def context_tree(db: sqlite3.Connection) -> None:
    """A tree over the labels' presence, with a detector's scores as evidence (Choi and others)."""
    labels, train = column(db, LABELS), column(db, TRAIN)
    present = np.minimum(matrix(db.execute(GIVEN), train, labels), 1)
    query = "SELECT image_id, label, score FROM scene_objects WHERE score IS NOT NULL"
    both = matrix(db.execute(query), train + column(db, HELD_OUT), labels)
    columns = zip(both[: len(train)].T, present.T, both[len(train) :].T, strict=True)
    ratios = np.stack([likelihood_ratios(*of_label) for of_label in columns], 1)
    root = np.array([1 - present[:, 0].mean(), present[:, 0].mean()])
    add_claims(db, "Context tree", tree_posterior(root, chow_liu_tree(present), ratios))
