"""Topic models: beside other tools, and on large and odd corpora."""

import json
import statistics

import numpy as np
import topic_corpora as corpora
import topic_peers as peers
from harness import SCRATCH, measured_shell, show, timed
from scipy import sparse
from support import connect, evaluate, info, one, rows

# A peer that takes this many times as long as the fastest so far is not run to its end.
PATIENCE = 3
LDA_PEERS = (peers.run_mallet, peers.run_tomotopy, peers.run_gensim)


def store(db, name, matrix):
    entries = matrix.tocoo()
    columns = (values.tolist() for values in (entries.row, entries.col, entries.data))
    db.execute("BEGIN")
    db.executemany(
        f"INSERT INTO scene_count VALUES ('{name}', ?, ?, ?)", zip(*columns, strict=True)
    )
    db.execute("COMMIT")


def database_of(corpus):
    db = connect()
    store(db, "train", corpus.train)
    db.execute("CREATE TABLE wrote(doc, author)")
    pairs = [
        (doc, author) for doc, authors in enumerate(corpus.authors or []) for author in authors
    ]
    db.executemany("INSERT INTO wrote VALUES (?, ?)", pairs)
    return db


def run_ours(db, corpus, kind, **options):
    """Returns the median seconds of three runs, and the weights."""
    sql = "REPLACE INTO scene_model(name, data) VALUES ('m', scene_train(?, ?))"
    text = json.dumps({"matrix": "train", **options})
    seconds = statistics.median(timed(rows, db, sql, kind, text)[0] for _ in range(3))
    sql = """SELECT term, topic, weight FROM scene_topics('m', '{"top_k":0}')"""
    found = np.fromiter(db.execute(sql), "i4,i4,f4")
    weights = np.zeros((corpus.train.shape[1], options["topics"]), "f")
    weights[found["f0"], found["f1"]] = found["f2"]
    return seconds, weights


def race(run, corpus, limit):
    """Returns its seconds to within 0.5% of its best perplexity, and that best."""
    scores = []
    for seconds, weights in run:
        scores.append((seconds, corpora.perplexity(weights, corpus.test)))
        if seconds > limit:
            break
    best = min(score for _, score in scores)
    return (
        next(seconds for seconds, score in scores if score <= 1.005 * best),
        best,
        seconds > limit,
    )


def compare(name, corpus, kind, topics, tools):
    supers = 20 if kind == "pam" else 1
    options = {"authors": "wrote"} if kind == "author_topic" else {}
    db = database_of(corpus)
    fastest = float("inf")
    for threads in (1, 2):
        for tool in tools:
            # Only their LDA samplers use a second thread.
            if threads == 2 and (tool is peers.run_gensim or kind != "lda"):
                continue
            seconds, best, cut = race(
                tool(corpus, supers, topics, threads), corpus, PATIENCE * fastest
            )
            fastest = min(fastest, seconds)
            label = f"  {tool.__name__[4:]}{' (cut short)' if cut else ''}"
            show(label, threads=threads, seconds=seconds, perplexity=best)
        seconds, weights = run_ours(db, corpus, kind, topics=topics, threads=threads, **options)
        score = corpora.perplexity(weights, corpus.test)
        show(
            name, threads=threads, seconds=seconds, perplexity=score, times_faster=fastest / seconds
        )


def lda():
    for topics in (50, 200, 1000):
        compare(f"LDA, AP, {topics} topics", corpora.ap(), "lda", topics, LDA_PEERS)


def visual_words():
    compare("LDA, visual words, 50 topics", corpora.visual_words(), "lda", 50, LDA_PEERS)


def pam():
    compare(
        "PAM 20 x 50, sun09", corpora.sun09(), "pam", 50, (peers.run_tomotopy, peers.run_mallet)
    )


def author_topic():
    compare("Author-topic, CiteSeer", corpora.citeseer(), "author_topic", 50, (peers.run_gensim,))


def fold_in():
    """Each tool folds half of each new document into its own model, and predicts the rest."""
    corpus = corpora.ap()
    documents = list(corpora.halves(corpus.test)) * 10
    model = peers.tomotopy_model(corpus, 1, 50)
    model.train(300)
    weights = peers.tomotopy_weights(model, 50)
    db = database_of(corpus)
    _, our_weights = run_ours(db, corpus, "lda", topics=50)
    terms = corpus.train.shape[1]
    store(
        db, "new", sparse.csr_array([np.bincount(seen, minlength=terms) for seen, _ in documents])
    )
    for threads in (1, 2):
        results = []
        for sweeps in (5, 10, 20, 50, 100):
            new = [model.make_doc([str(term) for term in seen]) for seen, _ in documents]
            seconds, (mixtures, _) = timed(model.infer, new, iterations=sweeps, workers=threads)
            results.append((seconds, corpora.perplexity_of(weights, mixtures, documents)))
        best = min(score for _, score in results)
        theirs = next(seconds for seconds, score in results if score <= 1.005 * best)
        show(
            "  tomotopy",
            threads=threads,
            documents_a_second=round(len(documents) / theirs),
            perplexity=best,
        )
        sql = f"""FROM scene_mixture('m', '{{"matrix":"new","threads":{threads}}}')"""
        seconds = statistics.median(
            timed(one, db, f"SELECT sum(weight) {sql}")[0] for _ in range(5)
        )
        mixtures = np.array(rows(db, f"SELECT weight {sql}")).reshape(-1, 50)
        show(
            "Fold-in, AP, 50 topics",
            threads=threads,
            documents_a_second=round(len(documents) / seconds),
            perplexity=corpora.perplexity_of(our_weights, mixtures, documents),
            times_faster=theirs / seconds,
        )


def drawn_counts(documents, length, terms):
    """Each document mixes three of 100 topics, and each topic is a shifted power law."""
    rng = np.random.default_rng(0)
    docs = np.repeat(np.arange(documents, dtype="i4"), length)
    topics = rng.integers(100, size=(documents, 3), dtype="i4")[
        docs, rng.integers(3, size=len(docs), dtype="i1")
    ]
    words = ((terms ** rng.random(len(docs))).astype("i4") + topics * (terms // 100)) % terms
    return sparse.csr_array((np.ones(len(docs), "i4"), (docs, words)))


def shapes():
    for name, shape, topics in (
        ("very short documents", (500_000, 4, 20_000), 50),
        ("very long documents", (50, 200_000, 50_000), 50),
        ("a million terms", (50_000, 200, 1_200_000), 200),
        ("5 million tokens", (25_000, 200, 100_000), 200),
        ("50 million tokens", (250_000, 200, 100_000), 200),
    ):
        path = SCRATCH / "shape.db"
        path.unlink(missing_ok=True)
        db = connect(path)
        matrix = drawn_counts(*shape)
        held_out = min(1000, shape[0] // 10)
        store(db, "train", matrix[held_out:])
        store(db, "test", matrix[:held_out])
        trained = f"""scene_train('lda', '{{"matrix":"train","topics":{topics}}}')"""
        seconds, megabytes = measured_shell(
            path, f"INSERT INTO scene_model(name, data) VALUES ('m', {trained})"
        )
        facts = {key: info(db)[key] for key in ("terms", "method", "iterations")}
        score = evaluate(db, matrix="test")["perplexity"]
        show(
            f"{name}, {topics} topics",
            seconds=seconds,
            peak_MB=megabytes,
            **facts,
            perplexity=score,
        )


BENCHMARKS = (lda, visual_words, pam, author_topic, fold_in, shapes)
