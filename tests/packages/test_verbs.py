"""The verbs that change or write files: apply, export, merge, diff, split and label."""

import json
import os
import resource
import shutil
import subprocess
import time

import pytest
from patching import coco, imported, substance, yolo
from programs import SCRIPTS, audit_command, command, run
from support import connect, load, one, rows, write_files
from test_compare import FIRST, SECOND
from tiny_network import write_network


def kept(folder, files):
    """The data set `data`, and its database."""
    db = connect(folder / "data.scene.db")
    load(db, write_files(folder / "data", files), pictures="link")
    return db


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_a_removed_picture_is_set_aside_and_what_cannot_be_written_is_named(tmp_path):
    files = yolo(FIRST | {("val", "c"): []})
    db = kept(tmp_path, files)
    rows(db, "DELETE FROM scene_image WHERE id = 2")
    rows(db, "INSERT INTO scene_import(image, label) VALUES ('train/a.png', 'indoors')")
    printed = command("apply", "data", cwd=tmp_path, status=1).stdout
    assert "add the tag indoors" in printed
    assert (tmp_path / "data/images/val/.b.png.removed").read_bytes() == files["images/val/b.png"]
    assert one(imported(tmp_path / "data"), "SELECT count(*) FROM scene_image") == 2


def test_after_a_kill_each_file_is_whole_and_a_second_run_finishes(tmp_path):
    db = kept(tmp_path, yolo({("train", str(n)): FIRST["train", "a"] for n in range(250)}))
    rows(db, "UPDATE scene_region SET x = x + 1")
    before = contents(tmp_path / "data")
    first = tmp_path / "data/labels/train/0.txt"
    with subprocess.Popen([SCRIPTS / "sqlite-scene", "apply", "data"], cwd=tmp_path) as process:
        while first.read_bytes() == before["labels/train/0.txt"] and process.poll() is None:
            time.sleep(0.001)
        process.kill()
    stopped = contents(tmp_path / "data")
    command("apply", "data", cwd=tmp_path)
    after = contents(tmp_path / "data")
    assert after.keys() == before.keys()
    assert [name for name in before if stopped[name] not in (before[name], after[name])] == []
    assert substance(imported(tmp_path / "data")) == substance(db)


def test_a_full_disk_leaves_the_file_as_it_was(tmp_path):
    files = coco(FIRST)
    files["annotations/instances_train.json"] += " " * 200_000
    db = kept(tmp_path, files)
    rows(db, "DELETE FROM scene_region WHERE id = 1")
    before = contents(tmp_path / "data")
    limit = (resource.RLIMIT_FSIZE, (100_000, 100_000))
    result = command(
        "apply", "data", cwd=tmp_path, status=2, preexec_fn=lambda: resource.setrlimit(*limit)
    )
    assert ("cannot write" in result.stderr, contents(tmp_path / "data")) == (True, before)
    assert "Wrote 1 edit into 1 file." in command("apply", "data", cwd=tmp_path).stdout


def test_a_changed_file_a_read_only_folder_or_a_lock_gets_one_line_and_loses_nothing(tmp_path):
    db = kept(tmp_path, yolo(FIRST))
    rows(db, "UPDATE scene_region SET x = x + 1")
    before = contents(tmp_path / "data")
    # Without these rights, root heeds a folder's mode as anyone does.
    plain = ["setpriv", "--bounding-set=-dac_override", "--"] if os.geteuid() == 0 else []

    def refusal():
        [line] = run(
            *plain, SCRIPTS / "sqlite-scene", "apply", "data", cwd=tmp_path, status=2
        ).stderr.splitlines()
        return line

    (tmp_path / "data/labels/val").chmod(0o555)
    assert "labels/val" in refusal()
    (tmp_path / "data/labels/val").chmod(0o755)
    db.execute("BEGIN IMMEDIATE")
    assert "locked" in refusal()
    db.execute("COMMIT")
    assert contents(tmp_path / "data") == before
    write_files(tmp_path / "data", {"labels/val/b.txt": "0 .5 .5 .1 .1\n"})
    assert "b.txt' has changed since it was read" in refusal()
    assert contents(tmp_path / "data")["labels/train/a.txt"] == before["labels/train/a.txt"]
    assert one(db, "SELECT count(*) FROM scene_pending()") == 5


def test_one_database_never_takes_in_another_data_set(tiny_dataset, tmp_path):
    for parent in ("a", "b"):
        shutil.copytree(tiny_dataset, tmp_path / parent / "data")
        audit_command(f"{parent}/data", cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.glob("*.db")) == [
        "data-2.scene.db",
        "data.scene.db",
    ]
    named = ["--database", "data.scene.db"]
    assert "another data set" in audit_command("b/data", *named, cwd=tmp_path, status=2).stderr
    (tmp_path / "a").rename(tmp_path / "moved")
    write_files(tmp_path / "other", yolo(FIRST))
    assert "another data set" in audit_command("other", *named, cwd=tmp_path, status=2).stderr
    assert "Read 8 images" in audit_command("moved/data", *named, cwd=tmp_path).stdout


@pytest.mark.parametrize("tool", ["cvat", "label_studio"])
def test_suspects_go_for_rework_and_come_back_into_the_files(tmp_path, tool):
    db = kept(tmp_path, yolo(FIRST))
    db.executescript(
        """INSERT INTO scene_keep(kind) VALUES ('run');
        INSERT INTO scene_keep(kind, image_id, region_id, label, suggestion, score, reason, action)
        VALUES ('wrong_label', 1, 1, 'cat', 'dog', 0.9, 'It barks.', 'relabel');
        INSERT INTO scene_decide(finding_id, decision) VALUES (1, 'rework')"""
    )
    assert (
        "Wrote 1 images"
        in command("export", "data", "out", "--as", tool, "--rework", cwd=tmp_path).stdout
    )
    assert "Taken as edits: none." in command("merge", "data", "out", cwd=tmp_path).stdout
    assert rows(db, "SELECT * FROM scene_open_finding") == []
    write_files(tmp_path / "reworked", yolo(SECOND))
    command(
        "export",
        "reworked",
        "back",
        "--as",
        tool,
        "--split",
        "train",
        "--no-pictures",
        cwd=tmp_path,
    )
    assert (
        "1 moved, 1 relabelled, 1 added, 1 removed"
        in command("merge", "data", "back", cwd=tmp_path).stdout
    )
    command("apply", "data", cwd=tmp_path)
    assert (
        substance(imported(tmp_path / "data"))
        == substance(db)
        == substance(imported(tmp_path / "reworked"))
    )
    assert (
        "not an empty folder"
        in command("export", "data", "out", "--as", tool, cwd=tmp_path, status=2).stderr
    )


def test_diff_compares_versions_and_predictions(tmp_path):
    write_files(tmp_path / "a", yolo(FIRST))
    write_files(tmp_path / "b", coco(SECOND | {("val", "c"): []}))
    assert command("diff", "a", "b", cwd=tmp_path).stdout.splitlines() == [
        "train/a.png: moved dog (IoU 0.75)",
        "train/a.png: relabelled cat as dog",
        "train/a.png: added person",
        "train/a.png: removed dog",
        "Differences: 1 moved, 1 relabelled, 1 added, 1 removed.",
        "Images only in B: 1, such as valc.png",
    ]
    write_files(tmp_path / "predict", {"b.txt": "1 .125 .25 .25 .45 .9\n0 .8 .8 .1 .1 .7\n"})
    printed = json.loads(
        command("diff", "a", "predict", "--predictions", "--json", cwd=tmp_path).stdout
    )
    assert [(row["change"], row["score"]) for row in printed["differences"]] == [("added", 0.7)]
    assert sorted(os.listdir(tmp_path)) == ["a", "b", "predict"]


def test_a_new_split_is_written_into_the_folders(dataset, tmp_path):
    data = shutil.copytree(dataset, tmp_path / "data")
    printed = command("split", "data", "--val", 0.4, "--test", 0, cwd=tmp_path).stdout
    in_val = int(printed.split("val: ")[1].split()[0])
    command("apply", "data", cwd=tmp_path)
    assert len(list(data.glob("images/val/*"))) == len(list(data.glob("labels/val/*"))) == in_val
    assert in_val == pytest.approx(32, abs=2)
    assert substance(imported(data)) == substance(connect(tmp_path / "data.scene.db"))


def test_label_chooses_unlabelled_pictures_and_marks_its_boxes_as_a_models(dataset, tmp_path):
    data = shutil.copytree(dataset, tmp_path / "data")
    for file in sorted(data.glob("labels/train/*"))[20:]:
        file.unlink()
    options = [
        "--embed",
        write_network(tmp_path / "net"),
        "--count",
        5,
        "--min-score",
        0.05,
        "--to",
        "out",
    ]
    names = command("label", "data", *options, cwd=tmp_path).stdout.splitlines()[:5]
    assert [name for name in names if (data / "labels" / name).with_suffix(".txt").exists()] == []
    tasks = json.loads((tmp_path / "out/tasks.json").read_bytes())
    assert [task["annotations"] for task in tasks] == [[]] * 5
    assert {drawn["model_version"] for task in tasks for drawn in task["predictions"]} == {
        "sqlite-scene (model-labelled)"
    }
    assert "nothing to write" in command("apply", "data", cwd=tmp_path).stdout
