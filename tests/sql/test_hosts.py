"""What a host sees: the entry points, and the progress of long work."""

import sqlite3
import subprocess

import pytest
from support import LIBRARY, dump, fails, one, posterior, rows, train


@pytest.fixture
def restricted(trained):
    db = sqlite3.connect(":memory:", isolation_level=None)
    trained.backup(db)
    db.enable_load_extension(True)
    rows(db, "SELECT load_extension(?, 'sqlite3_scene_restricted_init')", LIBRARY)
    return db


def test_only_the_entry_points_are_exported():
    command = ["nm", "--dynamic", "--defined-only", "--just-symbols", LIBRARY]
    exported = subprocess.check_output(command, text=True).split()
    assert exported == ["sqlite3_scene_init", "sqlite3_scene_restricted_init"]


def test_no_kernel_needs_avx_vnni():
    """Highway 1.0 lets the compiler use it in code that also runs where it is missing."""
    command = ["objdump", "--disassemble", "--no-show-raw-insn", "--no-addresses", LIBRARY]
    assert subprocess.check_output(command).count(b"{vex} vpdp") == 0


@pytest.mark.parametrize(
    "call",
    [
        "scene_init()",
        "scene_train('vsim')",
        "scene_backbone('.')",
        "* FROM scene_read('.')",
        "* FROM scene_read_counts('.')",
    ],
)
def test_the_restricted_entry_point_cannot_read_files_train_or_write(restricted, call):
    with fails("no such (function|table)"):
        rows(restricted, f"SELECT {call}")


def test_the_restricted_entry_point_gives_the_same_answers(restricted, trained):
    assert posterior(restricted, split="val") == posterior(trained, split="val")
    assert one(restricted, "SELECT scene_crop(1)") == one(trained, "SELECT scene_crop(1)")


def test_a_host_hears_the_progress_and_can_stop_the_work(small):
    heard = []

    def listen(stage, done, total):
        if stage == "learning scenes":
            heard.append((done, total))
        return len({done for done, _ in heard}) == 3

    before = dump(small)
    small.create_function("scene_progress", 3, listen)
    with fails("interrupted"):
        train(small, iterations=100_000, topics=1000, super_topics=200)
    assert heard == sorted(heard)
    assert all(0 <= done <= total for done, total in heard)
    assert dump(small) == before
