"""Topic models of count matrices."""

import itertools
import json
import math
import random
from collections import Counter, defaultdict

import pytest
from support import ROOT, add, connect, copy_of, evaluate, fails, info, one, rows, shell

TOPICS, TERMS = 8, 10
MODELS = [
    ("lda", {}),
    ("lda", {"method": "gibbs"}),
    ("lda", {"method": "online"}),
    ("pam", {"super_topics": 4}),
    ("author_topic", {"authors": "wrote"}),
]
every_model = pytest.mark.parametrize(("kind", "options"), MODELS)


def fit(db, kind="lda", **options):
    text = json.dumps({"matrix": "train", "topics": TOPICS, **options})
    blob = one(db, "SELECT scene_train(?, ?)", kind, text)
    rows(db, "REPLACE INTO scene_model(name, data) VALUES ('m', ?)", blob)
    return blob


def plant(db, matrix, documents, seed=0, length=40):
    """Author a writes on topic a % 8, and a document's two authors on the topics 2g and 2g + 1."""
    rng = random.Random(seed)
    db.execute("CREATE TABLE IF NOT EXISTS wrote(doc, author)")
    for number in range(documents):
        doc, group, share = f"{matrix} {number}", rng.randrange(TOPICS // 2), rng.betavariate(1, 1)
        authors = [2 * group + side + TOPICS * rng.randrange(3) for side in (0, 1)]
        db.executemany(
            "INSERT INTO wrote VALUES (?, ?)", [(doc, a) for a in authors[: 1 + (number % 4 > 0)]]
        )
        topics = [2 * group + (number % 4 > 0 and rng.random() < share) for _ in range(length)]
        counts = Counter(TERMS * topic + rng.randrange(TERMS) for topic in topics)
        db.executemany(
            "INSERT INTO scene_count VALUES (?, ?, ?, ?)",
            [(matrix, doc, *c) for c in counts.items()],
        )


@pytest.fixture(scope="module")
def planted_once():
    db = connect()
    plant(db, "train", 600)
    plant(db, "test", 40, seed=1)
    return db


@pytest.fixture
def planted(planted_once):
    return copy_of(planted_once)


def table(db, sql, *parameters):
    found = defaultdict(dict)
    for first, second, value in rows(db, sql, *parameters):
        found[first][second] = value
    return found


def weights(db):
    return table(db, """SELECT topic, term, weight FROM scene_topics('m', '{"top_k":0}')""")


def mixtures(db, where="1", **options):
    sql = f"SELECT doc, topic, weight FROM scene_mixture('m', ?) WHERE {where}"
    return table(db, sql, json.dumps(options))


def planted_topics(db):
    """For each learnt topic, the planted one that has most of its weight, and how much."""
    sql = f"""SELECT topic, term / {TERMS}, sum(weight) FROM scene_topics('m', '{{"top_k":0}}')"""
    masses = table(db, sql + " GROUP BY 1, 2")
    return {topic: max(mass.items(), key=lambda item: item[1]) for topic, mass in masses.items()}


@every_model
@pytest.mark.parametrize("seed", range(3))
def test_planted_topics_are_recovered(planted, kind, options, seed):
    # With topics to spare, so that a local optimum need not merge two.
    fit(planted, kind, **options, seed=seed, topics=24)
    assert {topic for topic, mass in planted_topics(planted).values() if mass > 0.9} == set(
        range(TOPICS)
    )
    assert info(planted)["converged"]
    # At best a document is uniform over one topic's terms or two's.
    assert TERMS < evaluate(planted, matrix="test")["perplexity"] < 2 * TERMS
    for found in (weights(planted), mixtures(planted)):
        assert all(sum(row.values()) == pytest.approx(1, abs=1e-4) for row in found.values())


def test_the_planted_hierarchy_is_recovered(planted):
    # The links settle later than the perplexity does.
    fit(planted, "pam", super_topics=12, topics=16, tolerance=0, iterations=200)
    truth = planted_topics(planted)
    used = Counter(max(row, key=row.get) for row in mixtures(planted, level="super_topic").values())
    links = table(planted, "SELECT super_topic, topic, weight FROM scene_topic_links('m')")
    groups = set()
    for super_topic in (number for number, documents in used.items() if documents > 30):
        shares = Counter()
        for topic, weight in links[super_topic].items():
            shares[truth[topic][0] // 2] += weight
        [(group, share)] = shares.most_common(1)
        assert share > 0.8
        groups.add(group)
    assert len(groups) == TOPICS // 2


def test_planted_authors_are_recovered(planted):
    planted.execute("DELETE FROM wrote WHERE doc = 'train 0'")
    planted.execute("INSERT INTO wrote VALUES ('no such document', 'nobody')")
    fit(planted, "author_topic", authors="wrote", topics=24)
    truth = planted_topics(planted)
    found = mixtures(planted, level="author")
    assert set(found) == set(range(3 * TOPICS))
    assert all(truth[max(row, key=row.get)][0] == author % TOPICS for author, row in found.items())


@every_model
def test_threads_and_the_order_of_rows_change_no_byte(db, kind, options):
    # Large enough to be cut into bands, and to be sampled in rounds.
    plant(db, "train", 1000, length=160)
    options = {**options, "topics": 60, "iterations": 12}
    blobs = {fit(db, kind, **options, threads=threads) for threads in (1, 2, 8)}
    assert len(blobs) == 1
    assert fit(db, kind, **options, seed=1) not in blobs
    db.execute("CREATE VIEW v AS SELECT * FROM scene_count")
    source = json.dumps({**options, "counts": "v"})
    before = one(db, "SELECT scene_train(?, ?)", kind, source)
    db.execute("DROP VIEW v")
    db.execute("CREATE TABLE v AS SELECT * FROM scene_count ORDER BY random()")
    assert one(db, "SELECT scene_train(?, ?)", kind, source) == before


def test_repeated_rows_add_up_and_ids_may_be_huge(planted):
    planted.execute("UPDATE scene_count SET term = term * 100000000000000000 - 5")
    before = fit(planted)
    planted.execute("INSERT INTO scene_count SELECT matrix, doc, term, 0.25 FROM scene_count")
    planted.execute("UPDATE scene_count SET n = n - 0.25 WHERE n >= 1")
    assert fit(planted) == before
    assert len(before) < 10_000


def test_perplexity_and_coherence_equal_an_independent_evaluator(planted):
    fit(planted)
    topics, prior = weights(planted), info(planted)["topic_prior"]
    documents = table(planted, "SELECT doc, term, n FROM scene_count WHERE matrix = 'test'")
    logs = []
    for counts in documents.values():
        tokens = sorted(Counter(counts).elements())
        shares = [[0] * TOPICS for _ in tokens[::2]]
        sums = list(prior)
        for _, (share, term) in itertools.product(range(30), zip(shares, tokens[::2], strict=True)):
            new = [(sums[k] - share[k]) * topics[k][term] for k in range(TOPICS)]
            for k in range(TOPICS):
                sums[k] += new[k] / sum(new) - share[k]
                share[k] = new[k] / sum(new)
        for term in tokens[1::2]:
            logs.append(math.log(sum(sums[k] * topics[k][term] for k in topics) / sum(sums)))
    scores = evaluate(planted, matrix="test")
    assert scores["held_out_tokens"] == len(logs)
    assert scores["perplexity"] == pytest.approx(math.exp(-sum(logs) / len(logs)), rel=1e-3)

    def npmi(a, b):
        first, second, both = (
            sum(terms <= set(counts) for counts in documents.values()) / len(documents)
            for terms in ({a}, {b}, {a, b})
        )
        return math.log(both / first / second) / -math.log(both) if both else -1

    tops = [sorted(row, key=row.get, reverse=True)[:10] for row in topics.values()]
    every = [npmi(*pair) for top in tops for pair in itertools.combinations(top, 2)]
    assert scores["npmi"] == pytest.approx(sum(every) / len(every), abs=1e-9)


@every_model
def test_a_mixture_is_the_same_alone_and_in_a_join(planted, kind, options):
    fit(planted, kind, **options)
    every = mixtures(planted, matrix="test")
    alone = mixtures(copy_of(planted), "doc IN ('test 7', 'test 7', 3, NULL)", matrix="test")
    assert alone == {"test 7": every["test 7"]}
    sql = """SELECT doc, topic, weight FROM (SELECT DISTINCT doc FROM wrote)
             CROSS JOIN scene_mixture('m', '{"matrix":"test"}') USING (doc)"""
    assert table(planted, sql) == every


@every_model
def test_empty_documents_and_unknown_terms(planted, kind, options):
    planted.execute("INSERT INTO scene_count VALUES ('train', 'empty', 1, 0)")
    fit(planted, kind, **options)
    before = mixtures(planted, matrix="test")
    planted.execute(
        "INSERT INTO scene_count VALUES ('test', 'test 1', 'new', 4), ('test', 5, '1', 2)"
    )
    after = mixtures(planted, matrix="test")
    assert after.pop(5) == mixtures(planted)["empty"]
    assert after == before
    assert evaluate(planted, matrix="test")["unknown_term_tokens"] == 6


@every_model
@pytest.mark.parametrize("count", [1, 1000])
def test_one_row_is_enough_to_train(db, kind, options, count):
    rows(db, "INSERT INTO scene_count VALUES ('train', 1, 'a', ?)", count)
    db.execute("CREATE TABLE wrote AS SELECT 1 AS doc, 'x' AS author")
    fit(db, kind, **options)
    assert all(row == {"a": pytest.approx(1)} for row in weights(db).values())
    assert sum(mixtures(db)[1].values()) == pytest.approx(1)


@pytest.mark.parametrize("factor", [0.1, 1e7])
def test_counts_of_any_scale(planted, factor):
    rows(planted, "UPDATE scene_count SET n = n * ?", factor)
    fit(planted, topics=12)
    assert len({topic // 2 for topic, _ in planted_topics(planted).values()}) == TOPICS // 2
    assert evaluate(planted, matrix="test")["perplexity"] < TERMS * TOPICS / 2


def test_given_priors_and_iterations_are_kept(planted):
    fit(planted, topic_prior=0.25, term_prior=0.5, iterations=40, tolerance=0)
    facts = info(planted)
    assert (set(facts["topic_prior"]), facts["term_prior"]) == ({0.25}, 0.5)
    assert (facts["iterations"], facts["converged"]) == (40, False)


def test_similar_documents_share_their_topics(planted):
    fit(planted, topics=12)
    group = dict(rows(planted, f"SELECT doc, term / {2 * TERMS} FROM scene_count"))
    every = rows(planted, "SELECT doc, similar_doc FROM scene_similar('m')")
    assert len(every) == 600 * 5
    assert all(a != b and group[a] == group[b] for a, b in every)
    sql = "SELECT doc, similar_doc FROM scene_similar('m') WHERE doc = 'train 9'"
    assert rows(planted, sql) == [pair for pair in every if pair[0] == "train 9"]


@pytest.mark.parametrize("kind", ["lda", "pam"])
def test_the_images_labels_are_the_default_counts(trained, kind):
    add(trained, image="train/0000.jpg", label="a claim", score=0.9)
    options = json.dumps({"split": "train", "topics": 6})
    rows(
        trained,
        "REPLACE INTO scene_model(name, data) VALUES ('m', scene_train(?, ?))",
        kind,
        options,
    )
    assert (info(trained)["documents"], info(trained)["terms"]) == (200, 15)
    assert evaluate(trained, split="val")["perplexity"] < 9
    sql = """SELECT DISTINCT doc, image_id, image FROM scene_mixture('m', '{"split":"val"}')"""
    assert rows(trained, sql) == rows(
        trained, "SELECT id, id, name FROM scene_image WHERE split = 'val'"
    )
    with fails(f"needs a vsim model, and 'm' is of the kind {kind}"):
        rows(trained, "SELECT * FROM scene_posterior('m')")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1, 'a', -1", "term 'a' in document 1 is -1, which is negative"),
        ("1, 'a', NULL", "is NULL, which is not a number"),
        ("1, 'a', 'many'", "'many', which is not a number"),
        ("1, 'a', 1e999", "the limit is"),
        ("NULL, 'a', 1", "doc is NULL"),
        ("1, 1.5, 1", "term is '1.5'; it must be an integer or text"),
        ("1, 'a', 0", "no document has a count above zero"),
    ],
)
def test_bad_counts(db, row, cause):
    db.execute(f"CREATE VIEW v(doc, term, n) AS VALUES ({row})")
    with fails(cause):
        one(db, """SELECT scene_train('lda', '{"counts":"v"}')""")


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("lda", {"topics": 0}, '"topics" must be a whole number from 1'),
        ("lda", {"matrix": "typo"}, "no matrix is named 'typo'; scene_count has test, train"),
        ("lda", {"counts": "wrote"}, "not both"),
        ("lda", {"split": "val"}, "choose among images"),
        ("lda", {"super_topics": 2}, "unknown option"),
        ("pam", {"method": "online"}, "auto, gibbs"),
        ("author_topic", {}, "needs"),
        ("author_topic", {"authors": "scene_image"}, "cannot read doc, author from 'scene_image'"),
    ],
)
def test_wrong_options(planted, kind, options, cause):
    with fails(cause):
        fit(planted, kind, **options)


def test_a_size_that_cannot_fit_is_refused(planted):
    planted.execute("UPDATE scene_count SET n = 1e9")
    with fails("GB of memory"):
        fit(planted, "pam")


def test_a_damaged_model_is_refused(planted):
    fit(planted)
    planted.execute("UPDATE scene_model SET data = substr(data, 1, 500)")
    with fails("cut off"):
        weights(planted)


def test_the_full_text_sample():
    printed = shell(":memory:", f".read {ROOT}/samples/fts5_topics.sql").stdout
    for first, second in (("flour", "yeast"), ("sail", "keel"), ("violin", "choir")):
        assert sum(first in line and second in line for line in printed.splitlines()) == 1
