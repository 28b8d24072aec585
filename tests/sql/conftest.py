import damage
import pytest
from drawn_corpus import write_corpus
from support import QUICK, connect, copy_of, load, rows, train
from tiny_network import store_backbone, write_network


@pytest.fixture
def db():
    return connect()


@pytest.fixture(scope="session")
def drawn_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drawn")
    write_corpus(folder, images=250)
    return folder


@pytest.fixture(scope="session")
def trained_once(drawn_folder):
    db = connect()
    load(db, drawn_folder)
    train(db, split="train")
    train(db, "paper", split="train", preset="paper", iterations=200, samples=50, rounds=2)
    return db


@pytest.fixture
def trained(trained_once):
    """The drawn corpus, with the models m and paper trained on its train split."""
    return copy_of(trained_once)


@pytest.fixture(scope="session")
def small_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    write_corpus(folder, images=10, seed=1)
    return folder


@pytest.fixture
def small(db, small_folder):
    """Ten drawn images."""
    load(db, small_folder)
    return db


@pytest.fixture(params=["m", "paper"])
def model(request):
    return request.param


@pytest.fixture(scope="session")
def damaged_once(trained_once):
    db = copy_of(trained_once)
    changed = damage.redraw_labels(db, "uniform")
    train(db)
    return db, changed


@pytest.fixture
def damaged(damaged_once):
    """The drawn corpus with 5% wrong labels and m trained on all of it, and their true labels."""
    return copy_of(damaged_once[0]), damaged_once[1]


@pytest.fixture(scope="session")
def network_folder(tmp_path_factory):
    return write_network(tmp_path_factory.mktemp("network"))


@pytest.fixture(scope="session")
def seeing_once(drawn_folder, network_folder):
    db = connect()
    load(db, drawn_folder)
    store_backbone(db, network_folder)
    rows(db, "INSERT INTO scene_embedding SELECT * FROM scene_embed('net')")
    train(db, split="train", detector_epochs=1, **QUICK)
    return db


@pytest.fixture
def seeing(seeing_once):
    """The drawn corpus, embedded by the tiny backbone net, with m trained on its train split."""
    return copy_of(seeing_once)
