"""The installed libraries and the Debian package, as an app or the shell uses them."""

import os
import shutil
from pathlib import Path

import pytest
from programs import BUILD, run
from support import ROOT, connect, load, objects, one

C_PROJECT = """
cmake_minimum_required(VERSION 4.4)
project(host LANGUAGES C)
find_package(scene REQUIRED)
add_executable(host static_host.c)
target_link_libraries(host PRIVATE scene::static sqlite3)
"""


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def build(project, prefix):
    run("cmake", "-S", project, "-B", project / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", project / "build")
    return project / "build"


def test_the_static_library_defines_only_its_interface(prefix):
    [library] = prefix.rglob("libscene.a")
    defined = run("nm", "--defined-only", "--extern-only", "--just-symbols", library).stdout.split()
    names = ("init", "picture_folder", "progress", "restricted_init")
    assert defined == [f"sqlite3_scene_{name}" for name in names]


def test_a_c_program_hears_progress_and_stops_the_work(prefix, database, tmp_path):
    shutil.copy(Path(__file__).with_name("static_host.c"), tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(C_PROJECT)
    *heard, result = run(build(tmp_path, prefix) / "host", database).stdout.splitlines()
    assert (len(heard), result) == (3, "interrupted")


def test_the_review_app_lists_accepts_and_exports(prefix, dataset, tmp_path):
    project = shutil.copytree(ROOT / "samples/review_app", tmp_path / "app")
    review = [build(project, prefix) / "review", tmp_path / "review.db"]
    assert "learning" in run(*review, "import", dataset).stderr
    region, *_, label, _, suggestion = run(*review, "list").stdout.splitlines()[0].split()
    db = connect(tmp_path / "review.db")
    given = "SELECT label FROM scene_objects WHERE region_id = ?"
    assert one(db, given, region) == label
    before = objects(db)
    run(*review, "accept", region)
    assert one(db, given, region) == suggestion != label
    assert len(set(objects(db)) - set(before)) == 1
    assert "nothing is suggested" in run(*review, "accept", 0, status=2).stderr

    run(*review, "export", "coco", tmp_path / "out")
    load(exported := connect(), tmp_path / "out")
    assert sorted(row[1:] for row in objects(exported)) == sorted(row[1:] for row in objects(db))
    assert "exists already" in run(*review, "export", "coco", tmp_path / "out", status=2).stderr


def test_the_debian_package_loads_by_name_in_the_shell(tiny_dataset, tmp_path):
    [package] = BUILD.glob("dist/*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert "liblept" in depends
    assert "opencv" not in depends
    run("dpkg-deb", "--extract", package, tmp_path)
    printed = run(
        "sqlite3",
        "-bail",
        ":memory:",
        ".load scene",
        "SELECT scene_init()",
        f"INSERT INTO scene_import SELECT * FROM scene_read('{tiny_dataset}')",
        "INSERT INTO scene_model(name, data) VALUES ('m', scene_train('vsim'))",
        "SELECT count(DISTINCT image) FROM scene_posterior('m')",
        env={**os.environ, "LD_LIBRARY_PATH": str(next(tmp_path.rglob("scene.so")).parent)},
    ).stdout
    assert printed.split()[-1] == "8"
