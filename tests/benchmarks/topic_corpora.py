"""The corpora of the topic benchmarks, and the one evaluator that scores every tool."""

import csv
from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import sparse
from support import DATA, connect, rows


@dataclass
class Corpus:
    """Documents x terms. Every term occurs in `train`."""

    train: sparse.csr_array
    test: sparse.csr_array
    authors: list | None = None


def from_rows(entries, authors=None, every=10):
    """Holds out one document in `every`."""
    docs, terms, counts = np.array(entries).T
    matrix = sparse.csr_array((counts, (docs, terms)))
    held_out = np.arange(matrix.shape[0]) % every == every - 1
    kept = ~held_out & (matrix.sum(axis=1) > 0)
    known = matrix[kept].sum(axis=0) > 0
    authors = authors and [authors[doc] for doc in np.flatnonzero(kept)]
    return Corpus(matrix[kept][:, known], matrix[held_out][:, known], authors)


def counts_in(name):
    return rows(connect(), "SELECT * FROM scene_read_counts(?)", str(DATA / name))


def ap():
    return from_rows(counts_in("text/ap/ap.dat"))


def citeseer():
    lines = (DATA / "text/citeseer/doc_authors.txt").read_text().splitlines()
    return from_rows(counts_in("text/citeseer/docs.ldac"), [line.split() for line in lines])


def sun09():
    lines = csv.DictReader((DATA / "sun09/presence.csv").read_text().splitlines())
    pairs = [(line["image"], line["label"]) for line in lines if line["split"] == "train"]
    images, labels = (
        np.unique(names, return_inverse=True)[1] for names in zip(*pairs, strict=True)
    )
    return from_rows([(image, label, 1) for image, label in zip(images, labels, strict=True)])


def visual_words():
    """The 8 x 8 patches of 1,100 pictures, quantised to 200 words. Half are held out."""
    from sklearn.cluster import MiniBatchKMeans

    paths = sorted((DATA / "coco256/images/train").iterdir())[:1100]
    pictures = np.stack([np.asarray(Image.open(path).convert("RGB")) for path in paths])
    patches = pictures.reshape(-1, 32, 8, 32, 8, 3).swapaxes(2, 3).reshape(-1, 192).astype("f")
    words = MiniBatchKMeans(200, random_state=0).fit(patches[::40]).predict(patches)
    return from_rows([(index // 1024, word, 1) for index, word in enumerate(words)], every=2)


def halves(matrix):
    """Each document's tokens, shuffled and dealt into those that are seen and those to predict."""
    rng = np.random.default_rng(0)
    for row in matrix:
        tokens = rng.permutation(np.repeat(row.indices, row.data))
        if len(tokens) > 1:
            yield tokens[::2], tokens[1::2]


def perplexity_of(weights, mixtures, documents):
    chances = [weights[rest] @ mix for mix, (_, rest) in zip(mixtures, documents, strict=True)]
    return float(np.exp(-np.log(np.concatenate(chances)).mean()))


def perplexity(weights, test):
    """By document completion, from terms x topics weights alone.

    The prior over topics follows their use in the seen halves, and sums to the square root of the
    mean length of those.
    """
    weights = np.ascontiguousarray(weights / weights.sum(axis=0, dtype=float), "f")
    documents = list(halves(test))
    strength = np.mean([len(seen) for seen, _ in documents]) ** 0.5
    mixtures = np.full((len(documents), weights.shape[1]), 1 / weights.shape[1], "f")
    for _ in range(3):
        prior = (strength * mixtures.mean(axis=0)).astype("f")
        for mixture, (seen, _) in zip(mixtures, documents, strict=True):
            terms, counts = np.unique(seen, return_counts=True)
            likelihood, counts = weights[terms], counts.astype("f")
            for _ in range(10):
                mixture[:] = prior + mixture * ((counts / (likelihood @ mixture)) @ likelihood)
            mixture /= mixture.sum()
    return perplexity_of(weights, mixtures, documents)
