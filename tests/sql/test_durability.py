"""However a statement ends, it is wholly there or wholly absent.

SCENE_KILLS sets the number of kills.
"""

import itertools
import os
import random
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest
from annotation_files import coco, with_picture
from support import (
    LIBRARY,
    connect,
    copy_of,
    dump,
    fails,
    load,
    one,
    rows,
    shell,
    worked_day,
    write_files,
)

KILLS = int(os.environ.get("SCENE_KILLS", 32))
TRAIN = """scene_train('vsim', '{"iterations":5,"folds":2,"images":"few"}')"""
STORE = f"INSERT INTO scene_model(name, data) VALUES ('m', {TRAIN})"
FEW = "CREATE VIEW few AS SELECT id FROM scene_image WHERE id <= 4"
# Changed pages then reach the file long before the commit.
SPILL = "PRAGMA cache_size = 5"
every_mode = pytest.mark.parametrize("mode", ["delete", "wal"])
every_work = pytest.mark.parametrize("work", ["import", "train", "migrate", "merge"])


def timeless_dump(db):
    return [re.sub(r"'\d{4}-\d\d-\d\d \d\d:\d\d:\d\d'", "", line) for line in dump(db)]


def state_of(path):
    with closing(sqlite3.connect(path)) as db:
        assert rows(db, "PRAGMA integrity_check") == [("ok",)]
        return timeless_dump(db)


def second_day(folder, dataset, work):
    """A database, and the statement that migrates it or merges every kind of change into it."""
    if work == "migrate":
        path, _ = worked_day(folder)
        shell(path, "DELETE FROM scene_model; DROP TABLE answer; VACUUM", extension=False)
        return path, "SELECT scene_init()"
    path, dataset = folder / "original.db", shutil.copytree(dataset, folder / "set")
    with closing(connect(path)) as db:
        load(db, dataset)
        db.execute("UPDATE scene_region SET x = x + 2 WHERE id % 3 = 0")
    for file in dataset.glob("labels/*/*.txt"):
        file.write_text(file.read_text().partition("\n")[2] + "0 0.5 0.5 0.9 0.9\n")
    for file in dataset.glob("images/*/*.jpg"):
        file.write_bytes(file.read_bytes() + b"!")
    for file in dataset.glob("*/train/0001.*"):
        file.unlink()
    return path, f"INSERT INTO scene_import SELECT * FROM scene_read('{dataset}')"


@pytest.fixture
def start(tmp_path, drawn_folder, small_folder, mode, work):
    """A function that makes the database anew, and the statement to run on it."""
    original = tmp_path / "original.db"
    statement = f"INSERT INTO scene_import SELECT * FROM scene_read('{drawn_folder}')"
    if work in ("migrate", "merge"):
        original, statement = second_day(tmp_path, drawn_folder, work)
    with closing(connect(original, init=work != "migrate")) as db:
        db.executescript(f"PRAGMA journal_mode = {mode}; {FEW}")
        if work == "train":
            load(db, small_folder)
    numbers = itertools.count()

    def fresh():
        return shutil.copy(original, tmp_path / f"{next(numbers)}.db")

    return fresh, STORE if work == "train" else statement


def run_and_kill(path, statement, delay):
    """Returns the seconds from the statement's start to its end or to the kill."""
    with subprocess.Popen(
        ["sqlite3", "-bail", path], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as process:
        process.stdin.write(
            f".load {LIBRARY}\n{SPILL};\nSELECT 1;\n{statement};\nSELECT 'done';\n".encode()
        )
        assert process.stdout.readline() == b"1\n"
        started = time.perf_counter()
        if delay is None:
            assert b"done\n" in iter(process.stdout.readline, b"")
        else:
            time.sleep(delay)
        process.kill()
        return time.perf_counter() - started


@every_mode
@every_work
def test_kills(start, mode, work):
    fresh, statement = start
    finished = fresh()
    seconds = run_and_kill(finished, statement, None)
    before, after = state_of(fresh()), state_of(finished)
    assert before != after
    rng = random.Random(0)
    whole = torn = 0
    for kill in range(KILLS // 8):
        path = fresh()
        # Writing comes last, so every other kill is aimed there.
        run_and_kill(path, statement, seconds * rng.uniform(0.7 * (kill % 2), 1.1))
        journal = path.with_name(path.name + ("-wal" if mode == "wal" else "-journal"))
        has_written = journal.exists() and journal.stat().st_size > 0
        state = state_of(path)
        assert state in (before, after)
        whole += state == after
        torn += has_written and state == before
    print(f"{work}, {mode}: {KILLS // 8} kills, {torn} while writing, {whole} after the commit")
    if state == before:
        shell(path, statement)
        assert state_of(path) == after


@every_mode
@every_work
def test_a_full_disk(start, mode):
    fresh, statement = start
    path = fresh()
    before = state_of(path)
    room = path.stat().st_size + 8192
    with closing(connect(path, init=False)) as db:
        db.execute(f"PRAGMA max_page_count = {room // one(db, 'PRAGMA page_size')}")
        with fails("database or disk is full"):
            rows(db, statement)
        assert timeless_dump(db) == before

    def refuse_larger_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        # The log of WAL mode starts empty, beside an index of 32 KiB.
        limit = 40_000 if mode == "wal" else room
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    command = ["sqlite3", "-bail", path, f".load {LIBRARY}", SPILL, statement]
    refused = subprocess.run(
        command, preexec_fn=refuse_larger_files, capture_output=True, text=True
    )
    assert "disk" in refused.stderr
    assert state_of(path) == before


def interrupt_at_each_step(db, statement, *, by_handler=True, growth=1):
    """Interrupts ever later, until the statement finishes. Returns its rows."""
    before = db.serialize()
    step = 0
    while True:
        calls = itertools.count()

        def handler(calls=calls, step=step):
            return next(calls) >= step and (by_handler or db.interrupt())

        db.set_progress_handler(handler, 1)
        try:
            found = rows(db, statement)
        except sqlite3.OperationalError as error:
            found = str(error)
        db.set_progress_handler(None, 1)
        assert not db.in_transaction
        # SQLite also reports an interrupt that comes just after the commit.
        if found != "interrupted" or db.serialize() != before:
            assert step > 0
            return found
        step = int(step * growth) + 1


both_ways = pytest.mark.parametrize("by_handler", [True, False])


@both_ways
def test_interrupts_throughout_init(db, by_handler):
    bare = connect(init=False)
    bare.execute("PRAGMA user_version = 1")
    interrupt_at_each_step(bare, "SELECT scene_init()", by_handler=by_handler, growth=1.01)
    assert dump(bare) == dump(db)


def test_init_leaves_no_transaction_open_when_a_reader_blocks_it(tmp_path):
    reader = sqlite3.connect(tmp_path / "a.db", isolation_level=None)
    reader.executescript("CREATE TABLE mine(a); BEGIN; SELECT * FROM mine")
    writer = connect(tmp_path / "a.db", init=False, timeout=0)
    with fails("locked"):
        one(writer, "SELECT scene_init()")
    assert not writer.in_transaction


def test_a_failed_init_keeps_the_hosts_transaction():
    db = connect(init=False)
    db.executescript("BEGIN; CREATE TABLE scene_model(mine)")
    with fails("already exists"):
        one(db, "SELECT scene_init()")
    assert db.in_transaction
    assert rows(db, "SELECT name FROM sqlite_schema") == [("scene_model",)]


@both_ways
def test_interrupts_throughout_an_import(db, tmp_path, by_handler):
    write_files(tmp_path, with_picture(coco()))
    whole = copy_of(db)
    load(whole, tmp_path)
    statement = f"INSERT INTO scene_import SELECT * FROM scene_read('{tmp_path}')"
    interrupt_at_each_step(db, statement, by_handler=by_handler, growth=1.01)
    assert dump(db) == dump(whole)


@both_ways
@pytest.mark.parametrize("work", ["migrate", "merge"])
def test_interrupts_throughout_the_second_day(tmp_path, small_folder, work, by_handler):
    path, statement = second_day(tmp_path, small_folder, work)
    db = connect(path, init=False)
    whole = connect(shutil.copy(path, tmp_path / "whole.db"), init=False)
    rows(whole, statement)
    interrupt_at_each_step(db, statement, by_handler=by_handler, growth=1.05)
    assert timeless_dump(db) == timeless_dump(whole)


@pytest.fixture
def tiny(small):
    """Four images without pictures."""
    small.executescript(f"DELETE FROM scene_image WHERE id > 4; DELETE FROM scene_pixels; {FEW}")
    return small


# Training adds steps for as long as it runs, so only the quickest can be stopped at every one.
@pytest.mark.parametrize(
    ("training", "growth"),
    [("""scene_train('lda', '{"topics":2,"iterations":2}')""", 1), (TRAIN, 1.3)],
    ids=["lda", "vsim"],
)
def test_an_interrupt_at_every_step_of_training(tiny, training, growth):
    statement = STORE.replace(TRAIN, training)
    whole = copy_of(tiny)
    whole.execute(statement)
    interrupt_at_each_step(tiny, statement, growth=growth)
    assert dump(tiny) == dump(whole)


@pytest.mark.parametrize("call", ["posterior('m')", "presence('m')", "export('coco')"])
def test_an_interrupted_query_leaves_no_trace_in_the_next(tiny, call):
    tiny.execute(STORE)
    query = f"SELECT * FROM scene_{call}"
    assert interrupt_at_each_step(tiny, query, growth=1.1) == rows(copy_of(tiny), query)
