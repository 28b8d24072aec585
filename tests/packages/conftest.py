"""These tests run in an environment that has the package installed. See `./run test`."""

import pytest
from drawn_corpus import write_corpus
from support import connect, load, train


@pytest.fixture(scope="session")
def dataset(tmp_path_factory):
    """A drawn data set, in which 5% of the labels are drawn at random."""
    folder = tmp_path_factory.mktemp("drawn")
    write_corpus(folder, images=80, slips=0.05)
    return folder


@pytest.fixture(scope="session")
def tiny_dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    write_corpus(folder, images=8)
    return folder


@pytest.fixture(scope="session")
def database(dataset, tmp_path_factory):
    """That data set, with the model m. Tests only read it."""
    path = tmp_path_factory.mktemp("database") / "corpus.db"
    db = connect(path)
    load(db, dataset)
    train(db, split="train")
    db.close()
    return path
