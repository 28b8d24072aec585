"""Several connections, threads and processes on one file."""

import ctypes
import gc
import multiprocessing
import os
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support import ROOT, add, connect, export, load, objects, one, posterior, rows, train

TRAIN = """SELECT scene_train('vsim', '{"iterations":10,"folds":2,"threads":2}')"""
# Only a hang takes this long.
PATIENCE = 600


def answers(path):
    with closing(connect(path)) as db:
        return one(db, TRAIN), posterior(db, threads=2), export(db, "coco")


@pytest.fixture(scope="module")
def stored(tmp_path_factory, small_folder):
    """A file with a corpus and a model, and the answers that it gives."""
    path = tmp_path_factory.mktemp("stored") / "corpus.db"
    with closing(connect(path)) as db:
        load(db, small_folder)
        train(db, iterations=10, folds=2)
    return path, answers(path)


@pytest.mark.parametrize("mode", ["delete", "wal"])
def test_readers_and_a_writer_during_training(stored, tmp_path, mode):
    path, (model, posteriors, _) = tmp_path / "copy.db", stored[1]
    path.write_bytes(stored[0].read_bytes())
    trainer = connect(path)
    trainer.execute(f"PRAGMA journal_mode = {mode}")
    listed = objects(trainer)

    def read_and_write():
        with closing(connect(path)) as db:
            seen = objects(db), posterior(db)
            if mode == "wal":
                db.executescript("DELETE FROM scene_pixels; DELETE FROM scene_region")
            return seen

    # The trainer waits at a step in the middle of its reading while the other thread works.
    steps, seen = [], []
    with ThreadPoolExecutor(1) as pool:

        def pause():
            steps.append(None)
            if len(steps) == 100:
                seen.append(pool.submit(read_and_write).result(PATIENCE))

        trainer.set_progress_handler(pause, 1)
        assert one(trainer, TRAIN) == model
    assert seen == [(listed, posteriors)]
    assert objects(trainer) == ([] if mode == "wal" else listed)


def test_another_connection_writes_while_the_demo_trains(stored, small_folder, tmp_path):
    demo = connect(tmp_path / "demo.db")
    demo.execute("PRAGMA journal_mode = wal")

    def train_beside_a_writer(kind, options):
        add(connect(tmp_path / "demo.db", timeout=0), image="meanwhile")
        return stored[1][0]

    demo.create_function("scene_train", 2, train_beside_a_writer)
    script = re.sub(r"(?m)^(\.|--).*", "", (ROOT / "samples/demo.sql").read_text())
    for statement in script.partition("CREATE TEMP TABLE best")[0].split(";"):
        demo.execute(statement, {"dataset": str(small_folder), "backbone": None}).fetchall()
    assert one(demo, "SELECT count(*) FROM scene_image WHERE name = 'meanwhile'") == 1
    assert posterior(demo) == stored[1][1]


def test_no_sample_trains_inside_an_insert():
    trains_with_the_lock = re.compile(r"INTO scene_model[^;]*scene_train")
    sources = [path for kind in ("sql", "py", "cc") for path in ROOT.glob(f"samples/**/*.{kind}")]
    assert sources
    assert [path.name for path in sources if trains_with_the_lock.search(path.read_text())] == []


def test_two_connections_on_two_threads(stored):
    path, expected = stored
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(answers, [path] * 2, timeout=PATIENCE)) == [expected] * 2


def test_a_fork_after_use(stored):
    path, expected = stored
    child = multiprocessing.get_context("fork").Process(
        target=lambda: os._exit(answers(path) != expected), daemon=True
    )
    child.start()
    child.join(PATIENCE)
    assert child.exitcode == 0


class HeapFigures(ctypes.Structure):
    """glibc's struct mallinfo2."""

    _fields_ = (("counts", ctypes.c_size_t * 10),)


def resources():
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = HeapFigures
    figures = mallinfo()
    mapped, in_use = figures.counts[4], figures.counts[7]
    return mapped + in_use, len(os.listdir("/proc/self/fd")), len(os.listdir("/proc/self/task"))


def test_load_and_close_a_thousand_times(small, tmp_path):
    small.execute("DELETE FROM scene_pixels")
    train(small, iterations=5, folds=2, topics=2, super_topics=2)
    rows(small, "VACUUM INTO ?", str(tmp_path / "a.db"))
    expected = posterior(small, where="region_id = 1")

    def cycle(times):
        for _ in range(times):
            with closing(connect(tmp_path / "a.db")) as db:
                assert posterior(db, where="region_id = 1") == expected
        return resources()

    heap, files, threads = cycle(20)
    later_heap, later_files, later_threads = cycle(1000)
    assert later_files <= files
    assert later_threads <= threads
    # The smallest block that malloc gives, lost each time, would be 32,000 bytes.
    assert later_heap - heap < 30_000
