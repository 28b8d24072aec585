"""sqlite-scene audit."""

import json
import os
import pty
import re
import select
import shutil
import signal
import subprocess

import pytest
from programs import SCRIPTS, audit_command, command
from support import ROOT, audit, connect, plain_picture, rows, write_files


def test_it_prints_the_worst_findings_and_keeps_a_database_of_links(dataset, tmp_path):
    result = audit_command(dataset, "--top", 3, cwd=tmp_path)
    assert result.stdout.startswith("Read 80 images with ")
    assert result.stdout.count("  wrong_label  ") == 3
    assert result.stderr == ""
    assert sorted(os.listdir(tmp_path)) == [f"{dataset.name}.scene.db", "scene-report.html"]
    pictures = "SELECT count(path), (SELECT count(*) FROM scene_pixels) FROM scene_picture"
    assert rows(connect(tmp_path / f"{dataset.name}.scene.db"), pictures) == [(80, 0)]
    assert (tmp_path / "scene-report.html").read_text("utf-8").startswith("<!doctype html>")


def test_json_has_the_rows_of_the_sql_and_a_finding_above_the_limit_fails(dataset, tmp_path):
    options = ["--json", "--database", "kept.db", "--report", "r.html", "--fail-above", 0.3]
    printed = json.loads(audit_command(dataset, *options, cwd=tmp_path, status=1).stdout)
    expected = audit(connect(tmp_path / "kept.db"), "sqlite-scene audit", min_score=0.3)
    assert printed["findings"] == expected
    assert (printed["images"], printed["report"], printed["too_small"]) == (80, "r.html", None)


def test_a_small_corpus_gets_the_checks_that_need_no_labels(tiny_dataset, tmp_path):
    folder = shutil.copytree(tiny_dataset, tmp_path / "data")
    clean = audit_command(folder, cwd=tmp_path).stdout
    assert "too small to judge its labels" in clean
    assert "Findings: none." in clean
    steering = "\x1b[2J\ncopy"
    for kind, ending in (("images", "jpg"), ("labels", "txt")):
        shutil.copy(
            folder / kind / f"train/0000.{ending}", folder / kind / f"val/{steering}.{ending}"
        )
    (folder / "images/train/0001.jpg").write_bytes(b"no picture")
    printed = audit_command(folder, "--fail-above", 0.5, cwd=tmp_path, status=2).stdout
    assert printed.index("Pictures: 1 split_leak.") < printed.index("Findings: 1 split_leak.")
    assert "Flaws: 1, such as " in printed
    assert r"\x1b[2J\ncopy" in printed
    assert "\x1b" not in printed


def test_a_check_does_not_pass_what_it_could_not_look_at(dataset, tiny_dataset, tmp_path):
    folder = shutil.copytree(dataset, tmp_path / "pointers")
    for picture in folder.rglob("*.jpg"):
        picture.write_text("version https://git-lfs.github.com/spec/v1\n")
    for data, cause in ((folder, "pictures are missing"), (tiny_dataset, "too small")):
        assert cause in audit_command(data, "--fail-above", 1, cwd=tmp_path, status=2).stderr


def test_predictions_show_a_missing_box_without_a_backbone(dataset, tmp_path):
    assert "did not look for missing, loose" in audit_command(dataset, cwd=tmp_path).stdout
    folder = shutil.copytree(dataset, tmp_path / "data")
    texts = {
        file.name: file.read_text().replace("\n", " 0.99\n") for file in folder.glob("labels/*/*")
    }
    write_files(tmp_path / "predict/labels", texts)
    lessened = folder / "labels/train/0000.txt"
    lessened.write_text(lessened.read_text().partition("\n")[2])
    printed = audit_command(folder, "--predictions", "predict", "--json", cwd=tmp_path).stdout
    printed = json.loads(printed)
    assert (printed["images"], printed["boxes_not_checked"]) == (80, None)
    [missing] = [found for found in printed["findings"] if found["kind"] == "missing_label"]
    assert (missing["image"], missing["w"] > 0) == ("train/0000.jpg", True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "nowhere"),
        (["empty"], "empty"),
        (["pictures"], "annotations"),
        (["broken/data.yaml"], "data.yaml"),
        (["pictures", "--format", "bmp"], "must be one of"),
        (["pictures", "--report", "nowhere/r.html"], "cannot write the file"),
        (["pictures", "--database", "broken/data.yaml"], "not a database"),
        (["pictures", "--database", "a", "--report", "./a"], "the same file"),
    ],
)
def test_a_mistake_gets_one_line(tmp_path, arguments, cause):
    write_files(tmp_path, {"pictures/a.png": plain_picture(), "broken/data.yaml": "names: [" * 99})
    (tmp_path / "empty").mkdir()
    result = audit_command(*arguments, cwd=tmp_path, status=2)
    [line] = result.stderr.splitlines()
    assert line.startswith("sqlite-scene: ")
    assert cause in line
    assert result.stdout == ""
    assert not (tmp_path / "scene-report.html").exists()


@pytest.mark.parametrize("limit", ["nan", "50", "high"])
def test_a_limit_that_could_never_fail_is_refused(tmp_path, limit):
    assert (
        "--fail-above" in audit_command(".", "--fail-above", limit, cwd=tmp_path, status=2).stderr
    )


def test_embed_without_its_extra_says_what_to_install(tiny_dataset, tmp_path):
    write_files(tmp_path, {"hidden/torch.py": "raise ModuleNotFoundError('no torch')"})
    write_files(tmp_path, {"clip/config.json": {"model_type": "clip"}})
    environment = {**os.environ, "PYTHONPATH": str(tmp_path / "hidden")}
    result = audit_command(tiny_dataset, embed="clip", cwd=tmp_path, status=2, env=environment)
    assert "sqlite-scene[embed]" in result.stderr


def test_a_terminal_gets_progress_bars_and_ctrl_c_no_traceback(dataset, tmp_path):
    terminal, its_side = pty.openpty()
    words = [SCRIPTS / "sqlite-scene", "audit", dataset, "--threads", "1", "--embed", "none"]
    with subprocess.Popen(words, cwd=tmp_path, stderr=its_side) as process:
        shown = b""
        while b"% " not in shown:
            assert select.select([terminal], [], [], 60)[0]
            shown += os.read(terminal, 1024)
        process.send_signal(signal.SIGINT)
    assert process.returncode == -signal.SIGINT
    os.write(its_side, b"end")
    assert b"Traceback" not in os.read(terminal, 1 << 16)


def test_every_option_is_in_the_manual():
    verbs = re.findall("^    ([a-z]+) ", command("--help").stdout, re.MULTILINE)
    options = set(
        re.findall("--[a-z-]+", "".join(command(verb, "--help").stdout for verb in verbs))
    )
    documented = set(re.findall("`(--[a-z-]+)", (ROOT / "docs/command.md").read_text("utf-8")))
    assert options - {"--help"} == documented
