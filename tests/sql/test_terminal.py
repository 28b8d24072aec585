"""Progress, interrupts and the demo, as a person at a shell meets them."""

import os
import pty
import select
import signal
import subprocess
import threading

import pytest
from support import LIBRARY, ROOT, connect, dump, fails, load, one, rows, shell

TRAIN = "INSERT INTO scene_model(name, data) VALUES ('m', scene_train('vsim', '%s'))"
# Minutes of work, so that only an interrupt ends it.
ENDLESS = TRAIN % '{"iterations":100000,"topics":1000,"super_topics":200}'


def test_progress_shows_on_a_terminal_and_ctrl_c_leaves_the_database_as_it_was(
    drawn_folder, tmp_path
):
    db = connect(tmp_path / "a.db")
    load(db, drawn_folder)
    before = dump(db)
    terminal, its_side = pty.openpty()
    process = subprocess.Popen(
        ["sqlite3", tmp_path / "a.db", f".load {LIBRARY}", ENDLESS], stderr=its_side
    )
    try:
        shown = b""
        while b"% learning scenes" not in shown:
            assert select.select([terminal], [], [], 120)[0]
            shown += os.read(terminal, 1024)
        process.send_signal(signal.SIGINT)
        process.wait(60)
    finally:
        process.kill()
    assert b"interrupted" in os.read(terminal, 1 << 16)
    assert dump(db) == before


def test_nothing_is_printed_elsewhere(drawn_folder):
    result = shell(
        ":memory:",
        "SELECT scene_init()",
        f"INSERT INTO scene_import SELECT * FROM scene_read('{drawn_folder}')",
        TRAIN % "{}",
    )
    assert (result.stdout, result.stderr) == ("2\n", "")


def test_an_interrupt_from_another_thread(small):
    threading.Timer(0.3, small.interrupt).start()
    with fails("interrupted"):
        small.execute(ENDLESS)
    assert one(small, "SELECT count(*) FROM scene_model") == 0


def test_the_hosts_progress_handler_can_stop_training(small):
    calls = []
    # Far more calls than reading ten images takes, so the stop comes from the training loop.
    small.set_progress_handler(lambda: calls.append(1) or len(calls) > 500, 100)
    with fails("interrupted"):
        small.execute(ENDLESS)


@pytest.mark.parametrize("with_splits", [True, False])
def test_the_demo(drawn_folder, tmp_path, with_splits):
    path = drawn_folder
    if not with_splits:
        path = tmp_path / "flat"
        path.mkdir()
        for file in [*drawn_folder.glob("images/*/*"), *drawn_folder.glob("labels/*/*")]:
            (path / file.name).symlink_to(file)
    result = shell(
        tmp_path / "demo.db",
        f".parameter set $dataset \"'{path}'\"",
        f".parameter set $report \"'{tmp_path}/report.html'\"",
        f".read {ROOT}/samples/demo.sql",
    )
    corrected = result.stdout.split("Where context corrected appearance:")[1].split("Evaluation:")[
        0
    ]
    assert corrected.count(".jpg") == 8
    assert "with the other labels known" in result.stdout
    assert (tmp_path / "report.html").read_text("utf-8").startswith("<!doctype html>")
    assert rows(connect(tmp_path / "demo.db"), "SELECT name FROM scene_model") == [("m",)]
