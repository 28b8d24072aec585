"""Other tools' topic models. Each yields its seconds so far and its terms x topics weights.

Loading the corpus is not on their clocks.
"""

import functools
import os
import subprocess
from pathlib import Path

import numpy as np
import tomotopy
from gensim.models import AuthorTopicModel, LdaModel
from harness import SCRATCH, timed
from support import LIBRARY
from threadpoolctl import threadpool_limits

SWEEPS = 500
BETWEEN_SCORES = 25


def tokens_of(matrix):
    return [[str(term) for term in np.repeat(row.indices, row.data)] for row in matrix]


def bags_of(matrix):
    return [list(zip(row.indices.tolist(), row.data.tolist(), strict=True)) for row in matrix]


def tomotopy_model(corpus, supers, topics):
    if supers == 1:
        model = tomotopy.LDAModel(k=topics, alpha=5 / topics, eta=0.01, seed=1)
    else:
        model = tomotopy.PAModel(k1=supers, k2=topics, seed=1)
        # By default it refits the priors in every sweep, which is 30 times as slow.
        model.optim_interval = 0
    for tokens in tokens_of(corpus.train):
        model.add_doc(tokens)
    return model


def tomotopy_weights(model, topics):
    weights = np.stack([model.get_topic_word_dist(topic) for topic in range(topics)], axis=1)
    return weights[np.argsort([int(term) for term in model.used_vocabs])]


def run_tomotopy(corpus, supers, topics, threads):
    model = tomotopy_model(corpus, supers, topics)
    seconds = 0
    for _ in range(SWEEPS // BETWEEN_SCORES):
        seconds += timed(model.train, BETWEEN_SCORES, workers=threads)[0]
        yield seconds, tomotopy_weights(model, topics)


@functools.cache
def mallet_command():
    home = Path(LIBRARY).parent / "mallet"
    if not home.exists():
        subprocess.run(
            ["micromamba", "create", "-qy", "-p", home, "-c", "conda-forge", "mallet"], check=True
        )
    paths = [*home.rglob("mallet*.jar"), *home.glob("**/class")]
    source = Path(__file__).with_name("Mallet.java")
    return [home / "bin/java", "-cp", os.pathsep.join(map(str, paths)), source]


def run_mallet(corpus, supers, topics, threads):
    path = SCRATCH / "mallet.txt"
    path.write_text("".join(" ".join(tokens) + "\n" for tokens in tokens_of(corpus.train)))
    terms = corpus.train.shape[1]
    numbers = map(str, (terms, supers, topics, threads, SWEEPS + 1, BETWEEN_SCORES))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*mallet_command(), path, *numbers], **pipes) as process:
        while block := process.stdout.read(4 + 4 * terms * topics):
            values = np.frombuffer(block, ">f4")
            yield float(values[0]), values[1:].reshape(terms, topics)
            process.stdin.write(b".")
            process.stdin.flush()
    assert process.returncode == 0, "MALLET failed"


def run_gensim(corpus, supers, topics, threads):
    bags = bags_of(corpus.train)
    names = {term: str(term) for term in range(corpus.train.shape[1])}
    options = {"num_topics": topics, "id2word": names, "eval_every": None, "random_state": 1}
    if corpus.authors:
        model = AuthorTopicModel(**options, chunksize=len(bags), eta=0.05)
        first = {"corpus": bags, "doc2author": dict(enumerate(corpus.authors))}
        later = {}
    else:
        model = LdaModel(**options, chunksize=512, alpha="auto", eta=0.05)
        first = later = {"corpus": bags}
    seconds = 0
    for sweep in range(20):
        with threadpool_limits(threads):
            seconds += timed(model.update, **(later if sweep else first))[0]
        yield seconds, model.get_topics().T
