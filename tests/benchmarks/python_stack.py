"""The main job as a Python user would put it together, from the usual libraries.

OpenCV describes each box, FAISS makes the visual words and finds neighbours, scikit-learn
classifies, tomotopy models the scenes, and cleanlab ranks the labels. Like scene_train, it learns
from train alone, and scores train's own boxes out of fold. Those scores chose the
network's settings and the powers in the pool.
"""

import os
import time
import warnings
from dataclasses import dataclass
from pathlib import Path

import cv2
import faiss
import numpy as np
import tomotopy
from cleanlab.rank import get_label_quality_scores
from joblib import Parallel, delayed
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

CORES = len(os.sched_getaffinity(0))
FOLDS = 4
WORDS = 256
TOPICS = 50
NEIGHBOURS = 50
EPOCHS = 8


@dataclass
class Corpus:
    """Boxes are in the order of the sorted pictures, and of the lines of their label files."""

    pictures: list[Path]
    image: np.ndarray
    labels: np.ndarray
    boxes: np.ndarray
    # -1 outside train.
    fold: np.ndarray

    def sum_of_others(self, rows):
        sums = np.zeros((len(self.pictures), rows.shape[1]), "float32")
        np.add.at(sums, self.image, rows)
        return np.maximum(sums[self.image] - rows, 0)


def label_file(picture):
    return picture.parents[2] / "labels" / picture.parent.name / f"{picture.stem}.txt"


def read_corpus(folder):
    pictures = sorted(folder.glob("images/*/*.jpg"))
    table = np.array(
        [
            [image, *map(float, line.split())]
            for image, path in enumerate(map(label_file, pictures))
            if path.exists()
            for line in path.read_text().splitlines()
        ]
    )
    image = table[:, 0].astype(int)
    in_train = np.array([picture.parent.name == "train" for picture in pictures])[image]
    fold = np.where(in_train, image % FOLDS, -1)
    return Corpus(pictures, image, table[:, 1].astype(int), table[:, 2:], fold)


def dense_sift(grey, stride):
    ys, xs = (range(stride // 2, side, stride) for side in grey.shape)
    # A descriptor spans six times the size, so this is the usual 16 pixels.
    points = [cv2.KeyPoint(x, y, 16 / 6, 0) for y in ys for x in xs]
    return cv2.SIFT_create().compute(grey, points)[1].reshape(len(ys), len(xs), 128)


def histogram(codes, length):
    return np.sqrt(np.bincount(codes.ravel(), minlength=length) / codes.size)


def window(codes, box, margin=0.0):
    middle, reach = box[[1, 0]], box[[3, 2]] / 2 + margin
    first = np.clip((middle - reach) * codes.shape[:2], 0, np.array(codes.shape[:2]) - 1).astype(
        int
    )
    last = np.maximum(np.ceil((middle + reach) * codes.shape[:2]).astype(int), first + 1)
    return codes[first[0] : last[0], first[1] : last[1]]


def describe_picture(path, boxes, centres, stride):
    # There is a process for each core already.
    cv2.setNumThreads(1)
    picture = cv2.imread(str(path))
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    grid = dense_sift(grey, stride)
    words = faiss.knn(grid.reshape(-1, 128), centres, 1)[1].reshape(grid.shape[:2])
    hue, saturation, value = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2HSV))
    colours = hue // 23 * 16 + saturation // 64 * 4 + value // 64
    whole = [histogram(words, WORDS), histogram(colours, 128)]
    # The crops side by side, for one descriptor of each one's shape.
    crops = [cv2.resize(window(grey, box), (32, 32), interpolation=cv2.INTER_AREA) for box in boxes]
    middles = [cv2.KeyPoint(16 + 32 * place, 16, 32 / 6, 0) for place in range(len(boxes))]
    shapes = cv2.SIFT_create().compute(np.hstack(crops), middles)[1] / 512
    rows = []
    for box, shape in zip(boxes, shapes, strict=True):
        parts = [
            histogram(window(codes, box, margin), length)
            for margin in (0, 0.1)
            for codes, length in ((words, WORDS), (colours, 128))
        ]
        rows.append(np.concatenate([*parts, shape, *whole], dtype="float32"))
    return np.stack(rows)


def describe(corpus, stride):
    sample = np.unique(corpus.image[corpus.fold >= 0])[:60]
    grids = [
        dense_sift(cv2.imread(str(corpus.pictures[i]), cv2.IMREAD_GRAYSCALE), 8) for i in sample
    ]
    codebook = faiss.Kmeans(128, WORDS, niter=10)
    codebook.train(np.concatenate(grids).reshape(-1, 128))
    images, starts = np.unique(corpus.image, return_index=True)
    of_pictures = Parallel(CORES, batch_size=32)(
        delayed(describe_picture)(corpus.pictures[image], boxes, codebook.centroids, stride)
        for image, boxes in zip(images, np.split(corpus.boxes, starts[1:]), strict=True)
    )
    looks = np.concatenate(of_pictures)
    projection = PCA(256, svd_solver="covariance_eigh").fit(looks[corpus.fold >= 0])
    looks = projection.transform(looks) / projection.explained_variance_**0.25
    x, y, w, h = corpus.boxes.T
    sizes = np.log(np.maximum([w, h], 1e-3))
    crowding = np.log(np.bincount(corpus.image)[corpus.image])
    geometry = np.stack([x, y, w, h, *sizes, sizes[0] - sizes[1], crowding], axis=1)
    trained = geometry[corpus.fold >= 0]
    geometry = (geometry - trained.mean(axis=0)) / trained.std(axis=0)
    return np.hstack([looks, geometry], dtype="float32")


def network_probabilities(inputs, labels, queries, classes):
    warnings.simplefilter("ignore", ConvergenceWarning)
    network = MLPClassifier([256], alpha=0.2, max_iter=EPOCHS, random_state=0).fit(inputs, labels)
    probabilities = np.zeros((len(queries), classes), "float32")
    probabilities[:, network.classes_] = network.predict_proba(queries)
    return probabilities


def neighbour_votes(inputs, labels, queries, classes):
    index = faiss.index_factory(inputs.shape[1], "IVF128,Flat")
    index.train(inputs)
    index.add(inputs)
    index.nprobe = 8
    votes = labels[index.search(queries, NEIGHBOURS)[1]]
    return np.stack([np.bincount(row, minlength=classes) for row in votes]) / NEIGHBOURS


def out_of_fold(predict, inputs, corpus):
    """What is outside train gets the mean of the folds' models."""
    classes = corpus.labels.max() + 1
    outside = corpus.fold < 0
    asked = [outside | (corpus.fold == fold) for fold in range(FOLDS)]
    answers = Parallel(CORES)(
        delayed(predict)(inputs[~rows], corpus.labels[~rows], inputs[rows], classes)
        for rows in asked
    )
    result = np.zeros((len(inputs), classes), "float32")
    for rows, answer in zip(asked, answers, strict=True):
        result[rows] += answer
    result[outside] /= FOLDS
    return result


def scene_topics(corpus):
    """P(topic | label), from LDA on the labels of train's images."""
    model = tomotopy.LDAModel(k=TOPICS, alpha=0.1, seed=1)
    starts = np.unique(corpus.image, return_index=True)[1]
    for start, labels in zip(starts, np.split(corpus.labels, starts[1:]), strict=True):
        if corpus.fold[start] >= 0:
            model.add_doc(labels.astype(str).tolist())
    model.train(200, workers=1)
    counts = np.full((corpus.labels.max() + 1, TOPICS), 1e-6, "float32")
    for topic, size in enumerate(model.get_count_by_topics()):
        counts[list(map(int, model.used_vocabs)), topic] += size * model.get_topic_word_dist(topic)
    return counts / counts.sum(axis=1, keepdims=True)


def in_context(corpus, own, looks, beliefs, topics):
    others = corpus.sum_of_others(beliefs)
    inputs = np.hstack([own, np.log1p(others) * 3, np.log1p(others @ topics) * 3], dtype="float32")
    counts = np.bincount(corpus.labels[corpus.fold >= 0], minlength=looks.shape[1]) + 1
    repeats = 1 + others * counts.sum() / counts
    pooled = out_of_fold(network_probabilities, inputs, corpus) * looks**0.5 * repeats**0.25
    return pooled / pooled.sum(axis=1, keepdims=True)


def run_stack(folder, stride):
    """Returns the corpus, each box's posterior and doubt, and the seconds of each stage."""
    ends = {"start": time.perf_counter()}
    corpus = read_corpus(folder)
    features = describe(corpus, stride)
    ends["features"] = time.perf_counter()
    looks = out_of_fold(network_probabilities, features, corpus)
    votes = out_of_fold(neighbour_votes, features, corpus)
    ends["appearance"] = time.perf_counter()
    topics = scene_topics(corpus)
    own = np.hstack([np.log(looks + 1e-4) / 3 + 2, np.sqrt(votes), features[:, -8:]])
    posteriors = in_context(corpus, own, looks, looks, topics)
    ends["context"] = time.perf_counter()
    known = in_context(
        corpus, own, looks, np.eye(looks.shape[1], dtype="float32")[corpus.labels], topics
    )
    doubts = 1 - get_label_quality_scores(corpus.labels, known)
    ends["audit"] = time.perf_counter()
    seconds = dict(zip(list(ends)[1:], np.diff(list(ends.values())).tolist(), strict=True))
    return corpus, posteriors, doubts, seconds
